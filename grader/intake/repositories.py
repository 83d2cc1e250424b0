"""Copies that are git repositories: which commit is graded, and what came too late."""

import re
import tempfile
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from threading import Event, Lock
from typing import TypeVar

from grader.intake.copies import Copy, read_copy
from grader.intake.deadline import Deadline
from grader.intake.git import Commit, Repository, find_git, without_secrets
from grader.intake.recognise import Recogniser
from grader.intake.skim import essence
from grader.intake.tree import Node
from grader.messages import GraderError, Message
from grader.records import Submission

_AT_ONCE = 8  # Fetching waits for the network, not for a core.
_MOST_SIGN_INS = 2  # That fail, for one server: the first may be for a mistyped address.
T = TypeVar("T")


@dataclass
class Repositories:
    recogniser: Recogniser
    deadline: Deadline | None
    extension: Callable[[Submission], Deadline | None]  # For the pupils of that copy.
    _stop: Event = field(default_factory=Event)
    _signing_in: Lock = field(default_factory=Lock)
    _refusals: Counter[str] = field(default_factory=Counter)

    def fetch(self, urls: Mapping[str, Deadline | None]) -> dict[str, Copy]:
        """The copy at each URL, with no pupil's name yet. A URL may come with an extension."""
        find_git()
        copies = self._in_parallel(lambda url: self._fetch(url, urls[url]), list(urls))
        return dict(zip(urls, copies, strict=True))

    def read_clones(self, clones: Sequence[tuple[Submission, Node, Path]]) -> list[Copy]:
        """A copy for each folder on the disk, given with its git folder."""
        if self.deadline or any(node.path == folder for _, node, folder in clones):
            find_git()  # Otherwise the files are enough.
        return self._in_parallel(lambda clone: self._read_clone(*clone), clones)

    def _in_parallel(self, read: Callable[[T], Copy], items: Sequence[T]) -> list[Copy]:
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            try:
                return list(pool.map(read, items))
            except BaseException:
                self._stop.set()
                pool.shutdown(cancel_futures=True)
                raise

    def _fetch(self, url: str, extension: Deadline | None) -> Copy:
        blank = Submission("", None, origin=without_secrets(url), platform="git")
        # Gone before any worker starts: its settings hold the URL, with any token.
        with tempfile.TemporaryDirectory(prefix="grader-", ignore_cleanup_errors=True) as folder:
            return self._read(blank, Repository(Path(folder), self._stop), extension, url)

    def _download(self, repository: Repository, url: str) -> None:
        """A sign-in window opens for one repository at a time, and then serves them all."""
        if repository.fetch(url, may_ask=False):
            return
        if server := re.match(r"(?i)https?://[^/]*", without_secrets(url)):
            with self._signing_in:
                may_ask = self._refusals[server[0]] < _MOST_SIGN_INS
                if may_ask and repository.fetch(url, may_ask=True):
                    return
                self._refusals[server[0]] += 1
            if not may_ask and repository.fetch(url, may_ask=False):
                return
        raise GraderError(Message("git.unreachable", url=without_secrets(url)))

    def _read_clone(self, blank: Submission, node: Node, folder: Path) -> Copy:
        repository = Repository(folder, self._stop)
        in_git = replace(blank, platform=blank.platform or "git")
        committed = self._read(in_git, repository, self.extension(blank))
        if self.deadline or node.path == folder:
            return committed
        # What lies in the folder is what was handed in, whether or not it was committed.
        present = read_copy(blank, [node], self.recogniser)
        if not committed.submissions[0].commit:
            return present
        if list(map(_work, present.submissions)) == list(map(_work, committed.submissions)):
            pairs = zip(committed.submissions, present.submissions, strict=True)
            # Data is often left out of git.
            with_data = [replace(c, files=p.files, review=c.review or p.review) for c, p in pairs]
            return replace(committed, submissions=with_data)
        if committed.answered and not present.answered:
            return present.flagged(Message("git.not_checked_out"))
        return present.noted(Message("git.uncommitted"))

    def _read(
        self,
        blank: Submission,
        repository: Repository,
        extension: Deadline | None,
        url: str | None = None,
    ) -> Copy:
        try:
            if url is not None:
                self._download(repository, url)
            history = repository.history()
            deadline = extension or self.deadline
            limit = deadline.moment.timestamp() if deadline else history[0].timestamp
            on_time = next((commit for commit in history if commit.timestamp <= limit), None)
            commits = dict.fromkeys(filter(None, (history[0], on_time)))
            trees = {commit: repository.tree(commit, blank.origin) for commit in commits}
            elsewhere = repository.has_other_work(history[0])
        except GraderError as error:
            return Copy([blank], blank.origin).flagged(error.message)

        @cache
        def at(commit: Commit) -> Copy:
            tree = trees.get(commit) or repository.tree(commit, blank.origin)
            return read_copy(replace(blank, commit=commit.id), [tree], self.recogniser)

        copy = at(history[0])
        if deadline and on_time != history[0]:
            earlier = at(on_time) if on_time else Copy([blank], blank.origin)
            copy = _with_deadline(earlier, copy, history[0], deadline)
            try:
                copy = self._penalised(copy, deadline, history, at)
            except GraderError as error:
                copy = copy.flagged(error.message)
        if extension:
            copy = copy.noted(Message("git.extension", deadline=extension.show()))
        if elsewhere:
            branch = Message("git.other_branch")
            copy = copy.noted(branch) if copy.answered else copy.flagged(branch)
        return copy

    def _penalised(
        self,
        copy: Copy,
        deadline: Deadline,
        history: Sequence[Commit],
        at: Callable[[Commit], Copy],
    ) -> Copy:
        """Sets what each late answer loses. Those of one mark lose a number of points only once."""
        penalty, assignment = deadline.penalty, self.recogniser.assignment
        late = [s for s in copy.submissions if s.commit == history[0].id and s.exercise]
        if penalty is None or not late:
            return copy
        days = [_days_late(s, deadline, history, at) if penalty.is_daily else 1 for s in late]
        in_one_mark = [bool(assignment and s.exercise in assignment.exercises) for s in late]
        joint = [count for count, is_part in zip(days, in_one_mark, strict=True) if is_part]
        submissions = list(copy.submissions)
        for submission, count, is_part in zip(late, days, in_one_mark, strict=True):
            points, notes = penalty.amount * count, submission.notes
            if penalty.is_percentage:
                points *= (
                    self.recogniser.profiles[submission.exercise or ""].exercise.max_score / 100
                )
            elif is_part:
                points *= max(joint) / sum(joint)
            if penalty.is_daily:
                notes += (Message("git.days_late", count=count),)
            penalised = replace(submission, late_penalty=round(points, 9), notes=notes)
            submissions[submissions.index(submission)] = penalised
        return replace(copy, submissions=submissions)


