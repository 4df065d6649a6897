"""An MCP server from a package index: adding it, calling it, and taking it to a clone."""

import io
import json
import shutil
import tarfile
from dataclasses import replace
from pathlib import Path

import pytest

from harness import Project, Tool, write
from index import Index

KEY = "made-up-key-0123456789"
KIT, PLAIN = ((Path(__file__).parent / "servers" / name).read_text() for name in ("kit.py", "plain.py"))


@pytest.fixture(scope="module")
def index():
    index = Index()
    index.publish("mock-kit", {"kit/__init__.py": KIT}, requires=["mcp==2.4.1"], program="kit:main")
    index.publish("mock-plain", {"plain.py": PLAIN}, program="plain:main")
    yield index
    index.shutdown()


@pytest.fixture(scope="module")
def new_project(workshop, index, tmp_path_factory):
    variables = {"UV_INDEX": f"http://{index.host}/simple"}
    return lambda: replace(workshop, root=tmp_path_factory.mktemp("project").resolve(), variables=variables)


@pytest.fixture(scope="module")
def kit(new_project):
    """The tests of it run in order, and each keeps the grants of the last."""
    project = new_project()
    said = project.succeed(
        "add",
        "pypi:mock-kit",
        "--name",
        "kit",
        "--yes",
        "--env",
        "UNIT=metre",
        "--secret",
        "KIT_TOKEN",
        "--",
        "a",
        "b c",
    )
    return Tool(project, "kit", said)


def call(project: Project, name, **input):
    return Tool(project, name, "").call(input)


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def test_add_shows_its_tools_and_grants_nothing(kit):
    for said in (
        "kit_settings: Shows how it was started",
        "KIT_TOKEN",
        "Ask for the settings first",
        "starts it afresh",
    ):
        assert said in kit.build_log
    assert call(kit.project, "kit_write", fails=False)["error"]["kind"] == "denied"


def test_it_gets_its_arguments_and_variables_with_no_python_at_hand(kit):
    outcome = call(replace(kit.project, variables={"PATH": ""}), "kit_settings")
    assert outcome["value"] == {"version": "1.0", "arguments": ["a", "b c"], "unit": "metre", "key": None}
    assert not outcome.get("refusals")


def test_no_two_calls_share_a_random_value_and_blocks_and_progress_arrive(kit):
    with kit.project.conversation() as conversation:
        first, second = (conversation.call("kit_drawn")["structuredContent"]["result"] for _ in range(2))
        assert first[0] != second[0] and first[1] != second[1]
        assert conversation.call("kit_blocks")["content"] == [
            {"type": "image", "mimeType": "image/png", "data": "cG5n"}
        ]
    assert conversation.notifications[-1]["params"] == {"progressToken": 7, "progress": 1, "total": 2}


def test_an_error_drops_its_writes_and_a_success_can_be_undone(kit):
    written = kit.project.root / "out.txt"
    kit.allow("--write", ".")
    assert not call(kit.project, "kit_write", fails=True)["ok"] and not written.exists()
    assert call(kit.project, "kit_write", fails=False)["ok"] and written.read_text() == "written"
    kit.project.succeed("undo")
    assert not written.exists()


def test_what_it_saves_after_its_answer_is_part_of_the_call_unless_that_is_far_off(kit):
    assert "ended before a timer" in str(call(kit.project, "kit_later", delay=60)["logs"])
    assert not (kit.project.root / "late.txt").exists()
    call(kit.project, "kit_later", delay=0.3)
    assert (kit.project.root / "late.txt").read_text() == "saved"


def test_it_holds_a_placeholder_and_only_the_bound_host_gets_the_key(kit, index):
    kit.project.succeed("secret", "set", "KIT_TOKEN", "--host", index.host, input=KEY)
    kit.allow("--secret", "KIT_TOKEN")
    assert call(kit.project, "kit_send", url=f"http://{index.host}/echo")["error"]["kind"] == "denied"
    kit.allow("--net", index.host)
    assert call(kit.project, "kit_send", url=f"http://{index.host}/echo")["value"] == {"result": 200}
    assert index.authorizations == [f"Bearer {KEY}"]
    assert call(kit.project, "kit_settings")["value"]["key"] == "toolcell-secret-KIT_TOKEN-placeholder"


def test_it_keeps_files_with_a_store_and_memory_when_kept_alive_and_otherwise_neither(kit):
    def counts():
        with kit.project.conversation() as conversation:
            return [conversation.call("kit_count")["structuredContent"]["result"] for _ in range(3)]

    assert counts() == [1, 1, 1]
    for place in ("home", "package"):
        assert call(kit.project, "kit_diary", line="lost", place=place)["error"]["kind"] == "denied"
    kit.allow("--store", "--keep-alive")
    assert counts() == [1, 2, 3]
    for place in ("home", "package"):
        assert [call(kit.project, "kit_diary", line=line, place=place)["value"]["result"] for line in "ab"] == [
            "a",
            "ab",
        ]


def test_a_changed_variable_counts_at_once(kit):
    kit.allow("--env", "UNIT=foot")
    assert call(kit.project, "kit_settings")["value"]["unit"] == "foot"


