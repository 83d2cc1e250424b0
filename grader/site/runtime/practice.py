"""The first Pyodide's entry point."""

import gc
import json
import os
import pickle
import shutil
import zipfile
from pathlib import Path
from typing import Any

from grader.judge import inputs
from grader.judge.mark import mark
from grader.judge.suite import Suite
from grader.judge.suite.collection import with_suites
from grader.records import Work
from grader.site.runtime.feedback import feedback, macros
from grader.site.runtime.judge import PracticeExaminer, PracticeExplainer, PracticeMarker
from grader.site.runtime.records import COURSE, RECORDS, Records
from grader.site.runtime.sandbox import Guests
from grader.site.runtime.solution import PracticeSuite

_WORK = Path("/work")
inputs.install()


class Practice:
    def __init__(self, archive: str, guest: Any, language: str) -> None:
        os.chdir("/")  # A rehearsal opens one exercise after another.
        for folder in (Path(COURSE), _WORK):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
        with zipfile.ZipFile(archive) as files:
            files.extractall(COURSE)
        records: Records = pickle.loads(Path(COURSE, RECORDS).read_bytes())
        records.exercise.folder.mkdir(parents=True, exist_ok=True)
        suite, suites = PracticeSuite(records, _WORK / "data"), list[Suite]()
        with_suites([records.exercise], _WORK, suites.extend, lambda *_: suite)
        suite.enter()
        self._examiner = PracticeExaminer(suite, Guests(guest).lab(_WORK))
        self._explainer = PracticeExplainer(self._examiner)
        macros(language)
        gc.freeze()

    def check(self, code: str, language: str) -> str:
        exercise = self._examiner.exercise
        code = code.replace("\r\n", "\n").replace("\r", "\n").removeprefix("\ufeff")
        work = Work(exercise.name, (code,))
        verdict = mark(self._examiner, self._explainer, work, PracticeMarker)
        return json.dumps(feedback(exercise, code, verdict, language))
