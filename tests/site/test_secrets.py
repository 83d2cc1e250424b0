"""Searches built sites, with their archives unpacked, for what only the teacher may read."""

import ast
import io
import json
import os
import pickle
import re
import zipfile

import pytest
from engine_support import engine_site as engine_site
from support import ROOT

from grader.course import Course
from grader.handout.generate import pupil_files
from grader.site.public import text_of_the_checks
from grader.site.runtime.records import RECORDS

# In tests/engine_course.py, where no check and no statement names them.
PRIVATE = "_private_helper PRIVATE_TABLE 271828 tickets_donnes _private_items secret_name 0.000123456 sait".split()


def unpacked(name, data):
    if data.startswith(b"PK\3\4"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for member in archive.namelist():
                yield from unpacked(f"{name}/{member}", archive.read(member))
    else:
        yield name, data


def files_in(site):
    paths = (path for path in site.rglob("*") if path.is_file())
    return dict(f for p in paths for f in unpacked(p.relative_to(site).as_posix(), p.read_bytes()))


def bare(data):
    """Whatever the layout, the quotes, and JSON's or HTML's escapes."""
    text = re.sub(r"\\u([0-9a-f]{4})", lambda m: chr(int(m[1], 16)), data.decode(errors="ignore"))
    return re.sub(r"\\n|&#?\w+;|[\s\\'\"<>&]", "", text)


def secrets_of(exercise):
    """The lines, names and notes that are neither in its handout nor in its checks."""
    code = f"{exercise.source}\n{exercise.mistakes_source}"
    found = {line.strip() for line in code.split("\n")}
    found |= {mistake.name for mistake in exercise.mistakes}
    found |= {q.notes for q in exercise.by_hand} | {q.to_read for q in exercise.questions}
    found |= {n.value for n in ast.walk(ast.parse(code)) if type(getattr(n, "value", 0)) is str}
    asked = {question.name for question in exercise.questions}
    hints = " ".join(mistake.hint for mistake in exercise.mistakes if mistake.question in asked)
    public = [*pupil_files([exercise]).values(), (text_of_the_checks(exercise) + hints).encode()]
    public += [prompt.encode() for prompt in re.findall(r"input\((.*?)\)", code)]  # Replies too.
    known = bare(b"".join(public))
    return {s for text in found if len(s := bare(text.encode())) >= 14 and s not in known}


def own_files(files, site, name):
    """All that is not the same on every site."""
    index = json.loads((site / "engine/index.json").read_text("utf-8"))
    starts = (f"engine/{index[name]['file']}", f"exercises/{name}/", "index.html", "site.json")
    return {path: data for path, data in files.items() if path.startswith(starts)}


@pytest.fixture(scope="module")
def files(engine_site):
    return files_in(engine_site / "site")


def assert_no_secret(course, site, files):
    searched = 0
    for name in json.loads((site / "engine/index.json").read_text("utf-8")):
        secrets = secrets_of(Course(course).exercise(name))
        text = bare(b"".join(own_files(files, site, name).values()))
        assert [secret for secret in secrets if secret in text] == [], name
        searched += len(secrets)
    names = [path for path in files if re.search(r"(solution|mistakes)\.(py|ipynb)", path)]
    assert names == ["engine/grader.zip/grader/site/runtime/solution.pyc"]
    paths = [f"{folder}{os.sep}".encode() for folder in (course, ROOT)]
    assert [name for name, data in files.items() if any(path in data for path in paths)] == []
    return searched


def test_the_engine_holds_no_line_of_a_solution_or_of_a_mistake(engine_site, files):
    assert assert_no_secret(engine_site, engine_site / "site", files) > 150


def test_nor_does_a_whole_site(practice_course, practice_site):
    assert assert_no_secret(practice_course, practice_site, files_in(practice_site)) > 5


def test_the_search_would_find_one(engine_site):
    exercise = Course(engine_site).exercise("mediatheque")
    leaked = bare(pickle.dumps(json.dumps(exercise.source)))
    assert secrets_of(exercise) and all(secret in leaked for secret in secrets_of(exercise))


def test_no_private_name_or_value_is_kept_even_as_a_number(engine_site, files):
    own = own_files(files, engine_site / "site", "varied")
    records = pickle.loads(next(data for path, data in own.items() if path.endswith(RECORDS)))
    text = repr(records) + b"".join(own.values()).decode(errors="ignore")
    assert [word for word in PRIVATE if word in text] == []
    assert "Il faut tronquer" in text


def test_the_inputs_are_not_the_marked_ones(engine_site, files, start_judge):
    own = own_files(files, engine_site / "site", "double")
    records = pickle.loads(next(data for path, data in own.items() if path.endswith(RECORDS)))
    name = "test_double_any_integer"
    pool = start_judge(engine_site, ["double"], "none").grading._pool
    recorded = (
        pickle.loads(pool.on_each("record", *task)[0]) for task in pool.on_each("list_checks")[0]
    )
    marked = next(set(recording.requests) for _, check, recording in recorded if check == name)
    assert len(marked) > 90 and len(marked & set(records.recordings[name].requests)) < 25
