"""From the handout to the reports, through real repositories and the workflows' own commands."""

import base64
import contextlib
import json
import os
import re
import shlex
import shutil
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
import yaml
from pupils import answered, answered_notebook
from support import DOUBLE, grader, write_course, write_files

from grader.course import Course
from grader.site import vendor

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the workflows run in a POSIX shell")
TOKEN = "sample-token-0123"
RIGHT, WRONG = (f"def double(x):\n    return {value}" for value in ("x + x", "x + 1"))


class PrivateRepositories(SimpleHTTPRequestHandler):
    def do_GET(self):
        offered = base64.b64decode(self.headers.get("Authorization", "").removeprefix("Basic "))
        if offered.endswith(f":{TOKEN}".encode()):
            return super().do_GET()
        self.send_response(401)
        self.send_header("WWW-Authenticate", 'Basic realm="sample"')
        self.end_headers()

    def log_message(self, *args):
        pass


@contextlib.contextmanager
def serving(folder):
    handler = partial(PrivateRepositories, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def school(tmp_path_factory, git, commit, new_environment):
    """A clone of the teacher's repository, and three sample pupils' on a server."""
    root = tmp_path_factory.mktemp("school")
    course = write_course(root / "course", double=DOUBLE)
    grader("init", course, "--github", "--gitlab", "--lang", "fr", check=True)
    grader("build", cwd=course, check=True)
    grader("handout", root / "template", "--github", "--gitlab", cwd=course, check=True)
    commit(root / "template")
    stub = (root / "template/double/double.py").read_text("utf-8")
    notebook = answered_notebook(Course(course).exercise("double"), RIGHT)
    commits = {
        "script": [("py", answered(stub, RIGHT), "16:30")],
        "carnet": [("ipynb", notebook, "16:30")],
        # 17:30 UTC is after a deadline of 18:00 in Paris.
        "retard": [("py", answered(stub, WRONG), "16:30"), ("py", answered(stub, RIGHT), "17:30")],
    }
    for pupil, steps in commits.items():
        git(root, "clone", "-q", "template", pupil)
        for kind, text, time in steps:
            write_files(root / pupil, {f"double/double.{kind}": text.encode()})
            commit(root / pupil, date=f"2027-03-15T{time}:00Z")
        git(root, "clone", "-q", "--bare", pupil, f"served/{pupil}.git")
        git(root / f"served/{pupil}.git", "update-server-info")

    runner = new_environment()
    pip = runner.scripts / "pip"  # The same installation, without fetching the dependencies.
    pip.write_text(f'#!/bin/sh\nshift\nexec {shlex.join(runner.install_command)} "$@"\n')
    pip.chmod(0o755)
    with serving(root / "served") as server, serving(root / "served") as elsewhere:
        with open(course / "class.csv", "a", encoding="utf-8") as roster:
            roster.writelines(f"Exemple;{pupil};{server}/{pupil}.git\n" for pupil in commits)
            roster.write(f"Exemple;ailleurs;{elsewhere}/script.git\n")
        git(root, "clone", "-q", commit(course), "teacher")
        yield SimpleNamespace(root=root, server=server, runner=runner, new=new_environment)


def github_job(folder, name, context):
    """The job's commands with their variables, and the paths that it keeps."""

    def value(expression):
        names = re.fullmatch(r"\$\{\{ (.*) \}\}", expression)[1].split(" || ")
        return next((context[name] for name in names if name in context), "")

    workflow = yaml.safe_load((folder / f".github/workflows/{name}.yml").read_bytes())
    assert workflow["permissions"] == {"contents": "read"}
    steps = workflow["jobs"][name]["steps"]
    commands = [
        (step["run"], {key: value(text) for key, text in step.get("env", {}).items()})
        for step in steps
        if "run" in step
    ]
    return commands, [s["with"]["path"] for s in steps if "upload-artifact" in s.get("uses", "")]


def gitlab_job(folder, name, context):
    pipeline = yaml.safe_load((folder / ".gitlab-ci.yml").read_bytes())
    job = {**pipeline.get("default", {}), **pipeline[name]}
    variables = {key: entry["value"] for key, entry in pipeline.get("variables", {}).items()}
    variables |= {key: context[text[1:]] for key, text in job.get("variables", {}).items()}
    commands = [
        (line, variables | context) for line in job.get("before_script", []) + job["script"]
    ]
    kept = job.get("artifacts", {})
    return commands, [*kept.get("paths", []), *kept.get("reports", {}).values()]


def run_job(folder, commands, environment):
    """The exit code and the log, on a runner that has only `environment` and the system's tools."""
    path = os.pathsep.join(
        [str(environment.scripts), os.path.dirname(shutil.which("git")), os.defpath]
    )
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("GIT_", "GITHUB_"))}
    base = {**kept, "PATH": path, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    base |= {"PYTHONUTF8": "1", "GITHUB_STEP_SUMMARY": str(folder.parent / "summary.md")}
    log = ""
    for command, variables in commands:
        done = subprocess.run(
            ["bash", "-e", "-c", command],
            cwd=folder,
            env=base | variables,
            capture_output=True,
            encoding="utf-8",
        )
        log += done.stdout + done.stderr
        if done.returncode:
            break
    return done.returncode, log


def grading_context(job, server, visibility, deadline):
    if job is gitlab_job:
        names = ("CI_SERVER_URL", "CI_PROJECT_VISIBILITY", "PUPILS_TOKEN", "DEADLINE")
    else:
        names = ("github.server_url", "github.event.repository.visibility")
        names += ("secrets.PUPILS_TOKEN", "inputs.deadline")
    return dict(zip(names, (server, visibility, TOKEN, deadline), strict=True))


@pytest.mark.parametrize("job", [github_job, gitlab_job])
def test_the_pupils_check_goes_from_red_to_green(school, job):
    bare = school.new()
    (bare.packages / "borrowed.pth").unlink()
    for name, code, line in (("template", 1, "À FAIRE"), ("carnet", 0, "OK        double")):
        folder = school.root / name
        result, log = run_job(folder, job(folder, "exemples", {})[0], bare)
        assert (result, line in log) == (code, True), log
        assert line in (school.root / "summary.md").read_text("utf-8")
        assert subprocess.check_output(["git", "status", "--porcelain"], cwd=folder) == b""


@pytest.mark.parametrize(
    ("job", "deadline", "late_mark"), [(github_job, "15 mars 2027 18:00", 0), (gitlab_job, "", 20)]
)
def test_the_teachers_run_grades_the_class_list(school, job, deadline, late_mark):
    folder = school.root / "teacher"
    shutil.rmtree(folder / "results", ignore_errors=True)
    commands, kept = job(folder, "grade", grading_context(job, school.server, "private", deadline))
    code, log = run_job(folder, commands, school.runner)
    assert code == 0, log
    results = json.loads((folder / "results/results.json").read_bytes())["submissions"]
    assert {result["student"]: (result["status"], result["score"]) for result in results} == {
        "Exemple script": ("graded", 20),
        "Exemple carnet": ("graded", 20),
        "Exemple retard": ("graded", late_mark),
        "Exemple ailleurs": (
            "review",
            None,
        ),  # That server would take the token, but never sees it.
    }
    assert "results/" in kept and all((folder / path).exists() for path in kept)
    assert len(ElementTree.parse(folder / "results/junit.xml").findall("testsuite")) == 4
    reports = [path.read_bytes() for path in (folder / "results").rglob("*.*")]
    assert TOKEN.encode() not in b"".join([*reports, log.encode()])
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=folder) == b""


