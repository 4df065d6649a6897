"""Makes the generators in the snapshot fresh for each call, at no cost to a tool that has none."""

import sys
from types import ModuleType
from typing import Any

from . import freshness
from .patching import like_builtin

DRAWS = ("random", "getrandbits")

_unseeded: list[Any] = []
_is_building = True


def watch(random: Any) -> None:
    """Notes each generator that is seeded from the system at build time, and lets no package draw from one."""
    if not _is_building:
        return
    seed = random.Random.seed

    def noting_seed(self: Any, a: Any = None, version: int = 2) -> None:
        if _is_building:
            _unseeded[:] = [generator for generator in _unseeded if generator is not self]
            if a is None:
                _unseeded.append(self)
        seed(self, a, version)

    def guard(draw: Any) -> Any:
        def guarded_draw(self: Any, *arguments: Any) -> Any:
            if freshness.loading and any(generator is self for generator in _unseeded):
                freshness.touch("randomness")
            return draw(self, *arguments)

        return guarded_draw

    random.Random.seed = noting_seed
    _unseeded.append(random._inst)
    for name in DRAWS:
        setattr(random.Random, name, guard(getattr(random.Random, name)))
        setattr(random, name, like_builtin(freshness.guarded(getattr(random, name), "randomness")))
    # A seed would be lost, since each call seeds the shared generator.
    random.seed = like_builtin(freshness.guarded(random.seed, "the shared random generator"))


def prepare() -> None:
    """componentize-py is about to look up `random.seed`, and will call what it finds before each call."""
    global _is_building
    _is_building = False
    real = sys.modules.get("random")
    for name in DRAWS if real else ():
        delattr(vars(real)["Random"], name)
        setattr(real, name, getattr(vars(real)["_inst"], name))

    def reseed() -> None:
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
