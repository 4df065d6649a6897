"""`import toolcell`, `render` and `subprocess`."""

import ast
from pathlib import Path
from typing import Any

import pytest

from harness import SDK, Tool, write

DEPLOY = "deploy=./deploy.sh {target:staging|prod|broken}"


@pytest.fixture
def deployer(ordinary: Tool) -> Tool:
    write(ordinary.project.root, {"deploy.sh": '#!/bin/sh\necho "to $1"\necho careful >&2\n[ "$1" != broken ]\n'})
    (ordinary.project.root / "deploy.sh").chmod(0o755)
    ordinary.allow("--run", DEPLOY, "--confirm", "never")
    return ordinary


def test_config_has_defaults_and_the_operators_values(ordinary: Tool) -> None:
    assert ordinary.value("config") == {"unit": "metre"}
    ordinary.allow("--config", "unit=foot")
    assert ordinary.value("config") == {"unit": "foot"}


def test_memory_and_progress_reach_a_conversation(ordinary: Tool) -> None:
    call = {"name": "ordinary", "arguments": {"action": "count", "arguments": []}, "_meta": {"progressToken": 7}}
    with ordinary.project.conversation() as conversation:
        assert [conversation.request("tools/call", call)["content"][0]["text"] for _ in range(2)] == ["1", "2"]
    reports = [each["params"] for each in conversation.notifications if each["method"] == "notifications/progress"]
    assert reports[0] == {"progressToken": 7, "progress": 1, "total": 2, "message": "halfway"}


def test_memory_is_bounded(ordinary: Tool) -> None:
    assert ordinary.value("remember", 60_000) is None
    assert ordinary.error("remember", 70_000)["message"].startswith("ValueError")


def test_render_gives_content_blocks_or_fails_the_call(ordinary: Tool) -> None:
    with ordinary.project.conversation() as conversation:
        call = {"name": "ordinary", "arguments": {"action": "echo", "arguments": ["blocks"]}}
        assert conversation.request("tools/call", call)["content"] == [
            {"type": "text", "text": "echo"},
            {"type": "image", "mimeType": "image/png", "data": "cG5n"},
            {"type": "audio", "mimeType": "audio/wav", "data": "d2F2"},
            {"type": "resource", "resource": {"uri": "report://1", "mimeType": "text/csv", "text": "a,b"}},
            {"type": "resource", "resource": {"uri": "report://2", "mimeType": "application/pdf", "blob": "cGRm"}},
        ]
    assert "ValueError: cannot show this (handler.py:" in ordinary.error("echo", "unrenderable")["message"]


def test_subprocess_runs_only_a_granted_command(deployer: Tool) -> None:
    assert deployer.value("run", ["./deploy.sh", "prod"], {}) == [0, "to prod\n", "careful\n"]
    assert deployer.value("run", ["./deploy.sh", "broken"], {})[0] == 1
    assert deployer.value("check_output", ["./deploy.sh", "prod"]) == b"to prod\n".hex()
    assert "CalledProcessError" in deployer.error("check_output", ["./deploy.sh", "broken"])["message"]
    assert deployer.error("run", ["./deploy.sh", "moon"], {})["code"] == "denied"


@pytest.mark.parametrize("option", [{"shell": True}, {"input": "x"}, {"cwd": "src"}, {"env": {"A": "b"}}])
def test_subprocess_refuses_what_the_host_would_not_do(deployer: Tool, option: dict[str, Any]) -> None:
    outcome = deployer.call({"action": "run", "arguments": [["./deploy.sh", "prod"], option]})
    assert outcome["error"]["message"].startswith("ValueError")
    assert next(iter(option)) in outcome["error"]["message"]


def test_a_command_runs_by_name(deployer: Tool) -> None:
    assert deployer.value("run_named", "staging") == {"status": 0, "stdout": "to staging\n", "stderr": "careful\n"}
    assert deployer.error("run_named", "moon")["code"] == "denied"


def test_the_stub_is_the_runtime_without_its_bodies() -> None:
    assert _interface(SDK / "types" / "toolcell.pyi") == _interface(SDK / "runtime" / "toolcell.py")


def _interface(file: Path) -> str:
    tree = ast.parse(file.read_text())
    tree.body = [
        node
        for node in tree.body
        if not isinstance(node, ast.Import | ast.ImportFrom) and not getattr(node, "name", "").startswith("_")
    ]
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            node.body = [ast.Expr(ast.Constant(ast.get_docstring(node)))]
    return ast.unparse(tree)
