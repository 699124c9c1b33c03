"""What the example sites share: the command line, the reset request and a plain HTTP handler."""

import argparse
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.request import ProxyHandler, build_opener

RESET_PATH = "/__reset"


def request_reset(base_url: str) -> None:
    # A proxy named in the environment could not reach this machine's loopback.
    build_opener(ProxyHandler({})).open(base_url.rstrip("/") + RESET_PATH, data=b"", timeout=30).close()


def serve(make_server: Callable[[tuple[str, int]], HTTPServer], default_port: int) -> None:
    """Listen on loopback, print the URL once the site is ready, and serve until interrupted."""
    parser = argparse.ArgumentParser()
    parser.add_argument("--port", type=int, default=default_port, help="0 picks a free one (default: %(default)s)")
    port = parser.parse_args().port
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # so that temporary folders are removed
    try:
        server = make_server(("127.0.0.1", port))
    except (OSError, OverflowError) as error:
        parser.error(f"cannot listen on port {port}: {error}")
    with server, suppress(KeyboardInterrupt):
        print(f"http://127.0.0.1:{server.server_port}", flush=True)
        server.serve_forever()


class Handler(BaseHTTPRequestHandler):
    def read_body(self) -> str:
        return self.rfile.read(int(self.headers.get("Content-Length", 0))).decode(errors="replace")

    def reply(
        self, status: int, body: str = "", kind: str = "text/html", headers: dict[str, str] | None = None
    ) -> None:
        data = body.encode()
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Cache-Control", "no-store")
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        with suppress(ConnectionError):  # the browser has moved on
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, format: str, *args: object) -> None:
        """Stay quiet: a gate run makes thousands of requests."""
