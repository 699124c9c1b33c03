"""Which requests are the same question."""

import base64
import json
from http.client import HTTPConnection
from io import BytesIO
from urllib.parse import urlsplit

import pytest
from PIL import Image, ImageDraw

from volo_computeruse.core.pixels import Pixels
from volo_computeruse.core.screen import Screen
from volo_computeruse.core.tree import DOCUMENT, TEXT, Flag, Node


def post(bench, body, path="/chat/completions"):
    """The reply, or None for a miss."""
    url = urlsplit(bench.variables["OPENAI_BASE_URL"])
    connection = HTTPConnection(url.netloc)
    connection.request("POST", url.path + path, json.dumps({"model": "m"} | body))
    with connection.getresponse() as response:
        reply = json.load(response)
    return reply if response.status == 200 else None


def matches(bench, taped, asked, *, then=None, **now):
    bench.record(**(then or {}))
    live = post(bench, taped)
    bench.replay(**now)
    replayed = post(bench, asked)
    assert live and replayed in (live, None)
    return replayed is not None


def saying(content):
    return {"messages": [{"role": "user", "content": content}]}


def calling(arguments, called=("a", "b"), answered=("a", "b")):
    calls = [{"id": each, "type": "function", "function": {"name": "f", "arguments": arguments}} for each in called]
    results = [{"role": "tool", "tool_call_id": each, "content": str(n)} for n, each in enumerate(answered)]
    return {"messages": [{"role": "assistant", "tool_calls": calls}, *results]}


def using(tool_id, tool_input):
    return saying([{"type": "tool_use", "id": tool_id, "name": "f", "input": tool_input}])


def drawing(price="18.00", clock="12:00"):
    image = Image.new("RGB", (160, 80), "white")
    ImageDraw.Draw(image).multiline_text((5, 5), f"Total {price}\n{clock}", fill="navy")
    return image


def showing(image, kind="PNG", **options):
    image.save(buffer := BytesIO(), kind, **options)
    url = f"data:image/{kind.lower()};base64,{base64.b64encode(buffer.getvalue()).decode()}"
    return saying([{"type": "image_url", "image_url": {"url": url}}])


def screen(price="18.00", clock="12:00", left=0):
    nodes = (
        Node(0, DOCUMENT),
        Node(1, "p", box=(left, 0, 90, 20)),
        Node(2, TEXT, f"Total {price}"),
        Node(1, "time", flags=Flag.MASKED),
        Node(2, TEXT, clock),
    )
    return Screen(nodes=nodes, pixels=Pixels(lambda: drawing(price, clock)))


SAME = {
    "key order": ({"a": 1, "b": {"c": 2, "d": 3}}, {"b": {"d": 3, "c": 2}, "a": 1}),
    "key order in arguments": (calling('{"x": 1, "y": 2}'), calling('{"y":2,"x":1}')),
    "ids": (calling("{}"), calling("{}", "cd", "cd")),
    "block ids": (using("toolu_1", {}), using("toolu_2", {})),
    "bookkeeping": ({"user": "a", "metadata": {"run": "1"}}, {"user": "b"}),
    "ports": (saying("At http://127.0.0.1:8000/cart"), saying("At http://localhost:9/cart")),
    "compression": (showing(drawing(), compress_level=1), showing(drawing().convert("RGBA"), compress_level=9)),
    "lossless formats": (showing(drawing()), showing(drawing(), "WEBP", lossless=True)),
}
DIFFERENT = {
    "a word": (saying("Buy a mug"), saying("Buy a jug")),
    "the model": ({"model": "a"}, {"model": "b"}),
    "a setting": ({"temperature": 0}, {"temperature": 1}),
    "a path": (saying("At http://127.0.0.1:8000/cart"), saying("At http://127.0.0.1:8000/pay")),
    "which call a result answers": (calling("{}"), calling("{}", "ab", "ba")),
    "an id among arguments": (calling('{"id": "1"}'), calling('{"id": "2"}')),
    "an id in a tool's input": (using("t", {"type": "x", "id": "1"}), using("t", {"type": "x", "id": "2"})),
    "a referenced item": tuple({"input": [{"type": "item_reference", "id": each}]} for each in "ab"),
    "an unknown history": ({"previous_response_id": "a"}, {"previous_response_id": "b"}),
    "one digit in a picture": (showing(drawing("18.00")), showing(drawing("19.00"))),
    "a damaged picture": (saying("data:image/png;base64,AAAA"), saying("data:image/png;base64,AAAB")),
}


