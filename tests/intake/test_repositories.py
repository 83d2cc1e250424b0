import functools
import http.server
import os
import random
import socket
import subprocess
import threading
from datetime import datetime

import pytest
from intake_support import RIGHT, STUB, WRONG, rows, take
from support import check_json, keys, write_files

from grader.intake import limits
from grader.intake.lateness import parse_deadline
from grader.messages import GraderError

DEADLINE = ("--before", "15 mars 2027 18h UTC")
EARLY, ON_THE_DOT, LATE = (
    "2027-03-01T10:00:00Z",
    "2027-03-15T19:00:00+01:00",
    "2027-03-15T18:00:01Z",
)


@pytest.fixture(autouse=True)
def plain_git(monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def git(folder, *arguments, date=EARLY):
    identity = ["-c", "user.name=Sample", "-c", "user.email=sample@example.invalid"]
    environment = os.environ | {"GIT_COMMITTER_DATE": date}
    command = ["git", *identity, *map(str, arguments)]
    return subprocess.check_output(command, cwd=folder, env=environment, text=True).strip()


def repository(folder, *versions):
    """Commits each (date, code or files), and returns the commits' ids."""
    folder.mkdir(parents=True)
    git(folder, "init", "-q", "-b", "main")
    commits = []
    for date, files in versions:
        write_files(folder, {"double.py": files} if isinstance(files, str) else files)
        git(folder, "add", ".")
        git(folder, "commit", "-q", "-m", "work", date=date)
        commits.append(git(folder, "rev-parse", "HEAD"))
    return commits


def test_a_url_is_one_copy_at_its_last_commit(course, tmp_path):
    files = {"é/tp.py": "import outils\n" + RIGHT, "é/outils.py": "X = 1\n"}
    commits = repository(tmp_path / "a.git", (EARLY, STUB), (LATE, files))
    intake = take(course, (tmp_path / "a.git").as_uri())
    assert (rows(intake), intake.is_class) == ([("a", "double", "tp.py")], False)
    [copy] = intake.submissions
    assert (copy.commit, copy.platform, copy.helpers) == (commits[1], "git", {"outils": "X = 1\n"})


@pytest.fixture(scope="module")
def clones(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clones")
    histories = {
        "a": [(EARLY, WRONG), (ON_THE_DOT, RIGHT)],
        "b": [(EARLY, WRONG), (LATE, RIGHT)],
        "c": [(EARLY, STUB), (LATE, RIGHT)],
        "d": [(LATE, RIGHT)],
        "e": [(EARLY, RIGHT), (LATE, RIGHT + "# Only a comment.\n")],
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        return folder, {name: repository(folder / name, *h) for name, h in histories.items()}


def test_a_deadline_grades_the_last_commit_up_to_it_and_flags_later_work(course, clones):
    folder, commits = clones
    found = take(course, folder, *DEADLINE).submissions
    assert [
        (s.commit, s.source and s.source.text, keys(s.notes), keys(s.review)) for s in found
    ] == [
        (commits["a"][1], RIGHT, [], []),
        (commits["b"][0], WRONG, ["later_work"], []),
        (commits["c"][0], STUB, [], ["only_late"]),
        ("", None, [], ["only_late"]),
        (commits["e"][0], RIGHT, [], []),
    ]


def test_a_single_clone_keeps_to_the_deadline(course, clones):
    [copy] = take(course, clones[0] / "b", *DEADLINE).submissions
    assert (copy.student, copy.source.text) == ("b", WRONG)


def test_a_penalty_buys_the_late_version_only_where_the_answer_changed(course, clones):
    options = "--late-penalty", "2,5", "--course", course.root, "--jobs", 1
    found = check_json(clones[0], *DEADLINE, *options)
    assert [(s["status"], s["score"]) for s in found] == [
        ("graded", score) for score in (20, 17.5, 17.5, 17.5, 20)
    ]


def test_a_clone_is_graded_as_it_lies_with_its_commit_if_they_agree(course, tmp_path):
    [commit] = repository(tmp_path / "a", (EARLY, RIGHT))
    repository(tmp_path / "b", (EARLY, STUB))
    write_files(tmp_path, {"b/double.py": RIGHT})
    git(tmp_path, "clone", "-q", "--bare", "a", "c.git")
    found = take(course, tmp_path).submissions
    assert [(s.student, s.source.text, s.commit, keys(s.notes)) for s in found] == [
        ("a", RIGHT, commit, []),
        ("b", RIGHT, "", ["uncommitted"]),
        ("c", RIGHT, commit, []),
    ]


def test_a_class_list_of_repositories_where_trouble_affects_one_pupil(
    course, tmp_path, monkeypatch
):
    monkeypatch.setattr(limits, "REPOSITORY_BYTES", 200_000)
    repository(tmp_path / "good", (EARLY, RIGHT))
    git(tmp_path / "good", "symbolic-ref", "HEAD", "refs/heads/master")
    repository(tmp_path / "empty")
    repository(tmp_path / "huge", (EARLY, {"x.bin": random.Random(0).randbytes(300_000)}))
    repository(tmp_path / "branch", (EARLY, STUB), (EARLY, RIGHT))
    git(tmp_path / "branch", "checkout", "-q", "-b", "other", "HEAD^")
    cells = ["good", "good", "empty", "huge", "nowhere", "--version", "branch", ""]
    text = "Nom;Dépôt\n" + "".join(
        f"{n};{cell}\n" for n, cell in zip("ABCDEFGH", cells, strict=True)
    )
    path = write_files(tmp_path, {"list.csv": text}) / "list.csv"
    found = rows(take(course, path))
    assert found == rows(take(course, "--roster", path))
    assert [row[2:] for row in found] == [
        ("double.py",),
        ("double.py",),
        (None, "no_commit"),
        (None, "too_big"),
        (None, "unreachable"),
        (None, "unreachable"),
        ("double.py", "other_branch"),
        (None,),
    ]


@pytest.mark.skipif(os.name == "nt", reason="Uses a link and a shell script")
def test_nothing_in_a_repository_is_run_or_followed(course, tmp_path):
    folder, trace = tmp_path / "a", tmp_path / "ran"
    repository(folder, (EARLY, {".gitattributes": "* filter=own\n"}))
    write_files(tmp_path, {"outside.py": RIGHT})
    (folder / "double.py").symlink_to(tmp_path / "outside.py")
    git(folder, "add", ".")
    git(folder, "commit", "-q", "-m", "link")
    script = write_files(folder, {".git/hooks/post-checkout": f"#!/bin/sh\ntouch {trace}\n"})
    script /= ".git/hooks/post-checkout"
    script.chmod(0o755)
    for setting in ("core.fsmonitor", "core.pager", "filter.own.smudge", "filter.own.clean"):
        git(folder, "config", setting, script)
    for place in (folder, folder.as_uri()):
        assert rows(take(course, place, *DEADLINE)) == [("a", None, None, "link")]
    assert not trace.exists()


def test_a_token_reaches_no_record(course, tmp_path):
    repository(tmp_path / "a", (EARLY, RIGHT))
    git(tmp_path / "a", "update-server-info")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        base = f"http://user:sample-token@127.0.0.1:{server.server_port}"
        intake = take(course, f"{base}/a/.git", f"{base}/b.git?token=sample-token")
        server.shutdown()
    assert rows(intake) == [("a", "double", "double.py"), ("b", "double", None, "unreachable")]
    assert "sample-token" not in repr(intake)


def test_a_silent_server_is_given_up(course, monkeypatch):
    monkeypatch.setattr(limits, "GIT_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as server:
        intake = take(course, f"http://127.0.0.1:{server.getsockname()[1]}/a.git")
    assert rows(intake) == [("a", None, None, "too_slow")]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (DEADLINE, "none of these copies is a git repository"),
        (("--late-penalty", "2"), "needs a deadline"),
        ((*DEADLINE, "--late-penalty", "110%"), "not a penalty"),
    ],
)
def test_a_deadline_that_cannot_apply_is_refused(hand_in, options, cause):
    with pytest.raises(GraderError, match=cause):
        hand_in({"a.py": RIGHT}, *options)


def test_one_sign_in_window_serves_the_whole_class(course, tmp_path, monkeypatch):
    class Private(http.server.SimpleHTTPRequestHandler):
        def do_GET(self):
            if "Authorization" in self.headers:
                return super().do_GET()
            self.send_response(401)
            self.send_header("WWW-Authenticate", "Basic")
            self.end_headers()

    repository(tmp_path / "a", (EARLY, RIGHT))
    git(tmp_path / "a", "update-server-info")
    # Like Git Credential Manager: it opens a window if it may and has nothing stored.
    windows = (tmp_path / "windows").as_posix()
    helper = f"""!f() {{ test $1 = get || exit 0
        test -e '{windows}' || {{ test "$GCM_INTERACTIVE" != never || exit 0
            sleep 0.2; echo opened >> '{windows}'; }}
        echo username=sample; echo password=sample; }}; f"""
    settings = {"COUNT": "1", "KEY_0": "credential.helper", "VALUE_0": helper, "NOSYSTEM": "1"}
    for name, value in settings.items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
    handler = functools.partial(Private, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        base = f"http://127.0.0.1:{server.server_port}"
        intake = take(course, *(f"{base}/{'./' * n}a/.git" for n in range(4)))
        server.shutdown()
    assert [row[1:] for row in rows(intake)] == [("double", "double.py")] * 4
    assert (tmp_path / "windows").read_text() == "opened\n"


def test_a_clones_data_counts_even_if_git_ignores_it(course, tmp_path):
    [commit] = repository(tmp_path / "in" / "a", (EARLY, RIGHT))
    write_files(tmp_path / "in" / "a", {"notes.csv": b"1"})
    [found] = take(course, tmp_path / "in", "--as", "class").submissions
    assert (found.commit, found.files) == (commit, {"notes.csv": b"1"})


@pytest.fixture(scope="module")
def late_clones(tmp_path_factory):
    folder = tmp_path_factory.mktemp("late")
    histories = {
        "un": [(LATE, RIGHT)],
        "deux": [(LATE, WRONG), ("2027-03-17T18:00:01Z", RIGHT)],
        "trois": [("2027-03-17T18:00:00Z", RIGHT), ("2027-03-25T10:00:00Z", {"README": "x"})],
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        for name, history in histories.items():
            repository(folder / name, *history)
    return folder


def penalties(course, *arguments):
    return {s.student: s.late_penalty for s in take(course, *arguments, *DEADLINE).submissions}


@pytest.mark.parametrize(
    ("penalty", "lost"),
    [("10%", (2, 2, 2)), ("1,5/jour", (1.5, 4.5, 3)), ("5 % per day", (1, 3, 2))],
)
def test_a_penalty_in_percent_or_by_the_day(course, late_clones, penalty, lost):
    found = penalties(course, late_clones, "--late-penalty", penalty)
    assert (found["un"], found["deux"], found["trois"]) == lost


@pytest.mark.parametrize("is_listed", [False, True])
@pytest.mark.parametrize("extension", ["2", "2 jours", "48h", "17/03/2027 18h"])
def test_an_extension(course, late_clones, tmp_path, extension, is_listed):
    lines = [
        f"{n};{'' if n == 'un' else extension};{late_clones / n}" for n in ("un", "deux", "trois")
    ]
    roster = (
        write_files(tmp_path, {"list.csv": "\n".join(["Nom;Délai;Dépôt", *lines])}) / "list.csv"
    )
    paths = [roster] if is_listed else [late_clones, "--roster", roster]
    assert penalties(course, *paths, "--late-penalty", "1/day") == {"un": 1, "deux": 1, "trois": 0}


def test_partners_share_an_extension(course, late_clones, tmp_path):
    write_files(tmp_path, {"list.csv": "Nom;Binôme;Délai\nun;B1;\nquatre;B1;1\ndeux;;\ntrois;;"})
    found = penalties(course, late_clones, "--roster", tmp_path / "list.csv", "--late-penalty", 2)
    assert found == {"un": 0, "quatre": 0, "deux": 2, "trois": 2}


@pytest.mark.parametrize("extension", ["oui", "2026-03-17", "04/05/2027"])
def test_an_unclear_extension_is_refused(course, late_clones, tmp_path, extension):
    write_files(tmp_path, {"list.csv": f"Nom;Délai\nun;{extension}"})
    with pytest.raises(GraderError, match="row 2: the extension"):
        penalties(course, late_clones, "--roster", tmp_path / "list.csv")


def test_one_mark_pays_for_lateness_once(course, tmp_path):
    repository(tmp_path / "a", (LATE, {"double.py": RIGHT, "vitesse.py": "km_h = 3.6"}))
    intake = take(course, tmp_path / "a", "-e", "double+vitesse", *DEADLINE, "--late-penalty", 2)
    assert [submission.late_penalty for submission in intake.submissions] == [1, 1]


def test_days_follow_the_clock_when_summer_time_begins():
    deadline = parse_deadline("2027-03-27 18:00 Europe/Paris", None)
    moments = ("2027-03-28T18:00:00+02:00", "2027-03-28T18:00:01+02:00")
    assert [deadline.days_late(datetime.fromisoformat(m).timestamp()) for m in moments] == [1, 2]
