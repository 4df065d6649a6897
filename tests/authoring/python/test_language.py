"""Imports, freshness, asyncio and errors."""

import time

import pytest

from harness import FIXTURES, Tool


def test_values_cross_unchanged(ordinary: Tool) -> None:
    value = {"text": 'é 😀 "\n', "numbers": [1, -2.5, 2**53], "nothing": None, "yes": True}
    assert ordinary.value("echo", value) == value
    assert ordinary.value("echo", value["text"]) == value["text"]


def test_late_and_hidden_imports_work(ordinary: Tool) -> None:
    assert ordinary.value("late_imports") == ["A!", "2021-03-03T00:00:00", "d1", "82a0", "b", "extra"]


def test_packages_work_with_their_data(networked: Tool) -> None:
    assert networked.value("packages") == [{"a": [1]}, "2021-07-01T00:00:00+02:00", "2.34.2"]


def test_the_top_level_is_fresh_on_every_call(ordinary: Tool) -> None:
    first = ordinary.value("at_import")
    ordinary.allow("--env", "GREETING=hello")
    between = time.time()
    second = ordinary.value("at_import")
    assert [key for key in first if first[key] == second[key]] == []
    assert first["time"] < between < second["time"]
    assert (first["greeting"], second["greeting"]) == (None, "hello")
    assert "toolcell allow ordinary --env GREETING=VALUE" in ordinary.build_log


def test_async_handlers_run_unless_nothing_can_wake_them(ordinary: Tool) -> None:
    assert ordinary.value("tasks") == [[0.01, 0.2], 3, [1, 2]]
    assert "nothing is left that could wake one" in ordinary.error("stuck")["message"]


def test_a_failure_keeps_its_code_and_message(ordinary: Tool) -> None:
    error = ordinary.error("fail", "expected")
    assert (error["kind"], error["code"], error["message"]) == ("tool", "no_match", "nothing matched")


def test_an_exception_names_the_authors_line(ordinary: Tool) -> None:
    error = ordinary.error("fail", "raised")
    assert (error["code"], error["message"]) == ("failed", "ValueError: nothing to shout (kit/words.py:6)")
    lines = (FIXTURES / "ordinary/on_language.py").read_text().splitlines()
    line = lines.index('        raise KeyError("in a task")') + 1
    assert ordinary.error("fail_in_a_task")["message"] == f"KeyError: 'in a task' (on_language.py:{line})"


@pytest.mark.parametrize(
    ("way", "message"),
    [
        ("exit", "SystemExit: 3"),
        ("recursion", "RecursionError"),
        ("surrogate message", "ValueError: ?"),
        *((way, "the returned value is not JSON") for way in ("set", "nan", "surrogate")),
    ],
)
def test_odd_endings_are_failures_and_not_traps(ordinary: Tool, way: str, message: str) -> None:
    error = ordinary.error("fail", way)
    assert error["kind"] == "tool"
    assert message in error["message"]
