"""The exported interface, and what the builder said about the server."""

import asyncio
import json
import sys
from dataclasses import dataclass, field
from typing import Any

from componentize_py_types import Err

from .. import failures, files, host, paths
from . import client
from .folders import Folders
from .life import Life
from .stdio import Stdio


@dataclass
class Server:
    settings: dict[str, Any]
    key_pattern: str
    stdio: Stdio = field(default_factory=Stdio)
    folders: Folders = field(default_factory=Folders)

    def placeholder(self, secret: str) -> str:
        return str(self.settings["placeholder"]).replace("{}", secret)

    def new_life(self) -> Life:
        asyncio._set_running_loop(None)
        sys.argv[:] = [self.settings["program"], *self.settings["args"]]
        return Life(self.settings["entry"], self.stdio)

    def start(self) -> Life:
        self.folders.start()
        return self.new_life()


def configure(prepared: Server) -> None:
    global _server
    _server = prepared


_server: Server
_life: Life | None = None


def _call(name: str, input: str) -> client.Script:
    """It begins once the server has answered the greeting."""
    _server.folders.is_starting = False
    host.call("end_start_up")
    return (yield from client.call_tool(name, json.loads(input)))


class Suite:
    def describe(self) -> str:
        from .describing import describe

        try:
            return json.dumps(describe(_server))
        except BaseException as error:
            raise Err(failures.from_exception(error).message) from None

    def call(self, name: str, input: str) -> str:
        global _life
        try:
            if _life is None:
                _life = _server.start()
            elif _life.has_ended:
                _life = _server.new_life()
            _life.may_save = _server.folders.has_store or paths.host_path() != paths.WORKSPACE
            result = _life.talk(_call(name, input))
            files.flush()
            return host.printable(json.dumps(result, ensure_ascii=False))
        except BaseException as error:
            raise Err(failures.from_exception(error)) from None
