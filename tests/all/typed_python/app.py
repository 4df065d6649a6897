"""A component as written for another host, with componentize-py alone."""

from collections import Counter

import wit_world
from componentize_py_types import Err


class WitWorld(wit_world.WitWorld):
    def most_common(self, text: str, scale: int | None) -> wit_world.Tally:
        if not text.split():
            raise Err("there are no words")
        word, times = max(Counter(text.split()).items(), key=lambda item: item[1])
        return wit_world.Tally(word, times * (scale or 1))
