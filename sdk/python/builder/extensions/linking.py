"""Links compiled code into the kind of library that componentize-py takes."""

from collections.abc import Sequence
from pathlib import Path

from programs import run

SUFFIX = ".cpython-314-wasm32-wasi.so"


def link(linker: Sequence[str | Path], module: str, inputs: Sequence[Path], out: Path) -> None:
    """Python and libc are left out, since the component has its own."""
    options = ["--shared", "--experimental-pic", "--unresolved-symbols=import-dynamic", "--strip-debug"]
    exports = ["--gc-sections", "--no-export-dynamic", f"--export=PyInit_{module.rpartition('.')[2]}"]
    run([*linker, *options, *exports, *inputs, "-o", out / f"{module}{SUFFIX}"], f"linking {module}", cwd=out)
