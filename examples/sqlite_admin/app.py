"""The stock sqlite-web, on a table of books: `python examples/sqlite_admin/app.py [--port N]`."""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from socketserver import ThreadingMixIn
from tempfile import TemporaryDirectory
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from serving import RESET_PATH, request_reset, serve

BOOKS = """
DROP TABLE IF EXISTS books;
CREATE TABLE books (id INTEGER PRIMARY KEY, title TEXT, year INTEGER);
INSERT INTO books (title, year) VALUES ('Emma', 1815), ('Ulysses', 1922);
"""


def reset(base_url: str) -> None:
    request_reset(base_url)


class Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True


class Quiet(WSGIRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


def main() -> None:
    from sqlite_web.sqlite_web import app, initialize_app

    with TemporaryDirectory() as folder:
        path = Path(folder, "library.sqlite")

        @app.post(RESET_PATH)
        def restore() -> str:
            with closing(sqlite3.connect(path)) as database:
                database.executescript(BOOKS)
            return ""

        @app.after_request
        def without_the_folder(response: Any) -> Any:
            """Each page names the file, and a recording that is shipped should not name this machine's folders."""
            if response.mimetype == "text/html":
                response.data = response.data.replace(str(path.resolve().parent).encode(), b"")
            return response

        restore()
        initialize_app([str(path)])
        serve(lambda address: make_server(*address, app, Server, Quiet), default_port=8003)


if __name__ == "__main__":
    main()
