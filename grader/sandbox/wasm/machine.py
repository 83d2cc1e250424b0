"""What running wasmtime takes on Windows."""

import contextlib
import platform
import sys
import sysconfig
import threading
from collections.abc import Callable, Iterator

_SIZE_IS_A_RESERVATION, _FOR_EVER = 0x10000, 0xFFFFFFFF


def processor() -> str:
    """The one that this Python was built for, which Windows on Arm may be emulating."""
    return "AMD64" if sysconfig.get_platform() == "win-amd64" else platform.machine()


@contextlib.contextmanager
def as_seen_by_python() -> Iterator[None]:
    """On import, wasmtime picks its library by the real processor, and its wheel has only one."""
    real, name = platform.machine, processor()
    platform.machine = lambda: name
    try:
        yield
    finally:
        platform.machine = real


def run_with_stack(size: int, function: Callable[[], None]) -> None:
    if sys.platform == "win32":
        # `threading` would commit the whole stack at once, in each of a dozen hosts.
        import ctypes
        from ctypes.wintypes import DWORD, HANDLE, LPVOID

        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        kernel.CreateThread.restype = HANDLE
        start = ctypes.WINFUNCTYPE(None, LPVOID)(lambda _: function())
        stack = ctypes.c_size_t(size)
        if not (
            handle := kernel.CreateThread(None, stack, start, None, _SIZE_IS_A_RESERVATION, None)
        ):
            raise ctypes.WinError(ctypes.get_last_error())
        kernel.WaitForSingleObject(HANDLE(handle), DWORD(_FOR_EVER))
    else:
        threading.stack_size(size)
        thread = threading.Thread(target=function)
        thread.start()
        thread.join()
