"""A lesson with figures and formulas, and a static host that is as unhelpful as real ones."""

import base64
import contextlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import PurePosixPath
from urllib.parse import quote, unquote, urlsplit

from documents import code, ipynb, md

DRAWING = b'<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20"/>'
HERON = "def heron(a, n):\n    u = a\n    for _ in range(n):\n        u = (u + a / u) / 2\n    return u\n"
LESSON = {
    "_figures/une courbe.svg": DRAWING.replace(b"40", b"50"),
    "solution.ipynb": ipynb(
        md(
            r"""
            # Vers $\sqrt{a}$

            La suite est définie par $$u_{n+1} = \frac12\left(u_n + \frac{a}{u_n}\right)$$

            ![jointe](attachment:a.svg) ![à côté](_figures/une%20courbe.svg) ![logo](https://ailleurs.invalid/l.png)
            """,
            attachments={"a.svg": {"image/svg+xml": base64.b64encode(DRAWING).decode()}},
        ),
        code(HERON),
        code("# grader: secret\nassert heron(4, 0) == 4\nassert heron(4, 1) == 2.5"),
        md("## Pour finir\n\nPourquoi ?\n\n<!-- grader: written pourquoi 4 -->\nElle décroît."),
    ),
}
_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}


class Host(ThreadingHTTPServer):
    """It knows neither .mjs nor .wasm, hides what Jekyll hides, and lets browsers keep files."""

    def __init__(self, sites):
        super().__init__(("127.0.0.1", 0), _Files)
        self.sites, self.origin = sites, f"http://127.0.0.1:{self.server_port}/"
        self.is_down, self.python_may_load = False, threading.Event()

    def address(self, exercise=None, site="nsi 1re"):
        return self.origin + quote(f"{site}/" + (f"exercises/{exercise}/" if exercise else ""))

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.is_down = True
        self.python_may_load.set()
        self.shutdown()
        self.server_close()


class _Files(BaseHTTPRequestHandler):
    def do_GET(self):
        wanted = unquote(urlsplit(self.path).path)
        _, site, *parts = (
            path := PurePosixPath(wanted + "index.html" * wanted.endswith("/"))
        ).parts
        if path.suffix == ".wasm":
            self.server.python_may_load.wait()
        if self.server.is_down:
            return
        file = site in self.server.sites and self.server.sites[site].joinpath(*parts)
        with contextlib.suppress(ConnectionError):
            if not (file and file.is_file()) or any(part[0] in "._" for part in parts):
                return self.send_error(404)
            self.send_response(200)
            self.send_header("Content-Type", _TYPES.get(path.suffix, "application/octet-stream"))
            self.send_header("Content-Length", file.stat().st_size)
            self.send_header("Cache-Control", "max-age=600")
            self.end_headers()
            self.wfile.write(file.read_bytes())

    def log_message(self, *args):
        pass
