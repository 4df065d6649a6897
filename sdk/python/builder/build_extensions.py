"""Builds every extension, or the named ones, into a folder: `python build_extensions.py FOLDER [PACKAGE…]`."""

import sys
from pathlib import Path

import extensions
from job import BuildError


def main() -> None:
    folder, *chosen = sys.argv[1:]
    try:
        for extension in extensions.EXTENSIONS:
            if not chosen or extension.package in chosen:
                extensions.libraries(extension, Path(folder).resolve())
    except BuildError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
