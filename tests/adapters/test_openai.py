"""Each script runs in Chromium, and then on the recording, sync and async. The model must be told the same."""

import json

import openai
import pytest
from openai.lib.computer import ComputerUseError
from openai.lib.responses_tool_runner import ResponsesToolRunner
from openai.types.responses import ResponseComputerToolCall, ResponseFunctionToolCall

from tests.adapters.lab import PASSWORD, Blocking, log_of, opened, picture, ref, replaying
from tests.support.model import KEY, Model, Tool
from volo_computeruse import GiveUp, UnseenAction
from volo_computeruse.adapters import openai as adapter
from volo_computeruse.adapters.errors import delivered


def click(x, y, button="left", **more):
    return {"type": "click", "x": x, "y": y, "button": button, **more}


def computer_call(**fields):
    return {"type": "computer_call", "pending_safety_checks": [], **fields}


class Computer:
    def __init__(self, toolset):
        self.toolset, self.told = toolset, []

    def __call__(self, **fields):
        call = ResponseComputerToolCall.construct(id="1", call_id="1", status="completed", **computer_call(**fields))
        image = picture(self.toolset.execute(call)["output"]["image_url"])
        self.told.append(hash(image.tobytes()))
        return image


class Browser:
    def __init__(self, toolset):
        self.toolset, self.told = toolset, []

    def raw(self, name, arguments):
        call = ResponseFunctionToolCall(type="function_call", call_id="1", name=f"browser_{name}", arguments=arguments)
        text, *images = self.toolset.execute(call)["output"]
        self.picture = picture(images[0]["image_url"]) if images else None
        self.told.append(json.loads(text["text"]))
        return self.told[-1]

    def __call__(self, name, **given):
        output = self.raw(name, json.dumps(given if name == "new_tab" else {"tab_id": None} | given))
        assert output["ok"], output
        return output.get("result")


def is_captioned(image):
    return image.getpixel((2, image.height - 2)) == (0, 0, 0)


def play_everywhere(script, caller, driver, tmp_path, **options):
    kind = f"{caller.__name__}Toolset"
    script(live := caller(getattr(adapter, kind)(driver.page, **options)))
    server = replaying(driver, tmp_path)
    script(offline := caller(getattr(adapter, kind)(server.page(), **options)))
    script(awaited := caller(Blocking(getattr(adapter, f"Async{kind}")(server.async_page(), **options))))
    assert offline.told == awaited.told == live.told


def test_the_computer_tool_takes_batches_and_single_actions(tab, serve, tmp_path):
    def script(call):
        assert call(action={"type": "screenshot"}).size == (640, 360)
        assert not is_captioned(call(action=click(60, 60, "wheel", keys=["SHIFT"])))
        call(
            actions=[
                {"type": "double_click", "x": 61, "y": 60},
                {"type": "drag", "path": [{"x": 60, "y": 55}, {"x": 90, "y": 55}, {"x": 140, "y": 55}]},
                click(60, 110),
                {"type": "type", "text": "wrong"},
                {"type": "keypress", "keys": ["CTRL", "A"]},
                {"type": "keypress", "keys": ["B"]},
                {"type": "keypress", "keys": ["ENTER"]},
                {"type": "move", "x": 500, "y": 20},
                {"type": "scroll", "x": 500, "y": 20, "scroll_x": 0, "scroll_y": 5},
            ]
        )
        assert is_captioned(call(actions=[click(640, 0), click(60, 55)]))
        assert not is_captioned(call(action={"type": "screenshot"}))

    driver, _ = opened(tab, serve)
    play_everywhere(script, Computer, driver, tmp_path, max_size=(640, 640))
    assert (tab.evaluate("scrollY"), tab.get_by_label("Name").input_value()) == (10, "b")
    assert log_of(tab) == [
        *("shift+button 1 x1 at 120,120", "button 0 x1 at 122,120", "button 0 x2 at 122,120"),
        *("button 0 x1 at 280,110", "key Enter"),
    ]


