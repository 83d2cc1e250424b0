"""Reads a class list as schools export it."""

import re
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from grader.intake.roster_columns import NAME_ROLES, Columns, find_columns
from grader.messages import GraderError, Message
from grader.records import Ignored
from grader.tables import read_table
from grader.text import squash, words

_SUMMARY = re.compile(
    r"(?:total|effectif|moyenne|average|points possible|\d+ (?:eleves|students))\b"
)
# A title or a footer is made of these words, small ones and numbers.
_CAPTION_WORDS = set(
    """moy mediane median minimum maximum min max ecart type note notes bareme coef coefficient
    plus haute basse nombre nb eleves inscrits filles garcons classe class groupe group demi page
    sur trimestre semestre annee scolaire liste fin generale""".split()
)
_STAMP = re.compile(r"(?:(?:edite|imprime|exporte|genere)e? le|(?:printed|exported) on)\b")
_SHARED = ("group", "version", "extension")  # These may be filled down past the last pupil.
_NOTHING = {"", "na", "non", "no", "aucun", "aucune", "none", "seul", "seule", "alone"}


@dataclass(frozen=True, eq=False)
class Pupil:
    name: str
    row: int
    surname: str = ""  # Both are empty if the list has one column for the whole name.
    first_name: str = ""
    login: str = ""
    email: str = ""
    copy: str = ""  # The name of their file or folder, where the teacher gave it.
    pair: str = ""  # A label that partners share, or the partner's name.
    group: str = ""  # In a Moodle worksheet, the team that hands in together.
    repository: str = ""
    version: str = ""  # Of the test.
    extension: str = ""  # A date, or a number of days.


@dataclass(frozen=True)
class Roster:
    path: Path
    pupils: list[Pupil]
    ignored: list[Ignored]

    @property
    def has_repositories(self) -> bool:
        return any(pupil.repository for pupil in self.pupils)


def read_roster(path: Path) -> Roster:
    table = read_table(path, for_marks=False)
    rows = [[normalize("NFC", " ".join(cell.split())) for cell in row] for row in table.rows]
    start, lists = find_columns(path, rows)
    body = {
        number: row
        for number, row in enumerate(rows[start:], start + 1)
        if any(row) and not (start and row == rows[start - 1])  # A header may come again.
    }
    found = (_pupil(path, n, row, columns) for columns in lists for n, row in body.items())
    pupils = [pupil for pupil in found if pupil]
    named = [pupil for pupil in pupils if not _is_caption(pupil)]
    if 2 * len(named) >= len(pupils):  # Otherwise `Groupe 1` and the like are the list itself.
        pupils = named
    if not pupils:
        raise GraderError(Message("roster.empty", path=path))
    unused = sorted(body.keys() - {pupil.row for pupil in pupils})
    ignored = [Ignored(f"{path.name}:{number}", Message("roster.no_name")) for number in unused]
    return Roster(path, pupils, ignored)


def _pupil(path: Path, number: int, row: list[str], columns: Columns) -> Pupil | None:
    cells = {
        role: next((row[place] for place in places if place < len(row) and row[place]), "")
        for role, places in columns.items()
    }
    surname, first_name, full_name = (cells.pop(role, "") for role in NAME_ROLES)
    if surname and first_name:
        name = f"{surname} {first_name}"
    else:
        name, surname, first_name = full_name or surname or first_name, "", ""
    is_summary = _SUMMARY.match(" ".join(words(name))) and not first_name.istitle()
    if is_summary or not (name or any(text for role, text in cells.items() if role not in _SHARED)):
        return None
    if not squash(name):
        raise GraderError(Message("roster.nameless", path=path, row=number))
    kept = {role: text for role, text in cells.items() if squash(text) not in _NOTHING}
    return Pupil(name, number, surname, first_name, **kept)


def _is_caption(pupil: Pupil) -> bool:
    """Such as `Moy. de la classe :`, `Groupe B` or `Édité le 2 janvier`."""
    if pupil.copy or pupil.repository or pupil.email:
        return False
    found = words(pupil.name)
    if ":" in pupil.name or _STAMP.match(" ".join(found)):
        return True
    long_words = {word for word in found if len(word) > 2 and not word.isdigit()}
    # `Max` and `MOY Min` are people: a caption has a number, a full stop or a small letter too.
    is_a_name = all(
        part.isalpha() and part[0].isupper() and part[1:] for part in pupil.name.split()
    )
    return bool(long_words) and long_words <= _CAPTION_WORDS and not is_a_name
