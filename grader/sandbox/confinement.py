"""Landlock, seccomp and resource limits for a forked worker on Linux."""

import ctypes
import errno
import fcntl
import os
import resource
import signal
import site
import sys
import sysconfig
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import pyseccomp
from landlock import FSAccess, Ruleset

from grader.processes import PACKAGE
from grader.sandbox.base import MEMORY_LIMIT
from grader.sandbox.folders import DISK_LIMIT

_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER = 1, 22, 2
_CLONE_THREAD = 0x10000
_SYSTEM_FILES = ("/dev/null", "/dev/urandom", "/etc/ld.so.cache", "/usr/share/zoneinfo")
# Anything else is refused: sockets, processes, signals, links, modes, owners, attributes...
_SYSTEM_CALLS = (
    "read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 ftruncate fsync fdatasync "
    "stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64 "
    "getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 umask mmap "
    "munmap mremap mprotect madvise brk futex rseq set_robust_list sched_yield sched_getaffinity "
    "rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall exit exit_group "
    "clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage poll "
    "ppoll select pselect6 getrandom uname getpid gettid getuid geteuid getgid getegid"
).split()


class _Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


class Confinement:
    """Confines the fork server once; each worker then only has a few rules to add.

    Landlock allows what all its layers allow. The server's layer lists the readable files one by
    one, to leave out what lies among them: `site-packages` may hold the shipped solutions. A
    worker's layer narrows the scratch folders down to its own.
    """

    def __init__(self, scratch_root: str, course: str, libraries: Sequence[str]) -> None:
        self._prctl = ctypes.CDLL(None, use_errno=True).prctl
        instructions = _system_call_filter(scratch_root)
        self._filter = _Program(len(instructions) // 8, instructions)
        self._rights = FSAccess.all()
        pages = int(Path("/proc/self/statm").read_text().split()[0])
        self._address_space = pages * resource.getpagesize() + MEMORY_LIMIT

        packages = _library_folders() if libraries else []
        self._readable = [*_python_folders(), *packages]
        installed = [*site.getsitepackages(), *(p for p in sys.path if p.endswith("-packages"))]
        secrets = [PACKAGE, *(Path(path).resolve() for path in (*installed, course, scratch_root))]
        rules = Ruleset(self._rights)
        rules.allow(*_python_folders()[:1], rules=FSAccess.READ_DIR)  # Imports list this folder.
        self._restrict(rules, [*_without(_python_folders(), secrets), *packages], scratch_root)

    def enter(self, scratch: str) -> None:
        self._prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)  # Python ignores it.
        limits = {
            resource.RLIMIT_AS: self._address_space,
            resource.RLIMIT_FSIZE: DISK_LIMIT,
            resource.RLIMIT_CORE: 0,
        }
        for kind, limit in limits.items():
            ceiling = resource.getrlimit(kind)[1]
            resource.setrlimit(kind, (limit if ceiling < 0 else min(limit, ceiling),) * 2)
        self._restrict(Ruleset(self._rights), self._readable, scratch)
        if self._prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.byref(self._filter), 0, 0):
            raise OSError(ctypes.get_errno(), "seccomp")

    def _restrict(self, rules: Ruleset, readable: Iterable[Path], writable: str) -> None:
        for path in readable:
            listing = FSAccess.READ_DIR if path.is_dir() else 0
            rules.allow(path, rules=FSAccess.READ_FILE | listing)
        rules.allow(os.devnull, rules=FSAccess.WRITE_FILE)
        rules.allow(writable)
        rules.apply()
        os.close(rules._fd)


def _python_folders() -> list[Path]:
    """The standard library first, then where the C libraries that it loads may be."""
    with open("/proc/self/maps") as maps:
        c_library = next(
            Path(m.split()[-1]) for m in maps if "/libc." in m or "/libc-" in m or "/ld-musl" in m
        )
    candidates: tuple[Path | str, ...] = (
        Path(os.__file__).parent,
        sysconfig.get_config_var("DESTSHARED") or os.devnull,
        Path(sys.base_prefix, "lib") if sys.base_prefix != "/usr" else os.devnull,
        c_library.parent,
        *_SYSTEM_FILES,
    )
    return [path for path in dict.fromkeys(Path(c).resolve() for c in candidates) if path.exists()]


def _library_folders() -> list[Path]:
    """The installed packages that importing the exercise's libraries has loaded."""
    modules = (module for name, module in sys.modules.items() if "." not in name)
    folders = [Path(path) for module in modules for path in getattr(module, "__path__", ())]
    folders = [f.resolve() for f in folders if f.parent.name.endswith("-packages")]
    folders += [f.with_suffix(".libs") for f in folders]
    return [folder for folder in folders if folder.exists() and folder != PACKAGE]


def _without(paths: Iterable[Path], secrets: list[Path]) -> Iterator[Path]:
    holders = {folder for secret in secrets for folder in secret.parents}
    for path in paths:
        if path in secrets or path.name.endswith("-packages"):
            continue
        if path.name.startswith("python3") or path in holders:
            children = path.iterdir() if path.is_dir() else ()
            yield from _without((child for child in children if not child.is_symlink()), secrets)
        else:
            yield path


def _system_call_filter(folder: str) -> bytes:
    rules = pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.EACCES))

    def allow(name: str, *condition: int) -> None:
        if pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name) != -1:
            rules.add_rule(
                pyseccomp.ALLOW, name, *([pyseccomp.Arg(*condition)] if condition else [])
            )

    for name in _SYSTEM_CALLS:
        allow(name)
    for name, flags in (("open", 1), ("openat", 2)):
        # Before Linux 6.2, Landlock lets a file opened for reading be truncated.
        allow(name, flags, pyseccomp.MASKED_EQ, os.O_TRUNC, 0)
        allow(name, flags, pyseccomp.MASKED_EQ, os.O_ACCMODE, os.O_WRONLY)
        allow(name, flags, pyseccomp.MASKED_EQ, os.O_ACCMODE, os.O_RDWR)
    locks = (fcntl.F_GETLK, fcntl.F_SETLK)  # For sqlite3.
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC, *locks):
        allow("fcntl", 1, pyseccomp.EQ, command)
    allow("prlimit64", 2, pyseccomp.EQ, 0)  # Reading a limit, not setting one.
    allow("clone", 0, pyseccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD)
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "clone3")  # The C library then tries `clone`.
    with tempfile.TemporaryFile(dir=folder) as file:  # Some builds lack `os.memfd_create`.
        rules.export_bpf(file)
        file.seek(0)
        return file.read()
