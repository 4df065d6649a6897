"""There are no threads, so work for another thread is done in one piece.

Where it waits for a condition, the event loop that gave it the work runs meanwhile.
"""

import contextvars
import sys
from collections.abc import Callable
from typing import Any

from .. import causes

# For each piece of such work that is under way, the loop that may run while it waits, if any.
under_way: list[Any] = []


class WouldBlock(BaseException):
    """The work has done nothing yet, and waits for something that only the event loop can bring about."""

    def __init__(self, retries: list[Callable[[], None]]) -> None:
        self.retries = retries
        """Each of these is called when it is worth trying again."""


def _as_if_in_a_thread(work: Callable[[], Any]) -> Any:
    """A thread has no running event loop, and may start its own."""
    asyncio: Any = sys.modules.get("asyncio")
    loop = asyncio and asyncio._get_running_loop()
    task = loop and asyncio.current_task()
    if task:
        asyncio._leave_task(loop, task)
    if loop:
        asyncio._set_running_loop(None)
    # A task cannot be left in the middle of a step.
    under_way.append(None if task else loop)
    try:
        return work()
    finally:
        under_way.pop()
        if loop:
            asyncio._set_running_loop(loop)
        if task:
            asyncio._enter_task(loop, task)


def _fulfil(future: Any, work: Callable[[], Any]) -> None:
    if future.cancelled():
        return
    # The work may read a request.
    was_caused = causes.is_caused
    try:
        future.set_result(_as_if_in_a_thread(work))
    except WouldBlock as blocked:
        blocked.retries.append(lambda: _fulfil(future, work))
    except BaseException as error:
        future.set_exception(error)
    causes.is_caused = was_caused


def _let_conditions_wait(threading: Any) -> None:
    native = threading.Condition.wait

    def wait(condition: Any, timeout: float | None = None) -> bool:
        if not (under_way and (loop := under_way[-1])):
            if timeout is None:
                raise RuntimeError("this waits for another thread, and a tool has only one")
            return bool(native(condition, timeout))
        signal = threading.Lock()
        signal.acquire()
        condition._waiters.append(signal)
        held, suspended = condition._release_save(), under_way.copy()
        under_way.clear()
        loop.run_within(lambda: not signal.locked(), timeout)
        under_way[:] = suspended
        condition._acquire_restore(held)
        if signal.locked():
            condition._waiters.remove(signal)
        return not signal.locked()

    threading.Condition.wait = wait


def adapt_pool(module: Any) -> None:
    def submit(pool: Any, function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
        if pool._broken:
            raise pool.BROKEN(pool._broken)
        if pool._shutdown:
            raise RuntimeError("cannot schedule new futures after shutdown")
        future = module._base.Future()
        if "_variables" not in vars(pool):
            pool._variables = contextvars.Context()
            try:
                pool._variables.run(pool._create_worker_context().initialize)
            except BaseException:
                module._base.LOGGER.critical("Exception in initializer:", exc_info=True)
                pool._initializer_failed()
                future.set_exception(pool.BROKEN(pool._broken))
                return future
        _fulfil(future, lambda: pool._variables.copy().run(function, *arguments, **options))
        return future

    module.ThreadPoolExecutor.submit = submit
    _let_conditions_wait(module.threading)


def adapt_anyio(module: Any) -> None:
    async def run_sync(backend: Any, function: Callable[..., Any], arguments: Any, *_rest: Any, **_options: Any) -> Any:
        """The options say how many threads may run, and whether to wait for one. This never has to."""
        await backend.checkpoint()
        loop, variables = module.get_running_loop(), contextvars.copy_context()
        future = loop.create_future()
        loop.call_soon(_fulfil, future, lambda: variables.copy().run(function, *arguments))
        return await future

    module.AsyncIOBackend.run_sync_in_worker_thread = classmethod(run_sync)
