"""The command, the site's folder, the cache and the statement, without a browser."""

import json
import os
import re
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from zipfile import ZipFile

import pytest
from desk.teacher import Refused, Teacher
from documents import read
from support import DOUBLE, write_course, write_files

from grader.api import GraderError, site
from grader.desk.server import DeskServer
from grader.desk.state import Desk
from grader.handout.publish import files_under
from grader.site import vendor
from grader.site.folder import RECORD, replacing
from grader.site.statement import StatementRenderer, short_digest


def content(folder):
    return {name: (folder / name).read_bytes() for name in files_under(folder) if name != RECORD}


def publish(folder, files):
    told = []
    with replacing(folder, told.append) as out:
        write_files(out, files)
    return [message.render("en") for message in told]


def test_the_command_warns_and_leaves_nothing_of_other_exercises(one_build):
    folder, said = one_build
    assert "become PUBLIC with the site: double, héron, moyenne." in said
    assert "doesn't show https://ailleurs.invalid/l.png" in said
    assert sorted(os.listdir(folder / "exercises")) == ["double", "héron", "moyenne"]
    files = content(folder)
    assert b"old" not in files.values()
    kept = json.loads(files["site.json"])["files"]
    assert {name for name in files.keys() - kept if name[0] != "."} == {"site.json", "sw.js"}
    assert kept == {name: short_digest(files[name]) for name in kept}
    assert [name for name in files if "stdlib" in name] == ["engine/stdlib.zip"]
    assert b"Permission is hereby granted" in files["codemirror/LICENSE.txt"]
    assert b"Mozilla Public License" in files["licences.txt"]


@pytest.mark.parametrize(
    ("folder", "names", "said"),
    [
        ("site", [], "Name the exercises"),
        ("site", ["doubel"], "no exercise named “doubel”"),
        ("site", ["leak"], "statement.md"),
        ("notes", ["double"], "not a site that grader wrote"),
        ("notes/index.html", ["double"], "not a site that grader wrote"),
        ("course", ["double"], "holds a course"),
        ("course/solutions/site", ["double"], "holds a course"),
    ],
)
def test_a_refusal_writes_nothing(tmp_path, folder, names, said):
    leak = DOUBLE | {"statement.md": "# Double\n\n`return 2 * x`"}
    course = write_course(tmp_path / "course", double=DOUBLE, leak=leak)
    before = content(write_files(tmp_path, {"notes/index.html": "mine"}))
    with pytest.raises(GraderError, match=said):
        site(tmp_path / folder, *names, course=course)
    assert content(tmp_path) == before and not (tmp_path / "site").exists()


def test_the_teachers_own_files_stay_and_are_named(tmp_path):
    write_files(tmp_path, {".git/HEAD": b"ref", "CNAME": b"name"})
    assert publish(tmp_path, {"a/old": b"1", "b/old": b"1"}) == []
    write_files(tmp_path, {"a/cours.pdf": b"mine"})
    [warning] = publish(tmp_path, {"new": b"2"})
    assert "a/cours.pdf." in warning and not (tmp_path / "b").exists()
    with pytest.raises(GraderError, match=r"a/cours\.pdf"):
        publish(tmp_path, {"a/cours.pdf": b"ours"})
    assert content(tmp_path) == {"CNAME": b"name", "a/cours.pdf": b"mine", "new": b"2"}


@pytest.mark.parametrize("failing", range(5))
def test_a_failure_at_any_move_leaves_the_old_site_whole(tmp_path, monkeypatch, failing):
    publish(tmp_path, old := {"a/x": b"1", "index.html": b"1"})
    replace, calls = os.replace, iter(range(99))

    def refusing(origin, target):
        if next(calls) == failing:
            raise PermissionError("in use")
        replace(origin, target)

    monkeypatch.setattr(os, "replace", refusing)
    with pytest.raises(PermissionError):
        publish(tmp_path, new := {"b/y": b"2", "index.html": b"2"})
    assert content(tmp_path) == old
    assert publish(tmp_path, new) == [] and content(tmp_path) == new


