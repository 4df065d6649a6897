"""Runs pip for the guest's Python, and keeps it from running any package's code."""

import runpy
import sys
from typing import Any

from pip._vendor.packaging import markers

GUEST_VERSION = "3.14.0"
REFUSAL = "toolcell runs no build scripts"


def refuse_processes(event: str, _arguments: tuple[Any, ...]) -> None:
    # `--only-binary` does not cover folders, URLs or a `--no-binary` line, but every build starts a process.
    if event == "subprocess.Popen":
        raise PermissionError(REFUSAL)


def main() -> None:
    # `--python-version` chooses wheels, but pip still evaluates markers for the Python that runs it.
    guest = {
        **markers.default_environment(),
        "python_version": GUEST_VERSION.rpartition(".")[0],
        "python_full_version": GUEST_VERSION,
        "implementation_version": GUEST_VERSION,
        "sys_platform": "wasi",
        "platform_system": "wasi",
        "platform_machine": "wasm32",
    }
    vars(markers)["default_environment"] = guest.copy
    sys.argv += ["--python-version", GUEST_VERSION]
    sys.addaudithook(refuse_processes)
    runpy.run_module("pip", run_name="__main__")


if __name__ == "__main__":
    main()
