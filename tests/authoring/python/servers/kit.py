"""An MCP server on the official SDK, which has the habits of published ones."""

import asyncio
import os
import random
import sys
import uuid
from importlib.metadata import version
from pathlib import Path

import httpx2
from mcp.server.mcpserver import Context, Image, MCPServer

ARGUMENTS, UNIT = sys.argv[1:], os.environ.get("UNIT")
server = MCPServer("kit", instructions="Ask for the settings first.")
print("This line is no message")
calls, tasks, is_cleaned_up = 0, [], False


@server.tool()
def settings() -> dict[str, object]:
    """Shows how it was started."""
    return {"version": version("mock-kit"), "arguments": ARGUMENTS, "unit": UNIT, "key": os.getenv("KIT_TOKEN")}


@server.tool()
def count() -> int:
    global calls
    assert not is_cleaned_up
    calls += 1
    return calls


@server.tool()
def diary(line: str, place: str) -> str:
    file = {"home": Path.home(), "package": Path(__file__).parent}[place] / "diary.txt"
    with file.open("a") as opened:
        opened.write(line)
    return file.read_text()


@server.tool()
def write(fails: bool) -> None:
    print("without a line end", end="")
    Path("out.txt").write_text("written")
    if fails:
        raise ValueError("as asked")


@server.tool()
async def later(delay: float) -> None:
    async def save() -> None:
        await asyncio.sleep(delay)
        Path("late.txt").write_text("saved")

    tasks.append(asyncio.create_task(save()))


@server.tool(structured_output=False)
async def blocks(context: Context) -> Image:
    await context.report_progress(1, 2)
    return Image(data=b"png", format="png")


@server.tool()
async def send(url: str) -> int:
    async with httpx2.AsyncClient() as client:
        return (await client.get(url, headers={"Authorization": f"Bearer {os.environ['KIT_TOKEN']}"})).status_code


AT_START = [str(uuid.uuid4()), random.random()]


@server.tool()
def drawn() -> list[object]:
    return AT_START


def main() -> None:
    global is_cleaned_up
    try:
        server.run()
    finally:
        is_cleaned_up = True
