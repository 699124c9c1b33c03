"""The real SDKs through the proxy."""

import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import anthropic
import httpx2
import openai
import pytest

from tests.support.model import KEY, Cut, Failure, Tool
from tests.support.site import Reply
from tests.tape.bench import PROXY, Bench
from volo_computeruse.tape.replies import Usage

APIS = ("chat", "responses", "messages")
STATUS_ERRORS = (openai.APIStatusError, anthropic.APIStatusError)


def create(bench, api, prompt, *, is_async=False, retries=2, **more):
    client = bench.client("anthropic" if api == "messages" else "openai", is_async=is_async, max_retries=retries)
    messages = [{"role": "user", "content": prompt}]
    if api == "responses":
        return client.responses.create(model="m", input=messages, **more)
    if api == "messages":
        return client.messages.create(model="m", max_tokens=9, messages=messages, **more)
    more |= {"stream_options": {"include_usage": True}} if more.get("stream") else {}
    return client.chat.completions.create(model="m", messages=messages, **more)


def ask(bench, api, prompt="hello", *, stream=False, is_async=False, **more):
    """The reply, or each of its events, as plain data."""

    async def asynchronously():
        reply = await create(bench, api, prompt, stream=stream, is_async=True, **more)
        return [event async for event in reply] if stream else [reply]

    if is_async:
        with ThreadPoolExecutor() as threads:  # sync Playwright may hold this thread's loop
            found = threads.submit(asyncio.run, asynchronously()).result()
    else:
        reply = create(bench, api, prompt, stream=stream, **more)
        found = list(reply) if stream else [reply]
    return [each.to_dict() for each in found]


def said(events):
    """Streamed text and tool arguments, joined as a client would."""
    text = ""
    for event in events:
        delta = event.get("delta") or (event.get("choices") or [{}])[0].get("delta") or {}
        if isinstance(delta, dict):
            arguments = (delta.get("tool_calls") or [{"function": {}}])[0]["function"].get("arguments")
            delta = delta.get("text") or delta.get("partial_json") or delta.get("content") or arguments or ""
        text += delta
    return text


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("api", APIS)
def test_a_call_replays_as_it_came(bench, model, api, stream, is_async):
    model.script = lambda _: ["Clicking now é", Tool("click", {"target": "#buy"})]
    bench.record()
    live = ask(bench, api, stream=stream, is_async=is_async)
    bench.replay()
    assert ask(bench, api, stream=stream, is_async=is_async) == live
    assert "#buy" in (said(live) if stream else str(live))
    assert bench.usages == [Usage(100, 10, 0, 0)]
    (request,) = model.requests
    assert request.headers["authorization"] == f"Bearer {KEY}"
    assert KEY not in repr(bench.kept) + repr(bench.variables)


@pytest.mark.parametrize("api", APIS)
def test_a_miss_is_an_error_that_is_neither_retried_nor_sent(bench, model, api):
    bench.record()
    ask(bench, api, "Buy a mug\nfor 18.00")
    bench.replay()
    with pytest.raises(STATUS_ERRORS, match="not on the tape"):
        ask(bench, api, "Buy a mug\nfor 19.00")
    (miss,) = bench.misses
    place = f"{'input' if api == 'responses' else 'messages'}[0].content"
    assert miss.splitlines()[1:] == [f"- {place}: for 18.00", f"+ {place}: for 19.00"]
    assert len(model.requests) == 1


@pytest.mark.parametrize("api", APIS)
def test_a_streamed_secret_is_not_taped_and_comes_back_as_this_runs_own(bench, model, api):
    secret = 'hunter"2 é&more'
    model.script = lambda _: Tool(
        "log_in", {"password": secret, "at": "http://127.0.0.1:8000/in", "x": "127.0.0.1:80001"}
    )
    bench.record(secrets={"PW": secret}, origin="http://127.0.0.1:8000")
    assert json.loads(said(ask(bench, api, f"Use {secret}", stream=True)))["password"] == secret
    (call,) = bench.kept
    assert "hunter" not in repr(call) + said(call.reply.objects)
    for value in (secret, "placeholder"):
        bench.replay(secrets={"PW": value}, origin="https://shop.test")
        replayed = json.loads(said(ask(bench, api, f"Use {value}", stream=True)))
        assert replayed == {"password": value, "at": "https://shop.test/in", "x": "127.0.0.1:80001"}


def test_a_secret_in_a_whole_reply_comes_back_in_each_spelling(bench, model):
    model.script = lambda _: ['type a"b c/d or open /?p=a%22b%20c%2Fd', Tool("type", {"text": 'a"b c/d'})]
    bench.record(secrets={"PW": 'a"b c/d'})
    live = ask(bench, "chat")
    assert b"c/d" not in bench.kept[0].body and b"c%2Fd" not in bench.kept[0].body
    bench.replay(secrets={"PW": 'a"b c/d'})
    assert ask(bench, "chat") == live


@pytest.mark.parametrize("status", [401, 429, 500])
@pytest.mark.parametrize("api", ["chat", "messages"])
def test_an_upstream_error_reaches_the_agent_and_not_the_tape(bench, model, api, status):
    model.script = lambda _: Failure(status, {"retry-after": "7"})
    bench.record()
    with pytest.raises(STATUS_ERRORS, match=f"scripted {status}") as raised:
        ask(bench, api, retries=0)
    assert (raised.value.status_code, raised.value.response.headers["retry-after"]) == (status, "7")
    assert (bench.kept, bench.failures) == ([], ["failed"])


