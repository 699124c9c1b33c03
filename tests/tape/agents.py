"""Agents that ask a model at every step, through each SDK and API. The scripted model in `notes.py` drives them."""

import base64
import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from datetime import datetime

SYSTEM = "You keep notes." + os.environ.get("PROMPT_SUFFIX", "")
SCHEMA = {"type": "object"}


def describe(page):
    return f"At {page.url} titled {page.title()}\n{page.locator('body').aria_snapshot()}"


def perform(page, order):
    if order["do"] == "give_up":
        raise RuntimeError("the site is down")
    getattr(page, order["do"])(*order["with"])
    return describe(page)


def with_messages(page, goal, *, stream=False):
    import anthropic

    client = anthropic.Anthropic()
    messages = [{"role": "user", "content": f"{goal}\n{describe(page)}"}]
    while True:
        request = {"model": "claude-scripted", "max_tokens": 100, "system": SYSTEM, "messages": messages}
        request["tools"] = [{"name": "page", "input_schema": SCHEMA}]
        if stream:
            with client.messages.stream(**request) as events:
                reply = events.get_final_message()
        else:
            reply = client.messages.create(**request)
        block = reply.content[0]
        if block.type == "text":
            return block.text
        result = {"type": "tool_result", "tool_use_id": block.id, "content": perform(page, block.input)}
        use = {"type": "tool_use", "id": block.id, "name": block.name, "input": block.input}
        messages += [{"role": "assistant", "content": [use]}, {"role": "user", "content": [result]}]


def with_streamed_messages(page, goal):
    return with_messages(page, goal, stream=True)


async def with_async_responses(page, goal):
    """The server keeps this conversation, so each request holds only the news."""
    import openai

    async def look():
        return f"At {page.url} titled {await page.title()}\n{await page.locator('body').aria_snapshot()}"

    async with openai.AsyncOpenAI() as client:
        request = {"input": f"{goal}\n{await look()}"}
        while True:
            async with client.responses.stream(model="gpt-scripted", instructions=SYSTEM, **request) as events:
                reply = await events.get_final_response()
            call = reply.output[0]
            if call.type == "message":
                return reply.output_text
            order = json.loads(call.arguments)
            await getattr(page, order["do"])(*order["with"])
            output = {"type": "function_call_output", "call_id": call.call_id, "output": await look()}
            request = {"previous_response_id": reply.id, "input": [output]}


CHILD = """
import json, os, sys, urllib.request
request = urllib.request.Request(
    os.environ["OPENAI_BASE_URL"] + "/chat/completions",
    sys.stdin.buffer.read(),
    {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"], "Content-Type": "application/json"},
)
print(json.dumps(json.load(urllib.request.urlopen(request))["choices"][0]["message"]))
"""


def with_a_child_process(page, goal):
    def ask(body):
        child = subprocess.run([sys.executable, "-Sc", CHILD], input=body, capture_output=True, check=True)
        return json.loads(child.stdout)

    return chat(page, goal, ask)


def without_an_sdk(page, goal):
    """Quick to import, for the tests that are not about a client."""
    return chat(page, goal, post)


def post(body):
    import urllib.request

    headers = {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"], "Content-Type": "application/json"}
    request = urllib.request.Request(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body, headers)
    with urllib.request.urlopen(request) as response:
        return json.load(response)["choices"][0]["message"]


def chat(page, goal, ask):
    messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": f"{goal}\n{describe(page)}"}]
    while calls := (reply := ask(json.dumps({"model": "gpt-scripted", "messages": messages}).encode())).get(
        "tool_calls"
    ):
        seen = perform(page, json.loads(calls[0]["function"]["arguments"]))
        messages += [reply, {"role": "tool", "tool_call_id": calls[0]["id"], "content": seen}]
    return reply["content"]


def heedless(page, goal):
    """It gets by without the model's answer, and dies at once if DIE is set."""
    with suppress(OSError):
        post(json.dumps({"model": "m", "messages": [{"role": "user", "content": SYSTEM + describe(page)}]}).encode())
    if os.environ.get("DIE"):
        os._exit(1)
    page.goto("/saved")


def with_the_time(page, goal):
    return chat(page, f"It is {datetime.now().isoformat()}. {goal}", post)


def timing_the_model(page, goal):
    began = time.monotonic()
    post(json.dumps({"model": "m", "messages": [{"role": "user", "content": goal}]}).encode())
    assert time.monotonic() - began >= 2
    return page.locator("h1").inner_text()


def with_pictures(page, goal):
    def look():
        picture = base64.b64encode(page.screenshot(type="jpeg")).decode()
        text = f"{describe(page)}\n{page.locator('body').inner_text()}\nThe note is {os.environ['NOTE']}"
        content = [{"type": "text", "text": text}, {"image_url": {"url": f"data:image/jpeg;base64,{picture}"}}]
        return post(json.dumps({"model": "m", "messages": [{"role": "user", "content": content}]}).encode())

    assert "scripted" not in os.environ["OPENAI_API_KEY"]
    while calls := look().get("tool_calls"):
        perform(page, json.loads(calls[0]["function"]["arguments"]))
