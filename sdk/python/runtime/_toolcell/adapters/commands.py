"""`subprocess` for granted commands. The host runs a command to its end, so `Popen` returns a finished one."""

import binascii
import io
import os
import subprocess
import sys
from typing import Any

from .. import host, paths

# The host does not say which signal ended a command.
SIGNALLED = -9


class Popen:
    stdin = None
    pid = 0

    def __init__(
        self,
        args: Any,
        bufsize: int = -1,
        *,
        stdout: Any = None,
        stderr: Any = None,
        text: bool | None = None,
        universal_newlines: bool | None = None,
        encoding: str | None = None,
        errors: str | None = None,
        **options: Any,
    ) -> None:
        _check(options)
        self.args = args
        argv = [args] if isinstance(args, str | bytes | os.PathLike) else args
        result = host.run_command({"argv": [os.fsdecode(word) for word in argv]})
        self.returncode = SIGNALLED if result["status"] is None else result["status"]
        output, complaints = _bytes_of(result, "stdout"), _bytes_of(result, "stderr")
        if stderr == subprocess.STDOUT:
            output, complaints, stderr = output + complaints, b"", subprocess.DEVNULL
        self.stdout = _deliver(output, stdout, sys.stdout)
        self.stderr = _deliver(complaints, stderr, sys.stderr)
        if text or universal_newlines or encoding or errors:
            self.stdout = self.stdout and io.TextIOWrapper(self.stdout, encoding or "utf-8", errors)
            self.stderr = self.stderr and io.TextIOWrapper(self.stderr, encoding or "utf-8", errors)

    def communicate(self, input: object = None, timeout: float | None = None) -> tuple[Any, Any]:
        return self.stdout and self.stdout.read(), self.stderr and self.stderr.read()

    def poll(self) -> int:
        return self.returncode

    def wait(self, timeout: float | None = None) -> int:
        return self.returncode

    def kill(self) -> None:
        """The command has already ended."""

    terminate = kill

    def __enter__(self) -> "Popen":
        return self

    def __exit__(self, *_error: object) -> None:
        """Nothing is left open."""

    def __class_getitem__(cls, _item: object) -> type:
        return cls


def _check(options: dict[str, Any]) -> None:
    """Refuses what the host would silently not do."""
    if options.get("shell"):
        raise ValueError("a tool has no shell; pass the granted command as a list of arguments")
    if options.get("stdin") not in (None, subprocess.DEVNULL):
        raise ValueError("a granted command gets no input; leave out `input` and `stdin`")
    if paths.translate(os.path.abspath(options.get("cwd") or ".")).rstrip("/") != paths.WORKSPACE:
        raise ValueError("a granted command runs in the workspace's root; leave out `cwd` and `os.chdir`")
    if options.get("env") not in (None, os.environ):
        raise ValueError("a tool cannot set a granted command's environment; leave out `env`")
    for name in ("executable", "preexec_fn", "pass_fds", "user", "group"):
        if options.get(name):
            raise ValueError(f"a granted command takes no `{name}`")


def _bytes_of(result: dict[str, Any], stream: str) -> bytes:
    exact = result.get(f"{stream}Base64")
    return binascii.a2b_base64(exact) if exact else bytes(result[stream], "utf-8")


def _deliver(data: bytes, target: Any, inherited: Any) -> Any:
    if target == subprocess.PIPE:
        return io.BytesIO(data)
    if target is None:
        inherited.write(data.decode(errors="replace"))
    elif not isinstance(target, int):
        target.flush()
        getattr(target, "buffer", target).write(data)
    elif target != subprocess.DEVNULL:
        with open(target, "wb", closefd=False) as file:
            file.write(data)
    return None


def adapt(module: Any) -> None:
    module.Popen = Popen
