"""Changes that make a library work in a component, each applied right after the library is imported."""

# For each module, the file in this package and the function there that is called with it.
ADAPTERS = {
    "anyio._backends._asyncio": ("threads", "adapt_anyio"),
    "ast": ("small", "adapt_ast"),
    "asyncio": ("event_loop", "adapt"),
    "concurrent.futures.thread": ("threads", "adapt_pool"),
    "dateutil.parser._parser": ("frameworks", "adapt_dateutil"),
    "hashlib": ("small", "adapt_hashlib"),
    "http.client": ("http_client", "adapt"),
    "httpx": ("httpx_transport", "adapt"),
    "httpx2": ("httpx_transport", "adapt"),
    "loguru._logger": ("frameworks", "adapt_loguru"),
    "mcp.server.request_state": ("frameworks", "adapt_request_state"),
    "pydantic._internal._typing_extra": ("frameworks", "adapt_pydantic"),
    "pydantic_settings.sources": ("frameworks", "adapt_settings"),
    "random": ("small", "adapt_random"),
    "requests.utils": ("small", "adapt_requests"),
    "socket": ("small", "adapt_socket"),
    "sqlite3.dbapi2": ("sqlite", "adapt"),
    "subprocess": ("commands", "adapt"),
    "tempfile": ("small", "adapt_tempfile"),
    "urllib.request": ("http_client", "adapt_urllib"),
    "urllib3.connection": ("http_client", "adapt_urllib3"),
}
