"""A single-page to-do list over a JSON API: `python examples/todo/app.py [--port N]`."""

import json
import re
import sys
import threading
from http.server import ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from serving import RESET_PATH, Handler, request_reset, serve

HERE = Path(__file__).resolve().parent
ROUTES = ("/", "/done", "/settings")


def reset(base_url: str) -> None:
    """Restore the first tasks. The preference lives in the browser, so a fresh context resets it."""
    request_reset(base_url)


def first_tasks() -> list[dict[str, Any]]:
    titles = {"Book the meeting room": False, "Send the invoice": False, "Order paper": False, "Renew the domain": True}
    return [{"id": number, "title": title, "done": done} for number, (title, done) in enumerate(titles.items(), 1)]


class TodoHandler(Handler):
    tasks = first_tasks()
    lock = threading.Lock()

    def do_GET(self) -> None:
        path = urlsplit(self.path).path
        if path in ROUTES:
            self.reply(200, (HERE / "index.html").read_text(encoding="utf-8"))
        elif path == "/client.js":
            self.reply(200, (HERE / "client.js").read_text(encoding="utf-8"), "text/javascript")
        elif path == "/api/tasks":
            self.reply_json(200, self.tasks)
        else:
            self.reply_json(404, {"error": "not found"})

    def do_POST(self) -> None:
        title = self.read_field("title")
        with self.lock:
            if self.path == RESET_PATH:
                self.tasks[:] = first_tasks()
                self.reply(204)
            elif self.path != "/api/tasks":
                self.reply_json(404, {"error": "not found"})
            elif not isinstance(title, str) or not title.strip():
                self.reply_json(422, {"error": "a task needs a title"})
            else:
                self.tasks.append({"id": len(self.tasks) + 1, "title": title.strip(), "done": False})
                self.reply_json(201, self.tasks[-1])

    def do_PATCH(self) -> None:
        done, address = self.read_field("done"), re.fullmatch(r"/api/tasks/([0-9]+)", self.path)
        with self.lock:
            task = next((task for task in self.tasks if address and str(task["id"]) == address[1]), None)
            if task is None:
                self.reply_json(404, {"error": "not found"})
            elif not isinstance(done, bool):
                self.reply_json(422, {"error": "done must be true or false"})
            else:
                task["done"] = done
                self.reply_json(200, task)

    def read_field(self, name: str) -> object:
        try:
            body = json.loads(self.read_body())
        except ValueError:
            return None
        return body.get(name) if isinstance(body, dict) else None

    def reply_json(self, status: int, value: object) -> None:
        self.reply(status, json.dumps(value), "application/json")


if __name__ == "__main__":
    serve(lambda address: ThreadingHTTPServer(address, TodoHandler), default_port=8002)
