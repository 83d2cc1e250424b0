"""The inputs that `new` drafts and `verify` tries, read from a solution without running it."""

import ast
import string

import pytest
from support import write_course

from grader.authoring.domain import domain_of
from grader.authoring.known_calls import known_calls
from grader.course import Course

LOWER = string.ascii_lowercase


@pytest.fixture
def inputs_of(tmp_path):
    def read(solution, demo=""):
        files = {"solution.py": solution, "checks.py": ""}
        exercise = Course(write_course(tmp_path, e=files)).exercise("e")
        calls = known_calls(ast.parse(demo).body)
        return domain_of(exercise, exercise.questions[0], calls, careful=False).call

    return read


@pytest.mark.parametrize(
    ("header", "docstring", "part"),
    [
        ("f(t: list[int])", "Le tableau t est trié.", ".map(sorted)"),
        ("f(t: list[int])", "La liste n'est pas vide.", "min_size=1"),
        ("f(n: int)", "n est un entier naturel.", "st.integers(0, 20)"),
        ("f(note: int)", "La note est entre 5 et 9.", "st.integers(5, 9)"),
        ("f(note: int)", "Dit si la note est entre 5 et 9.", "st.integers(-20, 20)"),
        ("f(t: list[int], k: int)", "On a 1 ≤ k ≤ len(t).", "1 <= k <= len(t)"),
        ("f(x: Optional[bool])", "", "st.booleans() | st.none()"),
        ("trier(t: list[int])", "Renvoie la liste triée.", "max_size=15))"),
    ],
)
def test_inputs_follow_the_docstring(inputs_of, header, docstring, part):
    assert part in inputs_of(f'def {header}:\n    """{docstring}"""').as_tuple


def test_a_list_read_at_fixed_places_keeps_its_length(inputs_of):
    inputs = inputs_of("def f(p: list[bool]): return p[0] and p[1]")
    assert inputs.strategies == {"p": "st.tuples(st.booleans(), st.booleans()).map(list)"}


LARGEST = {
    "formula": ("return n * (n + 1) // 2", 400),
    "divisors": ("return all(n % d for d in range(2, n))", 400),
    "up to the root": ("d = 2\n while d * d <= n and n % d: d += 1\n return d * d > n", 400),
    "one recursive call": ("return 0 if n == 0 else f(n - 1) if n % 2 else 1 + f(n - 2)", 400),
    "two loops": ("return [p for p in range(n) if all(p % d for d in range(2, p))]", 130),
    "table": ("return [[0] * n for _ in range(n)]", 40),
    "factorial": ("p = 1\n for k in range(n): p *= k + 1\n return p", 20),
    "Fibonacci": ("a, b = 0, 1\n while n > 0: a, b, n = b, a + b, n - 1\n return a", 18),
    "Heron": ("u = 1\n for _ in range(n): u = (u + 2 / u) / 2\n return u", 18),
    "two recursive calls": ("return n if n < 2 else f(n - 1) + f(n - 2)", 12),
    "binomial": ("return math.comb(2 * n, n)", 12),
    "digits": ("return sum(int(c) ** len(str(n)) for c in str(n))", 1_000_000),
    "tens": ("return n // 10", 400),
    "multiple": ("return n % 7 == 0", 400),
    "thresholds": ("return 'admis' if n >= 10 else 'refusé'", 20),
}


@pytest.mark.parametrize(("body", "largest"), LARGEST.values(), ids=LARGEST)
def test_a_number_goes_as_far_as_a_slow_answer_can(inputs_of, body, largest):
    options = inputs_of(f"def f(n: int):\n {body}").strategies["n"].split(" | ")
    assert [o for o in options if o.startswith("st.integers")][-1].endswith(f", {largest})")


def test_a_demo_that_a_slow_answer_could_not_finish_is_no_example(inputs_of):
    solution = f"def f(n):\n {LARGEST['Fibonacci'][0]}"
    assert inputs_of(solution, "f(10); f(100)").examples == [{"n": 10}]


@pytest.mark.parametrize(("name", "is_wide"), [("nombres", True), ("notes", False)])
def test_items_are_large_unless_they_are_marks(inputs_of, name, is_wide):
    strategy = inputs_of(f"def f({name}: list[int]): return min({name})").as_tuple
    assert ("st.integers(-10000, 10000)" in strategy) == is_wide


@pytest.mark.parametrize(
    ("body", "demo", "alphabet"),
    [
        ("s[::-1]", "", LOWER),
        ("s[::-1]", "f('AB 12')", " " + string.digits + string.ascii_uppercase),
        ("s[::-1]", "f('a')", LOWER),
        ("s.lower()", "f('oui')", string.ascii_uppercase + LOWER),
        ("s.count('1')", "f('0110')", "01"),
        ("s.count('G')", "f('ATGC')", "ACGT"),
        ("s.count('N') - s.count('S')", "f('NSN')", "NS"),
    ],
)
def test_text_takes_whole_alphabets_unless_it_is_a_code(inputs_of, body, demo, alphabet):
    strategy = inputs_of(f"def f(s: str): return {body}", demo).strategies["s"]
    assert strategy.endswith(f"st.text({alphabet!r}, max_size=15)")


def test_a_list_of_bits_holds_nothing_else(inputs_of):
    inputs = inputs_of("def f(t): return sum(b * 2**i for i, b in enumerate(t))", "f([1, 0, 1])")
    assert inputs.strategies["t"] == "st.lists(st.integers(0, 1), max_size=15)"


def test_a_letter_is_never_empty_nor_a_word(inputs_of):
    inputs = inputs_of("def f(lettre: str, mot: str): return sum(c == lettre for c in mot)")
    assert inputs.strategies["lettre"] == f"st.sampled_from('abe') | st.sampled_from({LOWER!r})"
