"""Gives `http.client` a socket that speaks `wasi:http`. urllib, urllib3 and requests all stand on it."""

import io
from typing import Any

from .. import exchange, waiting


class _Socket:
    """Collects a request as it would go over the wire, and sends it when the response is asked for."""

    def __init__(self, scheme: str, authority: str, timeout: object) -> None:
        self._scheme, self._authority = scheme, authority
        self._sent = io.BytesIO()
        self.settimeout(timeout)

    def settimeout(self, timeout: object) -> None:
        # Each library has a sentinel of its own for "none given".
        self._timeout = timeout if isinstance(timeout, int | float) else None

    def sendall(self, data: bytes) -> None:
        self._sent.write(data)

    def makefile(self, _mode: str) -> io.BufferedReader:
        sent, self._sent = self._sent, io.BytesIO()
        sent.seek(0)
        method, target, _version = sent.readline().decode("ascii").split()
        headers = []
        while line := sent.readline().strip():
            name, _, value = line.partition(b":")
            headers.append((name.decode("latin-1").lower(), value.strip()))
        body = _join_chunks(sent) if ("transfer-encoding", b"chunked") in headers else sent.read()
        response = waiting.finish(
            exchange.send(method, self._scheme, self._authority, target, headers, body, waiting.block, self._timeout)
        )
        return io.BufferedReader(_Received(response, self._timeout), exchange.CHUNK_BYTES)

    def close(self) -> None:
        """A response that is being read outlives its socket."""


class _Received(io.RawIOBase):
    """A response as it would come over the wire."""

    def __init__(self, response: exchange.Response, timeout: float | None) -> None:
        self._response, self._timeout = response, timeout
        lines = [f"HTTP/1.1 {response.status} {response.reason}".encode(), b"connection: close"]
        lines += [name.encode() + b": " + value for name, value in response.headers]
        self._head = io.BytesIO(b"\r\n".join([*lines, b"", b""]))

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = len(buffer)
        data = self._head.read(size) or waiting.finish(self._response.read(waiting.block, self._timeout, size))
        buffer[: len(data)] = data
        return len(data)

    def close(self) -> None:
        self._response.close()
        super().close()


def _join_chunks(sent: io.BytesIO) -> bytes:
    chunks = []
    while size := int(sent.readline(), 16):
        chunks.append(sent.read(size))
        sent.readline()
    return b"".join(chunks)


def _connect(connection: Any) -> None:
    host = f"[{connection.host}]" if ":" in connection.host else connection.host.encode("idna").decode()
    authority = host if connection.port in (None, connection.default_port) else f"{host}:{connection.port}"
    connection.sock = _Socket("https" if connection.default_port == 443 else "http", authority, connection.timeout)


def _https_from(http: type) -> type:
    """The host does the TLS and always verifies, so the options for it are dropped."""

    def initialise(self: Any, host: str, port: int | None = None, **options: Any) -> None:
        if options.get("cert_file"):
            raise ValueError("the host makes a tool's connections, so a client certificate cannot be used")
        kept = {name: options[name] for name in ("timeout", "blocksize") if name in options}
        vars(http)["__init__"](self, host, port, **kept)

    return type("HTTPSConnection", (http,), {"default_port": 443, "is_verified": True, "__init__": initialise})


def adapt(client: Any) -> None:
    client.HTTPConnection.connect = _connect
    client.HTTPSConnection = _https_from(client.HTTPConnection)
    client._create_https_context = lambda _version: None


def adapt_urllib(request: Any) -> None:
    do_open = request.AbstractHTTPHandler.do_open

    def open_and_wrap(*arguments: Any, **options: Any) -> Any:
        # Connecting happens later than urllib expects, past the place where it wraps such errors.
        try:
            return do_open(*arguments, **options)
        except (ConnectionError, PermissionError) as error:
            raise request.URLError(error) from error

    request.AbstractHTTPHandler.do_open = open_and_wrap


def adapt_urllib3(connection: Any) -> None:
    connection.HTTPConnection.connect = _connect
    connection.HTTPConnection.is_connected = property(lambda self: self.sock is not None)
    connection.HTTPSConnection = connection.VerifiedHTTPSConnection = _https_from(connection.HTTPConnection)
