"""A finding as labelled lines: the call, its values, the marked lines and the trace."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from grader.records import Finding, Source, Trace

if TYPE_CHECKING:
    from grader.reports.wording import Words

_LONGEST_LINE = 300


class Fact(NamedTuple):
    """One labelled line of a finding."""

    kind: str
    label: str
    text: str
    versus: str = ""  # The value from which it differs.

    @property
    def is_prose(self) -> bool:
        return self.kind in ("first", "aside", "rule", "meaning", "hint")


def facts_of(words: "Words", finding: Finding, source: Source | None) -> list[Fact]:
    facts = []
    for note in finding.first:
        place = f"{words.render(source.place(note.line))}, " if source and note.line else ""
        text = sentence(place + words.render(note.message))
        facts.append(Fact("first", words.say("common.first"), text))
    facts += [
        Fact("steps", words("steps"), "\n".join(finding.steps)),
        Fact("call", words("call"), finding.call),
        Fact("typed", words.say("common.typed"), "\n".join(finding.typed)),
        Fact("got", words("got"), finding.got, finding.expected),
        Fact("expected", words("expected"), finding.expected, finding.got),
    ]
    for change in finding.changes:
        name, after, expected = change.name, change.after, change.expected
        if (after, expected) == (finding.got, finding.expected):
            # Changed in place, then returned: once is enough for long values.
            facts.append(Fact("got", words("after", name=name), after, expected))
            continue
        facts += [
            Fact("before", words("before", name=name), change.before),
            Fact("got", words("after", name=name), after, expected),
            Fact("expected", words("expected_after", name=name), expected, after),
        ]
    if finding.difference:
        text = sentence(words.render(finding.difference))
        facts.append(Fact("difference", words.say("common.difference"), text))
    facts.append(Fact("printed", words("printed"), finding.printed.rstrip("\n")))
    facts += [Fact("aside", words.say("common.remark"), words.render(r)) for r in finding.remarks]
    facts.append(Fact("rule", words("rule"), finding.rule))
    facts += [Fact("hint", words("hint"), words.render(hint)) for hint in finding.hints]
    return [fact for fact in facts if fact.text]


def finding_lines(words: "Words", finding: Finding, source: Source | None) -> list[Fact]:
    """The facts, with the pupil's own lines ahead of the hints."""
    facts = facts_of(words, finding, source)
    lines = [fact for fact in facts if fact.kind != "hint"]
    named = ""
    for number, meaning in marks(words, finding).items() if source else ():
        assert source
        cell, local = source.locate(number)
        lines += [Fact("cell", words("cell"), cell)] * (cell != named)
        code = "".join(source.text.split("\n")[number - 1 : number]).strip()[:_LONGEST_LINE]
        named, label = cell, sentence(words.say("common.line", line=local))
        lines += [Fact("line", label, code), *[Fact("meaning", "", meaning)] * bool(meaning)]
    return lines + [fact for fact in facts if fact.kind == "hint"]


def marks(words: "Words", *findings: Finding) -> dict[int, str]:
    """What the mark on each line means. A run saved by an earlier release does not say."""
    found: dict[int, str] = {}
    for finding in findings:
        if finding.line:
            found[finding.line] = ""
            found |= {m.line: words.render(m.message) for m in finding.marks if m.line}
    return found


def trace_rows(
    words: "Words", trace: Trace, source: Source | None
) -> Iterator[tuple[str, list[Fact]]]:
    """Each row's title and values. A value's kind says whether it has just changed."""
    has_loops = len({row.line for row in trace.rows if row.kind == "turn"}) > 1
    before: tuple[str, ...] = ("",) * len(trace.names)
    for row in trace.rows:
        key = "turn_of" if has_loops and row.kind == "turn" else row.kind
        line = source.locate(row.line)[1] if source else row.line
        cells = zip(trace.names, row.values, before, strict=True)
        values = [Fact("same" if new == old else "new", name, new) for name, new, old in cells]
        yield words.say(f"common.trace_{key}", number=row.number, line=line), values
        before = row.values


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]
