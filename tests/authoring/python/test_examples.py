"""The template and the example, each with the cases in its own tests.json."""

import json
from pathlib import Path
from typing import Any

import pytest

from harness import ROOT, SDK, Tool, write

FOLDERS = {"greet": SDK / "template", "summarize_file": ROOT / "guest-examples" / "python" / "summarize_file"}


def _cases(folder: Path) -> list[dict[str, Any]]:
    return json.loads((folder / "tests.json").read_text())


@pytest.mark.parametrize(
    ("name", "case"),
    [pytest.param(name, case, id=case["name"]) for name, folder in FOLDERS.items() for case in _cases(folder)],
)
def test_the_cases_beside_a_tool_pass(request: pytest.FixtureRequest, name: str, case: dict[str, Any]) -> None:
    tool: Tool = request.getfixturevalue(name)
    write(tool.project.root, case.get("files", {}))
    tool.allow("--read", ".")
    outcome = tool.call(case["input"])
    assert outcome.get("value") == case.get("value"), outcome
    for field, expected in case.get("error", {}).items():
        assert expected in outcome["error"][field]


def test_a_tool_has_only_the_interfaces_that_it_uses(greet: Tool, ordinary: Tool) -> None:
    for interface in (b"toolcell:tool/host@0.1.0", b"toolcell:tool/render@0.1.0"):
        assert interface not in (greet.project.root / "tools/greet.wasm").read_bytes()
        assert interface in (ordinary.project.root / "tools/ordinary.wasm").read_bytes()


@pytest.mark.parametrize(
    ("file", "text", "kind", "note"),
    [
        ("wide.csv", ",".join(["名" * 500] * 200) + "\n" + ",".join(["v" * 500] * 200), "csv", ""),
        ("long.txt", "some words here\n" * 300_000, "text", "only the first 4 MiB"),
        ("deep.json", "[" * 100_000, "text", "nested more than"),
        ("deep.py", "x = " + "-" * 100_000 + "1", "source", ""),
        ("odd.json", '{"\\udc80": 1}', "json", ""),
        ("empty.md", "", "markdown", ""),
    ],
    ids=lambda value: value[:12],
)
def test_a_summary_of_an_awkward_file_is_small(
    summarize_file: Tool, file: str, text: str, kind: str, note: str
) -> None:
    write(summarize_file.project.root, {file: text})
    assert summarize_file.call({"path": file})["error"]["code"] == "denied"
    summarize_file.allow("--read", ".")
    outcome = summarize_file.call({"path": file, "max_items": 100})
    assert outcome["ok"], outcome
    assert outcome["value"]["kind"] == kind
    assert note in outcome["value"].get("note", "")
    assert len(json.dumps(outcome["value"], ensure_ascii=False)) <= 30_000
