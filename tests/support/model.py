"""A scripted model on loopback. It speaks OpenAI's chat completions and responses, and Anthropic's messages.

    with Model(lambda ask: Tool("click", {"target": "#buy"}) if "Buy" in ask.last else "done") as model:
        volo("record", task, env=model.env)

The script returns text, a Tool, a dict (a content block or output item, sent as it is), a list of those, a Failure or
a Cut. Whether it is streamed is the client's choice.
"""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4

KEY = "sk-scripted-0123456789abcdef"
INPUT_TOKENS, OUTPUT_TOKENS = 100, 10


@dataclass
class Tool:
    name: str
    input: dict
    extra: dict = field(default_factory=dict)
    """More fields for the block, such as `toolset_name`."""


@dataclass
class Failure:
    status: int
    headers: dict = field(default_factory=dict)


@dataclass
class Cut:
    """Half of this answer. With `tidily`, HTTP itself ends as it should."""

    answer: object
    tidily: bool = False


@dataclass
class Ask:
    path: str
    headers: dict
    body: dict

    @property
    def messages(self):
        found = self.body.get("messages") or self.body.get("input") or []
        return [{"role": "user", "content": found}] if isinstance(found, str) else found

    @property
    def last(self):
        """Every string in the last message, a line each."""
        return "\n".join(_strings({name: part for name, part in self.messages[-1].items() if name != "role"}))


