"""The process that runs instances, and carries their frames to and from the judge."""

import json
import os
import sys
from pathlib import Path
from typing import IO

from grader.processes import exit_with, private_pipes
from grader.sandbox.base import MEMORY_LIMIT
from grader.sandbox.wasm.backend import CONTROL, PORTABLE_TARGET
from grader.sandbox.wasm.machine import as_seen_by_python, run_with_stack
from grader.wire.frames import NOTICE

with as_seen_by_python():
    import wasmtime
    from wasmtime import _ffi
    from wasmtime.component import Component, Linker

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


class _Dismissed(Exception):
    """Unwinds the guest, which cannot catch it."""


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
        with self._linker.root() as root:
            root.add_func("send", lambda _, frame: self.send(frame))
            root.add_func("exchange", lambda _, frame: self._exchange(frame))

    def send(self, frame: str) -> None:
        self._writer.write(frame.encode() + b"\n")
        self._writer.flush()

    def _exchange(self, frame: str) -> str:
        if frame:
            self.send(frame)
        frame = self._reader.readline().decode()
        if not frame or frame.startswith(CONTROL):
            raise _Dismissed
        return frame[:-1]

    def serve(self) -> None:
        for line in self._reader:
            if line.startswith(CONTROL.encode() + b"["):
                token, scratch = json.loads(line[1:])
                self._run(scratch)
                self.send(CONTROL + token)

    def _run(self, scratch: str) -> None:
        """The guest gets its scratch folder, and no stream, variable, socket or other file."""
        wasi = wasmtime.WasiConfig()
        wasi.preopen_dir(scratch, "/")
        with wasmtime.Store(self._engine) as store:
            store.set_wasi(wasi)
            store.set_limits(memory_size=MEMORY_LIMIT)
            run = self._linker.instantiate(store, self._component).get_func(store, "run")
            assert run is not None
            try:
                run(store)
            except _Dismissed:
                pass
            except (wasmtime.WasmtimeError, wasmtime.Trap) as error:
                if "exit status" not in str(error) and not isinstance(error, wasmtime.ExitTrap):
                    self.send(NOTICE + json.dumps(["halt", "engine", None, "engine"]))


def main(judge_id: str, component: str) -> None:
    exit_with(int(judge_id))
    reader, writer = private_pipes()
    with open(reader, "rb") as frames_in, open(writer, "wb") as frames_out:
        try:
            host = _Host(component, frames_in, frames_out)
        except wasmtime.WasmtimeError as error:
            frames_out.write(f"{component}: {str(error).splitlines()[0]}\n".encode())
            return
        host.send(str(os.getpid()))
        run_with_stack(2 * _WASM_STACK, host.serve)
