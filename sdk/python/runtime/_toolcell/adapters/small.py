"""The adapters that take a few lines each."""

import errno
import os
from typing import Any, NoReturn

from .. import paths, randomness


def adapt_ast(module: Any) -> None:
    """On a syntax error, C code opens the named file to quote it, and the host would report that as refused."""

    def parse(source: Any, filename: Any, *arguments: Any, **options: Any) -> Any:
        try:
            return compile(source, f"{paths.SCRATCH}/<source>", *arguments, **options)
        except SyntaxError as error:
            error.filename = os.fsdecode(filename)
            raise

    module.compile = parse


def adapt_hashlib(module: Any) -> None:
    """It has `pbkdf2_hmac` only from OpenSSL."""

    def pbkdf2_hmac(hash_name: str, password: bytes, salt: bytes, iterations: int, dklen: int | None = None) -> bytes:
        inner, outer = module.new(hash_name), module.new(hash_name)
        length = outer.digest_size if dklen is None else dklen
        if iterations < 1 or length < 1:
            raise ValueError(f"{'iteration value' if iterations < 1 else 'key length'} must be greater than 0.")
        key = bytes(memoryview(password))
        key = module.new(hash_name, key).digest() if len(key) > inner.block_size else key
        for hasher, padding in ((inner, 0x36), (outer, 0x5C)):
            hasher.update(bytes(byte ^ padding for byte in key.ljust(inner.block_size, b"\0")))
        derived = b""
        while len(derived) < length:
            link, block = bytes(memoryview(salt)) + (len(derived) // outer.digest_size + 1).to_bytes(4), 0
            for _ in range(iterations):
                first, second = inner.copy(), outer.copy()
                first.update(link)
                second.update(first.digest())
                link = second.digest()
                block ^= int.from_bytes(link)
            derived += block.to_bytes(outer.digest_size)
        return derived[:length]

    module.pbkdf2_hmac = pbkdf2_hmac


def adapt_random(module: Any) -> None:
    randomness.watch(module)


def adapt_requests(module: Any) -> None:
    # Looking for `~/.netrc` would be reported as a refusal with every request.
    module.NETRC_FILES = ()


def adapt_socket(module: Any) -> None:
    import ipaddress

    # urllib3 makes a socket when it is imported, whose handle would outlive the build and trap a call.
    def refuse(*_arguments: object, **_options: object) -> NoReturn:
        raise PermissionError(errno.EACCES, "a tool has no sockets; use urllib, requests or httpx")

    def gethostbyname(host: Any) -> str:
        """As behind a proxy, a name cannot be looked up. The host checks where it leads when a request is sent."""
        name = os.fsdecode(host or "localhost")
        try:
            return "127.0.0.1" if name == "localhost" else str(ipaddress.ip_address(name))
        except ValueError:
            raise module.gaierror(module.EAI_FAIL, f"a tool cannot look up names, such as {name}") from None

    def getaddrinfo(host: Any, port: Any, family: int = 0, type: int = 0, proto: int = 0, flags: int = 0) -> list[Any]:
        address, kind = (gethostbyname(host), int(port or 0)), type or module.SOCK_STREAM
        if ":" in address[0]:
            return [(module.AF_INET6, kind, proto, "", (*address, 0, 0))]
        return [(module.AF_INET, kind, proto, "", address)]

    module.socket.__init__, module.getaddrinfo, module.gethostbyname = refuse, getaddrinfo, gethostbyname


def adapt_tempfile(module: Any) -> None:
    # Otherwise it tries each candidate with a test file, which fails at build time.
    module.tempdir = paths.SCRATCH
