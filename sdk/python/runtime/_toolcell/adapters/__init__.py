"""Changes that make a library work in a component, each applied right after the library is imported."""

# For each module, the file in this package and the function there that is called with it.
ADAPTERS = {
    "ast": ("small", "adapt_ast"),
    "asyncio": ("event_loop", "adapt"),
    "concurrent.futures.thread": ("small", "adapt_thread_pool"),
    "dotenv.main": ("small", "adapt_dotenv"),
    "http.client": ("http_client", "adapt"),
    "httpx": ("httpx_transport", "adapt"),
    "random": ("small", "adapt_random"),
    "requests.utils": ("small", "adapt_requests"),
    "socket": ("small", "adapt_socket"),
    "sqlite3.dbapi2": ("small", "adapt_sqlite"),
    "subprocess": ("commands", "adapt"),
    "tempfile": ("small", "adapt_tempfile"),
    "urllib.request": ("http_client", "adapt_urllib"),
    "urllib3.connection": ("http_client", "adapt_urllib3"),
}
