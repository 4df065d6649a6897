"""SQLite databases in the workspace, beside an application that uses them too."""

import sqlite3
from contextlib import closing

import pytest

from harness import Tool

COUNT = "select count(*) from notes"
INSERT = "insert into notes values ('new')"
every_mode = pytest.mark.parametrize("mode", ["delete", "wal"])


def _application(tool, mode):
    connection = sqlite3.connect(tool.project.root / "b.db", isolation_level=None)
    connection.executescript(f"pragma journal_mode = {mode}; create table notes (text); insert into notes values ('a')")
    return connection


def _names(tool):
    return sorted(path.name for path in tool.project.root.glob("b.db*"))


@every_mode
@pytest.mark.parametrize("grant", [".", "b.db", "**/*.db"])
def test_a_read_grant_reads_every_row_of_a_live_database_and_changes_none(ordinary: Tool, mode, grant):
    with closing(_application(ordinary, mode)) as application:
        assert ordinary.error("sql", "b.db", COUNT)["kind"] == "denied"
        ordinary.allow("--read", grant)
        application.executemany("insert into notes values (?)", [("x" * 999,)] * 50)
        application.executescript("pragma wal_checkpoint(restart); insert into notes values ('after')")
        application.executescript("begin; insert into notes values ('never committed')")
        assert ordinary.value("sql", "b.db", COUNT) == [[52]]
        application.execute("rollback")
        refused = ordinary.call({"action": "sql", "arguments": ["b.db", INSERT, "commit"]})
        assert (refused["error"]["kind"], [each["action"] for each in refused["refusals"]]) == ("denied", ["write"])


def test_a_grant_covers_the_log_of_a_database_and_of_nothing_else(ordinary: Tool):
    for name in ("a.txt", "a.txt-wal"):
        (ordinary.project.root / name).write_text("text")
    ordinary.allow("--read", "a.txt")
    assert ordinary.error("read", "a.txt-wal")["kind"] == "denied"


@every_mode
def test_only_what_was_committed_lands_and_nothing_is_left_beside_it(ordinary: Tool, mode):
    _application(ordinary, mode).close()
    ordinary.allow("--write", "b.db")
    # More than SQLite's cache holds.
    ordinary.value("sql", "b.db", "update notes set text = zeroblob(5000000)", INSERT)
    ordinary.value("sql", "b.db", INSERT, "commit", INSERT)
    assert _names(ordinary) == ["b.db"]
    with closing(sqlite3.connect(ordinary.project.root / "b.db")) as after:
        asked = [
            after.execute(query).fetchone()[0] for query in (COUNT, "pragma journal_mode", "pragma integrity_check")
        ]
    assert asked == [2, mode, "ok"]


@every_mode
def test_a_database_that_a_program_has_open_is_neither_replaced_nor_undone(ordinary: Tool, mode):
    ordinary.allow("--write", ".")
    with closing(_application(ordinary, mode)) as application:
        assert "open" in ordinary.error("sql", "b.db", INSERT, "commit")["message"]
        application.execute(INSERT)
    assert ordinary.value("sql", "b.db", INSERT, "commit", COUNT) == [[3]]
    with closing(sqlite3.connect(ordinary.project.root / "b.db")) as application:
        application.execute(COUNT).fetchall()
        assert "another program has it open" in ordinary.project.run("undo").stderr
    ordinary.project.succeed("undo")
    assert ordinary.value("sql", "b.db", COUNT) == [[2]]


def test_its_random_numbers_differ_between_calls(ordinary: Tool):
    first, second = (ordinary.value("sql", ":memory:", "select random(), hex(randomblob(8))")[0] for _ in range(2))
    assert first[0] != second[0] and first[1] != second[1]
