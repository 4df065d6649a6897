"""Drives a server with the official Python client, and prints what it saw.

Usage: python client.py legacy|modern COMMAND ARG...
"""

import asyncio
import json
import os
import re
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters


def stream(fd):
    (pid,) = Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()
    flags = re.search(r"flags:\s*(\d+)", Path(f"/proc/{pid}/fdinfo/{fd}").read_text())[1]
    kind = os.readlink(f"/proc/{pid}/fd/{fd}").split(":")[0]
    return [kind, "non-blocking" if int(flags, 8) & os.O_NONBLOCK else "blocking"]


async def main(era, command, *args):
    server = StdioServerParameters(command=command, args=list(args), env=dict(os.environ))
    async with Client(server, mode="auto" if era == "modern" else "legacy") as client:

        async def call(name, arguments):
            return (await client.call_tool(name, arguments)).content[0].text

        seen = {
            "version": client.protocol_version,
            "tools": [tool.name for tool in (await client.list_tools()).tools],
            "greeting": await call("greet", {"name": "world"}),
            "search": await call("repo_search", {"pattern": r"fn serve_as_\w+", "glob": "*.rs"}),
            "failure": await call("greet", {}),
            "stdin": stream(0),
            "stdout": stream(1),
        }
    print(json.dumps(seen))


asyncio.run(main(*sys.argv[1:]))
