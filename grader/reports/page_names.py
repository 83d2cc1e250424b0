"""Where each pupil's page goes."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from grader.reports.harmless import visible
from grader.reports.writing import digest

PAGES = "feedback"
# The names that Windows keeps for devices.
_RESERVED = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\..*)?", re.I)


def page_names(students: Iterable[str]) -> dict[str, str]:
    """For each pupil, a path that is valid and distinct on Windows, macOS and Linux."""
    stems = {student: file_stem(student) for student in students}
    uses = Counter(stem.upper().casefold() for stem in stems.values())
    for student, stem in stems.items():
        if uses[stem.upper().casefold()] > 1:
            stems[student] = f"{stem} {digest(ascii(student).encode())[:8]}"
    return {student: f"{PAGES}/{stem}.html" for student, stem in stems.items()}


def file_stem(name: str) -> str:
    stem = re.sub(r'[<>:"/\\|?*\s]+', " ", unicodedata.normalize("NFC", visible(name)))
    stem = stem.encode()[:100].decode(errors="ignore").strip(". ")
    return f"_{stem}" if not stem or _RESERVED.fullmatch(stem) else stem
