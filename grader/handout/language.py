"""The language of a handout's fixed text: that of the teacher's own, whoever builds it."""

import ast
from collections import Counter
from functools import lru_cache

from grader.course import Exercise
from grader.text import words

_COMMON = {
    "fr": "le la les un une des du de et est qui que dans pour renvoie".split(),
    "en": "the of and is that which to returns given with its".split(),
}


def language_of(exercise: Exercise) -> str:
    if exercise.language:
        return exercise.language
    texts = [prose.cell.text for prose in exercise.prose]
    texts += [text for question in exercise.questions for text in question.docstrings]
    return _commonest(exercise.source, *texts)


@lru_cache(64)  # Each question's fixed text asks.
def _commonest(source: str, *others: str) -> str:
    texts = (ast.get_docstring(ast.parse(source)) or "", *others)
    lines = (line for text in texts for line in text.split("\n") if ">>>" not in line)
    seen = Counter(words(" ".join(lines)))
    return max(_COMMON, key=lambda lang: sum(seen[word] for word in _COMMON[lang]))
