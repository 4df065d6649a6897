"""One HTTP exchange over `wasi:http`. Redirects, cookies and retries stay with the library above."""

import contextlib
import errno
import re
from collections.abc import Iterable
from http import HTTPStatus
from typing import Any

from componentize_py_types import Err
from wit_world.imports import outgoing_handler, streams, types

from . import freshness
from .waiting import Wait

CHUNK_BYTES = 1 << 16
# The host makes the connection, and refuses the headers that concern it.
CONNECTION_HEADERS = {
    *("connection", "expect", "host", "http2-settings", "keep-alive", "proxy-authenticate", "proxy-authorization"),
    *("proxy-connection", "te", "transfer-encoding", "upgrade"),
}
METHODS = {"GET", "HEAD", "POST", "PUT", "DELETE", "CONNECT", "OPTIONS", "TRACE", "PATCH"}

# Dropping a body before its stream traps, so the garbage collector must never choose the order.
_unclosed: set["Response"] = set()
has_sent = False


class RequestDeniedError(PermissionError):
    pass


class Response:
    def __init__(self, incoming: Any, authority: str) -> None:
        self.status: int = incoming.status()
        self.reason = next((known.phrase for known in HTTPStatus if known == self.status), "")
        with incoming.headers() as fields:
            self.headers: list[tuple[str, bytes]] = [
                (name, value) for name, value in fields.entries() if name.lower() not in CONNECTION_HEADERS
            ]
        self._authority = authority
        self._resources = contextlib.ExitStack()
        self._resources.enter_context(incoming)
        body = self._resources.enter_context(incoming.consume())
        self._stream = self._resources.enter_context(body.stream())
        _unclosed.add(self)

    async def read(self, wait: Wait, timeout: float | None, size: int = CHUNK_BYTES) -> bytes:
        """The next part of the body, or nothing at its end."""
        while self in _unclosed:
            try:
                if chunk := self._stream.read(min(size, CHUNK_BYTES)):
                    return bytes(chunk)
            except Err as error:
                self.close()
                if isinstance(error.value, streams.StreamError_Closed):
                    break
                raise _failure(types.http_error_code(error.value.value), self._authority) from None
            with self._stream.subscribe() as pollable:
                await wait(pollable, timeout)
        return b""

    def close(self) -> None:
        _unclosed.discard(self)
        self._resources.close()


async def send(
    method: str,
    scheme: str,
    authority: str,
    target: str,
    headers: Iterable[tuple[str, bytes]],
    body: bytes,
    wait: Wait,
    timeout: float | None,
) -> Response:
    """Returns once the response's headers have arrived."""
    global has_sent
    freshness.touch("the network")
    has_sent = True
    request = _request(method, scheme, authority, target, headers, len(body))
    outgoing = request.body()
    try:
        future = outgoing_handler.handle(request, None)
    except Err as error:
        raise _failure(error.value, authority) from None
    with future:
        # If the body is cut off, the response or its error says why.
        with contextlib.suppress(Err):
            await _write(outgoing, body, wait, timeout)
        while (outcome := future.get()) is None:
            with future.subscribe() as pollable:
                await wait(pollable, timeout)
    if isinstance(outcome.value, Err):
        raise _failure(outcome.value.value, authority)
    return Response(outcome.value.value, authority)


def _request(
    method: str, scheme: str, authority: str, target: str, headers: Iterable[tuple[str, bytes]], length: int
) -> Any:
    fields = [(name, value) for name, value in headers if name.lower() not in CONNECTION_HEADERS]
    if length and not any(name.lower() == "content-length" for name, _ in fields):
        fields.append(("content-length", b"%d" % length))
    try:
        request = types.OutgoingRequest(types.Fields.from_list(fields))
        known = method in METHODS
        request.set_method(getattr(types, f"Method_{method.title()}")() if known else types.Method_Other(method))
        request.set_scheme(types.Scheme_Https() if scheme == "https" else types.Scheme_Http())
        request.set_authority(authority)
        request.set_path_with_query(target)
    except Err:
        raise OSError(errno.EINVAL, f"the method, URL or a header of the request to {authority} is invalid") from None
    return request


async def _write(outgoing: Any, body: bytes, wait: Wait, timeout: float | None) -> None:
    with outgoing.write() as stream:
        sent = 0
        while sent < len(body):
            if room := stream.check_write():
                stream.write(body[sent : sent + room])
                sent += room
            else:
                with stream.subscribe() as pollable:
                    await wait(pollable, timeout)
    types.OutgoingBody.finish(outgoing, None)


def _failure(code: Any, authority: str) -> OSError:
    name = type(code).__name__.removeprefix("ErrorCode_") if code else "ConnectionTerminated"
    if name in ("HttpRequestDenied", "DestinationIpProhibited"):
        return RequestDeniedError(errno.EACCES, f"the request to {authority} was refused")
    detail = getattr(code, "value", None)
    reason = detail if isinstance(detail, str) else re.sub(r"\B(?=[A-Z])", " ", name).lower()
    message = f"the request to {authority} failed: {reason}"
    if name.endswith("Timeout"):
        return TimeoutError(message)
    return (
        ConnectionRefusedError(errno.ECONNREFUSED, message) if name == "ConnectionRefused" else ConnectionError(message)
    )
