"""Holding back what a live run may not send. `runner/permit.py` decides, and this is where the browser is stopped."""

import asyncio
import base64
import json
import time
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from contextlib import suppress
from typing import Any, Literal, Protocol

from ..core.environment import DEFAULT_TIMEOUT, Environment, Wrapper
from ..core.events import ActionEvent, Outcome
from ..core.messages import Cause
from .capture import script
from .interception import Handler, Reply, Request
from .messages import HELD
from .playwright_calls import browser_error
from .traffic import Exchange, Traffic, body_of

Ruling = Reply | Literal["send", "hold", "keep"]
"""A reply is given in the site's place. `keep` sends it, and asks to hear the reply."""
_KINDS = ("Document", "XHR", "Fetch", "Ping", "Other")


class Rules(Protocol):
    @property
    def free_host(self) -> str:
        """Sockets to this host name need no ruling."""

    @property
    def sees_assets(self) -> bool:
        """Whether pictures, scripts and the like need one too."""

    def rule(self, exchange: Exchange, cause: Cause) -> Ruling: ...

    def keep(self, exchange: Exchange, reply: Reply) -> None: ...


class Guard(Handler):
    outlasts_the_run = True

    def __init__(self, rules: Rules, *, guards_sockets: bool) -> None:
        self._rules, self._guards_sockets = rules, guards_sockets
        stages = [(kind, stage) for kind in _KINDS for stage in ("Request", "Response")]
        self.patterns = [{"urlPattern": "*", "resourceType": kind, "requestStage": stage} for kind, stage in stages]
        self.patterns += [{"urlPattern": "*"}] * rules.sees_assets
        self.traffic: Traffic | None = None
        self.acted_at = self._navigated_at = 0.0
        self._kept: dict[str, Exchange] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._sockets = f"({script('sockets.js')})({json.dumps(rules.free_host)})"
        self._browser_session: Any = None

    def around(self, environment: Environment) -> Environment:
        return _Timed(environment, self)

    async def on_request(self, request: Request) -> Reply | None:
        asked, kind = request.event["request"], request.event["resourceType"]
        if request.is_navigation and self._guards_sockets and await request.is_for_tab():
            self._navigated_at = time.time()
        if kind not in _KINDS and asked["method"] == "GET" and not self._rules.sees_assets:
            return None
        headers = {name.lower(): value for name, value in asked["headers"].items()}
        exchange = Exchange(asked["method"], asked["url"], kind.lower(), headers, body_of(asked))
        ruling = self._rules.rule(exchange, "action" if self.acted_at else "load")
        if ruling == "keep":
            self._kept[request.event["requestId"]] = exchange
        return Reply(error=HELD) if ruling == "hold" else ruling if isinstance(ruling, Reply) else None

    async def on_reply(self, request: Request, reply: Reply, read_body: Callable[[], Awaitable[bytes]]) -> None:
        if (exchange := self._kept.pop(request.event.get("requestId", ""), None)) and reply.status:
            body, kind = b"", {name.lower(): value for name, value in reply.headers}.get("content-type", "")
            with suppress(browser_error()):  # a redirect has none
                body = b"" if "event-stream" in kind else await read_body()
            self._rules.keep(exchange, Reply(reply.status, reply.headers, body))

    async def start(self, context: Any) -> None:
        """Fetch does not see a socket's messages, so sockets.js asks about each, in every frame and worker."""
        await self.join(context)
        if self._guards_sockets and context.browser.browser_type.name == "chromium":
            session = self._browser_session = await context.browser.new_browser_cdp_session()
            session.on("Target.targetCreated", lambda event: self._serve(_SharedWorker(session, event).evaluate))
            await session.send("Target.setDiscoverTargets", {"discover": True, "filter": [{"type": "shared_worker"}]})

    async def join(self, context: Any) -> None:
        if not self._guards_sockets:
            return
        await context.expose_binding("__voloMaySend", lambda _, asked: self._may_send(asked))
        await context.add_init_script(self._sockets)
        context.on("page", lambda page: page.on("worker", lambda worker: self._serve(worker.evaluate)))
        context.on("serviceworker", lambda worker: self._serve(worker.evaluate))

    def stop(self) -> None:
        for task in tuple(self._tasks):
            task.cancel()
        if self._browser_session:
            self._spawn(self._browser_session.detach())

    def _serve(self, evaluate: Callable[[str], Awaitable[Any]]) -> None:
        """A worker has no binding to call, so it is asked for each message in turn."""

        async def serve() -> None:
            await evaluate(self._sockets)
            may_send = False
            while asked := await evaluate(f"globalThis[Symbol.for('volo.sockets')]({json.dumps(may_send)})"):
                may_send = self._may_send(asked)

        self._spawn(serve())

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        async def until_closed() -> None:
            with suppress(browser_error()):
                await work

        self._tasks.add(task := asyncio.create_task(until_closed()))
        task.add_done_callback(self._tasks.discard)

    def _may_send(self, asked: Mapping[str, Any]) -> bool:
        data = asked["text"] if "text" in asked else base64.b64decode(asked["bytes"])
        exchange = Exchange("WebSocket", asked["url"].replace("ws", "http", 1), "websocket", body=data)
        is_new = min(self._navigated_at, asked["since"] / 1000) > self.acted_at
        ruling = self._rules.rule(exchange, "load" if is_new and not asked["touched"] else "action")
        if self.traffic:
            self.traffic.activity += 1
            if ruling != "send":
                exchange.error, exchange.began = HELD if ruling == "hold" else "", 0
                self.traffic.unreported.append(exchange)
        return ruling == "send"


class _SharedWorker:
    """Playwright has no handle for one."""

    def __init__(self, session: Any, created: Mapping[str, Any]) -> None:
        self._session, self._target = session, created["targetInfo"]["targetId"]
        self._id = ""
        self._results: asyncio.Queue[Any] = asyncio.Queue()

    async def evaluate(self, expression: str) -> Any:
        if not self._id:
            self._session.on("Target.receivedMessageFromTarget", self._hear)
            self._id = (await self._session.send("Target.attachToTarget", {"targetId": self._target}))["sessionId"]
        params = {"expression": expression, "awaitPromise": True, "returnByValue": True}
        call = json.dumps({"id": 1, "method": "Runtime.evaluate", "params": params})
        await self._session.send("Target.sendMessageToTarget", {"sessionId": self._id, "message": call})
        return await self._results.get()

    def _hear(self, event: Mapping[str, Any]) -> None:
        if event["sessionId"] == self._id and "id" in (message := json.loads(event["message"])):
            self._results.put_nowait(message.get("result", {}).get("result", {}).get("value"))


class _Timed(Wrapper):
    """Tells the guard when the agent last acted: what a newer document says on a socket is its own doing."""

    def __init__(self, inner: Environment, guard: Guard) -> None:
        super().__init__(inner)
        self._guard = guard

    async def act(self, action: ActionEvent, timeout: float = DEFAULT_TIMEOUT) -> Outcome:
        if action.is_step or action.kind == "evaluate":
            self._guard.acted_at = time.time()
        return await self.inner.act(action, timeout)
