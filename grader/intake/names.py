"""Which pupils of the class list a copy's name stands for."""

import re
from difflib import get_close_matches

from grader.intake.roster import Pupil
from grader.moodle_names import group_key, may_be_same_person, name_in
from grader.records import Submission
from grader.text import fold, squash, words

# What pupils add around their names. Any other word may belong to somebody else's name.
_FILLER = """tp td dm ds nsi snt exo exercice exercices devoir projet rendu copie binome et avec de
    python py ipynb zip tar txt v version final finale def exercise homework hw lab copy and with"""
_JOINING_WORD = re.compile(r"[+&]|[\W_](?:et|and)[\W_]")
# Looking for near misses is slow, and only improves a message.
_MOST_GUESSES = 200
_MOST_NAMES_TO_GUESS_FROM = 5_000


class NameIndex:
    """The pupils, by each way of writing their names."""

    def __init__(
        self, pupils: list[Pupil], exercises: list[str], *, knows_copies: bool = True
    ) -> None:
        """`knows_copies` says that the list's files and Moodle ids are those of these copies."""
        self._knows_copies = knows_copies
        self._filler = {*_FILLER.split(), *(word for name in exercises for word in words(name))}
        self._by_full_name: dict[str, list[Pupil]] = {}
        self._by_part: dict[str, list[Pupil]] = {}
        self._by_file: dict[str, list[Pupil]] = {}
        self._by_login: dict[str, list[Pupil]] = {}
        self._by_team: dict[str, list[Pupil]] = {}
        self._guesses = 0
        for pupil in pupils:
            _add(self._by_full_name, _full_names(pupil), pupil)
            _add(self._by_part, {squash(_surname(pupil)), squash(pupil.first_name)}, pupil)
            _add(self._by_part, set() if pupil.surname else set(words(pupil.name)), pupil)
            _add(self._by_file, {_file_key(pupil.copy)}, pupil)
            _add(self._by_login, {squash(pupil.login), squash(pupil.email.split("@")[0])}, pupil)
            _add(self._by_team, {group_key(_moodle_team(pupil))}, pupil)

    def owners(self, blank: Submission) -> tuple[list[Pupil], list[Pupil]]:
        """Whose copy it is for certain; failing that, whose it may be."""
        for key in map(_file_key, (blank.student, blank.origin.split("/")[0])):
            if key in self._by_file:
                return self._by_file[key], []
        number, is_moodle = blank.platform_id, blank.platform == "moodle"
        shown = name_in(blank.moodle_folder)
        if members := self._by_team.get(group_key(shown)):
            is_one_team = len({fold(_moodle_team(pupil)) for pupil in members}) == 1
            return (members, []) if is_one_team else ([], members)
        certain, possible = self.named(blank.student)
        login = f"participant{number}" if is_moodle else squash(blank.student)
        by_login = self._by_login.get(login, [])
        if is_moodle:  # The number may be a group's.
            by_login = [pupil for pupil in by_login if may_be_same_person(shown, pupil.name)]
        if len(by_login) == 1 and (number or not (certain or possible) or by_login == certain):
            return by_login, []
        namesakes = [pupil for pupil in possible if number and pupil.login == number]
        if len(namesakes) == 1:
            return namesakes, []
        # A pupil whose copy the list names, or who has another Moodle id, didn't write this one.
        for pupil in certain if self._knows_copies else ():
            if pupil.copy or (is_moodle and squash(pupil.login).startswith("participant")):
                return [], certain
        if certain or possible:
            return certain, possible
        return [], self._near_misses(blank.student)

    def named(self, text: str) -> tuple[list[Pupil], list[Pupil]]:
        """Whom the text names for certain; failing that, whom it may name."""
        tokens = words(text)
        found: list[list[Pupil]] = []  # For each name in the text, those who bear it.
        sure, has_strange_word, has_full_name = True, False, False
        while tokens:
            if length := _longest_key(tokens, self._by_full_name):
                found.append(self._by_full_name["".join(tokens[:length])])
                has_full_name = True
            elif tokens[0] in self._filler or tokens[0].isdigit():
                length = 1
            elif length := _longest_key(tokens, self._by_part):
                part = "".join(tokens[:length])
                found.append(self._by_part[part])
                is_surname = squash(_surname(found[-1][0])) == part
                # `martin_paul` is one stranger as likely as a pair: a pair needs a joining word.
                if not is_surname or (len(found) > 1 and not _JOINING_WORD.search(text)):
                    sure = False
            else:
                length, has_strange_word = 1, True
            del tokens[:length]
        pupils = list(dict.fromkeys(pupil for bearers in found for pupil in bearers))
        if has_strange_word:
            return [], pupils if has_full_name else []
        if sure and all(len(bearers) == 1 for bearers in found):
            return pupils, []
        return [], pupils

    def _near_misses(self, name: str) -> list[Pupil]:
        self._guesses += 1
        if self._guesses > _MOST_GUESSES or len(self._by_full_name) > _MOST_NAMES_TO_GUESS_FROM:
            return []
        close = get_close_matches(squash(name), self._by_full_name, n=1, cutoff=0.9)
        return self._by_full_name[close[0]] if close else []


def _longest_key(tokens: list[str], index: dict[str, list[Pupil]]) -> int:
    """The most of the first tokens that spell a key together, or 0."""
    return next((n for n in range(len(tokens), 0, -1) if "".join(tokens[:n]) in index), 0)


def _file_key(name: str) -> str:
    return squash(re.sub(r"(?i)\.(?:py|ipynb|zip)$", "", name))


def _add(index: dict[str, list[Pupil]], keys: set[str], pupil: Pupil) -> None:
    for key in keys - {""}:
        index.setdefault(key, []).append(pupil)


def _moodle_team(pupil: Pupil) -> str:
    """Outside a worksheet, a group is half of the class and hands in nothing."""
    if pupil.group and squash(pupil.login).startswith("participant"):
        return pupil.group
    return ""


def _surname(pupil: Pupil) -> str:
    """In a single column, the surname is the part in capitals or before the comma."""
    if pupil.surname or "," in pupil.name:
        return pupil.surname or pupil.name.split(",")[0]
    return " ".join(part for part in pupil.name.split() if part.isupper())


def _full_names(pupil: Pupil) -> set[str]:
    parts = [pupil.surname, pupil.first_name] if pupil.surname else pupil.name.split()[:12]
    orders = [" ".join(parts[cut:] + parts[:cut]) for cut in range(len(parts))]
    # Capytale drops the letters that have no ASCII form.
    return {squash(text) for order in orders for text in (order, re.sub("[œŒæÆßøØ]", "", order))}
