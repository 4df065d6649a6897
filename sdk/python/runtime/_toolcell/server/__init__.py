"""An MCP server as a suite: a small client stands at the other end of its standard input and output."""

import asyncio  # noqa: F401 - Its adapter cannot be the first to import it.