def test_only_the_answer_to_a_retried_call_is_taped(bench, model):
    model.script = lambda _: Failure(429, {"retry-after-ms": "1"}) if len(model.requests) == 1 else "at last"
    bench.record()
    live = ask(bench, "chat")
    bench.replay()
    assert ask(bench, "chat", retries=0) == live
    assert len(model.requests) == 2


def test_a_refusal_is_taped_only_if_the_agent_gets_past_it(bench, model):
    model.script = lambda asked: Failure(400) if asked.last == "too long" else "fine"
    for begin, taped in ((bench.record, 0), (bench.replay, 2)):
        begin()
        with pytest.raises(openai.BadRequestError, match="scripted 400"):
            ask(bench, "chat", "too long")
        assert len(bench.kept) == taped
        ask(bench, "chat", "shorter")
    assert len(model.requests) == 2


@pytest.mark.parametrize("api", APIS)
def test_a_cut_stream_reaches_the_agent_cut_and_is_not_taped(bench, model, api):
    model.script = lambda _: Cut("a long answer, " * 9)
    bench.record()
    events = []
    with pytest.raises((httpx2.RemoteProtocolError, openai.APIConnectionError, anthropic.APIConnectionError)):
        events.extend(event.to_dict() for event in create(bench, api, "hello", stream=True))
    assert said(events).startswith("a long answer")
    assert (bench.kept, bench.failures, bench.usages) == ([], ["failed"], [None])


@pytest.mark.parametrize("api", APIS)
def test_a_stream_that_stops_early_but_tidily_is_not_taped(bench, model, api):
    model.script = lambda _: Cut("a long answer, " * 9, tidily=True)
    bench.record()
    assert said(ask(bench, api, stream=True)).startswith("a long answer")
    assert (bench.kept, bench.failures) == ([], ["failed"])


def test_cut_json_is_not_taped(bench, model):
    model.script = lambda _: Cut("hello")
    bench.record()
    with pytest.raises(openai.APIConnectionError):
        ask(bench, "chat", retries=0)
    assert bench.kept == []


def test_events_arrive_while_the_model_is_still_talking(bench, model, monkeypatch):
    heard, in_time = threading.Event(), []

    def pausing(handler, *_):
        handler.send_response(200)
        handler.send_header("Content-Type", "text/event-stream")
        handler.send_header("Connection", "close")
        handler.end_headers()
        handler.wfile.write(b'data: {"choices": []}\n\n')
        in_time.append(heard.wait(60))
        handler.wfile.write(b"data: [DONE]\n\n")

    monkeypatch.setattr("tests.support.model._send", pausing)
    bench.record()
    for _ in create(bench, "chat", "hello", stream=True):
        heard.set()
    assert in_time == [True] and len(bench.kept) == 1


def test_calls_made_at_once_each_get_their_own_answer(bench, model):
    model.script = lambda asked: asked.last.upper()
    for begin in (bench.record, bench.replay):
        begin()
        with ThreadPoolExecutor(4) as threads:
            replies = threads.map(lambda word: create(bench, "messages", word).content[0].text, "abcdefgh")
        assert "".join(replies) == "ABCDEFGH"
    assert len(model.requests) == 8


def test_a_redirect_is_followed_by_neither_the_proxy_nor_the_sdk(serve, model):
    gateway = serve(
        {"POST /chat/completions": Reply(status=307, headers={"Location": model.url + "/v1/chat/completions"})}
    )
    bench = Bench(model.env | {"OPENAI_BASE_URL": gateway.url})
    bench.record()
    with pytest.raises(openai.APIStatusError) as raised:
        ask(bench, "chat")
    assert (raised.value.status_code, model.requests, bench.kept) == (307, [], [])


def test_the_proxy_serves_only_its_own_base_urls(bench, model):
    bench.record()
    origin = PROXY.url.rpartition("/")[0]
    assert origin.startswith("http://127.0.0.1:")
    for url in (origin + "/openai/v1/chat/completions", PROXY.url + "/elsewhere/chat/completions"):
        assert httpx2.post(url, json={"model": "m"}).status_code == 404
    with httpx2.Client(proxy=origin) as client:
        assert client.post(model.url + "/v1/chat/completions", json={"model": "m"}).status_code == 404
    assert model.requests == []


def test_an_upstream_that_is_down_or_misspelt_is_named(bench, model):
    model.stop()
    bench.record()
    with pytest.raises(openai.InternalServerError, match="did not answer"):
        ask(bench, "chat", retries=0)
    misspelt = Bench(model.env | {"OPENAI_BASE_URL": model.url.removeprefix("http://")})
    misspelt.record()
    with pytest.raises(openai.BadRequestError, match="OPENAI_BASE_URL must start with http"):
        ask(misspelt, "chat")


def test_uploads_and_chunked_bodies_replay(serve, model):
    upstream = serve({"POST /files": Reply('{"id": "file-1"}', content_type="application/json")})
    bench = Bench(model.env | {"OPENAI_BASE_URL": upstream.url})
    for begin in (bench.record, bench.replay):
        begin()
        assert bench.client("openai").files.create(file=("a.txt", b"text"), purpose="vision").id == "file-1"
        reply = httpx2.post(bench.variables["OPENAI_BASE_URL"] + "/files", content=iter([b"[" * 5000, b"]" * 5000]))
        assert reply.json() == {"id": "file-1"}
    assert len(upstream.requests) == 2 and len(upstream.requests[1].body) == 10_000
    with pytest.raises(openai.BadRequestError):
        bench.client("openai").files.create(file=("a.txt", b"other"), purpose="vision")
