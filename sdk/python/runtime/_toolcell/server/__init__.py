"""An MCP server as a suite: a small client stands at the other end of its standard input and output."""
