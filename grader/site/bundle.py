"""Writes a site's `engine` folder, once each exercise has been seen to work with it."""

import json
import os
import pickle
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from html import unescape
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from grader.course import Exercise
from grader.handout.script import script
from grader.judge.pool import judges_environment
from grader.messages import GraderError, Message
from grader.processes import python_command
from grader.sandbox.folders import remove_folder
from grader.site.archives import archives, zipped
from grader.site.public import files_of, text_of_the_checks
from grader.site.runtime.records import RECORDS
from grader.site.vendor import run_script

_IMPORTS_NUMPY = re.compile(r"^\s*(from|import) +(hypothesis\.extra\b.*)?numpy\b", re.MULTILINE)
_LAST_LINES, _REHEARSAL_SECONDS = 8, 120


def write_engine(exercises: Sequence[Exercise], out: Path, language: str) -> None:
    """Raises a `GraderError` before it has written anything."""
    for exercise in exercises:
        _refuse_libraries(exercise)
        script(exercise)  # One that has no handout gets that error, and no other.
    work = Path(tempfile.mkdtemp(prefix="grader-")).resolve()
    try:
        (engine := work / "engine").mkdir()
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            bundles = list(threads.map(partial(_bundle, work), exercises))
        index = {}
        for number, (exercise, bundle) in enumerate(zip(exercises, bundles, strict=True)):
            index[exercise.name] = {"file": f"exercise-{number}.zip", "numpy": _has_numpy(exercise)}
            (engine / f"exercise-{number}.zip").write_bytes(bundle)
        (engine / "index.json").write_text(json.dumps(index), "utf-8")
        for name, path in archives(any(map(_has_numpy, exercises))).items():
            shutil.copyfile(path, engine / name)
        _rehearse(exercises, engine, language)
        shutil.rmtree(out / "engine", ignore_errors=True)
        shutil.copytree(engine, out / "engine", ignore=shutil.ignore_patterns(".*"))
    finally:
        remove_folder(work)


def _refuse_libraries(exercise: Exercise) -> None:
    for library in exercise.libraries:
        if library.partition(".")[0] != "numpy":
            raise GraderError(Message("practice.library", exercise=exercise.name, library=library))
        if find_spec("numpy") is None:
            key = "course.library_not_installed"
            raise GraderError(Message(key, exercise=exercise.name, library=library))


def _has_numpy(exercise: Exercise) -> bool:
    return bool(exercise.libraries or _IMPORTS_NUMPY.search(text_of_the_checks(exercise)))


def _bundle(work: Path, exercise: Exercise) -> bytes:
    done = subprocess.run(
        python_command("grader.site.recording", os.getpid(), work),
        input=pickle.dumps(exercise),
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        cwd=work,
        env=judges_environment(),
    )
    if done.returncode or not done.stdout:
        raise GraderError(Message("judge.judge_died"))
    if isinstance(records := pickle.loads(done.stdout), GraderError):
        raise records
    return zipped({RECORDS: records, **files_of(exercise)})


def _rehearse(exercises: Sequence[Exercise], engine: Path, language: str) -> None:
    """Each solution goes through a pipe, and must pass wherever a site can decide."""
    request = {"solutions": {e.name: e.source for e in exercises}, "language": language}
    try:
        results = run_script("rehearse.js", engine, request, _REHEARSAL_SECONDS * len(exercises))
    except subprocess.TimeoutExpired:
        names = ", ".join(exercise.name for exercise in exercises)
        raise GraderError(Message("practice.never_ends", names=names)) from None
    for exercise in exercises:
        if said := _trouble(exercise, results[exercise.name]):
            raise GraderError(Message("practice.cannot_run", exercise=exercise.name, said=said))


def _trouble(exercise: Exercise, result: dict[str, Any]) -> str:
    if "error" in result:
        return "\n".join(result["error"].strip().split("\n")[-_LAST_LINES:])
    sections = result["html"].split("<section")[1:]
    for question, section in zip(result["questions"], sections, strict=True):
        if question["state"] != "passed" and not exercise.question(question["name"]).tests_of:
            facts = re.split(r'<div class="code|</section>', section.partition(">")[2])[0]
            return " ".join(unescape(re.sub(r"<[^>]*>", " ", facts)).split())[:600]
    return ""
