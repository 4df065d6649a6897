"""Builds Python tools, and calls them through the real binary."""

import json
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[3]
SDK = ROOT / "sdk" / "python"
FIXTURES = Path(__file__).parent / "tools"


@dataclass(frozen=True)
class Project:
    root: Path
    home: Path
    flags: tuple[str, ...] = ()
    variables: dict[str, str] = field(default_factory=dict)

    def add(self, name: str, source: Path | None = None, files: dict[str, str] | None = None) -> Path:
        """Makes `tools/NAME/` from a folder, by default the template, and further files."""
        folder = self.root / "tools" / name
        shutil.copytree(source or SDK / "template", folder, ignore=shutil.ignore_patterns("__pycache__"))
        write(folder, {"tool.yml": (folder / "tool.yml").read_text().replace("__NAME__", name), **(files or {})})
        return folder

    def build(self, name: str) -> subprocess.CompletedProcess[str]:
        return self.run("build", name)

    def succeed(self, *arguments: str, input: str = "") -> str:
        """Returns all that it printed."""
        done = self.run(*arguments, input=input)
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    def run(self, *arguments: str, input: str = "") -> subprocess.CompletedProcess[str]:
        command = [_binary(), *self.flags, *arguments]
        return subprocess.run(
            command, cwd=self.root, env=self._environment(), input=input, capture_output=True, text=True
        )

    @contextmanager
    def conversation(self) -> Iterator["Conversation"]:
        with subprocess.Popen(
            [_binary(), "serve"], cwd=self.root, env=self._environment(), stdin=-1, stdout=-1, text=True
        ) as server:
            try:
                yield Conversation(server)
            finally:
                server.kill()

    def _environment(self) -> dict[str, str]:
        return {**os.environ, **self.variables, "TOOLCELL_HOME": str(self.home)}


class Conversation:
    """An MCP client on standard input and output."""

    def __init__(self, server: subprocess.Popen[str]) -> None:
        self._server = server
        self.notifications: list[dict[str, Any]] = []
        client = {"name": "test", "version": "1"}
        self.request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        self._send({"method": "notifications/initialized"})

    def request(self, method: str, params: dict[str, Any]) -> Any:
        self._send({"id": 1, "method": method, "params": params})
        while "id" not in (message := json.loads(self._server.stdout.readline())):
            self.notifications.append(message)
        return message["result"]

    def call(self, name: str, **arguments: Any) -> Any:
        return self.request("tools/call", {"name": name, "arguments": arguments, "_meta": {"progressToken": 7}})

    def _send(self, message: dict[str, Any]) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self._server.stdin, flush=True)


@dataclass(frozen=True)
class Tool:
    project: Project
    name: str
    build_log: str

    @classmethod
    def build(cls, project: Project, name: str) -> "Tool":
        built = project.build(name)
        assert built.returncode == 0, built.stderr
        return cls(project, name, built.stderr)

    def allow(self, *flags: str) -> None:
        allowed = self.project.run("allow", self.name, *flags, "--yes")
        assert allowed.returncode == 0, allowed.stderr

    def call(self, input: dict[str, Any]) -> Any:
        called = self.project.run("call", self.name, "-", "--json", input=json.dumps(input))
        assert called.stdout, called.stderr
        return json.loads(called.stdout)

    def value(self, action: str, *arguments: Any) -> Any:
        """Runs one function of a tool in `tools/`, and expects that nothing is refused."""
        outcome = self.call({"action": action, "arguments": arguments})
        assert outcome["ok"] and not outcome.get("refusals"), outcome
        return outcome["value"]

    def error(self, action: str, *arguments: Any) -> Any:
        outcome = self.call({"action": action, "arguments": arguments})
        assert not outcome["ok"], outcome
        return outcome["error"]


def make_home(folder: Path) -> Path:
    """Every home shares one cache, and so the toolchain and the interpreter's compiled code."""
    cache = Path(_binary()).parents[1] / "tmp" / "authoring-cache"
    cache.mkdir(0o700, parents=True, exist_ok=True)
    (folder / "cache").symlink_to(cache)
    return folder


def write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def _binary() -> str:
    return os.path.abspath(os.environ["TOOLCELL_BIN"])
