"""What packages do as they load, and those with native code."""

import time
from dataclasses import replace

import pytest

from harness import Project, Tool
from index import wheel

# Each stops at another fresh value. Together they import one another in a circle, as real packages do.
PACKAGES = {
    "tokens/__init__.py": """
class Base: ...
from . import kinds
import secrets
TOKEN = secrets.token_hex()
from .kinds import Kind
IS_ONE_BASE = issubclass(kinds.Kind, Base)
""",
    "tokens/kinds.py": "import tokens\nclass Kind(tokens.Base): ...\ndef token(): return tokens.TOKEN",
    "dates.py": "from datetime import datetime\nNOW = datetime.now().timestamp()",
    "draws.py": "import random\nNUMBER = random.choice(range(10**9))",
    "swallows.py": "import uuid\ntry:\n    ID = str(uuid.uuid4())\nexcept:\n    ID = 'none'",
    "level.py": "import os\nos.environ.setdefault('LEVEL', 'usual')\nLEVEL = os.environ['LEVEL']",
    "shows_level.py": "import os\nfrom level import LEVEL\nSEEN = os.getenv('LEVEL')",
    "fast/__init__.py": "from ._core import add",
    "fast/_core.cpython-314-x86_64-linux-gnu.so": "",
    "hopes.py": "import fcntl\nfrom fast import add\nTABLE = [add(1, 2)]\ndef use(): return add(1, 2)",
    "copes.py": "try:\n    from fast import add\nexcept ImportError:\n    add = None",
}

HANDLER = """
import copes, dates, draws, hopes, shows_level, swallows
from tokens.kinds import token

def main(input):
    if input["name"] == "use":
        return hopes.use()
    if input["name"] == "table":
        return bool(hopes.TABLE[0])
    fresh = {"token": token(), "now": dates.NOW, "number": draws.NUMBER, "id": swallows.ID}
    import tokens
    return [fresh, tokens.IS_ONE_BASE, copes.add, shows_level.LEVEL, shows_level.SEEN]
"""


@pytest.fixture(scope="module")
def loader(workshop: Project, tmp_path_factory: pytest.TempPathFactory) -> Tool:
    project = replace(workshop, root=tmp_path_factory.mktemp("loader").resolve())
    file, data = wheel("habits", PACKAGES)
    (project.add("loader", files={"handler.py": HANDLER, "requirements.txt": f"./{file}"}) / file).write_bytes(data)
    return Tool.build(project, "loader")


def test_no_random_value_or_time_is_frozen(loader: Tool) -> None:
    started = time.time()
    (first, is_one_base, *_), (second, *_) = (loader.call({"name": ""})["value"] for _ in range(2))
    assert [key for key in first if first[key] == second[key]] == []
    assert first["now"] > started and is_one_base
    assert "each call finishes importing `dates`, since that uses the time" in loader.build_log


def test_a_variable_that_a_package_read_counts_when_it_is_set_later(loader: Tool) -> None:
    assert loader.call({"name": ""})["value"][3:] == ["usual", "usual"]
    loader.allow("--env", "LEVEL=high")
    assert loader.call({"name": ""})["value"][3:] == ["high", "high"]


def test_missing_native_code_fails_when_it_is_used_unless_there_is_a_fallback(loader: Tool) -> None:
    assert loader.call({"name": ""})["value"][2] is None
    for way in ("use", "table"):
        message = loader.call({"name": way})["error"]["message"]
        assert "`fast` was used, but it needs native code (fast._core of habits 1.0)" in message


def test_pydantic_and_jsonschema(libraries: Tool) -> None:
    assert libraries.value("validate", {"count": "3", "day": "2024-02-29"}) == '{"count":3,"day":"2024-02-29"}'
    assert "greater than 0" in libraries.error("validate", {"count": 0, "day": "2024-02-29"})["message"]
    assert libraries.value("schema_errors", {"size": "x"}) == ["'x' is not of type 'integer'"]


def test_regex(libraries: Tool) -> None:
    assert libraries.value("words", "ça va, Ελλάδα") == ["ça", "va", "Ελλάδα"]


def test_lxml_follows_the_path_rules(libraries: Tool) -> None:
    root = libraries.project.root
    (root / "data").mkdir()
    (root / "data/a.xml").write_bytes('<?xml version="1.0" encoding="cp1252"?><a><b>€</b><b>é</b></a>'.encode("cp1252"))
    assert libraries.error("transform", "data", "a.xml")["kind"] == "denied"
    libraries.allow("--read", "data")
    assert libraries.value("transform", "data", "a.xml") == ["€+é+", ["€", "é"], "x<br>y"]
    assert "XMLSyntaxError" in libraries.error("parse", "<a>")["message"]


def test_a_word_document_with_a_picture(libraries: Tool) -> None:
    libraries.allow("--write", ".")
    assert libraries.value("document", "a.docx") == ["Café", 1, [4, 2], [255, 0, 0]]
    assert (libraries.project.root / "a.docx").read_bytes().startswith(b"PK")
    assert "jpeg" in libraries.error("jpeg")["message"]
