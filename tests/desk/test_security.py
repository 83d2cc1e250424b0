"""Only the browser that the launch opened gets in, and only from the desk's own pages."""

import zipfile
from urllib.parse import urlencode, urlsplit

import psutil
import pytest
from desk.teacher import Refused, Teacher, alike, hand_in, marks

from grader.desk import uploads

FORM = "application/x-www-form-urlencoded"


@pytest.fixture
def folder(course):
    return hand_in(course, [alike("Ana", "a"), alike("Ben", "b")])


def test_it_listens_on_the_loopback_address_only(serve):
    port = urlsplit(serve().entrance).port
    own = [c for c in psutil.Process().net_connections() if c.status == "LISTEN"]
    assert [c.laddr.ip for c in own if c.laddr.port == port] == ["127.0.0.1"]


def test_reading_needs_both_secrets_the_host_and_our_own_page(folder, teacher, serve):
    path, other = teacher.open().path, Teacher(serve().entrance)
    port = teacher.host.partition(":")[2]
    for address, headers in [
        (path, {"Cookie": ""}),
        (path, {"Cookie": other.cookie}),
        (path.replace(teacher.home, "/"), {}),
        (path.replace(teacher.home, other.home), {}),
        (f"{teacher.home}?key=%C3%A9", {"Cookie": ""}),
        (path, {"Host": f"example.invalid:{port}"}),
        (path, {"Origin": "http://example.invalid"}),
        (path, {"Sec_Fetch_Site": "same-site"}),
        (f"{teacher.home}static/desk.js", {"Cookie": ""}),
    ]:
        response, body = teacher.ask("GET", address, **headers)
        assert (response.status, b"Ana" in body) == (403, False), headers
    response, body = teacher.ask("GET", path)
    assert b"Ana" in body
    assert "script-src 'self';" in response.getheader("Content-Security-Policy")
    assert "frame-ancestors 'none'" in response.getheader("Content-Security-Policy")


def test_a_change_needs_our_origin(folder, teacher):
    path, fields = teacher.mark().form('value="points"')
    body = urlencode(fields | {"points": "1"})
    for origin in ({}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"}):
        assert teacher.ask("POST", path, body, Content_Type=FORM, **origin)[0].status == 403
    assert marks(folder)["Ana"] == 20
    teacher.ask("POST", path, body, Content_Type=FORM, Origin=f"http://{teacher.host}")
    assert marks(folder)["Ana"] == 11


def test_an_upload_past_the_limit_is_refused_before_it_is_sent(teacher):
    size = str(uploads.MOST_BYTES + 1)
    path, origin = teacher.form("Grade a class")[0], f"http://{teacher.host}"
    assert teacher.ask("POST", path, Content_Length=size, Origin=origin)[0].status == 413


def test_no_name_chooses_a_place_on_the_disk(course, teacher):
    right = "def double(x): return 2 * x"
    copies = {"../../ana.py": right, "C:\\a\\..\\ben.py": right, "/cyd.py": right}
    teacher.send(
        "Grade a class",
        title="../..",
        group="CON",
        copies=copies,
        roster={"../nul.csv": "Nom\nAna\n"},
    )
    folder = course / "results/_CON/_"
    assert marks(folder)["Ana"] == 20
    assert sorted(p.name for p in (folder / "copies").rglob("*.*")) == ["_nul.csv", "copies.zip"]
    assert not [
        n
        for n in zipfile.ZipFile(folder / "copies/1/copies.zip").namelist()
        if ".." in n.split("/")
    ]
    with pytest.raises(Refused, match="already has"):
        teacher.visit(teacher.home).send("Grade a class", title="../..", group="CON", copies=copies)
