"""Fetches sources and compilers. Everything is pinned by its version, and a source by its hash too."""

import hashlib
import shutil
import sys
import urllib.request
from dataclasses import dataclass
from pathlib import Path

import wheels
from job import BuildError
from programs import run

TIMEOUT_SECONDS = 120
C_TOOLS = ["ziglang==0.17.1", "py-rattler==0.30.2"]
# componentize-py ships no headers. These are of the same release, and only `pyconfig.h` differs between systems.
PYTHON_PACKAGE = "linux-64/python-3.14.0-h32b2ec7_103_cp314.conda"
PYTHON_SHA256 = "0b2b29d9de342b1a5fb4ef38dcce6e8d5edcd51f6f3dd29e62bca1f58a217d5d"
FETCH_FROM_CONDA_FORGE = """
import asyncio, sys
from rattler import Channel, Client
from rattler.package_streaming import download_and_extract
package, sha256, folder = sys.argv[1:]
asyncio.run(download_and_extract(Client(), Channel("conda-forge").base_url + package, folder, bytes.fromhex(sha256)))
"""


@dataclass(frozen=True)
class Library:
    """A C library's source, from its makers and as Debian packs it."""

    url: str
    sha256: str
    debian_path: str
    debian_sha256: str


def source_distribution(package: str, version: str, sha256: str, scratch: Path) -> Path:
    wanted = wheels.listed(scratch, "source", [f"{package}=={version}"])
    found = wheels.resolve(wanted, ["--no-deps"], scratch)[package]
    if "sdist" not in found:
        raise BuildError(f"the package index has no source of {package} {version}; use one that mirrors sources too")
    return _unpack(found["sdist"]["url"], sha256, scratch)


def library_source(library: Library, scratch: Path) -> Path:
    """A machine that has a Debian mirror may reach nothing else, so that comes first."""
    mirrors = []
    if shutil.which("apt-get"):
        query = ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"]
        mirrors = run(query, "asking apt for its mirror", cwd=scratch).split()
    if mirrors:
        try:
            return _unpack(f"{mirrors[0]}pool/main/{library.debian_path}", library.debian_sha256, scratch)
        except BuildError:
            pass
    return _unpack(library.url, library.sha256, scratch)


def c_tools(scratch: Path) -> tuple[Path, Path]:
    """Installs Zig, whose clang has WASI's C headers, and Python's headers. Returns where the two are."""
    tools, python = scratch / "tools", scratch / "python"
    wheels.uv_pip(["install", *wheels.WHEELS_ONLY, "--target", tools, *C_TOOLS], "installing Zig", scratch)
    fetch = [sys.executable, "-s", "-c", FETCH_FROM_CONDA_FORGE, PYTHON_PACKAGE, PYTHON_SHA256, str(python)]
    run(fetch, "fetching Python's headers from conda-forge", cwd=scratch, env={"PYTHONPATH": str(tools)})
    headers = python / "include" / "python3.14"
    shutil.copyfile(Path(__file__).with_name("include") / "pyconfig.h", headers / "pyconfig.h")
    return tools / "ziglang" / "zig", headers


def _unpack(url: str, sha256: str, scratch: Path) -> Path:
    """Returns the archive's one folder."""
    name = url.rpartition("/")[2]
    try:
        with urllib.request.urlopen(url, timeout=TIMEOUT_SECONDS) as response:
            data = response.read()
    except OSError as error:
        raise BuildError(f"cannot download {url}: {error}") from None
    if hashlib.sha256(data).hexdigest() != sha256:
        raise BuildError(f"{url} is not the file that toolcell pins, whose sha256 is {sha256}")
    (scratch / name).write_bytes(data)
    folder = scratch / sha256
    folder.mkdir()
    run(["tar", "-xf", scratch / name], f"unpacking {name}", cwd=folder)
    return next(folder.iterdir())
