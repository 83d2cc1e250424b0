"""The files that `--out` gets, produced one at a time so that a large class stays light."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from grader.records import CopyStatus, Run
from grader.reports import folder, gradebook, moodle, pages
from grader.reports.marks import Copy
from grader.reports.results_json import results_json
from grader.reports.wording import Words


def files(run: Run, copies: Sequence[Copy], words: Words) -> Iterator[tuple[str, Iterable[bytes]]]:
    yield folder.RESULTS, [results_json(run, copies, words)]
    table = gradebook.rows(copies, words)
    yield folder.MARKS_CSV, [gradebook.csv_bytes(table, words)]
    yield folder.MARKS_XLSX, [gradebook.xlsx_bytes(table, words)]
    yield folder.INDEX, pages.class_page(run, copies, words)

    by_student = defaultdict(list)
    for copy in copies:
        by_student[copy.student].append(copy)
    in_moodle = {c.student: f for c in copies if (f := c.result.submission.moodle_folder)}
    for_moodle = []
    for student, name in pages.page_names(by_student).items():
        page = pages.pupil_page(by_student[student], words)
        yield name, [page]
        # Nothing is published about a copy that the teacher has yet to confirm.
        ready = all(copy.status is not CopyStatus.REVIEW for copy in by_student[student])
        if ready and student in in_moodle:
            for_moodle.append((in_moodle[student], page))
    if in_moodle:
        yield moodle.FEEDBACK, [moodle.feedback_zip(for_moodle)]
