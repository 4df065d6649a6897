"""The adapters that take a few lines each."""

import errno
import os
from collections.abc import Callable
from typing import Any, NoReturn

from .. import files, paths, randomness


def adapt_ast(module: Any) -> None:
    """On a syntax error, C code opens the named file to quote it, and the host would report that as refused."""

    def parse(source: Any, filename: Any, *arguments: Any, **options: Any) -> Any:
        try:
            return compile(source, f"{paths.SCRATCH}/<source>", *arguments, **options)
        except SyntaxError as error:
            error.filename = os.fsdecode(filename)
            raise

    module.compile = parse


def adapt_dotenv(module: Any) -> None:
    # The environment comes from the operator, and `.env` is never embedded.
    module.load_dotenv = lambda *_arguments, **_options: False
    module.find_dotenv = lambda *_arguments, **_options: ""


def adapt_random(module: Any) -> None:
    randomness.watch(module)


def adapt_requests(module: Any) -> None:
    # Looking for `~/.netrc` would be reported as a refusal with every request.
    module.NETRC_FILES = ()


def adapt_socket(module: Any) -> None:
    # urllib3 makes a socket when it is imported, whose handle would outlive the build and trap a call.
    def refuse(*_arguments: object, **_options: object) -> NoReturn:
        raise PermissionError(errno.EACCES, "a tool has no sockets; use urllib, requests or httpx")

    module.socket.__init__ = module.getaddrinfo = module.gethostbyname = refuse


def adapt_sqlite(module: Any) -> None:
    native = module.connect

    def connect(database: Any, *arguments: Any, **options: Any) -> Any:
        name = os.fsdecode(database)
        if options.get("uri") and name.startswith("file:"):
            from urllib.parse import quote, unquote, urlsplit

            uri = urlsplit(name)
            if uri.path not in ("", ":memory:") and "mode=memory" not in uri.query:
                name = f"file:{quote(files.on_disk(unquote(uri.path)))}?{uri.query}"
        elif name not in ("", ":memory:"):
            name = files.on_disk(name)
        return native(name, *arguments, **options)

    module.connect = connect


def adapt_tempfile(module: Any) -> None:
    # Otherwise it tries each candidate with a test file, which fails at build time.
    module.tempdir = paths.SCRATCH


def adapt_thread_pool(module: Any) -> None:
    """There are no threads, so a pool does each piece of work when it is submitted."""

    def submit(_pool: object, function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
        future = module._base.Future()
        try:
            future.set_result(function(*arguments, **options))
        except Exception as error:
            future.set_exception(error)
        return future

    module.ThreadPoolExecutor.submit = submit
