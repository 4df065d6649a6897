"""An asyncio event loop that waits on WASI pollables where the usual one waits on sockets."""

import asyncio
from collections.abc import Callable
from typing import Any, NoReturn

from .. import causes, waiting


class Loop(asyncio.BaseEventLoop):
    before_waiting: "Callable[[Loop, float | None], float | None] | None" = None
    """A server's client has a say here. It gets the timeout, and returns the one to use."""

    def __init__(self) -> None:
        super().__init__()
        self._selector = self
        # For each pollable, what to do once it is ready.
        self._waiters: dict[Any, Callable[[], None]] = {}

    def _call_soon(self, callback: Any, args: Any, context: Any) -> Any:
        return vars(asyncio.BaseEventLoop)["_call_soon"](self, causes.passed_on(callback), args, context)

    def call_at(self, when: float, callback: Any, *args: Any, context: Any = None) -> asyncio.TimerHandle:  # type: ignore[override]
        return super().call_at(when, causes.passed_on(callback), *args, context=context)

    def caused_work(self) -> list[float]:
        """When each timer is due that a request has led to. A response that it waits for is due now."""
        timers = [timer.when() for timer in vars(self)["_scheduled"] if isinstance(timer._callback, causes.Caused)]
        return timers + [self.time() for wake in self._waiters.values() if isinstance(wake, causes.Caused)]

    async def wait_for_pollable(self, pollable: Any, timeout: float | None) -> None:
        future = self.create_future()

        def wake() -> None:
            if not future.done():
                future.set_result(None)

        self._waiters[pollable] = causes.passed_on(wake)
        try:
            async with asyncio.timeout(timeout):
                await future
        finally:
            del self._waiters[pollable]

    def run_in_executor(self, executor: Any, func: Any, *args: Any) -> asyncio.Future[Any]:  # type: ignore[override]
        """The work starts outside any task, so that `run_within` can be used in it."""
        future, submit = self.create_future(), super().run_in_executor

        def start() -> None:
            try:
                if not future.cancelled():
                    vars(asyncio.futures)["_chain_future"](submit(executor, func, *args), future)
            except RuntimeError as error:
                future.set_exception(error)

        self.call_soon(start)
        return future

    def run_within(self, is_over: Callable[[], bool], timeout: float | None) -> None:
        """Runs the loop from one of its own callbacks."""
        state = vars(self)
        expected = len(state["_ready"])
        timer = None if timeout is None else self.call_later(timeout, lambda: None)
        was_caused, causes.is_caused = causes.is_caused, False
        asyncio._set_running_loop(self)
        while not is_over() and not (timer and timer.when() <= self.time()):
            self._run_once()  # type: ignore[attr-defined]
        asyncio._set_running_loop(None)
        causes.is_caused = was_caused
        if timer:
            timer.cancel()
        # The round that was interrupted has counted its callbacks.
        while len(state["_ready"]) < expected:
            self.call_soon(lambda: None)

    def select(self, timeout: float | None) -> list[Any]:
        if Loop.before_waiting and timeout != 0:
            timeout = Loop.before_waiting(self, timeout)
        if not self._waiters and timeout is None:
            raise RuntimeError("every task is waiting, and nothing is left that could wake one")
        return waiting.ready(list(self._waiters), timeout) if self._waiters or timeout else []

    def _process_events(self, ready: list[Any]) -> None:
        for pollable in ready:
            self._waiters[pollable]()

    def add_signal_handler(self, sig: int, callback: object, *args: object) -> None:
        """No signal ever reaches an instance, so there is nothing to arrange."""

    def remove_signal_handler(self, sig: int) -> bool:
        return True

    def _write_to_self(self) -> None:
        """Would wake the loop from another thread, and there is none."""

    async def shutdown_default_executor(self, timeout: float | None = None) -> None:
        """Would start a thread to wait for the pool, whose work is already done."""

    async def _make_subprocess_transport(self, *_arguments: object, **_options: object) -> NoReturn:
        raise NotImplementedError("asyncio cannot start a command in a tool; use subprocess.run")


def adapt(module: Any) -> None:
    module.SelectorEventLoop = module.EventLoop = Loop
    module.unix_events._DefaultEventLoopPolicy._loop_factory = Loop
