"""A teacher at the desk without a browser: they follow its links and send its forms."""

import html
import json
import re
from dataclasses import replace
from http.client import HTTPConnection
from io import BytesIO
from urllib.parse import urlsplit

from reports.samples import deliver, graded
from werkzeug.datastructures import FileStorage, MultiDict
from werkzeug.test import encode_multipart

import grader


class Refused(Exception):
    pass


class Teacher:
    def __init__(self, entrance):
        parts = urlsplit(entrance)
        self.host, self.home, self.cookie = parts.netloc, parts.path, ""
        response, _ = self.ask("GET", f"{parts.path}?{parts.query}")
        self.cookie = response.getheader("Set-Cookie").partition(";")[0]
        self.visit(self.home)

    def ask(self, method, path, body=None, **headers):
        headers = {"Cookie": self.cookie, **{k.replace("_", "-"): v for k, v in headers.items()}}
        connection = HTTPConnection(self.host, timeout=120)
        try:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return response, response.read()
        finally:
            connection.close()

    def visit(self, path):
        response, self.data = self.ask("GET", path)
        if response.status in (302, 303):
            return self.visit(response.getheader("Location"))
        self.path, self.page = path, self.data.decode(errors="replace")
        if poll := re.search(r'data-poll="(.*?)"', self.page):
            while not (progress := json.loads(self.ask("GET", poll[1])[1]))["over"]:
                pass
            self.graded = progress["total"]
            self.visit(path)
        return self

    @property
    def text(self):
        return " ".join(html.unescape(re.sub("<.*?>", " ", self.page)).split())

    def click(self, *labels):
        for label in labels:
            links = re.findall(r'<a [^>]*?href="(.*?)"(.*?)</a>', self.page, re.DOTALL)
            self.visit(next(path for path, inside in links if label in html.unescape(inside)))
        return self

    def form(self, holding):
        """The address and the hidden fields of the first form that holds this text."""
        forms = re.findall(r'<form [^>]*?action="(.*?)"(.*?)</form>', self.page, re.DOTALL)
        path, inside = next(form for form in forms if holding in html.unescape("".join(form)))
        hidden = re.findall(r'type="hidden" name="(.*?)" value="(.*?)"', inside)
        return path, {name: html.unescape(value) for name, value in hidden}

    def send(self, holding, **fields):
        """A file is given as {name: contents}."""
        path, hidden = self.form(holding)
        values = MultiDict({"page": self.path.removeprefix(self.home[:-1])} | hidden)
        for name, value in fields.items():
            if isinstance(value, dict):
                files = (
                    FileStorage(BytesIO(v if isinstance(v, bytes) else v.encode()), k)
                    for k, v in value.items()
                )
                values.setlist(name, files)
            else:
                values[name] = value
        boundary, body = encode_multipart(values)
        kind = f"multipart/form-data; boundary={boundary}"
        answer = json.loads(
            self.ask("POST", path, body, Origin=f"http://{self.host}", Content_Type=kind)[1]
        )
        if "problem" in answer:
            raise Refused(answer["problem"])
        return self.visit(answer["go"]) if "go" in answer else self

    def open(self, title="tp"):
        return self.visit(self.home).click(f"<b>{title}</b>")

    def mark(self, question="evens"):
        return self.open().click("Mark by question", f"<code>{question}</code>")


def alike(student, form, evens=10.0, **options):
    """A sample copy whose second answer has this form."""
    result = graded(student, evens, origin=f"{student}.py", **options)
    first, second = result.questions
    return replace(result, questions=(first, replace(second, form=form)))


def hand_in(course, results, *options, name="tp", **keywords):
    folder = course / "results" / name
    deliver(results, "--out", folder, *options, **keywords)
    return folder


def marks(folder):
    """As the command line sees them."""
    return {entry.student: entry.mark for entry in grader.load(folder).entries}
