import asyncio
import importlib.metadata
import os
import urllib.error
import urllib.request
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import httpx
import requests
import yaml
from dotenv import load_dotenv

load_dotenv()


def main(input: dict[str, Any]) -> Any:
    return globals()[input["action"]](*input["arguments"])


def packages() -> list[Any]:
    return [
        yaml.safe_load("a: [1]"),
        datetime(2021, 7, 1, tzinfo=ZoneInfo("Europe/Berlin")).isoformat(),
        importlib.metadata.version("requests"),
    ]


def with_urllib(url: str, size: int = 0, timeout: float = 20) -> list[Any]:
    request = urllib.request.Request(url, b"x" * size or None, _headers())
    try:
        with urllib.request.urlopen(request, timeout=timeout) as response:
            return [response.status, response.read().decode()]
    except urllib.error.HTTPError as error:
        return [error.code, error.read().decode()]


def with_requests(url: str, size: int = 0, timeout: float = 20) -> list[Any]:
    response = requests.request("POST" if size else "GET", url, data=b"x" * size, headers=_headers(), timeout=timeout)
    return [response.status_code, response.text]


def with_httpx(url: str, size: int = 0, timeout: float = 20) -> list[Any]:
    with httpx.Client(headers=_headers(), timeout=timeout, follow_redirects=True) as client:
        response = client.request("POST" if size else "GET", url, content=b"x" * size)
    return [response.status_code, response.text]


async def with_async_httpx(url: str, size: int = 0, timeout: float = 20) -> list[Any]:
    async with httpx.AsyncClient(headers=_headers(), timeout=timeout, follow_redirects=True) as client:
        response = await client.request("POST" if size else "GET", url, content=b"x" * size)
    return [response.status_code, response.text]


async def together(url: str) -> list[Any]:
    return await asyncio.gather(*(with_async_httpx(url) for _ in range(3)))


def session(origin: str) -> list[Any]:
    with requests.Session() as client:
        client.get(f"{origin}/login")
        with client.get(f"{origin}/stall", stream=True) as unfinished:
            first = unfinished.raw.read(5).decode()
        return [
            client.get(f"{origin}/header/cookie").text,
            client.post(f"{origin}/length", data=iter([b"ab", b"c"])).text,
            client.head(f"{origin}/large").status_code,
            first,
        ]


def _headers() -> dict[str, str]:
    return {"Authorization": os.getenv("API_TOKEN", "none")}