def test_the_browser_toolset(tab, serve, tmp_path):
    def script(call):
        page = call("read_page", filter="all")
        assert page.startswith(f"URL: {site.url}/\n") and PASSWORD not in page
        call("click", target=ref(page, "Pad"))
        call("click_at", x=110, y=110, button="right", click_count=1, keys=["Alt"])
        call("hover", target=ref(page, "Gift"))
        call("hover_at", x=900, y=50)
        call("drag_path", path=[{"x": 110, "y": 110}, {"x": 250, "y": 110}], keys=[])
        call("type", target=ref(call("find", query="name field"), "Name"), text="A")
        call("type", target=None, text="da")
        call("key", keys=["Control", "Enter"])
        call("hold_keys", keys=["F2"], duration_ms=1)
        call("select_option", target=ref(page, "Size"), values=["l"])
        call("set_checked", target=ref(page, "Gift"), checked=True)
        assert "was dismissed" in call("click", target=ref(page, "Remove"))
        call("wait_for", text="sure false", timeout_ms=1000)
        controls = call("read_page", filter="interactive")
        assert '"Large" [selected]' in controls and '"Gift" [checked]' in controls and ": Ada" in controls
        call("zoom", region=[100, 100, 120, 110])
        assert call.picture.size == (1280, 640)
        call("scroll", direction="down", amount=250)
        assert call("run_script", source="scrollY", timeout_ms=1000) == "250"
        call("scroll_to", target=ref(page, "Far below"))
        call("new_tab", url=f"{site.url.removeprefix('http://')}/other")
        assert call("get_page_text") == "Elsewhere"
        assert call("navigate", url="reload") == "HTTP 200."
        call("switch_tab", tab_id="tab_0")
        call("close_tab", tab_id="tab_1")
        assert [tab["title"] for tab in call.raw("list_tabs", "{}")["state"]["tabs"]] == ["Lab"]

    driver, site = opened(tab, serve)
    more = ["click_at", "hover_at", "set_checked", "drag_path", "hold_keys", "run_script"]
    play_everywhere(script, Browser, driver, tmp_path, additional_members=more)
    assert log_of(tab) == [
        *("button 0 x1 at 200,120", "alt+button 2 x1 at 110,110", "button 0 x1 at 250,110"),
        *("key ctrl+Enter", "key F2", "sure false"),
    ]


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("fly", "{}", "unavailable"),
        ("click", "{", "valid JSON"),
        ("click", '{"target": "", "tab_id": null}', "Read the page again"),
        ("key", '{"keys": [], "tab_id": null}', "No key"),
        ("wait_for", '{"text": "never", "timeout_ms": 10, "tab_id": null}', "Timeout 10ms"),
        ("run_script", '{"source": "1", "timeout_ms": 10, "tab_id": null}', "disabled"),
    ],
)
def test_a_bad_browser_call_is_a_readable_error(server, name, arguments, words):
    assert words in Browser(adapter.BrowserToolset(server.page())).raw(name, arguments)["error"]


@pytest.mark.parametrize(
    "fields",
    [{"action": {"type": "fly"}}, {"actions": []}, {}, {"action": click(1, 1), "actions": [click(1, 1)]}],
)
def test_a_malformed_computer_call_is_answered_on_the_screenshot(server, fields):
    assert is_captioned(Computer(adapter.ComputerToolset(server.page()))(**fields))
    assert is_captioned(Computer(Blocking(adapter.AsyncComputerToolset(server.async_page())))(**fields))


def test_safety_checks_still_need_approval(server):
    with pytest.raises(ComputerUseError, match="approval"):
        Computer(adapter.ComputerToolset(server.page()))(action=click(1, 1), pending_safety_checks=[{"id": "1"}])


def test_a_gap_is_raised_by_a_direct_call(server):
    for toolset in (
        adapter.ComputerToolset(server.page()),
        Blocking(adapter.AsyncComputerToolset(server.async_page())),
    ):
        with pytest.raises(UnseenAction):
            Computer(toolset)(action=click(120, 120))
    for toolset in (adapter.BrowserToolset(server.page()), Blocking(adapter.AsyncBrowserToolset(server.async_page()))):
        with pytest.raises(UnseenAction):
            Browser(toolset)("navigate", url="/other")
    with Model(lambda ask: computer_call(actions=[click(120, 120)])) as model, pytest.raises(UnseenAction):
        client = openai.OpenAI(base_url=model.url, api_key=KEY)
        adapter.ComputerToolset(server.page()).run(client, {"model": "scripted", "input": "Go"})


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (computer_call(actions=[click(120, 120)]), UnseenAction),
        (Tool("browser_navigate", {"url": "/other", "tab_id": None}), UnseenAction),
        (Tool("give_up", {"reason": "the site is down"}), GiveUp),
    ],
)
def test_gaps_and_giving_up_get_past_the_runner(server, call, error):
    page = server.page()
    runner = ResponsesToolRunner(
        computer=adapter.ComputerToolset(page),
        browser=adapter.BrowserToolset(page),
        functions=[adapter.give_up_function()],
    )
    with Model(lambda ask: call) as model, pytest.raises(error), delivered():
        runner.run(openai.OpenAI(base_url=model.url, api_key=KEY), {"model": "scripted", "input": "Go"})
    assert len(model.requests) == 1
