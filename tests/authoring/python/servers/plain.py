"""An MCP server with no dependency and no event loop, which insists on a key."""

import json
import os
import sys
from importlib.metadata import version

KEY = os.environ["PLAIN_API_KEY"]
VERSION = version("mock-plain")


def main() -> None:
    results = {
        "initialize": {"capabilities": {"tools": {}}},
        "tools/list": {"tools": [{"name": "show", "description": f"Plain {VERSION}", "inputSchema": {}}]},
        "tools/call": {"content": [], "structuredContent": {"version": VERSION, "arguments": sys.argv[1:]}},
    }
    for line in sys.stdin:
        if "id" in (request := json.loads(line)):
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": results[request["method"]]}), flush=True)