def test_a_failed_first_build_leaves_no_folder(tmp_path):
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "site", print):
        raise KeyboardInterrupt
    assert os.listdir(tmp_path) == []


def test_a_failed_download_is_explained_and_keeps_nothing(tmp_path, monkeypatch, host):
    monkeypatch.setenv("GRADER_CACHE", str(tmp_path))
    monkeypatch.setenv("NPM_CONFIG_REGISTRY", host.origin)  # It has no package.
    with pytest.raises(GraderError, match="Could not fetch katex"):
        vendor.katex_folder()
    assert [path for path in (tmp_path / "site").iterdir() if path.is_dir()] == []


def test_two_runs_at_once_fetch_once(tmp_path, monkeypatch):
    monkeypatch.setenv("GRADER_CACHE", str(tmp_path))
    fetched = []

    def fetch(work, out):
        fetched.append(write_files(out, {"a": b"1"}))

    with ThreadPoolExecutor() as pool:
        [folder] = set(pool.map(lambda _: vendor.cached("sample", 1, fetch), range(4)))
    assert (len(fetched), content(folder)) == (1, {"a": b"1"})


def test_the_missing_extra_is_named(practice_course, tmp_path, monkeypatch):
    monkeypatch.setattr(vendor, "find_spec", lambda name: None)
    with pytest.raises(GraderError, match=re.escape("-kit[site]")):
        site(tmp_path, "double", course=practice_course)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("$a_1*b_2*c<d$", '<span class="formula">a_1*b_2*c&lt;d</span>'),
        ("<div>$$x$$</div>", '<div><span class="formula alone">x</span></div>'),
        ("a|b\n-|-\n$|x|$|1", '<td><span class="formula">|x|</span></td>'),
        ("`$a$` 5 \\$ ou 6 \\$", "<code>$a$</code> 5 $ ou 6 $"),
        ("Ceci :\n\n    echo $a $b", "<code>echo $a $b\n</code>"),
        ("5 $\n\n6 $", "<p>5 $</p>\n<p>6 $</p>"),
        ('<b onclick="f()">a</b><script>f()</script><style>*{}</style>', "<p><b>a</b></p>"),
        ('<p style="background:url(//a.invalid/b)" id="run">a</p>', '<p style="">a</p>'),
        ("[a](javascript:f())", "<a>a</a>"),
        ("![<a>](//a.invalid/b.png)", 'rel="noreferrer">&lt;a&gt;</a>'),
        ('<iframe src="https://a.invalid/v"></iframe> b', "https://a.invalid/v</a> b"),
        ("![a](data:image/gif;base64,AAAA)", '<img src="data:image/gif;base64,AAAA" alt="a">'),
    ],
)
def test_a_statement_shows_as_in_jupyter_and_loads_nothing(tmp_path, text, shown):
    exercise = read(tmp_path, DOUBLE | {"statement.md": text.encode()})
    assert shown in StatementRenderer(exercise, print).of_prose(exercise.prose[0])


def test_the_desk_gives_the_ticked_exercises_as_a_zip(practice_course, monkeypatch):
    monkeypatch.setattr("grader.site.building.write_engine", lambda *_: None)  # For speed.
    with DeskServer(Desk(practice_course, "en", jobs=1)) as server:
        teacher = Teacher(server.entrance).click("Exercises", "Practice site")
        assert "become public" in teacher.text
        with pytest.raises(Refused, match="Tick at least one"):
            teacher.send("Build the site")
        teacher.send("Build the site", exercise="double").click("site.zip")
    pages = [name for name in ZipFile(BytesIO(teacher.data)).namelist() if name.endswith(".html")]
    assert sorted(pages) == ["exercises/double/index.html", "index.html"]