def _days_late(
    answer: Submission, deadline: Deadline, history: Sequence[Commit], at: Callable[[Commit], Copy]
) -> int:
    """Up to the day on which the answer last changed: a later commit may only touch a README."""
    days = deadline.days_late(history[0].timestamp)
    for commit in history[1:]:
        earlier = deadline.days_late(commit.timestamp)
        if 0 < earlier < days:  # The last commit of an earlier day.
            same = (s for s in at(commit).submissions if s.exercise == answer.exercise)
            if _work(answer) not in map(_work, same):
                break
            days = earlier
    return days


def _with_deadline(on_time: Copy, latest: Copy, last: Commit, deadline: Deadline) -> Copy:
    """For each exercise, the version that counts. docs/inputs.md has the table."""
    dates = {"deadline": deadline.show(), "date": deadline.show(last.timestamp)}
    chosen = {submission.exercise: submission for submission in on_time.submissions}
    for late in latest.submissions:
        name = late.exercise
        kept = chosen.get(name)
        if kept and _work(kept) == _work(late):
            continue
        kept = kept or Submission(late.student, name, origin=late.origin, platform="git")
        if name not in latest.answered:
            if late.review and not on_time.answered:
                chosen[name] = replace(kept, review=(*kept.review, *late.review))
        elif deadline.penalty is not None:
            note = Message("git.penalty", **dates)
            chosen[name] = replace(late, notes=(note,))
        elif name in on_time.answered:
            chosen[name] = replace(kept, notes=(Message("git.later_work", **dates),))
        else:
            chosen[name] = replace(kept, review=(*kept.review, Message("git.only_late", **dates)))
    submissions = [s for s in chosen.values() if s.exercise or s.review] or list(chosen.values())
    answered = on_time.answered | (latest.answered if deadline.penalty is not None else set())
    return replace(on_time, submissions=submissions, answered=answered)


def _work(submission: Submission) -> object:
    """Equal for two versions that differ only by comments, blank lines or a notebook's outputs."""
    code = essence(submission.source.text) if submission.source else None
    return code, {name: essence(text) for name, text in submission.helpers.items()}
