"""The extensions that are written in C."""

from pathlib import Path

from . import c_libraries
from .clang import Clang

# lxml's other libraries only speed up Python files that it also ships.
LXML_MODULES = ["etree", "objectify"]
PILLOW_SOURCES = ["_imaging", "decode", "encode", "map", "display", "outline", "path"]


def regex(source: Path, scratch: Path, out: Path) -> None:
    clang = Clang(scratch, out)
    clang.link("regex._regex", clang.compile((source / "src").glob("*.c"), []))


def lxml(source: Path, scratch: Path, out: Path) -> None:
    clang = Clang(scratch, out)
    xml = c_libraries.xml(clang, scratch)
    folder = source / "src" / "lxml"
    flags = [*xml.flags, f"-I{folder}", f"-I{folder}/includes", f"-I{folder.parent}", "-DCYTHON_CLINE_IN_TRACEBACK=0"]
    objects = clang.compile([folder / f"{name}.c" for name in LXML_MODULES], flags)
    for name, own in zip(LXML_MODULES, objects, strict=True):
        clang.link(f"lxml.{name}", [own, *xml.objects])


def pillow(source: Path, scratch: Path, out: Path) -> None:
    clang = Clang(scratch, out)
    zlib = c_libraries.zlib(clang, scratch)
    folder = source / "src"
    version = source.name.rpartition("-")[2]
    flags = [*zlib.flags, "-DHAVE_LIBZ", f'-DPILLOW_VERSION="{version}"', f"-I{folder}/libImaging"]
    files = [*(folder / f"{name}.c" for name in PILLOW_SOURCES), *(folder / "libImaging").glob("*.c")]
    clang.link("PIL._imaging", [*clang.compile(files, flags), *zlib.objects])
    for name in ("_imagingmath", "_imagingmorph"):
        clang.link(f"PIL.{name}", clang.compile([folder / f"{name}.c"], flags))
