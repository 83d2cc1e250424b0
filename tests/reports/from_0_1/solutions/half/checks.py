def test_half(student):
    assert student.half(3) == 1.5
