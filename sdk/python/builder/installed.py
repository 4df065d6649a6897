"""What a folder of installed wheels gives a component."""

import functools
from dataclasses import dataclass, field
from importlib.metadata import Distribution, distributions
from pathlib import Path

import extensions
from wheels import canonical, name_in

NATIVE_SUFFIXES = (".so", ".pyd", ".dylib", ".dll")
USELESS_SUFFIXES = (".pyi", ".pyc", ".pyx", ".pxd", ".pxi", ".c", ".h", ".a", ".exe")


@dataclass
class Installed:
    files: dict[str, bytes] = field(default_factory=dict)
    """By path within site-packages."""
    libraries: dict[str, Path] = field(default_factory=dict)
    """The native modules that toolcell has built."""
    native: dict[str, str] = field(default_factory=dict)
    """Those that it has not, each with words on its package."""
    packages: dict[str, Distribution] = field(default_factory=dict)


def gather(target: Path, kept_extensions: Path) -> Installed:
    installed = Installed(packages={canonical(each.name): each for each in distributions(path=[str(target)])})
    for extension in extensions.EXTENSIONS:
        package = installed.packages.get(extension.package)
        if package and package.version == extension.version:
            installed.libraries |= extensions.libraries(extension, kept_extensions)

    owners = {str(file): name for name, package in installed.packages.items() for file in package.files or []}
    # A package may have dozens of native files, and its words take reading every package's metadata.
    words_on = functools.cache(lambda name: _words_on(name, installed))
    for path in sorted(target.rglob("*")):
        name = path.relative_to(target).as_posix()
        if not path.is_file() or name.startswith(("bin/", ".")) or name.endswith(USELESS_SUFFIXES):
            continue
        # Many packages fall back to pure Python, so native code is an error only once an import fails for it.
        if name.endswith(NATIVE_SUFFIXES) or ".so." in path.name:
            module = name.partition(".")[0].replace("/", ".")
            installed.native[module] = words_on(owners[name]) if name in owners else module
        else:
            installed.files[name] = path.read_bytes()
    return installed


def _words_on(name: str, installed: Installed) -> str:
    """Such as "numpy 2.6.0, needed by pandas"."""
    version = installed.packages[name].version
    words = f"{name} {version}"
    users = [user for user, package in installed.packages.items() if name in map(name_in, package.requires or [])]
    if users:
        words += f", needed by {', '.join(sorted(users))}"
    if extensions.VERSIONS.get(name, version) != version:
        words += f"; ask for {name} {extensions.VERSIONS[name]}, which toolcell has"
    return words