@pytest.mark.parametrize(("job", "visibility"), [(github_job, "public"), (gitlab_job, "internal")])
def test_no_marks_in_a_repository_that_others_can_read(school, job, visibility):
    folder = school.root / "teacher"
    commands, _ = job(folder, "grade", grading_context(job, school.server, visibility, ""))
    code, log = run_job(folder, commands, school.runner)
    assert (code, "n'est pas privé" in log) == (2, True)


def test_the_course_is_verified(school):
    folder = school.root / "teacher"
    commands, _ = github_job(folder, "verify", {})
    assert gitlab_job(folder, "verify", {})[0][-1][0] == commands[-1][0]
    code, log = run_job(folder, commands, school.runner)
    assert (code, "double" in log) == (0, True), log


def test_the_site_has_the_named_exercises_and_no_other(school):
    folder = school.root / "teacher"
    (school.runner.scripts / "deno").symlink_to(vendor.deno())  # Borrowed, as the packages are.
    commands, _ = github_job(folder, "site", {"vars.SITE_EXERCISES": "double *"})
    code, log = run_job(folder, commands, school.runner)
    assert (code, "« * »" in log, (folder / "public").exists()) == (2, True, False), log
    commands, [kept] = gitlab_job(folder, "pages", {"SITE_EXERCISES": "double,"})
    code, log = run_job(folder, commands, school.runner)
    assert (code, "PUBLICS" in log) == (0, True), log
    assert os.listdir(folder / kept / "exercises") == ["double"]
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=folder) == b""
