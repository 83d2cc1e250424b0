"""Draws a question's proposals. It runs in a judge, and depends on the course alone."""

import ast
import contextlib
import copy
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice, permutations
from random import Random
from typing import Any
from unittest import mock

from grader import agreement
from grader.compare import same
from grader.course import Kind, Question
from grader.course.names import RULING
from grader.course.reader import is_public
from grader.judge.copy import FAR
from grader.judge.examiner import CHECK_SECONDS, Examiner
from grader.judge.run_check import CheckRun
from grader.judge.suite import Check
from grader.proposals.branches import Branches
from grader.proposals.containers import Objects, Sequences
from grader.proposals.hints import float_parameters, hinted_calls
from grader.proposals.proposal import Answer, Input, Looks, Proposal
from grader.proposals.seeds import SeedReader
from grader.proposals.shape import Clues, distinct
from grader.proposals.strays import Needs, strays
from grader.proposals.terms import Made, Step, call_form, made, written
from grader.proposals.variations import variations
from grader.sandbox.channel import Stopped
from grader.source.names import Names
from grader.wire.errors import Refusal
from grader.wire.frames import BOOKKEEPING, Exchange

PROPOSALS, FIRM_TEST = 300, "proposals"
_MOST_SEEDS, _LONGEST_ANSWER, _LONGEST_SEED = 60, 2000, 100_000
_SECONDS_EACH, _SECONDS_IN_ALL, _MOST_STALLS = 0.25, 2.0, 6
_MOST_PARENTS, _LONGEST_PARENT = 8, 300
_Answered = list[tuple[Made, Proposal]]
_UNORDERED = re.compile(r"\b(sorted|set|Counter|assertCountEqual)\(")


def draw(examiner: Examiner, name: str, more: Sequence[list[Any]] = ()) -> list[Proposal]:
    """Smallest first, strays last. `more` are arguments to start from, besides the checks'."""
    return _Drawing(examiner, examiner.exercise.question(name)).proposals(more)


