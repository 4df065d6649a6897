"""Waits for WASI pollables. Code that takes a `Wait` serves both blocking and asyncio callers."""

import time
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

from wit_world.imports import monotonic_clock, poll

from . import clock

T = TypeVar("T")
Wait = Callable[[Any, float | None], Awaitable[None]]
"""Takes a pollable and a timeout in seconds, and raises TimeoutError when that passes first."""

LONGEST_SECONDS = 10**9


def ready(pollables: list[Any], timeout: float | None) -> list[Any]:
    """Those that are ready, or none after the timeout."""
    seconds = LONGEST_SECONDS if timeout is None else min(max(timeout, 0), LONGEST_SECONDS)
    started = time.monotonic_ns()
    with monotonic_clock.subscribe_duration(int(seconds * 1e9)) as timer:
        indexes = poll.poll([*pollables, timer])
    clock.waited += time.monotonic_ns() - started
    return [pollables[index] for index in indexes if index < len(pollables)]


async def block(pollable: Any, timeout: float | None) -> None:
    if not ready([pollable], timeout):
        raise TimeoutError("timed out")


async def suspend(pollable: Any, timeout: float | None) -> None:
    """Lets other tasks run meanwhile."""
    # Only a tool that has already loaded asyncio gets here.
    import asyncio

    loop: Any = asyncio.get_running_loop()
    await loop.wait_for_pollable(pollable, timeout)


def finish(coroutine: Coroutine[Any, Any, T]) -> T:
    """Runs a coroutine that waits only with `block`, and so never suspends."""
    try:
        coroutine.send(None)
    except StopIteration as end:
        result: T = end.value
        return result
    raise RuntimeError("a blocking call was suspended")
