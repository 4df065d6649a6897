"""Replaces functions that Python has in C."""

import gc
import sys
from collections.abc import Callable
from typing import Any


def like_builtin(function: Callable[..., Any]) -> Any:
    """As a class's attribute it does not become a method, so `converter = time.localtime` still works."""
    return staticmethod(function)


def set_on_type(kind: type, name: str, value: object) -> Any:
    """Returns what it replaces. A type that is written in C refuses `setattr`, so this goes to its dict."""
    members = gc.get_referents(vars(kind))[0]
    replaced, members[name] = members[name], value
    sys._clear_internal_caches()
    return replaced