class Model:
    def __init__(self, script, *, delay=0):
        self.script, self.delay = script, delay
        self.requests = []
        model = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                ask = Ask(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
                model.requests.append(ask)
                time.sleep(model.delay)
                with suppress(ConnectionError):
                    _send(self, ask, model.script(ask))

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        self.env = {
            "OPENAI_BASE_URL": self.url + "/v1",
            "ANTHROPIC_BASE_URL": self.url,
            "OPENAI_API_KEY": KEY,
            "ANTHROPIC_API_KEY": KEY,
        }
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self.server.shutdown()
        self.server.server_close()


def _send(handler, ask, answer):
    status, headers, kind = 200, {}, "application/json"
    cut, answer = (answer, answer.answer) if isinstance(answer, Cut) else (None, answer)
    if isinstance(answer, Failure):
        status, headers = answer.status, answer.headers
        pieces = [json.dumps({"type": "error", "error": {"type": "scripted", "message": f"scripted {status}"}})]
    else:
        speak = {"completions": _chat, "responses": _responses, "messages": _messages}
        whole, events = speak[ask.path.partition("?")[0].rpartition("/")[2]](
            ask.body, answer if isinstance(answer, list) else [answer]
        )
        pieces = _split(json.dumps(whole), 100)
        if ask.body.get("stream"):
            kind, pieces = "text/event-stream", list(map(_event, events))
    handler.send_response(status)
    for name, value in {"Content-Type": kind, "Transfer-Encoding": "chunked", "Connection": "close", **headers}.items():
        handler.send_header(name, value)
    handler.end_headers()
    for piece in pieces[: len(pieces) // 2] if cut else pieces:
        handler.wfile.write(b"%x\r\n%s\r\n" % (len(piece.encode()), piece.encode()))
    if not cut or cut.tidily:
        handler.wfile.write(b"0\r\n\r\n")


def _event(data):
    if isinstance(data, str):
        return f"data: {data}\n\n"
    return (f"event: {data['type']}\n" if "type" in data else "") + f"data: {json.dumps(data)}\n\n"


def _chat(body, parts):
    head = {"id": _id("chatcmpl"), "created": int(time.time()), "model": body["model"]}
    text = "".join(part for part in parts if isinstance(part, str))
    calls = [
        {"id": _id("call"), "type": "function", "function": {"name": part.name, "arguments": json.dumps(part.input)}}
        for part in parts
        if isinstance(part, Tool)
    ]
    finish = "tool_calls" if calls else "stop"
    total = INPUT_TOKENS + OUTPUT_TOKENS
    usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS, "total_tokens": total}
    message = {"role": "assistant", "content": text or None} | ({"tool_calls": calls} if calls else {})
    deltas = [{"role": "assistant"}, *({"content": piece} for piece in _split(text))]
    for index, call in enumerate(calls):
        deltas.append({"tool_calls": [call | {"index": index, "function": call["function"] | {"arguments": ""}}]})
        deltas += [
            {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}
            for piece in _split(call["function"]["arguments"])
        ]
    chunks = [{"choices": [{"index": 0, "delta": delta, "finish_reason": None}]} for delta in deltas]
    chunks.append({"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]})
    if body.get("stream_options", {}).get("include_usage"):
        chunks.append({"choices": [], "usage": usage})
    choices = [{"index": 0, "message": message, "finish_reason": finish}]
    return (
        head | {"object": "chat.completion", "choices": choices, "usage": usage},
        [*(head | {"object": "chat.completion.chunk"} | chunk for chunk in chunks), "[DONE]"],
    )


def _responses(body, parts):
    head = {"id": _id("resp"), "object": "response", "created_at": int(time.time()), "model": body["model"]}
    head |= {"parallel_tool_calls": True, "tool_choice": "auto", "tools": []}
    events, output = [{"type": "response.created", "response": head | {"status": "in_progress", "output": []}}], []
    for index, part in enumerate(parts):
        item = {"id": _id("item"), "status": "completed"}
        place = {"output_index": index, "item_id": item["id"]}
        if isinstance(part, str):
            content = {"type": "output_text", "text": part, "annotations": []}
            item |= {"type": "message", "role": "assistant", "content": [content]}
            empty, place = {"content": []}, place | {"content_index": 0}
            inner = [{"type": "response.content_part.added", "part": content | {"text": ""}}]
            inner += [{"type": "response.output_text.delta", "delta": piece, "logprobs": []} for piece in _split(part)]
            inner += [{"type": "response.output_text.done", "text": part, "logprobs": []}]
        elif isinstance(part, Tool):
            arguments, empty = json.dumps(part.input), {"arguments": ""}
            item |= {"type": "function_call", "call_id": _id("call"), "name": part.name, "arguments": arguments}
            item |= part.extra
            inner = [{"type": "response.function_call_arguments.delta", "delta": piece} for piece in _split(arguments)]
        else:
            item, empty, inner = item | {"call_id": _id("call")} | part, {}, []
        output.append(item)
        events.append({"type": "response.output_item.added", "output_index": index, "item": item | empty})
        events += [event | place for event in inner]
        events.append({"type": "response.output_item.done", "output_index": index, "item": item})
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS, "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS}
    whole = head | {"status": "completed", "output": output, "usage": usage}
    events.append({"type": "response.completed", "response": whole})
    return whole, [event | {"sequence_number": number} for number, event in enumerate(events)]


def _messages(body, parts):
    head = {"id": _id("msg"), "type": "message", "role": "assistant", "model": body["model"], "stop_sequence": None}
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
    start = head | {"content": [], "stop_reason": None, "usage": usage | {"output_tokens": 1}}
    events, content = [{"type": "message_start", "message": start}], []
    for index, part in enumerate(parts):
        if isinstance(part, str):
            block, empty = {"type": "text", "text": part}, {"text": ""}
            deltas = [{"type": "text_delta", "text": piece} for piece in _split(part)]
        elif isinstance(part, Tool):
            block = {"type": "tool_use", "id": _id("toolu"), "name": part.name, "input": part.input} | part.extra
            empty = {"input": {}}
            deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in _split(json.dumps(part.input))]
        else:
            block, empty, deltas = part, {}, []
        content.append(block)
        events.append({"type": "content_block_start", "index": index, "content_block": block | empty})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    stop = {"stop_reason": "tool_use" if any(block["type"] == "tool_use" for block in content) else "end_turn"}
    events.append({"type": "message_delta", "delta": stop, "usage": {"output_tokens": OUTPUT_TOKENS}})
    return head | stop | {"content": content, "usage": usage}, [*events, {"type": "message_stop"}]


def _id(prefix):
    return f"{prefix}_{uuid4().hex}"


def _split(text, size=5):
    return [text[start : start + size] for start in range(0, len(text), size)]


def _strings(value):
    if isinstance(value, dict | list):
        return [text for item in (value.values() if isinstance(value, dict) else value) for text in _strings(item)]
    return [value] if isinstance(value, str) else []
