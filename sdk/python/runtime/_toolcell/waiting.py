"""Waits for WASI pollables. Code that takes a `Wait` serves both blocking and asyncio callers."""

from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

from wit_world.imports import monotonic_clock, poll

T = TypeVar("T")
Wait = Callable[[Any, float | None], Awaitable[None]]
"""Takes a pollable and a timeout in seconds, and raises TimeoutError when that passes first."""

LONGEST_SECONDS = 10**9


def ready(pollables: list[Any], timeout: float | None) -> list[Any]:
    """Those that are ready, or none after the timeout."""
    seconds = LONGEST_SECONDS if timeout is None else min(max(timeout, 0), LONGEST_SECONDS)
    with monotonic_clock.subscribe_duration(int(seconds * 1e9)) as timer:
        return [pollables[index] for index in poll.poll([*pollables, timer]) if index < len(pollables)]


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
