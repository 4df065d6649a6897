"""The little of an MCP client that listing and calling tools takes."""

import json
from collections.abc import Generator
from typing import Any

import toolcell

from .stdio import Stdio

PROTOCOL = "2025-11-25"
INVALID_PARAMS = -32602
METHOD_NOT_FOUND = -32601
MAX_PAGES = 100

Json = dict[str, Any]
Script = Generator[tuple[str, Json], Json, Any]
"""Yields each request's method and parameters, and is sent its result."""


class Client:
    def __init__(self, stdio: Stdio) -> None:
        self._stdio = stdio
        stdio.on_output = self._receive
        self.greeting: Json | None = None
        self.is_done = True
        self._last_id = 0
        self._value: Any = None
        self._failure: toolcell.Failure | None = None

    def begin(self, script: Script) -> None:
        """It goes on as the server answers."""
        self._script, self.is_done, self._failure = self._after_greeting(script), False, None
        self._advance(None)

    def outcome(self) -> Any:
        if self._failure:
            raise self._failure
        return self._value

    def _after_greeting(self, script: Script) -> Script:
        if self.greeting is None:
            client = {"name": "toolcell", "version": "0.1.0"}
            self.greeting = yield "initialize", {"protocolVersion": PROTOCOL, "capabilities": {}, "clientInfo": client}
            self._send({"method": "notifications/initialized"})
        return (yield from script)

    def _advance(self, result: Any) -> None:
        try:
            method, params = self._script.send(result)
        except StopIteration as end:
            self._value, self.is_done = end.value, True
        except toolcell.Failure as failure:
            self._failure, self.is_done = failure, True
        else:
            self._last_id += 1
            self._send({"id": self._last_id, "method": method, "params": params})

    def _send(self, message: Json) -> None:
        self._stdio.input.feed(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")

    def _receive(self, line: bytes) -> bool:
        try:
            message = json.loads(line)
        except ValueError:
            return False
        if not isinstance(message, dict) or message.get("jsonrpc") != "2.0":
            return False
        method, params = message.get("method"), message.get("params") or {}
        if method is None:
            self._take_answer(message)
        elif "id" in message:
            refusal = {"error": {"code": METHOD_NOT_FOUND, "message": f"toolcell does not offer {method} to a server"}}
            self._send({"id": message["id"], **({"result": {}} if method == "ping" else refusal)})
        elif method == "notifications/progress":
            toolcell.progress(params["progress"], params.get("total"), params.get("message"))
        elif method == "notifications/message":
            data = params.get("data")
            self._stdio.log(data if isinstance(data, str) else json.dumps(data))
        return True

    def _take_answer(self, message: Json) -> None:
        if self.is_done or message.get("id") != self._last_id:
            return
        if error := message.get("error"):
            code = "invalid_input" if error.get("code") == INVALID_PARAMS else ""
            self._failure, self.is_done = toolcell.Failure(code, str(error.get("message"))), True
        else:
            self._advance(message.get("result") or {})


def list_tools() -> Script:
    tools: list[Json] = []
    cursor = None
    for _ in range(MAX_PAGES):
        page = yield "tools/list", {"cursor": cursor} if cursor else {}
        tools += page.get("tools") or []
        if not (cursor := page.get("nextCursor")):
            return tools
    raise toolcell.Failure("", f"its list of tools has over {MAX_PAGES} pages")


def call_tool(name: str, input: Json) -> Script:
    """Returns the call's result, as a suite gives it."""
    result = yield "tools/call", {"name": name, "arguments": input, "_meta": {"progressToken": "call"}}
    blocks, value = result.get("content") or [], result.get("structuredContent")
    if not result.get("isError"):
        return {"content": blocks} if value is None else {"content": blocks, "value": value}
    text = "\n".join(block["text"] for block in blocks if "text" in block)
    raise toolcell.Failure("", text or (json.dumps(value) if value else "the server reported an error"))