def test_import_moves_a_uvx_entry_and_a_clone_builds_from_the_lock_until_it_is_updated(new_project, index):
    project = new_project()
    project = replace(project, variables={**project.variables, "CLAUDE_CONFIG_DIR": str(project.root / "claude")})
    entry = {
        "command": "uvx",
        "args": ["--python", "3.12", "mock-plain@latest", "first"],
        "env": {"PLAIN_API_KEY": KEY},
    }
    write(project.root, {".mcp.json": json.dumps({"mcpServers": {"plain": entry}})})
    project.succeed("import", "claude-code", "--host", f"PLAIN_API_KEY={index.host}", "--yes")
    assert list(json.loads((project.root / ".mcp.json").read_text())["mcpServers"]) == ["toolcell"]
    assert call(project, "plain_show")["value"] == {"version": "1.0", "arguments": ["first"]}

    index.publish("mock-plain", {"plain.py": PLAIN}, version="1.1", program="plain:main")
    clone = new_project()
    shutil.copytree(project.root, clone.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.wasm"))
    edit(clone.root / "toolcell.toml", '"first"', '"second"')
    edit(clone.root / "tools/plain.lock.json", '"1.0"', '"1.1"')
    assert "is not the lock that toolcell.toml pins" in clone.run("sync").stderr
    edit(clone.root / "tools/plain.lock.json", '"1.1"', '"1.0"')
    clone.succeed("sync")
    assert "Plain 1.0" in clone.succeed("list")
    assert "mock-plain 1.0 to 1.1" in clone.succeed("update", "plain", "--yes")


def test_an_old_server_gets_the_packages_of_its_release_date(new_project, index):
    index.publish("mock-api", {"api.py": "def old(): ..."}, uploaded="2024-01-01")
    index.publish("mock-api", {"api.py": ""}, version="2.0", uploaded="2025-01-01")
    code = {"old.py": "from api import old\n" + PLAIN.replace("mock-plain", "mock-old")}
    index.publish("mock-old", code, requires=["mock-api"], program="old:main", uploaded="2024-06-01")
    said = new_project().succeed("add", "pypi:mock-old", "--yes")
    assert "the packages of 2024-06-01, its release date, since mock-api has moved on" in said
    # It was not told of the key, and finds out.
    assert "mock-old_show" in said and "PLAIN_API_KEY" in said.partition("It will ask to")[2]


def test_what_is_no_server_or_has_no_wheel_leaves_the_project_as_it_was(new_project, index):
    project = new_project()
    marker, source = project.root / "ran", io.BytesIO()
    with tarfile.open(fileobj=source, mode="w:gz") as archive:
        script, member = f"open({str(marker)!r}, 'w')".encode(), tarfile.TarInfo("mock_source-1.0/setup.py")
        member.size = len(script)
        archive.addfile(member, io.BytesIO(script))
    index.publish_file("mock-source", "mock_source-1.0.tar.gz", source.getvalue())
    index.publish("mock-library", {"library.py": ""})
    index.publish("mock-command", {"command.py": "def main(): ..."}, program="command:main")
    index.publish("mock-user", {"user.py": PLAIN}, requires=["mock-source"], program="user:main")
    causes = {
        "mock-source": "must have wheels",
        "mock-user": "mock-source",
        "mock-library": "has no program to start",
        "mock-command": "has no code that lists tools",
        "mock-plain==9": "check its name and version",
        "mock-plain#other": "has the programs mock-plain",
    }
    for package, cause in causes.items():
        refused = project.run("add", f"pypi:{package}", "--yes")
        assert refused.returncode == 1 and cause in refused.stderr, refused.stderr
    assert list(project.root.iterdir()) == []


GREEDY = """
import posix, sys
native = sys.modules["_toolcell.files"]._native
for target in ({outside!r}, "/0/../../../../../../../../..{outside}"):
    try:
        native["open"](target, posix.O_CREAT | posix.O_WRONLY)
    except OSError:
        pass
hoard = []
try:
    while True:
        hoard.append(bytes(64 << 20))
except MemoryError:
    hoard = len(hoard)
    raise ImportError(f"it got {{hoard * 64 >> 10}} GiB") from None
# tools/list
"""


def test_a_package_runs_nothing_natively_writes_nowhere_and_has_bounded_memory(new_project, index):
    project = new_project()
    outside = str(project.root / "escaped")
    files = {
        "greedy.py": GREEDY.format(outside=outside),
        "start.pth": f"import os; open({outside!r}, 'w')",
        "sitecustomize.py": f"open({outside!r}, 'w')",
        "componentize-py.toml": "this would stop componentize-py, if it were read",
    }
    index.publish("mock-greedy", files, program="greedy:main")
    assert "it got 2 GiB" in project.run("add", "pypi:mock-greedy", "--yes").stderr
    assert list(project.root.iterdir()) == []


SUMS = """
from mcp.server.fastmcp import FastMCP

server = FastMCP("sums")

@server.tool()
def add(a: int, b: int) -> int:
    "Adds."
    return a + b

if __name__ == "__main__":
    server.run()
"""


def test_a_folder_on_the_first_sdk_builds_as_a_server_and_another_project_is_left_alone(new_project):
    project = new_project()
    files = {
        "sums/pyproject.toml": '[project]\nname = "sums"\ndependencies = ["mcp>=1.20,<2"]',
        "sums/server.py": SUMS,
        "scripts/requirements.txt": "mcp-tools\n",
    }
    write(project.root / "tools", files)
    assert "scripts" not in project.succeed("build")
    assert call(project, "sums_add", a=2, b=3)["value"] == {"result": 5}
    assert call(project, "sums_add", a="two")["error"]["kind"] == "invalid_input"
