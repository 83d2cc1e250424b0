"""A file to double-click, which opens the course in the browser."""

import shlex
import sys

from grader.messages import say


def launcher(
    lang: str, system: str = sys.platform, python: str = sys.executable
) -> tuple[str, bytes]:
    """Its name and contents. On another computer, it falls back on the `grader` command."""
    name, command = say(lang, "desk.launcher"), "-P -m grader"
    if system == "win32":
        python = python.replace("%", "%%")
        lines = [
            "@echo off",
            "chcp 65001 >nul",  # The path below may have accents.
            f'set GRADER="{python}" {command}',
            f'if not exist "{python}" set GRADER=grader',
            f'%GRADER% open "%~dp0." --lang {lang} || pause',
        ]
        return f"{name}.cmd", "\r\n".join([*lines, ""]).encode()
    lines = [
        "#!/bin/sh",
        f'set -- open "$(dirname "$0")" --lang {lang} "$@"',
        f'[ -x {shlex.quote(python)} ] && exec {shlex.quote(python)} {command} "$@"',
        'exec grader "$@"',
    ]
    return f"{name}.{'command' if system == 'darwin' else 'sh'}", "\n".join([*lines, ""]).encode()
