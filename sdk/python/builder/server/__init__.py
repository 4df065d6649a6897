"""Turns an MCP server into a component that exports a suite."""
