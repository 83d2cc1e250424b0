"""Which columns of a class list hold what."""

import re
from pathlib import Path

from grader.messages import GraderError, Message
from grader.tables import column_roles
from grader.text import squash, words

# The places of each role's columns, for one pupil on a row. The first one filled counts.
Columns = dict[str, list[int]]

NAME_ROLES = ("surname", "first_name", "full_name")
_HEADINGS = {
    "surname": "nomdefamille nomdusage nomeleve nomdeleleve surname lastname familyname",
    "first_name": "prenomeleve prenomdeleleve firstname givenname forename",
    "full_name": "eleve eleves etudiant etudiants nomcomplet nomprenom nometprenom prenomnom"
    " prenometnom nomsprenoms nomsetprenoms identite apprenant name fullname student students"
    " studentname pupil pupils",
    "login": "identifiant identifier id login username nomdutilisateur sisloginid"
    " numerodidentification idnumber ine github githubusername",
    "email": "email mail courriel adresseemail adressemail adressedecourriel emailaddress",
    "copy": "copie fichier dossier copy file folder",
    "pair": "binome trinome equipe pair partner team",
    "group": "groupe group",
    "version": "version sujet",
    "extension": "extension delai prolongation delaisupplementaire",
    "repository": "depot depotgit urldudepot lien liendudepot url git repo repourl repository"
    " repositoryurl studentrepositoryurl",
}
# What a French heading adds to `nom` and `prénom` without making them somebody else's.
_QUALIFIERS = set(
    """de du des d l la le et s eleve etudiant apprenant candidat e famille familial usage usuel
    patronymique naissance officiel legal principal""".split()
)
_FRENCH_ROLES = {("nom",): "surname", ("prenom",): "first_name", ("nom", "prenom"): "full_name"}
_GROUP = re.compile(r"(?:demi)?groupe?\w{1,3}")
_ADULTS = re.compile("responsable|parent|tuteur|representant|guardian")
_ROWS_ABOVE_HEADER = 30


def find_columns(path: Path, rows: list[list[str]]) -> tuple[int, list[Columns]]:
    """The index of the first row below the header, and the columns of each list side by side."""
    filled = [index for index, row in enumerate(rows) if any(row)][:_ROWS_ABOVE_HEADER]
    roles = {index: [_role(cell) for cell in rows[index]] for index in filled}
    headers = [index for index in filled if set(roles[index]) & set(NAME_ROLES)]
    if headers:  # A title may read "Élèves" too, but the header names more columns.
        best = max(headers, key=lambda i: (len(set(roles[i]) - {""}), sum(map(bool, rows[i]))))
        above = rows[best - 1] if best else []
        return best + 1, _side_by_side(path, rows[best], roles[best], above)
    for index in filled:
        places = [place for place, cell in enumerate(rows[index]) if cell]
        if len(places) > 1 and all(_GROUP.fullmatch(squash(rows[index][p])) for p in places):
            below = [row[p] for row in rows[index + 1 :] for p in places if p < len(row)]
            if not _are_full_names(below):
                raise GraderError(Message("roster.no_header", path=path))
            return index + 1, [{"full_name": [place]} for place in places]
    # Names alone, in one or two columns, need no header.
    cells = [cell for row in rows for cell in row]
    used = sorted({place for row in rows for place, cell in enumerate(row) if cell})
    if len(used) > 2 or any(re.search(r"[\d/@]", cell) for cell in cells):
        raise GraderError(Message("roster.no_header", path=path))
    if len(used) == 2 and not _are_full_names(cells):
        return 0, [{"surname": used[:1], "first_name": used[1:]}]
    return 0, [{"full_name": [place]} for place in used]


def _are_full_names(cells: list[str]) -> bool:
    """Most have two words or more, which is not so of surnames beside first names."""
    spaced = [" " in cell for cell in cells if cell]
    return sum(spaced) > 0.8 * len(spaced)


def _unnumbered(heading: str) -> list[str]:
    return [word for word in words(heading) if not word.isdigit()]


def _role(heading: str) -> str:
    [role] = column_roles([heading], _HEADINGS)
    found = {word.removesuffix("s") or word for word in _unnumbered(heading)} - _QUALIFIERS
    return role or _FRENCH_ROLES.get(tuple(sorted(found)), "")


def _side_by_side(
    path: Path, header: list[str], roles: list[str], above: list[str]
) -> list[Columns]:
    """A new list begins wherever the first heading that we know comes again."""
    known = [place for place, role in enumerate(roles) if role]
    for leader in (known[0], next(place for place in known if roles[place] in NAME_ROLES)):
        starts = [p for p in known if _unnumbered(header[p]) == _unnumbered(header[leader])]
        bounds = zip([0, *starts[1:]], [*starts[1:], len(header)], strict=True)
        lists = [_columns(roles, range(*ends)) for ends in bounds]
        names = {frozenset(columns.keys() & NAME_ROLES) for columns in lists}
        if len(lists) > 1 and len(names) == 1:
            break
    else:  # `Prénom 2` is not a second pupil.
        return [_columns(roles, range(len(header)))]
    titles = [squash(above[start]) if start < len(above) else "" for start in starts]
    lists = [c for c, title in zip(lists, titles, strict=True) if not _ADULTS.search(title)]
    # One copy or repository for a row of several pupils may be for one of them, or for all.
    if len({frozenset(columns.keys() & {"copy", "repository"}) for columns in lists}) > 1:
        raise GraderError(Message("roster.several_on_a_row", path=path))
    return lists


def _columns(roles: list[str], places: range) -> Columns:
    columns: Columns = {}
    for place in places:
        if roles[place] in NAME_ROLES or (roles[place] and roles[place] not in columns):
            columns.setdefault(roles[place], []).append(place)
    if "first_name" in columns and "surname" not in columns and "full_name" in columns:
        columns["surname"] = columns.pop("full_name")  # "Name" beside "First name".
    return columns
