def test_double(student):
    assert student.double(4) == 8


def test_triple(student):
    assert student.triple(4) == 12
