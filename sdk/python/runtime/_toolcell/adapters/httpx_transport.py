"""Replaces the insides of httpx's two default transports with `wasi:http`."""

import contextlib
from collections.abc import AsyncIterator, Iterator
from typing import Any

import httpx

from .. import exchange, waiting


class _Body(httpx.SyncByteStream, httpx.AsyncByteStream):
    def __init__(self, response: exchange.Response, timeout: float | None) -> None:
        self._response, self._timeout = response, timeout

    def __iter__(self) -> Iterator[bytes]:
        with _errors_as(httpx.ReadError):
            while chunk := waiting.finish(self._response.read(waiting.block, self._timeout)):
                yield chunk

    async def __aiter__(self) -> AsyncIterator[bytes]:
        with _errors_as(httpx.ReadError):
            while chunk := await self._response.read(waiting.suspend, self._timeout):
                yield chunk

    def close(self) -> None:
        self._response.close()

    async def aclose(self) -> None:
        self.close()


@contextlib.contextmanager
def _errors_as(kind: type[httpx.TransportError]) -> Iterator[None]:
    try:
        yield
    except TimeoutError as error:
        raise httpx.ReadTimeout("timed out") from error
    except OSError as error:
        raise kind(str(error)) from error


async def _send(request: httpx.Request, body: bytes, wait: waiting.Wait) -> httpx.Response:
    url = request.url
    if url.scheme not in ("http", "https"):
        raise httpx.UnsupportedProtocol("the URL must start with http:// or https://")
    timeout = request.extensions.get("timeout", {}).get("read")
    headers = [(name.decode("latin-1"), value) for name, value in request.headers.raw]
    with _errors_as(httpx.ConnectError):
        response = await exchange.send(
            request.method, url.scheme, url.netloc.decode(), url.raw_path.decode(), headers, body, wait, timeout
        )
    received = [(name.encode(), value) for name, value in response.headers]
    return httpx.Response(response.status, headers=received, stream=_Body(response, timeout))


def _handle(_transport: object, request: httpx.Request) -> httpx.Response:
    return waiting.finish(_send(request, request.read(), waiting.block))


async def _handle_async(_transport: object, request: httpx.Request) -> httpx.Response:
    return await _send(request, await request.aread(), waiting.suspend)


def adapt(module: Any) -> None:
    for transport in (module.HTTPTransport, module.AsyncHTTPTransport):
        # The options concern TLS and the connection pool, which are the host's. The base classes need no pool.
        transport.__init__ = lambda *_arguments, **_options: None
        for name in vars(transport).keys() & {"__enter__", "__exit__", "close", "__aenter__", "__aexit__", "aclose"}:
            delattr(transport, name)
    module.HTTPTransport.handle_request = _handle
    module.AsyncHTTPTransport.handle_async_request = _handle_async
