"""A server's home folder and its package's folder. What it writes to either goes into its store.

Without a store, it may write there only as it starts, to scratch space. Anything later is likely to be data that it
means to keep, so the host is asked, refuses, and tells the person.
"""

import os

from .. import embedded, environment, freshness
from ..paths import SCRATCH, STORE, WORKSPACE, is_within

SCRATCH_HOME = f"{SCRATCH}/.home"
# Within the home folder, what lies over the package's.
OVERLAY = ".package"


class Folders:
    def __init__(self) -> None:
        self.has_store = False
        self.is_starting = True
        self.named_paths: dict[str, str] = {}
        """The arguments and variables that it took for paths while it was described, and what it may need there."""
        self._given: list[str] = []
        self._has_overlay = False
        self._is_busy = False

    def start(self) -> None:
        self.has_store = environment.peek("HOME") == STORE
        environment.variables["HOME"] = STORE
        self._has_overlay = self.has_store and os.path.exists(f"{STORE}/{OVERLAY}")

    def watch_for(self, words: list[str]) -> None:
        """From now on, notes which of these are used as paths."""
        values = (word.partition("=")[2] if word.startswith("-") else word for word in words)
        self._given = [value for value in values if value]

    def redirect(self, real: str, writes: bool) -> str:
        """A folder of the package with a trailing slash stands for what was written into it."""
        if self._is_busy:
            return real
        self._is_busy = True
        try:
            if embedded.holds(real):
                return self._in_package(real, writes)
            if is_within(real, STORE):
                return self._home(writes) + real.removeprefix(STORE)
            if self._given:
                self._note_path(real, writes)
            return real
        finally:
            self._is_busy = False

    def _home(self, writes: bool) -> str:
        if self.has_store or (writes and not self.is_starting):
            return STORE
        os.makedirs(SCRATCH_HOME, exist_ok=True)
        return SCRATCH_HOME

    def _overlaid(self, real: str, writes: bool = False) -> str:
        return f"{self._home(writes)}/{OVERLAY}{real.removeprefix(embedded.ROOT)}"

    def _is_overlaid(self, real: str) -> bool:
        return self._has_overlay and os.path.exists(self._overlaid(real))

    def _in_package(self, real: str, writes: bool) -> str:
        if not writes:
            if real in embedded.folders or real.endswith(".py"):
                return real
            freshness.assume(f"its file {real}", lambda: not self._is_overlaid(real))
            return self._overlaid(real) if self._is_overlaid(real) else real
        overlaid = self._overlaid(real, writes)
        if self.has_store or self.is_starting:
            self._has_overlay = True
            if os.path.dirname(real) in embedded.folders:
                os.makedirs(os.path.dirname(overlaid), exist_ok=True)
            if real in embedded.files and not os.path.exists(overlaid):
                with open(overlaid, "wb") as copy:
                    copy.write(embedded.read(real))
        return overlaid

    def _note_path(self, real: str, writes: bool) -> None:
        """A server is described on an empty workspace, where the folders that it is told to work in must exist."""
        for word in self._given:
            if os.path.normpath(f"{WORKSPACE}/{word}") != os.path.normpath(real):
                continue
            is_file = bool(os.path.splitext(word)[1])
            if not is_file and word not in self.named_paths and environment.peek("TOOLCELL_WORKSPACE") is None:
                os.makedirs(real, exist_ok=True)
            self.named_paths[word] = "write" if writes or not is_file else self.named_paths.get(word, "read")
