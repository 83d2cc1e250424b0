"""Reads a class list as schools export it."""

import re
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from grader.messages import GraderError, Message
from grader.records import Ignored
from grader.tables import column_roles, read_table
from grader.text import squash, words

_HEADINGS = {
    "surname": "nom noms nomdefamille nomdusage nomeleve nomdeleleve surname lastname familyname",
    "first_name": "prenom prenoms prenom1 prenomeleve prenomdeleleve firstname givenname forename",
    "full_name": "eleve eleves etudiant etudiants nomcomplet nomprenom nometprenom prenomnom"
    " prenometnom nomsprenoms nomsetprenoms identite apprenant name fullname student students"
    " studentname pupil pupils",
    "login": "identifiant identifier id login username nomdutilisateur sisloginid"
    " numerodidentification idnumber ine github githubusername",
    "email": "email mail courriel adresseemail adressemail adressedecourriel emailaddress",
    "copy": "copie fichier dossier copy file folder",
    "pair": "binome trinome equipe pair partner team",
    "repository": "depot depotgit urldudepot lien liendudepot url git repo repourl repository"
    " repositoryurl studentrepositoryurl",
}
_NAMES = ("surname", "first_name", "full_name")
_ROWS_ABOVE_HEADER = 30
_SUMMARY = re.compile(
    r"(?:total|effectif|moyenne|average|points possible|\d+ (?:eleves|students))\b"
)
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
    repository: str = ""


@dataclass(frozen=True)
class Roster:
    path: Path
    pupils: list[Pupil]
    ignored: list[Ignored]

    @property
    def has_repositories(self) -> bool:
        return any(pupil.repository for pupil in self.pupils)


def read_roster(path: Path) -> Roster:
    table = read_table(path)
    rows = [[normalize("NFC", " ".join(cell.split())) for cell in row] for row in table.rows]
    start, columns = _header(path, rows)
    pupils, ignored = [], []
    for number, row in enumerate(rows[start:], start + 1):
        if not any(row) or (start and row == rows[start - 1]):  # A header may come again.
            continue
        cells = {role: row[index] if index < len(row) else "" for role, index in columns.items()}
        surname, first_name, full_name = (cells.pop(role, "") for role in _NAMES)
        if surname and first_name:
            name = f"{surname} {first_name}"
        else:
            name, surname, first_name = full_name or surname or first_name, "", ""
        is_summary = _SUMMARY.match(" ".join(words(name))) and not first_name.istitle()
        if is_summary or not (name or any(cells.values())):
            ignored.append(Ignored(f"{path.name}:{number}", Message("roster.no_name")))
        elif not squash(name):
            raise GraderError(Message("roster.nameless", path=path, row=number))
        else:
            kept = {role: text for role, text in cells.items() if squash(text) not in _NOTHING}
            pupils.append(Pupil(name, number, surname, first_name, **kept))
    if not pupils:
        raise GraderError(Message("roster.empty", path=path))
    return Roster(path, pupils, ignored)


def _header(path: Path, rows: list[list[str]]) -> tuple[int, dict[str, int]]:
    """The index of the first row below the header, and each known column's place."""
    filled = [index for index, row in enumerate(rows) if any(row)]
    candidates = {index: _columns(rows[index]) for index in filled[:_ROWS_ABOVE_HEADER]}
    headers = [index for index, columns in candidates.items() if columns.keys() & _NAMES]
    if headers:  # A title may read "Élèves" too, but the header names more columns.
        best = max(headers, key=lambda index: (len(candidates[index]), sum(map(bool, rows[index]))))
        return best + 1, candidates[best]
    # Names alone, in one or two columns, need no header.
    used = sorted({place for row in rows for place, cell in enumerate(row) if cell})
    if len(used) > 2 or any(re.search(r"[\d/@]", cell) for row in rows for cell in row):
        raise GraderError(Message("roster.no_header", path=path))
    roles = ("surname", "first_name") if len(used) == 2 else ("full_name",)
    return 0, dict(zip(roles, used, strict=False))


def _columns(row: list[str]) -> dict[str, int]:
    columns: dict[str, int] = {}
    for index, role in enumerate(column_roles(row, _HEADINGS)):
        if role:
            columns.setdefault(role, index)
    if "first_name" in columns and "surname" not in columns and "full_name" in columns:
        columns["surname"] = columns.pop("full_name")  # "Name" beside "First name".
    return columns
