"""Wheels that a test makes, and a package index on loopback that has them."""

import hashlib
import io
import json
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def wheel(name, files, requires=(), version="1.0", program=None):
    """Returns its file's name and bytes. `program` is the entry of a program with the package's name."""
    metadata = {
        "METADATA": "\n".join(
            [
                f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}",
                *(f"Requires-Dist: {each}" for each in requires),
            ]
        ),
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "RECORD": "".join(f"{file},,\n" for file in files),
        **({"entry_points.txt": f"[console_scripts]\n{name} = {program}\n"} if program else {}),
    }
    stem, data = f"{name.replace('-', '_')}-{version}", io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for file, text in (files | {f"{stem}.dist-info/{file}": text for file, text in metadata.items()}).items():
            archive.writestr(file, text)
    return f"{stem}-py3-none-any.whl", data.getvalue()


class Index(ThreadingHTTPServer):
    """It also answers `/echo`, and notes the `Authorization` header of each such request."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.files, self.listings, self.authorizations = {}, {}, []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def publish(self, name, files, uploaded="2026-01-01", **fields):
        self.publish_file(name, *wheel(name, files, **fields), uploaded)

    def publish_file(self, name, file, data, uploaded="2026-01-01"):
        self.files[f"/{file}"] = data
        entry = {"filename": file, "url": f"/{file}", "hashes": {"sha256": hashlib.sha256(data).hexdigest()}}
        self.listings.setdefault(f"/simple/{name}/", []).append({**entry, "upload-time": f"{uploaded}T00:00:00Z"})


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.server.files.get(self.path)
        if self.path in self.server.listings:
            body = json.dumps({"meta": {"api-version": "1.1"}, "files": self.server.listings[self.path]}).encode()
        elif self.path == "/echo":
            self.server.authorizations.append(self.headers["Authorization"])
            body = b"{}"
        self.send_response(404 if body is None else 200)
        self.send_header("Content-Type", "application/vnd.pypi.simple.v1+json")
        self.send_header("Content-Length", str(len(body or b"")))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body or b"")

    do_HEAD = do_GET

    def log_message(self, *_arguments):
        pass
