"""Tells a pupil's stack frames from ours."""

import traceback
from types import FrameType

from grader.source.statements import COPY, HELPER


def is_pupils(frame: FrameType) -> bool:
    return frame.f_code.co_filename in (COPY, HELPER)


def pupils_line(frame: FrameType | None) -> int | None:
    """The innermost line of the copy that is running."""
    while frame is not None and frame.f_code.co_filename != COPY:
        frame = frame.f_back
    return frame.f_lineno if frame else None


def pupils_lines(frame: FrameType | None) -> list[int]:
    """Those of all the calls under way, the innermost first."""
    return [line for f, line in traceback.walk_stack(frame) if f.f_code.co_filename == COPY]


def line_of_error(error: BaseException) -> int | None:
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == COPY]
    is_unreadable = isinstance(error, SyntaxError) and not lines
    return getattr(error, "lineno", None) if is_unreadable else next(reversed(lines), None)
