"""`open`, `pathlib` and their kin, under the contract's path rules."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from harness import Tool, write

TREE = {"src/a.txt": "a", "src/deep/b.txt": "b"}


def test_reads_by_relative_and_host_path_once_granted(ordinary: Tool) -> None:
    write(ordinary.project.root, TREE | {"other.txt": "other"})
    absolute = str(ordinary.project.root / "src/a.txt")
    for path in ("src/a.txt", absolute):
        refused = ordinary.call({"action": "read", "arguments": [path]})
        assert (refused["error"]["code"], len(refused["refusals"])) == ("denied", 1)

    ordinary.allow("--read", "src")
    assert ordinary.value("read", "src/a.txt") == ordinary.value("read", absolute) == "a"
    assert ordinary.error("read", "other.txt")["code"] == "denied"
    missing = ordinary.error("read", "src/gone.txt")
    assert missing["code"] == "not_found"
    assert "'src/gone.txt'" in missing["message"]


def test_an_absolute_path_outside_the_workspace_is_not_a_workspace_file(ordinary: Tool) -> None:
    root = ordinary.project.root
    write(root, TREE)
    ordinary.allow("--read", ".")
    assert ordinary.value("read", "src/deep/../a.txt") == "a"
    for path in ("/src/a.txt", f"{root}-sibling/src/a.txt"):
        outcome = ordinary.call({"action": "read", "arguments": [path]})
        assert f"Outside the workspace: '{path}'" in outcome["error"]["message"]
        assert outcome["error"]["kind"] == "denied" and "Traceback" not in str(outcome)
    assert ordinary.error("read", "../a.txt")["code"] == "denied"


def test_a_workspace_that_holds_its_own_path_is_not_ambiguous(ordinary: Tool) -> None:
    absolute = str(ordinary.project.root / "a.txt")
    write(ordinary.project.root, {"a.txt": "outer", absolute[1:]: "inner"})
    ordinary.allow("--read", ".")
    assert (ordinary.value("read", absolute), ordinary.value("read", absolute[1:])) == ("outer", "inner")


def test_a_workspace_that_is_named_through_a_link_has_both_paths(
    ordinary: Tool, tmp_path_factory: pytest.TempPathFactory
) -> None:
    root, link = ordinary.project.root, tmp_path_factory.mktemp("links").resolve() / "link"
    write(root, TREE)
    link.symlink_to(root)
    ordinary.allow("--write", ".")
    assert ordinary.error("read", f"{link}/src/a.txt")["code"] == "denied"

    linked = replace(ordinary, project=replace(ordinary.project, flags=("--workspace", str(link))))
    assert linked.value("read", f"{link}/src/a.txt") == linked.value("read", f"{root}/src/a.txt") == "a"
    assert linked.value("in_folder", f"{link}/src", "a.txt") == [f"{root}/src", f"{root}/src/a.txt", "a", "a"]
    assert linked.value("sent_paths", [f"{link}/src/"], False) == ["src/"]
    linked.value("write", f"{link}/new/deep/c.txt", "c")
    assert (root / "new/deep/c.txt").read_text() == "c"
    assert linked.error("read", f"{link}ed/src/a.txt")["code"] == "denied"
    assert linked.error("names", str(link.parent))["code"] == "denied"


def test_the_longest_alias_wins(ordinary: Tool) -> None:
    write(ordinary.project.root, {"a.txt": "outer", "d/up/a.txt": "inner", "d/upper/a.txt": "beside"})
    ordinary.allow("--read", ".")
    aliases = ["/link", "/link/d/up", "/link/gone/up", ""]
    assert ordinary.value("with_aliases", aliases, "read", "/link/d/up/a.txt") == "outer"
    assert ordinary.value("with_aliases", aliases, "read", "/link/d/upper/a.txt") == "beside"
    assert ordinary.error("with_aliases", aliases, "read", "/a.txt")["code"] == "denied"
    # It is above an alias, but in the workspace, so the disk decides.
    assert "'/link/gone'" in ordinary.error("with_aliases", aliases, "in_folder", "/link/gone", "up")["message"]


def test_a_trailing_slash_names_a_folder_and_a_tilde_is_an_ordinary_name(ordinary: Tool) -> None:
    root = ordinary.project.root
    write(root, TREE | {"~/c.txt": "c"})
    ordinary.allow("--write", ".")
    for start in ("", f"{root}/"):
        assert ordinary.value("names", f"{start}src/") == ["a.txt", "deep"]
        assert ordinary.error("read", f"{start}src/a.txt/")["code"] == "not_a_folder"
        assert ordinary.error("create", f"{start}notes/")["code"] == "is_a_folder"
    assert ordinary.value("read_own", "kit/data/words.txt") == "alpha"
    assert ordinary.error("read_own", "kit/data/words.txt/")["code"] == "not_a_folder"
    assert ordinary.value("read", "~/c.txt") == "c"


def test_workspace_path_takes_what_a_model_means_and_says_what_is_wrong_with_the_rest(ordinary: Tool) -> None:
    ordinary.allow("--read", ".")
    text = (Path(__file__).parents[1] / "sent-paths.json").read_text()
    cases = json.loads(text.replace("WORKSPACE", str(ordinary.project.root)))
    assert ordinary.value("sent_paths", list(cases["accepted"]), False) == list(cases["accepted"].values())
    for refused, file in ((cases["refused"], False), (cases["refusedAsFiles"], True)):
        answers = ordinary.value("sent_paths", list(refused), file)
        for (given, cause), answer in zip(refused.items(), answers, strict=True):
            assert isinstance(answer, dict) and cause in answer["message"], given


def test_listings_give_paths_as_they_were_asked(ordinary: Tool) -> None:
    write(ordinary.project.root, TREE)
    ordinary.allow("--read", ".")
    everything = list(TREE)
    expected = {"walk": everything, "rglob": everything, "glob": everything, "bytes": ["src/deep/b.txt"]}
    assert ordinary.value("listings") == expected


def test_the_working_directory_is_the_host_path(ordinary: Tool) -> None:
    root = ordinary.project.root
    write(root, TREE)
    ordinary.allow("--read", ".")
    assert ordinary.value("in_folder", "src/deep", "../a.txt") == [f"{root}/src/deep", f"{root}/src/a.txt", "a", "a"]
    assert ordinary.error("in_folder", "src/a.txt", "x")["code"] == "not_a_folder"


def test_writes_need_a_grant_and_a_successful_call(ordinary: Tool) -> None:
    root = ordinary.project.root
    ordinary.allow("--write", "out")
    ordinary.value("write", str(root / "out/deep/a.txt"), "é")
    ordinary.value("write_without_closing", "out/open.txt")
    assert ((root / "out/deep/a.txt").read_text(), (root / "out/open.txt").read_text()) == ("é", "flushed")

    assert ordinary.error("write", "elsewhere.txt", "x")["kind"] == "denied"
    assert ordinary.error("write_and_fail", "out/lost.txt")["kind"] == "tool"
    assert not (root / "elsewhere.txt").exists() and not (root / "out/lost.txt").exists()


def test_access_knows_the_grants_and_is_no_refusal(ordinary: Tool) -> None:
    write(ordinary.project.root, TREE)
    ordinary.allow("--read", ".", "--write", "src/deep")
    assert [ordinary.value("may_write", path) for path in TREE] == [False, True]


def test_shutil_copies_moves_and_removes(ordinary: Tool) -> None:
    root = ordinary.project.root
    write(root, TREE)
    ordinary.allow("--write", ".")
    ordinary.value("reorganise")
    assert {str(path.relative_to(root)): path.read_text() for path in root.rglob("*.txt")} == {
        "moved.txt": "a",
        "copy/deep/b.txt": "b",
    }


def test_tempfile_needs_no_grant(ordinary: Tool) -> None:
    assert ordinary.value("scratch") == ["in a folder", "named", "unnamed"]


def test_sqlite_follows_the_path_rules(ordinary: Tool) -> None:
    ordinary.allow("--write", ".")
    assert ordinary.value("database", "calls.db") == [1]
    assert ordinary.value("database", str(ordinary.project.root / "calls.db")) == [2]
    assert ordinary.error("database", "/calls.db")["code"] == "denied"


def test_own_data_is_readable_and_not_writable(ordinary: Tool) -> None:
    assert ordinary.value("own_data") == ["alpha"] * 4
    assert "Read-only" in ordinary.error("change_own_data")["message"]


def test_private_files_are_not_embedded(ordinary: Tool) -> None:
    assert ordinary.value("own_files") == ["kit/data/words.txt"]
    assert "holds these data files: kit/data/words.txt" in ordinary.build_log


@pytest.mark.parametrize("way", ["import", "runpy", "spec"])
def test_a_workspace_file_is_never_code(ordinary: Tool, way: str) -> None:
    write(ordinary.project.root, {"planted.py": "PLANTED = 1"})
    ordinary.allow("--read", ".")
    assert ordinary.value("read", "planted.py") == "PLANTED = 1"
    reason = "No module named 'planted'" if way == "import" else "only the tool's own files can be loaded as code"
    assert reason in ordinary.error("load", way, "planted")["message"]


def test_a_workspace_file_does_not_shadow_a_module(ordinary: Tool) -> None:
    write(ordinary.project.root, dict.fromkeys(["colorsys.py", "python/colorsys.py", "0/colorsys.py"], "PLANTED = 1"))
    ordinary.allow("--read", ".")
    assert ordinary.value("load", "import", "colorsys") is False
