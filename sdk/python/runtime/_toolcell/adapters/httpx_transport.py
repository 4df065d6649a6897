"""Replaces the insides of the two default transports of httpx and httpx2 with `wasi:http`."""

import contextlib
from collections.abc import AsyncIterator, Iterator
from typing import Any

from .. import exchange, waiting


@contextlib.contextmanager
def _errors_as(httpx: Any, kind: type[Exception]) -> Iterator[None]:
    try:
        yield
    except TimeoutError as error:
        raise httpx.ReadTimeout("timed out") from error
    except OSError as error:
        raise kind(str(error)) from error


class _Body:
    def __init__(self, httpx: Any, response: exchange.Response, timeout: float | None) -> None:
        self._httpx, self._response, self._timeout = httpx, response, timeout

    def __iter__(self) -> Iterator[bytes]:
        with _errors_as(self._httpx, self._httpx.ReadError):
            while chunk := waiting.finish(self._response.read(waiting.block, self._timeout)):
                yield chunk

    async def __aiter__(self) -> AsyncIterator[bytes]:
        with _errors_as(self._httpx, self._httpx.ReadError):
            while chunk := await self._response.read(waiting.suspend, self._timeout):
                yield chunk

    def close(self) -> None:
        self._response.close()

    async def aclose(self) -> None:
        self.close()


def _configure(_transport: object, *_arguments: object, **options: object) -> None:
    """The other options concern TLS and the connection pool, which are the host's."""
    for name in ("proxy", "uds", "cert"):
        if options.get(name):
            raise ValueError(f"the host makes a tool's connections, so `{name}` cannot be used")


def adapt(httpx: Any) -> None:
    stream = type("Body", (_Body, httpx.SyncByteStream, httpx.AsyncByteStream), {})

    async def send(request: Any, body: bytes, wait: waiting.Wait) -> Any:
        url = request.url
        if url.scheme not in ("http", "https"):
            raise httpx.UnsupportedProtocol("the URL must start with http:// or https://")
        timeout = request.extensions.get("timeout", {}).get("read")
        headers = [(name.decode("latin-1"), value) for name, value in request.headers.raw]
        with _errors_as(httpx, httpx.ConnectError):
            response = await exchange.send(
                request.method, url.scheme, url.netloc.decode(), url.raw_path.decode(), headers, body, wait, timeout
            )
        received = [(name.encode(), value) for name, value in response.headers]
        return httpx.Response(response.status, headers=received, stream=stream(httpx, response, timeout))

    def handle(_transport: object, request: Any) -> Any:
        return waiting.finish(send(request, request.read(), waiting.block))

    async def handle_async(_transport: object, request: Any) -> Any:
        return await send(request, await request.aread(), waiting.suspend)

    for transport in (httpx.HTTPTransport, httpx.AsyncHTTPTransport):
        transport.__init__ = _configure
        # The base classes need no pool.
        for name in vars(transport).keys() & {"__enter__", "__exit__", "close", "__aenter__", "__aexit__", "aclose"}:
            delattr(transport, name)
    httpx.HTTPTransport.handle_request = handle
    httpx.AsyncHTTPTransport.handle_async_request = handle_async
