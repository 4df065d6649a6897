"""The same snippets in CPython 3.14 and in the sandbox."""

import ast
import json
import subprocess

import pytest

from harness import FIXTURES, ROOT, Tool

PYTHON = ROOT / ".venv/python3.14/bin/python"
SNIPPETS = FIXTURES / "ordinary/snippets.py"
ZONE = "America/New_York"
LISTED = next(each for each in ast.parse(SNIPPETS.read_text()).body if ast.unparse(each).startswith("NAMES"))
NAMES = [each.value for each in ast.walk(LISTED) if isinstance(each, ast.Constant)]


def _modes(folder):
    return sorted(
        (str(path.relative_to(folder)), oct(path.stat().st_mode))
        for path in folder.rglob("*")
        if not path.name.startswith("tmp")
    )


@pytest.mark.parametrize("name", NAMES)
def test_it_gives_the_same_result_and_files(ordinary: Tool, tmp_path_factory, name):
    folder = tmp_path_factory.mktemp("native")
    environment = {"TZ": ZONE, "LANG": "C.UTF-8"}
    native = subprocess.run(
        [PYTHON, "-B", SNIPPETS, name], cwd=folder, env=environment, umask=0o022, capture_output=True
    )
    assert native.returncode == 0, native.stderr.decode()

    ordinary.allow("--write", ".", "--env", f"TZ={ZONE}")
    outcome = ordinary.call({"action": "snippet", "arguments": [name]})
    assert outcome["ok"], outcome
    assert outcome["value"] == json.loads(native.stdout)
    assert _modes(ordinary.project.root / name) == _modes(folder / name)
