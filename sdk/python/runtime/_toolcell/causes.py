"""Tells the work that a server's request has led to from what its event loop does anyway."""

from collections.abc import Callable
from typing import Any

# Whether the running code follows from a request. The event loop passes that on to what it schedules.
is_caused = False


class Caused:
    """A callback that follows from a request."""

    def __init__(self, callback: Callable[..., Any]) -> None:
        self._callback = callback

    def __call__(self, *arguments: Any) -> None:
        global is_caused
        outer, is_caused = is_caused, True
        try:
            self._callback(*arguments)
        finally:
            is_caused = outer


def passed_on(callback: Callable[..., Any]) -> Callable[..., Any]:
    return Caused(callback) if is_caused else callback
