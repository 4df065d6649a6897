"""urllib, requests and httpx, against servers on the loopback interface."""

import gzip
import socket
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from harness import Tool

LARGE = "0123456789" * 100_000
every_client = pytest.mark.parametrize("client", ["with_urllib", "with_requests", "with_httpx", "with_async_httpx"])


class Server(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.origin = f"http://{self.host}"
        self.paths: list[str] = []
        self.authorizations: list[str | None] = []
        self.over = threading.Event()
        self.meeting = threading.Barrier(3, timeout=10)


class Handler(BaseHTTPRequestHandler):
    server: Server

    def do_GET(self) -> None:
        self.server.paths.append(self.path)
        self.server.authorizations.append(self.headers["Authorization"])
        _, route, argument = [*self.path.split("/", 2), ""][:3]
        match route:
            case "large":
                self._reply(200, LARGE.encode())
            case "gzip":
                self._reply(200, gzip.compress(b"unpacked"), {"Content-Encoding": "gzip"})
            case "redirect":
                self._reply(302, b"", {"Location": f"http://{argument}"})
            case "login":
                self._reply(200, b"", {"Set-Cookie": "visit=1"})
            case "header":
                self._reply(200, self.headers[argument].encode())
            case "length":
                self._reply(200, b"%d" % len(self.rfile.read(int(self.headers["Content-Length"]))))
            case "meet":
                self.server.meeting.wait()
                self._reply(200, b"met")
            case "silent":
                self.server.over.wait()
            case "stall" | "cut":
                self._reply(200, b"start", {"Content-Length": "100"})
                self.server.over.wait(None if route == "stall" else 0)
            case _:
                self._reply(404, b"no such page")

    do_POST = do_HEAD = do_GET

    def _reply(self, status: int, body: bytes, headers: dict[str, str] | None = None) -> None:
        self.send_response(status)
        for name, value in {"Content-Length": str(len(body)), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)


def _serve() -> Iterator[Server]:
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.over.set()
        server.shutdown()


@pytest.fixture
def granted(networked: Tool) -> Iterator[Server]:
    for server in _serve():
        networked.allow("--net", server.origin)
        yield server


@pytest.fixture
def other() -> Iterator[Server]:
    yield from _serve()


@every_client
def test_bodies_and_statuses_arrive(networked: Tool, granted: Server, client: str) -> None:
    assert networked.value(client, f"{granted.origin}/large") == [200, LARGE]
    assert networked.value(client, f"{granted.origin}/gzip") == [200, "unpacked"]
    assert networked.value(client, f"{granted.origin}/length", 3_000_000) == [200, "3000000"]
    assert networked.value(client, f"{granted.origin}/gone?a=b") == [404, "no such page"]
    assert granted.paths[-1] == "/gone?a=b"
    assert networked.error(client, f"{granted.origin}/cut")["kind"] == "tool"


@every_client
def test_only_granted_hosts_are_reached(networked: Tool, granted: Server, other: Server, client: str) -> None:
    assert networked.value(client, f"{granted.origin}/redirect/{granted.host}/gzip") == [200, "unpacked"]
    for url in (other.origin, f"https://{other.host}", f"{granted.origin}/redirect/{other.host}/gzip"):
        error = networked.error(client, url)
        assert error["code"] == "denied"
        assert f"the request to {other.host} was refused" in error["message"]
    assert other.paths == []


@every_client
def test_timeouts_cover_headers_and_body(networked: Tool, granted: Server, client: str) -> None:
    for route in ("silent", "stall"):
        error = networked.error(client, f"{granted.origin}/{route}", 0, 0.2)
        assert error["kind"] == "tool"
        assert "timed out" in error["message"]


@pytest.mark.parametrize(
    ("client", "error"),
    [("with_urllib", "URLError"), ("with_requests", "ConnectionError"), ("with_httpx", "ConnectError")],
)
def test_a_closed_port_raises_the_librarys_own_error(networked: Tool, client: str, error: str) -> None:
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        origin = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        networked.allow("--net", origin)
        assert networked.error(client, origin)["message"].startswith(f"{error}:")


def test_async_requests_overlap(networked: Tool, granted: Server) -> None:
    assert networked.value("together", f"{granted.origin}/meet") == [[200, "met"]] * 3


def test_a_session_keeps_cookies_and_streams(networked: Tool, granted: Server) -> None:
    assert networked.value("session", granted.origin) == ["visit=1", "3", 200, "start"]


def test_a_secret_is_sent_once_granted(networked: Tool, granted: Server) -> None:
    assert "toolcell secret set API_TOKEN --host HOST" in networked.build_log
    url = f"{granted.origin}/header/authorization"
    stored = networked.project.run("secret", "set", "API_TOKEN", "--host", granted.host, input="made-up-token")
    assert stored.returncode == 0, stored.stderr
    networked.value("with_requests", url)
    networked.allow("--secret", "API_TOKEN")
    networked.value("with_requests", url)
    assert granted.authorizations == ["none", "made-up-token"]
