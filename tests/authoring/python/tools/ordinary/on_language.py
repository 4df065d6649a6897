import asyncio
import importlib.util
import os
import random
import runpy
import secrets
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from typing import Any

import toolcell

AT_IMPORT = {
    "random": random.random(),
    "generator": random.Random().random(),
    "secret": secrets.token_hex(),
    "uuid": str(uuid.uuid4()),
    "time": time.time(),
    "greeting": os.environ.get("GREETING"),
}


def at_import() -> dict[str, Any]:
    return AT_IMPORT


def echo(value: Any) -> Any:
    return value


def late_imports() -> list[Any]:
    from kit.words import shout

    return [
        shout("a"),
        datetime.strptime("3 March 2021", "%d %B %Y").isoformat(),
        "я".encode("koi8-r").hex(),
        "あ".encode("shift_jis").hex(),
        importlib.import_module("xml.etree." + "ElementTree").fromstring("<a>b</a>").text,
        importlib.import_module("plugins." + "extra").NAME,
    ]


def load(way: str, name: str) -> Any:
    if way == "import":
        sys.path[:0] = ["", ".", "/", os.getcwd(), f"{os.path.dirname(__file__)}/../..{os.getcwd()}"]
        importlib.invalidate_caches()
        return hasattr(importlib.import_module(name), "PLANTED")
    if way == "runpy":
        return "PLANTED" in runpy.run_path(f"{name}.py")
    spec = importlib.util.spec_from_file_location(name, f"{name}.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return hasattr(module, "PLANTED")


async def tasks() -> list[Any]:
    order = []

    async def sleep(seconds: float) -> None:
        await asyncio.sleep(seconds)
        order.append(seconds)

    await asyncio.gather(sleep(0.2), sleep(0.01))
    with ThreadPoolExecutor() as pool:
        return [order, await asyncio.to_thread(len, "abc"), list(pool.map(abs, [-1, -2]))]


async def stuck() -> None:
    await asyncio.Event().wait()


async def fail_in_a_task() -> None:
    async def task() -> None:
        raise KeyError("in a task")

    async with asyncio.TaskGroup() as group:
        group.create_task(task())


def fail(way: str) -> Any:
    from kit.words import shout

    match way:
        case "expected":
            raise toolcell.Failure("no_match", "nothing matched")
        case "raised":
            return shout("")
        case "exit":
            sys.exit(3)
        case "recursion":
            return fail(way)
        case "surrogate message":
            raise ValueError("\udc80")
    return {"set": {1}, "nan": float("nan"), "surrogate": "\udc80"}[way]
