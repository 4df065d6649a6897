"""The C libraries that extensions stand on."""

from dataclasses import dataclass
from pathlib import Path

from .clang import INCLUDE, Clang, configure, define
from .downloads import Library, library_source

LIBXML2 = Library(
    "https://download.gnome.org/sources/libxml2/2.9/libxml2-2.9.14.tar.xz",
    "60d74a257d1ccec0475e749cba2f21559e48139efba6ff28224357c7c798dfee",
    "libx/libxml2/libxml2_2.12.7+dfsg+really2.9.14.orig.tar.xz",
    "4fe913dec8b1ab89d13b489b419a8203176ea39e931eaa0d25b17eafb9c279e9",
)
LIBXSLT = Library(
    "https://download.gnome.org/sources/libxslt/1.1/libxslt-1.1.35.tar.xz",
    "8247f33e9a872c6ac859aa45018bc4c4d00b97e2feac9eebc10c93ce1f34dd79",
    "libx/libxslt/libxslt_1.1.35.orig.tar.xz",
    "8247f33e9a872c6ac859aa45018bc4c4d00b97e2feac9eebc10c93ce1f34dd79",
)
ZLIB = Library(
    "https://zlib.net/fossils/zlib-1.3.1.tar.gz",
    "9a93b2b7dfdac77ceba5a558a580e74667dd6fede4585b91eefb60f03b72df23",
    "z/zlib/zlib_1.3.dfsg+really1.3.1.orig.tar.gz",
    "60dd315c07f616887caa029408308a018ace66e3d142726a97db164b3b8f69fb",
)

XML_FEATURES = """TREE OUTPUT PUSH READER PATTERN WRITER SAX1 VALID HTML C14N XPATH XPTR XINCLUDE ICONV ISO8859X DEBUG
    REGEXPS SCHEMAS SCHEMATRON"""
XML_NOT_THE_LIBRARY = ("test", "run", "trio", "xmllint", "xmlcatalog")
SYSTEM_HAS = """CTYPE_H ERRNO_H FCNTL_H FLOAT_H INTTYPES_H LIMITS_H MATH_H STDARG_H STDINT_H STDLIB_H STRING_H
    SYS_TIME_H SYS_TYPES_H TIME_H UNISTD_H CLOCK_GETTIME GETTIMEOFDAY GMTIME_R LOCALTIME_R ISINF ISNAN RAND RAND_R SRAND
    TIME SNPRINTF VSNPRINTF"""


@dataclass(frozen=True)
class Compiled:
    objects: list[Path]
    flags: list[str]
    """For the code that uses it."""


def xml(clang: Clang, scratch: Path) -> Compiled:
    """libxml2 with libxslt and libexslt. They open files through Python, and never use the network."""
    core, xslt = library_source(LIBXML2, scratch), library_source(LIBXSLT, scratch)
    features = {f"WITH_{name}": 1 for name in XML_FEATURES.split()}
    version = {"VERSION": "2.9.14", "LIBXML_VERSION_NUMBER": 20914, "LIBXML_VERSION_EXTRA": ""}
    configure(core / "include/libxml/xmlversion.h", {**features, **version})
    version = {"VERSION": "1.1.35", "LIBXSLT_VERSION_NUMBER": 10135, "LIBXSLT_VERSION_EXTRA": ""}
    configure(xslt / "libxslt/xsltconfig.h", {**version, "WITH_PROFILER": 1})
    version = {"LIBEXSLT_VERSION": "0.8.20", "LIBEXSLT_VERSION_NUMBER": 820, "LIBEXSLT_VERSION_EXTRA": ""}
    configure(xslt / "libexslt/exsltconfig.h", version)
    define(core / "config.h", [*(f"HAVE_{name}" for name in SYSTEM_HAS.split()), "ICONV_CONST ", "VA_COPY va_copy"])

    flags = [f"-I{core}/include", f"-I{xslt}"]
    files = [file for file in core.glob("*.c") if not file.name.startswith(XML_NOT_THE_LIBRARY)]
    files += [*xslt.glob("libxslt/*.c"), *xslt.glob("libexslt/*.c"), INCLUDE / "python_fopen.c"]
    return Compiled(clang.compile(files, [*flags, f"-I{core}", "-includesys/stat.h", "-Dfopen=python_fopen"]), flags)


def zlib(clang: Clang, scratch: Path) -> Compiled:
    source = library_source(ZLIB, scratch)
    files = [file for file in source.glob("*.c") if not file.name.startswith("gz")]
    return Compiled(clang.compile(files, []), [f"-I{source}"])