class _Drawing:
    def __init__(self, examiner: Examiner, question: Question) -> None:
        self._examiner, self._question = examiner, question
        self._reference = examiner.reference.copy
        self._names = Names(ast.parse(examiner.exercise.source).body)
        # A ruling is no seed, or each one would bring new proposals and new disputes.
        checks = examiner.checks[question.name]
        self._checks = [c for c in checks if RULING not in c.name and c.test != FIRM_TEST]
        self._spent, self._stalls = 0.0, 0

    def proposals(self, more: Sequence[list[Any]]) -> list[Proposal]:
        name, logs = self._question.name, [self._run(check)[0] for check in self._checks]
        reader = SeedReader(self._examiner.exercise, self._examiner.suite.solution)
        seeds = [seed for log in logs for seed in reader.read(log) if self._bears_on_it(seed)]
        tested = {*map(written, seeds)}
        seeds = distinct([*seeds, *(made(name, args) for args in more)])
        seeds = [s for s in seeds + self._hinted(seeds) if len(str(written(s))) < _LONGEST_SEED]
        self._examiner.reference.reload()
        self._looks = self._looked_at(seeds, logs)
        first = self._answered(seeds[:: len(seeds) // _MOST_SEEDS + 1], is_seed=True)
        found = {p.input.shown: replace(p, is_tested=written(t) in tested) for t, p in first}
        is_a_sieve = all(
            [*map(type, term.step.args)] == [int] and isinstance(proposal.expected.value, bool)
            for term, proposal in first
        )
        clues = Clues.within(self._names.reach(name).nodes, is_a_sieve)
        clues = replace(clues, floats=float_parameters(self._names.bindings[name][-1]))
        kinds = dict.fromkeys((seed.step.form, bool(seed.history)) for seed in seeds)
        for kind in kinds if first else ():
            alike = [seed for seed in seeds if (seed.step.form, bool(seed.history)) == kind]
            with contextlib.suppress(RecursionError):  # A chain too long to vary is still a seed.
                for proposal in self._near(alike, clues, PROPOSALS // len(kinds), first):
                    found.setdefault(proposal.input.shown, proposal)
        proposals = sorted(
            found.values(), key=lambda p: (p.is_a_stray, len(p.input.shown), p.input.shown)
        )
        return proposals if self._are_steady(proposals) else []

    def _bears_on_it(self, seed: Made) -> bool:
        name = self._question.name
        acts = (s for s in seed.history if s.form.startswith(f"{{s}}{name}(") and not s.answers)
        return seed.name == name or any(acts)

    def _hinted(self, seeds: list[Made]) -> list[Made]:
        """For what the checks never call."""
        name, node = self._question.name, self._names.bindings[self._question.name][-1]
        if isinstance(node, ast.FunctionDef):
            return [] if seeds else [made(name, args) for args in hinted_calls(node)]
        methods = {m.name: m for m in getattr(node, "body", ()) if isinstance(m, ast.FunctionDef)}
        start = hinted_calls(methods["__init__"], True) if "__init__" in methods else [[]]
        used = [replace(s, history=s.history[:-1]) for s in seeds] or [made(name, a) for a in start]
        forms, steps = " ".join(step.form for seed in seeds for step in seed.history), []
        for title, method in methods.items():
            if is_public(method) and f".{title}(" not in forms and not method.decorator_list:
                answers = any(isinstance(n, ast.Return) and n.value for n in ast.walk(method))
                for args in hinted_calls(method, True) if not title.startswith("_") else ():
                    steps.append(Step(call_form(f"{{0}}.{title}", len(args)), args, answers))
        if not seeds:
            shown = [title.strip("_") for title in ("__len__", "__str__") if title in methods]
            steps += [Step(f"{title}({{0}})", [], True) for title in shown]
        acts = [step for step in steps if not step.answers]
        last = [step for step in steps if step.answers] or [s.history[-1] for s in seeds[:1]]
        return [
            replace(seed, history=[*seed.history, *acts[:count], step])
            for seed in used[:3]
            for step in last
            for count in {0, len(acts)}
            if steps
        ]

    def _run(self, check: Check) -> tuple[list[Exchange], bool]:
        """Its log with the reference, and whether it passes."""
        examiner = self._examiner
        examiner.reference.reload()
        examiner.prepare(self._reference, check, None, times=FAR)
        inputs = examiner.recordings[check.name].inputs
        run = CheckRun(examiner.suite, check, self._reference).run(replay=inputs)
        return list(self._reference.log), not run.failures

    def _looked_at(self, seeds: list[Made], logs: list[list[Exchange]]) -> Looks:
        """A function that gives nothing is there for what it prints or changes."""
        if self._question.kind is Kind.CLASS:
            return Looks()
        everything, answers = Looks(True, True, True), []
        for seed in (seed for seed in seeds[:_MOST_SEEDS] if not seed.history):
            one = Input.of(self._question.name, seed, everything, self._question.parameters)
            if answer := self._ask(one, FAR * CHECK_SECONDS):
                args = [arg for arg in seed.step.args if isinstance(arg, list | dict | set)]
                answers.append(
                    (answer, [*answer.changed.values()] != args and bool(answer.changed))
                )
        prints = any(answer.printed for answer, _ in answers)
        if answers and all(answer.value is None for answer, _ in answers):
            return Looks(False, any(changes for _, changes in answers), prints)
        is_run = any(e.operation == "run" for log in logs for e in log)
        has_arguments = any(answer.changed for answer, _ in answers)
        changes = has_arguments and any(map(self._sees_changes, self._checks, logs))
        return Looks(True, changes, prints and is_run, not self._ignore_order())

    def _sees_changes(self, check: Check, log: list[Exchange]) -> bool:
        """Whether it fails once the arguments of its last call are spoilt."""
        calls = [n for n, exchange in enumerate(log) if exchange.operation not in BOOKKEEPING]
        if not calls or log[calls[-1]].target != self._question.name:
            return False

        def spoilt(value: Any, args: tuple[Any, ...]) -> Any:
            if len(self._reference.log) == calls[-1] + 1 and written(value):
                value = copy.deepcopy(value)
                for argument in args:
                    if isinstance(argument, list | dict | set):
                        argument.clear()
            return value

        return not self._passes_with(spoilt, check)

    def _ignore_order(self) -> bool:
        """Whether the teacher's tests sort each answer, or make a set of it. A demo's does not."""
        turned = []

        def backwards(value: Any, args: tuple[Any, ...]) -> Any:
            is_its_own = self._reference.log[-1].target == self._question.name
            if is_its_own and type(value) in (list, tuple) and value != value[::-1]:
                turned.append(value := value[::-1])
            return value

        if not _UNORDERED.search(self._examiner.exercise.checks_source):
            return False
        with mock.patch.object(agreement, "same_in_any_order", same):
            return all(self._passes_with(backwards, check) for check in self._checks) and bool(
                turned
            )

    def _passes_with(self, change: Callable[[Any, tuple[Any, ...]], Any], check: Check) -> bool:
        """`change` is given each of the reference's answers, with the arguments."""
        request = self._reference.request

        def tampered(operation: str, /, *args: Any, **kwargs: Any) -> Any:
            value = request(operation, *args, **kwargs)
            return change(value, args) if operation == "call" else value

        with mock.patch.object(self._reference, "request", tampered):
            return self._run(check)[1]

    def _near(
        self, seeds: list[Made], clues: Clues, wanted: int, first: _Answered
    ) -> list[Proposal]:
        shape = Objects(seeds, clues)
        terms = variations(shape, Random(self._examiner.suite.seed + self._question.name))
        found = self._answered([*islice(filter(self._bears_on_it, terms), wanted)])
        if len(found) < wanted / 2:
            found += self._answered([*islice(filter(self._bears_on_it, terms), 2 * wanted)])
        accepted: dict[Sequences, list[Any]] = {}
        for part, value in (pair for term, _ in found for pair in shape.walk(term)):
            if isinstance(part, Sequences):
                accepted.setdefault(part, []).append(value)
        for part, values in accepted.items():
            part.settle(values)
        found = [pair for pair in found if shape.holds(pair[0])]
        found = _without_reversals(seeds, found)[:wanted]
        known = [pair for pair in first if pair[0] in seeds] + found
        if known and not seeds[0].history:
            found = _without_reversals(seeds, found + self._further(shape, known, clues))
        return [proposal for _, proposal in found]

    def _further(self, shape: Objects, known: _Answered, clues: Clues) -> _Answered:
        """The strays that the reference gives some reason to try."""
        small = [pair for pair in known if len(pair[1].input.shown) <= _LONGEST_PARENT]
        parents = small[:: len(small) // _MOST_PARENTS + 1]
        before = {id(term): proposal for term, proposal in parents}
        further: _Answered = []
        with contextlib.closing(Branches(self._examiner, [p for _, p in known])) as branches:
            for needs, group in strays(shape, [term for term, _ in parents], clues):
                found = self._until_a_stall([stray.term for stray in group])
                old = {id(stray.term): before[id(stray.parent)] for stray in group}
                pairs = [(old[id(term)], proposal) for term, proposal in found]
                if _is_shown(needs, pairs) or branches.are_new([new for _, new in pairs]):
                    branches.add([new for _, new in pairs])
                    further += [(term, replace(new, is_a_stray=True)) for term, new in found]
        return further

    def _until_a_stall(self, terms: list[Made]) -> _Answered:
        """None of them if the reference loops on one: the pattern that they break was meant."""
        found, stalls = [], self._stalls
        for term in terms:
            found += self._answered([term])
            if self._stalls > stalls:
                return []
        return found

    def _answered(self, terms: list[Made], is_seed: bool = False) -> _Answered:
        """Less those that the reference refuses, or is slow on."""
        found = []
        for term in sorted(terms, key=lambda term: len(str(written(term)))):
            if not is_seed and (self._spent > _SECONDS_IN_ALL or self._stalls >= _MOST_STALLS):
                break
            looks = Looks(True, False, True) if term.history else self._looks
            one = Input.of(self._question.name, term, looks, self._question.parameters)
            answer = self._ask(one, FAR * CHECK_SECONDS if is_seed else _SECONDS_EACH)
            self._spent += 0 if is_seed else self._reference.seconds
            if answer and term.history:
                prints = answer.value is None and bool(answer.printed)
                one = replace(one, looks=Looks(not prints, False, prints))
                answer = answer._replace(printed=answer.printed * prints)
            text = written([*answer]) if answer and any(one.looks[:3]) else None
            if answer and text and len(text) < (_LONGEST_SEED if is_seed else _LONGEST_ANSWER):
                found.append((term, Proposal(one, answer, tuple(self._reference.log))))
        return found

    def _ask(self, one: Input, seconds: float, is_next: bool = False) -> Answer | None:
        reference = self._reference
        try:
            reference.prepare(seconds)
            if not is_next:
                reference.ask(bool, "begin", one.question)
            return one.put_to(reference)
        except Stopped:
            self._stalls += 1
        except (Exception, SystemExit, Refusal):
            pass
        return None

    def _are_steady(self, proposals: list[Proposal]) -> bool:
        """An answer that depends on chance, or on earlier calls, is nothing to compare with."""
        self._examiner.reference.reload()
        again = [*proposals[::-1], *proposals[:1] * (20 - len(proposals))]
        answers = (self._ask(p.input, FAR * CHECK_SECONDS, n > 0) for n, p in enumerate(again))
        return all(a is not None and not p.gap(a) for p, a in zip(again, answers, strict=True))


def _is_shown(needs: Needs, pairs: list[tuple[Proposal, Proposal]]) -> bool:
    """By the reference's answers alone, to each stray's parent and to the stray."""
    if needs is Needs.THE_SAME_ANSWER:
        return not any(old.gap(new.expected) for old, new in pairs)
    if needs is Needs.A_FULL_ANSWER:
        answers = (new.expected for _, new in pairs)
        return all(one.value not in ("", [], None) or one.printed for one in answers)
    return needs is Needs.AN_ANSWER


def _without_reversals(seeds: list[Made], found: _Answered) -> _Answered:
    """One or two examples do not show that a number must stay below another, unless the reference
    has nothing to say otherwise: no change is due to one who pays less than the price."""
    for pair in permutations(range(len(seeds[0].step.args)), 2):

        def is_reversed(term: Made, pair: tuple[int, ...] = pair) -> bool | None:
            low, high = (term.step.args[index] for index in pair)
            return low > high if {type(low), type(high)} <= {int, float} else None

        answers = distinct(proposal.expected.value for term, proposal in found if is_reversed(term))
        is_void = len(answers) == 1 and answers[0] is not None and not isinstance(answers[0], bool)
        if is_void and all(is_reversed(seed) is False for seed in seeds):
            found = [(term, proposal) for term, proposal in found if not is_reversed(term)]
    return found
