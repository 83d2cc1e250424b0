"""The process that runs instances, and carries their frames to and from the judge."""

import ctypes
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from grader.processes import exit_with, private_pipes
from grader.sandbox.base import MEMORY_LIMIT
from grader.sandbox.wasm.backend import CONTROL, PORTABLE_TARGET
from grader.sandbox.wasm.machine import as_seen_by_python, run_with_stack
from grader.wire.frames import NOTICE

with as_seen_by_python():
    import wasmtime
    from wasmtime import _ffi
    from wasmtime.component import Component, Linker

_CONTROL = CONTROL.encode()
_NO_FINALIZER = ctypes.CFUNCTYPE(None, ctypes.c_void_p)()
_WASM_STACK = 64 * 1024 * 1024  # Memoised recursion overflows the default at 300 levels.


def engine() -> wasmtime.Engine:
    config = wasmtime.Config()
    if PORTABLE_TARGET:
        config.target = PORTABLE_TARGET
    config.max_wasm_stack = _WASM_STACK
    # wasmtime wants this one larger still, and its Python API has no setter for it.
    _ffi.wasmtime_config_async_stack_size_set(config.ptr(), 2 * _WASM_STACK)
    return wasmtime.Engine(config)


def compiled(wasm_file: str) -> bytes:
    return bytes(Component.from_file(engine(), wasm_file).serialize())


def _imported(function: Callable[[bytes], bytes | None]) -> Any:
    """A function from a string, for the guest, which an exception unwinds whatever it catches.

    wasmtime's own `add_func` looks up the types at each call, which this avoids.
    """

    def call(_: Any, __: Any, ___: Any, args: Any, ____: int, results: Any, count: int) -> int:
        try:
            text = args[0].of.string
            answer = function(ctypes.string_at(text.data, text.size)) or b""
            if count:
                results[0].kind = _ffi.WASMTIME_COMPONENT_STRING
                data = ctypes.cast(answer, ctypes.POINTER(_ffi.wasm_byte_t))  # type: ignore[arg-type]
                _ffi.wasm_byte_vec_new(results[0].of.string, len(answer), data)
        except Exception:
            return ctypes.cast(_ffi.wasmtime_error_new(b"unwound"), ctypes.c_void_p).value or 0
        return 0

    return _ffi.wasmtime_component_func_callback_t(call)


class _Host:
    def __init__(self, component: str, reader: IO[bytes], writer: IO[bytes]) -> None:
        self._reader, self._writer = reader, writer
        self._engine = engine()
        if sys.platform == "win32":  # Mapping the file as code is refused under Wine.
            self._component = Component.deserialize(self._engine, Path(component).read_bytes())
        else:
            self._component = Component.deserialize_file(self._engine, component)
        self._linker = Linker(self._engine)
        self._linker.add_wasip2()
        self._imports = {b"send": _imported(self.send), b"exchange": _imported(self._exchange)}
        self._is_dismissed = False
        with self._linker.root() as root:
            for name, function in self._imports.items():
                _ffi.wasmtime_component_linker_instance_add_func(
                    root.ptr(), name, len(name), function, None, _NO_FINALIZER
                )

    def send(self, frame: bytes) -> None:
        self._writer.write(frame + b"\n")
        self._writer.flush()

    def _exchange(self, frame: bytes) -> bytes:
        if frame:
            self.send(frame)
        self._is_dismissed = True
        if (line := self._reader.readline()) and not line.startswith(_CONTROL):
            self._is_dismissed = False
            return line[:-1]
        raise EOFError

    def serve(self) -> None:
        for line in self._reader:
            if line.startswith(_CONTROL + b"["):
                token, scratch = json.loads(line[1:])
                self._run(scratch)
                self.send(_CONTROL + token.encode())

    def _run(self, scratch: str) -> None:
        """The guest gets its scratch folder, and no stream, variable, socket or other file."""
        wasi = wasmtime.WasiConfig()
        wasi.preopen_dir(scratch, "/")
        with wasmtime.Store(self._engine) as store:
            store.set_wasi(wasi)
            store.set_limits(memory_size=MEMORY_LIMIT)
            run = self._linker.instantiate(store, self._component).get_func(store, "run")
            assert run is not None
            self._is_dismissed = False
            try:
                run(store)
            except (wasmtime.WasmtimeError, wasmtime.Trap) as error:
                has_left = "exit status" in str(error) or isinstance(error, wasmtime.ExitTrap)
                if not (has_left or self._is_dismissed):
                    self.send((NOTICE + json.dumps(["halt", "engine", None, "engine"])).encode())


def main(judge_id: str, component: str) -> None:
    exit_with(int(judge_id))
    reader, writer = private_pipes()
    with open(reader, "rb") as frames_in, open(writer, "wb") as frames_out:
        try:
            host = _Host(component, frames_in, frames_out)
        except wasmtime.WasmtimeError as error:
            frames_out.write(f"{component}: {str(error).splitlines()[0]}\n".encode())
            return
        host.send(b"%d" % os.getpid())
        run_with_stack(2 * _WASM_STACK, host.serve)
