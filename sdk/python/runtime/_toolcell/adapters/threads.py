"""There are no threads, so work for another thread is done at once."""

import contextvars
import sys
from collections.abc import Callable
from typing import Any

# How many pieces of such work are under way.
depth = 0


class WouldBlock(BaseException):
    """The work has done nothing yet, and waits for something that only the event loop can bring about."""

    def __init__(self, retries: list[Callable[[], None]]) -> None:
        self.retries = retries
        """Each of these is called when it is worth trying again."""


def _as_if_in_a_thread(work: Callable[[], Any]) -> Any:
    """A thread has no running event loop, and may start its own."""
    global depth
    asyncio: Any = sys.modules.get("asyncio")
    loop = asyncio and asyncio._get_running_loop()
    task = loop and asyncio.current_task()
    if task:
        asyncio._leave_task(loop, task)
    if loop:
        asyncio._set_running_loop(None)
    depth += 1
    try:
        return work()
    finally:
        depth -= 1
        if loop:
            asyncio._set_running_loop(loop)
        if task:
            asyncio._enter_task(loop, task)


def _fulfil(future: Any, work: Callable[[], Any]) -> None:
    if future.cancelled():
        return
    try:
        future.set_result(_as_if_in_a_thread(work))
    except WouldBlock as blocked:
        blocked.retries.append(lambda: _fulfil(future, work))
    except BaseException as error:
        future.set_exception(error)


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


def adapt_anyio(module: Any) -> None:
    async def run_sync(backend: Any, function: Callable[..., Any], arguments: Any, *_rest: Any, **_options: Any) -> Any:
        """The options say how many threads may run, and whether to wait for one. This never has to."""
        await backend.checkpoint()
        future = module.get_running_loop().create_future()
        _fulfil(future, lambda: contextvars.copy_context().run(function, *arguments))
        return await future

    module.AsyncIOBackend.run_sync_in_worker_thread = classmethod(run_sync)
