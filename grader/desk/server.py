"""Serves the desk on the loopback address, and sends the browser there."""

import html
import logging
import socket
import tempfile
import threading
import webbrowser
from pathlib import Path
from typing import Any, Self

from waitress import wasyncore
from waitress.server import create_server

from grader.desk.app import create_app
from grader.desk.guard import HOST, Guard
from grader.desk.state import Desk
from grader.desk.uploads import MOST_BYTES


class DeskServer:
    def __init__(self, desk: Desk, port: int = 0) -> None:
        self.desk = desk
        listener = socket.socket()
        if exclusive := getattr(socket, "SO_EXCLUSIVEADDRUSE", None):
            # Windows otherwise lets another user's program bind the same port.
            listener.setsockopt(socket.SOL_SOCKET, exclusive, 1)
        listener.bind((HOST, port))
        guard = Guard(create_app(desk), listener.getsockname()[1])
        self.entrance = guard.entrance
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self._sockets: dict[int, Any] = {}
        self._server: Any = create_server(
            guard, self._sockets, sockets=[listener], max_request_body_size=MOST_BYTES, ident=""
        )
        self._thread = threading.Thread(target=self._server.run, daemon=True)
        self._private = tempfile.TemporaryDirectory(prefix="grader-", ignore_cleanup_errors=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.task_dispatcher.shutdown()  # Lets a save finish.
        self._server.trigger.pull_trigger(lambda: wasyncore.close_all(self._sockets))
        self._thread.join(5)
        self._private.cleanup()
        self.desk.close()

    def open_browser(self) -> None:
        """Through a private file, since other users can read a program's command line."""
        page, address = Path(self._private.name) / "grader.html", html.escape(self.entrance)
        link = (
            f'<meta http-equiv="refresh" content="0;url={address}"><a href="{address}">grader</a>'
        )
        page.write_text(f"<!doctype html><title>grader</title>{link}", "utf-8")
        # A browser that runs in the terminal would keep this call waiting.
        threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()

    def wait(self) -> None:
        """Until the teacher quits. Windows delivers Ctrl-C only between two waits."""
        while not self.desk.quitting.wait(0.5):
            self.desk.refresh_when_idle()
