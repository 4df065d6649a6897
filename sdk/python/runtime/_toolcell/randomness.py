"""Makes the generators in the snapshot fresh for each call, at no cost to a tool that has none."""

import sys
from types import ModuleType
from typing import Any

_unseeded: list[Any] = []
_is_building = True


def watch(random: ModuleType) -> None:
    """Notes each generator that is seeded from the system at build time."""
    if not _is_building:
        return
    seed = random.Random.seed

    def noting_seed(self: Any, a: Any = None, version: int = 2) -> None:
        if _is_building:
            _unseeded[:] = [generator for generator in _unseeded if generator is not self]
            if a is None:
                _unseeded.append(self)
        seed(self, a, version)

    random.Random.seed = noting_seed


def prepare() -> None:
    """componentize-py is about to look up `random.seed`, and will call what it finds before each call."""
    global _is_building
    _is_building = False
    real = sys.modules.get("random")

    def reseed() -> None:
        if real is not None:
            real.seed()
        for generator in _unseeded:
            generator.seed()

    def look_up(name: str) -> Any:
        if name != "seed":
            raise AttributeError(name)
        # If the snapshot has no `random`, a call that imports it gets a new one, and `tuple` is the cheapest no-op.
        del sys.modules["random"]
        if real is not None:
            sys.modules["random"] = real
        return reseed if real is not None else tuple

    sys.modules["random"] = decoy = ModuleType("random")
    vars(decoy)["__getattr__"] = look_up
