"""The flows that the recording benchmarks run: the three examples, and two single-page apps by others."""

import json
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from pathlib import Path
from typing import Any

from volo_computeruse.config.task import Task
from volo_computeruse.runner.user_code import load_callable

ROOT = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(ROOT), str(ROOT / "examples")]

from sites import running_site  # noqa: E402

BOOK = {"type": "object", "properties": {"title": {"type": "string"}, "pages": {"type": "integer"}}}
CONTENT = {"application/json": {"schema": BOOK}}
FOUND = {"200": {"description": "The book", "content": CONTENT}}
TITLE = {"name": "title", "in": "query", "schema": {"type": "string"}}
API = {
    "openapi": "3.0.3",
    "info": {"title": "Library", "version": "1"},
    "paths": {
        "/books": {
            "get": {"summary": "Find a book", "tags": ["books"], "parameters": [TITLE], "responses": FOUND},
            "post": {
                "summary": "Add a book",
                "tags": ["books"],
                "requestBody": {"content": CONTENT},
                "responses": FOUND,
            },
        },
        "/loans": {"get": {"summary": "List the loans", "tags": ["loans"], "responses": FOUND}},
    },
}
# Both apps would otherwise fetch a badge or a logo from their makers.
HEAD = """<!doctype html><meta charset=utf-8><meta http-equiv=Content-Security-Policy
  content="default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'">"""
PAGES = {
    "/api.json": json.dumps(API),
    "/books": '{"title": "Emma", "pages": 474}',
    "/swagger": HEAD + """<link rel=stylesheet href=swagger-ui-dist/swagger-ui.css><div id=app></div>
        <script src=swagger-ui-dist/swagger-ui-bundle.js></script>
        <script>SwaggerUIBundle({url: "/api.json", dom_id: "#app", filter: true, validatorUrl: null})</script>""",
    "/docs": HEAD + "<redoc spec-url=/api.json></redoc><script src=redoc/bundles/redoc.standalone.js></script>",
}  # fmt: skip


@dataclass(frozen=True)
class Flow:
    site: Callable[[], AbstractContextManager[str]]
    start: str
    agent: Callable[[Any, str], object]
    reset: Callable[[str], object] = str
    mask: Sequence[str] = ()
    secret_names: Sequence[str] = ()

    def secrets(self) -> dict[str, str]:
        return {name: os.environ[name] for name in self.secret_names}


def example(task_name: str, site: str) -> Flow:
    """Its blind agent neither waits nor checks, so the recorder gets no help."""
    task = Task.load(ROOT / "scenarios" / f"{task_name}.yaml")
    agent = load_callable(f"examples/{site}/agents.py:blind", ROOT, "agent")
    reset = load_callable(task.reset, task.folder, "reset")
    return Flow(partial(running_site, site), task.start, agent, reset, task.mask, task.secrets)


def copy_of_task(name: str, folder: Path, root: Path = ROOT, **keys: object) -> Path:
    """One of `scenarios/`, with more keys, and a recording of its own in `folder`."""
    text = (root / "scenarios" / f"{name}.yaml").read_text().replace("../examples", str(root / "examples"))
    more = "".join(f"{key}: {json.dumps(value)}\n" for key, value in keys.items() if value)
    folder.mkdir(exist_ok=True)
    (path := folder / f"{name}.yaml").write_text(text.replace("../recordings/", "") + more)
    return path


@contextmanager
def api_site() -> Iterator[str]:
    """Swagger UI and ReDoc, as the package drf-spectacular-sidecar installs them."""

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self) -> None:
            if (page := PAGES.get(self.path.partition("?")[0])) is None:
                return super().do_GET()
            self.send_response_only(200)
            self.send_header("Content-Type", "application/json" if page.startswith("{") else "text/html")
            self.end_headers()
            self.wfile.write(page.encode())
            return None

        def log_message(self, *_: object) -> None:
            pass

    folder = files("drf_spectacular_sidecar") / "static" / "drf_spectacular_sidecar"
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def try_an_endpoint(page: Any, goal: str) -> None:
    page.get_by_text("Find a book").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_placeholder("title").fill("Emma")
    page.get_by_role("button", name="Execute").click()
    page.get_by_role("button", name="Clear").click()
    page.get_by_text("Find a book").click()
    page.get_by_text("Add a book").click()
    page.get_by_placeholder("Filter by tag").fill("loans")


def read_the_reference(page: Any, goal: str) -> None:
    page.get_by_role("menuitem", name="books").click()
    page.get_by_role("menuitem", name="Add a book").last.click()
    page.get_by_role("button", name="200 The book").nth(1).click()
    page.get_by_role("menuitem", name="loans").click()
    page.get_by_placeholder("Search...").fill("loans")


FLOWS = {
    "shop": example("checkout", "shop"),
    "django-admin": example("django-admin", "django_admin"),
    "todo": example("todo", "todo"),
    "swagger-ui": Flow(api_site, "/swagger", try_an_endpoint),
    "redoc": Flow(api_site, "/docs", read_the_reference),
}