@pytest.mark.parametrize("case", SAME)
def test_these_do_not_matter(bench, case):
    assert matches(bench, *SAME[case])


@pytest.mark.parametrize("case", DIFFERENT)
def test_these_are_a_miss(bench, case):
    assert not matches(bench, *DIFFERENT[case])


def test_the_site_may_move(bench):
    taped, asked = saying("At https://staging.shop.test/cart"), saying("At http://127.0.0.1:1/cart")
    assert matches(bench, taped, asked, then={"origin": "https://staging.shop.test"}, origin="http://127.0.0.1:1")


def test_a_pattern_to_ignore_needs_no_new_recording(bench):
    taped, ignore = saying("Today is 2026-01-02. Buy 1."), [r"\d{4}-\d\d-\d\d"]
    assert not matches(bench, taped, saying("Today is 2027-03-04. Buy 1."))
    assert matches(bench, taped, saying("Today is 2027-03-04. Buy 1."), ignore=ignore)
    assert not matches(bench, taped, saying("Today is 2027-03-04. Buy 2."), ignore=ignore)


def test_a_repeated_question_gets_its_answers_in_order_and_no_more(bench):
    bench.record()
    live = [post(bench, saying("Again?")) for _ in range(2)]
    bench.replay()
    assert [post(bench, saying("Again?")) for _ in range(3)] == [*live, None]
    assert live[0] != live[1] and "every answer" in bench.misses[0]


def test_a_history_on_the_server_counts_even_if_its_ids_repeat(bench, model, monkeypatch):
    monkeypatch.setattr("tests.support.model._id", str)

    def converse(opening):
        first = post(bench, {"input": opening}, "/responses")
        second = post(bench, {"input": "Go on", "previous_response_id": first["id"]}, "/responses")
        return second["output"][0]["content"][0]["text"]

    for begin in (bench.record, bench.replay):
        for opening, answer in (("Buy", "answer 2"), ("Sell", "answer 4")):
            begin()
            assert converse(opening) == answer


@pytest.mark.parametrize(
    "send",
    [
        lambda image: saying(f"Total {image.info['price']} at {image.info['clock']}"),
        showing,
        lambda image: showing(image, "JPEG", quality=60),
        lambda image: showing(image.resize((80, 40), Image.Resampling.LANCZOS), "JPEG"),
    ],
    ids=["text", "png", "jpeg", "scaled"],
)
def test_masked_content_does_not_matter_but_one_digit_does(bench, send):
    def request(price, clock):
        image = drawing(price, clock)
        image.info |= {"price": price, "clock": clock}
        return send(image)

    taped, then = request("18.00", "12:00"), {"screens": [screen()]}
    assert matches(bench, taped, request("18.00", "9:41"), then=then, screens=[screen(clock="9:41")])
    assert not matches(bench, taped, request("19.00", "9:41"), then=then, screens=[screen(), screen("19.00", "9:41")])


def test_a_screenshot_may_change_its_format(bench):
    seen = {"screens": [screen()]}
    assert matches(bench, showing(drawing()), showing(drawing(), "JPEG"), then=seen, **seen)


def test_an_equal_screen_whose_elements_moved_is_another_picture(bench):
    moved = screen(clock="9:41", left=50)
    assert moved.hash == screen().hash
    asked = showing(drawing(clock="9:41"))
    assert not matches(bench, showing(drawing()), asked, then={"screens": [screen()]}, screens=[moved])


def test_masked_text_that_the_page_also_says_elsewhere_still_counts(bench):
    then, now = {"screens": [screen("5", "5")]}, [screen("6", "6")]
    assert not matches(bench, saying("Total 5"), saying("Total 6"), then=then, screens=now)
