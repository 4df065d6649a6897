"""Compiles C for WASI."""

import os
import re
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from programs import run

from . import downloads
from .linking import link

INCLUDE = Path(__file__).with_name("include")
FLAGS = [
    *("-target", "wasm32-wasi", "-fPIC", "-Os", "-g0", "-w", "-DNDEBUG", "-fwrapv", "-fvisibility=hidden"),
    *("-fno-stack-protector", "-D_WASI_EMULATED_SIGNAL", "-D_WASI_EMULATED_PROCESS_CLOCKS", f"-I{INCLUDE}"),
]


class Clang:
    def __init__(self, scratch: Path, out: Path) -> None:
        self._scratch, self._out = scratch, out
        self._zig, self._python_headers = downloads.c_tools(scratch)

    def compile(self, files: Iterable[Path], flags: list[str]) -> list[Path]:
        """Returns the objects."""
        command = [str(self._zig), "cc", *FLAGS, *flags, f"-I{self._python_headers}", "-c"]
        caches = dict.fromkeys(("ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR"), str(self._scratch / "zig"))

        def compile_one(file: Path) -> Path:
            compiled = self._scratch / f"{file.parent.name}-{file.stem}.o"
            run([*command, file, "-o", compiled], f"compiling {file.name}", cwd=self._scratch, env=caches)
            return compiled

        largest_first = sorted(files, key=lambda file: (-file.stat().st_size, file))
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return list(pool.map(compile_one, largest_first))

    def link(self, module: str, objects: list[Path]) -> None:
        link([self._zig, "wasm-ld"], module, objects, self._out)


def configure(header: Path, values: Mapping[str, object]) -> None:
    """Makes a header from its template, as `./configure` would. An option that is not given is off."""
    template = header.with_name(f"{header.name}.in").read_text()
    header.write_text(re.sub(r"@(\w+)@", lambda name: str(values.get(name[1], 0)), template))


def define(header: Path, names: Iterable[str]) -> None:
    header.write_text("".join(f"#define {name}\n" if " " in name else f"#define {name} 1\n" for name in names))
