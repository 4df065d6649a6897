"""The extensions that are written in Rust. They need only rustc, which brings its own linker."""

import shutil
from pathlib import Path

from job import BuildError
from programs import run

from .linking import link

TARGET = "wasm32-wasip2"
PYO3_CONFIG = """\
implementation=CPython
version=3.14
shared=true
abi3=false
pointer_width=32
suppress_build_script_link_lines=true
"""


def pydantic_core(source: Path, scratch: Path, out: Path) -> None:
    _build("pydantic_core._pydantic_core", source, scratch, out)


def rpds(source: Path, scratch: Path, out: Path) -> None:
    _target_libraries(source)
    # The locked version lacks what PyO3 needs on WASI.
    run(["cargo", "update", "-p", "libc", "--precise", "0.2.185"], "updating libc for rpds-py", cwd=source)
    _build("rpds.rpds", source, scratch, out)


def _target_libraries(source: Path) -> Path:
    remedy = f"install Rust from rustup.rs, and run `rustup target add {TARGET}`"
    if not shutil.which("rustc"):
        raise BuildError(f"this extension is written in Rust; {remedy}")
    folder = Path(run(["rustc", "--print=target-libdir", f"--target={TARGET}"], "starting rustc", cwd=source).strip())
    if not folder.is_dir():
        raise BuildError(f"this extension needs Rust's WASI target; {remedy}")
    return folder


def _build(module: str, source: Path, scratch: Path, out: Path) -> None:
    linker = next(_target_libraries(source).parents[1].glob("*/bin/rust-lld"))
    (scratch / "pyo3.cfg").write_text(PYO3_CONFIG)
    env = {
        "PYO3_CONFIG_FILE": str(scratch / "pyo3.cfg"),
        "PYO3_BUILD_EXTENSION_MODULE": "1",
        "CARGO_TARGET_DIR": str(scratch / "target"),
        "CARGO_ENCODED_RUSTFLAGS": "-Crelocation-model=pic",
        # Every build of a tool compiles the library to machine code again, so it is kept small.
        "CARGO_PROFILE_RELEASE_OPT_LEVEL": "s",
        "CARGO_PROFILE_RELEASE_LTO": "fat",
    }
    cargo = ["cargo", "rustc", "--locked", "--release", "--lib", f"--target={TARGET}", "--crate-type=staticlib"]
    run(cargo, f"compiling {module}", cwd=source, env=env)
    link([linker, "-flavor", "wasm"], module, list((scratch / "target" / TARGET / "release").glob("*.a")), out)
