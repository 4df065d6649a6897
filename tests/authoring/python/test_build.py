"""What a build reads, what it refuses, and how it says so."""

import time
from pathlib import Path

import pytest

from harness import Project, Tool
from index import wheel

BROKEN = """\
import smtplib
import fcntl
import not_installed
import fast
import helper
import token
from . import sibling
from os import fork

def mian(input):
    import kit.absent

def render(value): ...
"""

SEEDED = """\
import dice
import httpx
import table
from . import limits

def main(input):
    return [dice.fair.random(), dice.fixed.random(), limits.SIDES, table.COLOUR]
"""

ALMOST_INERT = """\
import calendar
import time

def main(input, now=time.time()):
    return [now, calendar.isleap(2024)]
"""


def _wheel(folder: Path, name: str, files: dict[str, str], *requires: str) -> None:
    file, data = wheel(name, files, requires)
    (folder / file).write_bytes(data)


def _errors(project: Project, name: str) -> str:
    built = project.build(name)
    assert built.returncode == 1
    assert not (project.root / "tools" / f"{name}.wasm").exists()
    return built.stderr


def test_one_build_reports_every_mistake_at_its_line(project: Project) -> None:
    files = {
        "handler.py": BROKEN,
        "helper.py": "x = 1\ndef f(:\n",
        "token.py": "",
        "kit/__init__.py": "",
        "unused.py": "import ctypes\n)",
        "requirements.txt": "./fast-1.0-py3-none-any.whl\n./user-1.0-py3-none-any.whl",
    }
    native = {"fast/__init__.py": "from . import _core", "fast/_core.cpython-314-x86_64-linux-gnu.so": ""}
    folder = project.add("broken", files=files)
    _wheel(folder, "fast", native)
    _wheel(folder, "user", {"user.py": ""}, "fast")
    errors = _errors(project, "broken")
    expected = [
        "handler.py:1: `smtplib` is not supported: a tool has no sockets",
        "handler.py:2: `fcntl` is not supported",
        "handler.py:3: there is no module `not_installed`; add its package to requirements.txt",
        "handler.py:4: `fast` needs native code (fast._core of fast 1.0, needed by user)",
        "helper.py:2: SyntaxError",
        "handler.py:6: `token` is both a file of this tool and a module of the runtime",
        "handler.py:7: this relative import leaves the package",
        "handler.py:8: `os` has no `fork`",
        "handler.py:11: this tool has no module `kit.absent`",
        "handler.py:1: this file has no function `main` (it has mian, render)",
        "handler.py:13: `render` is called as `render(input, value)`",
    ]
    assert [line for line in expected if f"\ntools/broken/{line}" not in errors] == [], errors
    assert "unused.py" not in errors


def test_a_handler_in_a_package_with_a_dependency_that_keeps_state(project: Project) -> None:
    files = {"app/__init__.py": "", "app/roll.py": SEEDED, "app/limits.py": "SIDES = 6"}
    folder = project.add("seeded", files=files | {"requirements.txt": "./dice-1.0-py3-none-any.whl\nhttpx==0.29.0"})
    (folder / "tool.yml").write_text((folder / "tool.yml").read_text().replace("handler.py", "app/roll.py"))
    dice = "import random\nprint('loading')\nfair, fixed = random.Random(), random.Random(1)"
    table = "import os\nCOLOUR = os.environ['COLOUR']"
    _wheel(folder, "dice", {"dice.py": dice, "table.py": table}, 'absent ; python_version < "3.14"')
    (project.root / "outside.txt").write_text("private")
    (folder / "link.txt").symlink_to(project.root / "outside.txt")
    before = sorted(folder.rglob("*"))

    tool = Tool.build(project, "seeded")
    assert sorted(folder.rglob("*")) == before
    assert "left out tools/seeded/link.txt" in tool.build_log
    assert "each call imports `table` anew" in tool.build_log
    assert "KeyError: 'COLOUR' (app/roll.py:3)" in tool.call({"name": ""})["error"]["message"]
    tool.allow("--env", "COLOUR=green")
    first, second = (tool.call({"name": ""})["value"] for _ in range(2))
    assert first[0] != second[0]
    assert first[1:] == second[1:] == [0.13436424411240122, 6, "green"]


def test_a_lone_file_named_like_a_standard_module_runs_on_each_call(project: Project) -> None:
    folder = project.add("clock", files={"calendar.py": ALMOST_INERT})
    (folder / "tool.yml").write_text((folder / "tool.yml").read_text().replace("handler.py", "calendar.py"))
    tool = Tool.build(project, "clock")
    built = time.time()
    now, is_leap = tool.call({"name": ""})["value"]
    assert now > built and is_leap


def test_a_missing_handler_file_is_named(project: Project) -> None:
    (project.add("lost") / "handler.py").unlink()
    assert "handler.py" in _errors(project, "lost")


@pytest.mark.parametrize(
    "line", ["./package", "-e package", "--no-binary :all:", "package/", "./outer-1.0-py3-none-any.whl"]
)
def test_no_build_script_runs(project: Project, line: str) -> None:
    marker = project.root / "ran"
    files = {
        "package/pyproject.toml": '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]',
        "package/backend.py": f"open({str(marker)!r}, 'w')",
        "requirements.txt": f"# first\n{line}",
    }
    folder = project.add("scripted", files=files)
    _wheel(folder, "outer", {}, f"package @ {(folder / 'package').as_uri()}")
    errors = _errors(project, "scripted")
    assert "tools/scripted/requirements.txt:2: " in errors
    assert "only wheels are installed" in errors
    assert not marker.exists()


def test_an_unknown_requirement_is_reported_at_its_line(project: Project) -> None:
    folder = project.add("unknown", files={"requirements.txt": "--no-index\n-r more.txt"})
    (folder / "more.txt").write_text("\r\nNo_Such.Package==1", encoding="utf-16")
    assert "tools/unknown/more.txt:2: uv could not install" in _errors(project, "unknown")
