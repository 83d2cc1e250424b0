"""Text as people save and type it."""

import re
import unicodedata


def decode(data: bytes, legacy: str = "cp1252") -> str | None:
    """The text with `\\n` line ends and no byte-order mark, or None if it is not text."""
    from charset_normalizer import from_bytes

    # Code is not prose, and the library's guess at how natural it looks rejects short files.
    # A one-character sample leaves it the first encoding that fits every byte.
    match = from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", legacy],
        steps=1,
        chunk_size=1,
        threshold=1e9,
        preemptive_behaviour=False,  # A `# coding:` line outlives a change of encoding.
    ).best()
    return None if match is None else plain_newlines(str(match)).removeprefix("\ufeff")


def plain_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def fold(text: str) -> str:
    """The text without case, accents or spacing, for matching. Punctuation stays."""
    return "".join(_unaccented(text).split())


def words(text: str) -> list[str]:
    """The folded runs of letters and of digits: `TP2_Élève-Un` gives tp, 2, eleve, un."""
    return re.findall(r"[^\W\d_]+|\d+", _unaccented(text))


def squash(text: str) -> str:
    """Like `fold`, without punctuation either."""
    return "".join(words(text))


def sorted_words(name: str) -> str:
    """Equal for `Un EXEMPLE` and `exemple_un`."""
    return " ".join(sorted(words(name)))


def parse_number(text: str) -> float | None:
    """A number with a decimal point or comma. `float` would also take `nan` and `1_0`."""
    text = text.strip().replace(",", ".")
    return float(text) if re.fullmatch(r"-?(\d{1,9}(\.\d*)?|\.\d+)", text) else None


def _unaccented(text: str) -> str:
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text).casefold().replace("œ", "oe").replace("æ", "ae")
    return "".join(c for c in letters if unicodedata.category(c) not in ("Mn", "Cf"))
