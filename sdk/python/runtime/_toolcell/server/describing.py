"""Asks a server for its tools, and works out what it needs."""

import re
from typing import TYPE_CHECKING, Any

import toolcell

from .. import ahead, environment, exchange
from . import client
from .life import Life

if TYPE_CHECKING:
    from .suite import Server

# A path outside the workspace, or one that would be read as a glob.
NOT_A_GRANT = r"^[/~]|(^|/)\.\.(/|$)|[*?[{]"


class _MissedKeys(environment.Watcher):
    def __init__(self, key_pattern: str) -> None:
        self._names_a_key = re.compile(key_pattern, re.IGNORECASE).search
        self.names: list[str] = []

    def before_read(self, name: str) -> None:
        if environment.peek(name) is None and self._names_a_key(name) and name not in self.names:
            self.names.append(name)


def _attempt(life: Life) -> tuple[list[client.Json], str]:
    """Returns the tools, and what to say if there are none."""
    try:
        return life.talk(client.list_tools()), "the server lists no tool"
    except toolcell.Failure as failure:
        return [], failure.message


def describe(server: "Server") -> dict[str, Any]:
    """The suite's description, as wit/README.md specifies it."""
    settings, secrets = server.settings, list(server.settings["secrets"])

    def supply_secrets() -> None:
        for name in secrets:
            environment.variables.setdefault(name, server.placeholder(name))

    server.folders.watch_for([*settings["args"], *environment.given().values()])
    supply_secrets()
    life, missed = server.start(), _MissedKeys(server.key_pattern)
    with environment.watched_by(missed):
        tools, cause = _attempt(life)
    # Many servers insist on a key as they start.
    if not tools and missed.names:
        secrets += missed.names
        supply_secrets()
        ahead.forget(set(settings["own"]))
        server.stdio.renew_input()
        life = server.new_life()
        tools, cause = _attempt(life)

    needs: dict[str, list[str]] = {"secrets": secrets, "read": [], "write": []}
    for path, need in server.folders.named_paths.items():
        if not re.search(NOT_A_GRANT, path):
            needs[need].append(path)
    common = {"description": settings["description"], "varies": True, "needs": needs}
    if not tools:
        return {**common, "unlisted": cause, "lacksGrants": bool(exchange.has_sent or needs["read"] or needs["write"])}
    greeting = life.client.greeting or {}
    listed = {"tools": list(map(_as_listed, tools)), "instructions": greeting.get("instructions")}
    return {**common, **listed, "notes": [_note_on(greeting)]}


def _as_listed(tool: client.Json) -> client.Json:
    fields = {name: tool.get(name) for name in ("name", "description", "inputSchema", "outputSchema")}
    fields["title"] = tool.get("title") or (tool.get("annotations") or {}).get("title")
    return {name: value for name, value in fields.items() if value is not None}


def _note_on(greeting: client.Json) -> str:
    left_out = [feature for feature in ("prompts", "resources") if feature in (greeting.get("capabilities") or {})]
    start = f"Its {' and '.join(left_out)} are left out. " if left_out else ""
    return f"{start}It cannot ask the model or the person anything."
