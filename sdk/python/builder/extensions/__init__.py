"""The packages with native code that toolcell builds for WASI. Each is built once, when it is first needed."""

import fcntl
import hashlib
import os
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from job import progress

from . import c_packages, downloads, rust_packages
from .linking import SUFFIX

# Raise it when a recipe changes, so that what was built by the old one is not used.
REVISION = 1


@dataclass(frozen=True)
class Extension:
    package: str
    version: str
    sha256: str
    """Of its source distribution."""
    build: Callable[[Path, Path, Path], None]
    """Takes the folders of its source, of scratch files and of the result."""
    takes: str
    tied: tuple[str, ...] = ()
    """Pins of the packages that work with this version alone."""


EXTENSIONS = [
    Extension(
        "pydantic-core",
        "2.50.5",
        "1e740886083ff95530d694e6a3f09ed914bcf92a496d16acd307c6c3484fc36d",
        rust_packages.pydantic_core,
        "about two minutes",
        tied=("pydantic==2.14.4",),
    ),
    Extension(
        "rpds-py",
        "2026.12.2",
        "25ef24f80492d603a231817ccbbb31c89807cc871b4cc092f326eb16d2682f81",
        rust_packages.rpds,
        "under a minute",
    ),
    Extension(
        "regex",
        "2027.1.3",
        "d97a4fabac26b581c14ae6f521c1653c3bad103f1094129f383bd6cc1f20d9bf",
        c_packages.regex,
        "under a minute",
    ),
    Extension(
        "lxml",
        "6.2.1",
        "6cb01e7459e7a99d0e446ef323ec4e2c50549407d606756d1ed5f3e0dc82b8c6",
        c_packages.lxml,
        "about two minutes",
    ),
    Extension(
        "pillow",
        "13.1.0",
        "ba101764ecbd9860f944a0ef1ae0641c253d657d2a6a7dec971a155dd745192f",
        c_packages.pillow,
        "about a minute",
    ),
]
VERSIONS = {extension.package: extension.version for extension in EXTENSIONS}
PINS = [f"{package}=={version}" for package, version in VERSIONS.items()]


def libraries(extension: Extension, kept: Path) -> dict[str, Path]:
    """Its libraries by module name. They are built into `kept` unless they are there."""
    recipe = hashlib.sha256(f"{REVISION} {extension.sha256}".encode()).hexdigest()[:12]
    folder = kept / f"{extension.package}-{extension.version}-{recipe}"
    if not folder.is_dir():
        kept.mkdir(parents=True, exist_ok=True)
        with open(kept / f".{extension.package}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not folder.is_dir():
                _build(extension, folder)
    return {path.name.removesuffix(SUFFIX): path for path in sorted(folder.glob(f"*{SUFFIX}"))}


def _build(extension: Extension, folder: Path) -> None:
    name = f"{extension.package} {extension.version}"
    progress(f"Building {name} for WASI from its source. This happens once, and takes {extension.takes}.")
    started = time.monotonic()
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".building-") as temporary:
        scratch = Path(temporary)
        source = downloads.source_distribution(extension.package, extension.version, extension.sha256, scratch)
        (scratch / "out").mkdir()
        extension.build(source, scratch, scratch / "out")
        os.rename(scratch / "out", folder)
    progress(f"Built {name} in {time.monotonic() - started:.0f} s")
