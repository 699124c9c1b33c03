"""One HTTP request from the agent, and the means to answer it."""

import json
import socket
from collections.abc import Callable, Iterable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from typing import Any

from .vendors import VENDORS, Vendor

MAX_REQUEST_BYTES = 256 << 20


class Exchange(BaseHTTPRequestHandler):
    """Writing never fails: a reply that was paid for is still taped after the agent has hung up."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 120  # an agent that stops reading must not hold up the end of its run for ever
    vendor: Vendor
    target: str
    """The path and query below the vendor's base URL."""
    body: bytes

    def __init__(self, connection: socket.socket, root: str, answer: "Callable[[Exchange], None]") -> None:
        self._root, self._answer = root, answer
        self._hung_up = False
        nobody: Any = None
        with suppress(ConnectionError):
            super().__init__(connection, ("127.0.0.1", 0), nobody)

    def do_POST(self) -> None:
        try:
            self.body = self._read_body()
        except ValueError:
            return self.refuse(f"the request's body is malformed, or over {MAX_REQUEST_BYTES:,} bytes")
        for vendor in VENDORS:
            if self.path.startswith((base := f"{self._root}/{vendor.name}{vendor.prefix}") + "/"):
                self.vendor, self.target = vendor, self.path.removeprefix(base)
                return self._answer(self)
        return self.refuse("this is not below OPENAI_BASE_URL or ANTHROPIC_BASE_URL", 404)

    do_GET = do_PUT = do_PATCH = do_DELETE = do_POST

    def refuse(self, message: str, status: int = 400) -> None:
        """An error of our own, in a form that both SDKs show. Only one in the 500s is worth a retry."""
        error = {"type": "error", "error": {"type": "invalid_request_error", "message": f"volo: {message}"}}
        self.reply(status, "application/json", json.dumps(error).encode())

    def reply(self, status: int, content_type: str, body: bytes) -> None:
        self.begin(status, [("Content-Type", content_type)])
        self.send(body, last=True)

    def begin(self, status: int, headers: Iterable[tuple[str, str]]) -> None:
        """The body is chunked, so that closing before its end reaches the agent as a cut."""
        self.send_response_only(status)
        for name, value in [*headers, ("Transfer-Encoding", "chunked"), ("Connection", "close")]:
            self.send_header(name, value)
        with suppress(OSError):
            self.end_headers()

    def send(self, data: bytes, *, last: bool = False) -> None:
        chunks = (b"%x\r\n%s\r\n" % (len(data), data) if data else b"") + (b"0\r\n\r\n" if last else b"")
        try:
            if not self._hung_up:
                self.wfile.write(chunks)
        except OSError:
            self._hung_up = True

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _read_body(self) -> bytes:
        if "chunked" not in self.headers.get("Transfer-Encoding", ""):
            return self._read(int(self.headers.get("Content-Length", 0)), 0)
        body = bytearray()
        while size := int(self.rfile.readline(100).partition(b";")[0], 16):
            body += self._read(size, len(body))
            self.rfile.readline(2)
        self.rfile.readline(2)
        return bytes(body)

    def _read(self, size: int, so_far: int) -> bytes:
        if not 0 <= size <= MAX_REQUEST_BYTES - so_far or len(data := self.rfile.read(size)) < size:
            raise ValueError
        return data
