"""Each script runs in Chromium, and then on the recording, sync and async. The model must be told the same."""

import anthropic
import pytest
from anthropic.tools import BetaLocalFilePolicy
from anthropic.types.beta import BetaToolUseBlock

from tests.adapters.lab import PASSWORD, Blocking, log_of, opened, picture, ref, replaying
from tests.support.model import KEY, Model, Tool
from volo_computeruse import GiveUp, UnseenAction, VoloError
from volo_computeruse.adapters import anthropic as adapter
from volo_computeruse.adapters.errors import delivered

RED, BLUE = (255, 0, 0), (0, 0, 255)


class Caller:
    def __init__(self, toolset, family):
        self.toolset, self.family, self.told = toolset, family, []

    def result(self, name, **given):
        call = BetaToolUseBlock(type="tool_use", id="1", name=name, input=given, toolset_name=self.family)
        result = self.toolset.tool_result(call)
        blocks = result["content"]
        blocks = [{"type": "text", "text": blocks}] if isinstance(blocks, str) else blocks
        self.text = "\n".join(block["text"] for block in blocks if block["type"] == "text")
        self.picture = next((picture(block["source"]["data"]) for block in blocks if block["type"] == "image"), None)
        self.state = next((block for block in blocks if block["type"] == "browser_state"), None)
        self.told.append((name, self.text, self.picture and hash(self.picture.tobytes()), self.state))
        return result

    def __call__(self, name, **given):
        assert not self.result(name, **given).get("is_error"), self.text
        return self

    def refused(self, name, **given):
        assert self.result(name, **given).get("is_error"), self.text
        return self.text


def play_everywhere(script, kind, family, driver, tmp_path, **options):
    script(live := Caller(getattr(adapter, kind)(driver.page, **options), family))
    server = replaying(driver, tmp_path)
    for toolset in (
        getattr(adapter, kind)(server.page(), **options),
        Blocking(getattr(adapter, f"Async{kind}")(server.async_page(), **options)),
    ):
        script(offline := Caller(toolset, family))
        assert offline.told == live.told


def test_the_computer_toolset_scales_points_and_pictures(new_tab, serve, tmp_path):
    def script(call):
        assert call("screenshot").picture.size == (640, 360)
        assert call.picture.getpixel((55, 55)) == RED
        assert call("zoom", region=[50, 50, 70, 70]).picture.getcolors() == [(360 * 360, RED)]
        call("left_click", coordinate=[60, 60], text="ctrl+shift")
        call("right_click")
        call("middle_click", coordinate=[61, 60])
        call("double_click", coordinate=[62, 60])
        assert call("cursor_position").text == "X=62,Y=60"
        call("left_click_drag", start_coordinate=[60, 55], coordinate=[140, 55])
        call("mouse_move", coordinate=[70, 60])("left_mouse_down")("left_mouse_up")
        call("left_click", coordinate=[60, 110])("type", text="wrong")
        call("triple_click", coordinate=[60, 110])("type", text="Zoë")("key", text="ctrl+a")("type", text="Zoës")
        call("key", text="BackSpace")("key", text="Return", repeat=2)("hold_key", text="shift+F2", duration=0)
        assert "'Sure?' was dismissed" in call("left_click", coordinate=[220, 160]).text
        call("left_click", coordinate=[360, 55])("wait", duration=1)
        assert call("screenshot").picture.getpixel((300, 300)) == BLUE  # the new tab

    driver, _ = opened(new_tab(), serve)
    play_everywhere(script, "ComputerToolset", "computer", driver, tmp_path, max_size=(640, 640))
    assert driver.page.get_by_label("Name").input_value() == "Zoë"
    assert log_of(driver.page) == [
        *("ctrl+shift+button 0 x1 at 120,120", "button 2 x1 at 120,120", "button 1 x1 at 122,120"),
        *("button 0 x1 at 124,120", "button 0 x2 at 124,120", "button 0 x1 at 280,110", "button 0 x1 at 140,120"),
        *("key Enter", "key Enter", "key shift+F2", "sure false"),
    ]


def test_the_browser_toolset(tab, serve, tmp_path):
    (photo := tmp_path / "photo.txt").write_text("x")

    def script(call):
        page = call("read_page").text
        assert "Far below" not in page and PASSWORD not in page and "[masked]" in page

        def on(name):
            return {"type": "ref", "ref": ref(page, name)}

        call("left_click", target=on("Pad"), modifiers="alt")("hover", target=on("Name"))
        call("form_input", target=on("Name"), value=7)("form_input", target=on("Size"), value="Large")
        call("form_input", target=on("Gift"), value=True)("key", text="Escape Down")
        call("file_upload", target=on("Photo"), paths=[str(photo)])
        assert "'Sure?' was accepted" in call("left_click", target=on("Remove")).text
        controls = call("read_page", filter="interactive").text
        assert '"Large" [selected]' in controls and '"Gift" [checked]' in controls and ': "7"' in controls
        assert "masked" not in controls
        assert call("read_page", ref=ref(page, "Size")).text.startswith('- combobox "Size"')
        assert "sure true" in call("get_page_text").text
        assert call("javascript_exec", text="1 + 1").text == "2"
        [change] = call("left_click", target=on("Export")).state["state_changes"]
        assert (change["type"], change["url"]) == ("download_completed", f"{site.url}/file")
        far = call("find", query="the button far below").text.splitlines()[0]
        call("scroll", target={"type": "coordinate", "x": 900, "y": 50}, scroll_direction="down")
        assert '"Pad"' not in call("read_page").text
        call("scroll_to", target={"type": "ref", "ref": ref(far, "Far below")})
        assert "Far below" in call("read_page").text
        assert call("left_click", target=on("Other")).state["state_changes"] == [
            {"type": "tab_opened", "tab_id": "tab_1"}
        ]
        assert [tab["active"] for tab in call("list_tabs").state["tabs"]] == [True, False]
        assert call("get_page_text", tab_id="tab_1").text == "Elsewhere"
        assert call("close_tab", tab_id="tab_1")("new_tab").state["tabs"][1]["active"]
        assert call("navigate", url="other").text.endswith("/other — Other (HTTP 200)")
        assert call("switch_tab", tab_id="tab_0").state["tabs"][0]["active"]

    driver, site = opened(tab, serve)
    options = {
        "configs": {"file_upload": {"enabled": True}, "javascript_exec": {"enabled": True}},
        "confirm": lambda context: True,
        "file_policy": BetaLocalFilePolicy(upload_roots=[tmp_path]),
        "accept_dialogs": True,
    }
    play_everywhere(script, "BrowserToolset", "browser", driver, tmp_path, **options)
    assert log_of(driver.page) == [
        "alt+button 0 x1 at 200,120",
        "key Escape",
        "key ArrowDown",
        "photo.txt",
        "sure true",
    ]


def test_the_older_tool_answers_with_a_screenshot(new_tab, serve, tmp_path):
    def script(call):
        assert call("computer", action="mouse_move", coordinate=[80, 80]).picture.size == (1280, 720)
        call("computer", action="left_click_drag", coordinate=[100, 80])("computer", action="wait", duration=0.01)
        assert call("computer", action="cursor_position").text == "X=100,Y=80"
        assert "unknown" in call.refused("computer", action="dance")
        assert "`action`" in call.refused("computer")
        call("computer", action="key", text="F5")

    driver, site = opened(new_tab(viewport={"width": 1920, "height": 1080}), serve)
    play_everywhere(script, "ComputerTool", None, driver, tmp_path)
    assert [event.point for event in driver.recording.events if event.kind == "mouse_up"] == [(150, 120)]
    assert [request.path for request in site.requests] == ["/", "/"]
    tool = adapter.ComputerTool(driver.page, "computer_20250124")
    size = {"display_width_px": 1280, "display_height_px": 720}
    assert tool.to_dict() == {"type": "computer_20250124", "name": "computer", **size}
    assert tool.beta == "computer-use-2025-01-24"


@pytest.mark.parametrize(
    ("family", "name", "given", "words"),
    [
        ("computer", "fly", {}, "unknown"),
        ("computer", "left_click", {"coordinate": "here"}, "invalid input"),
        ("computer", "left_click", {"coordinate": [1]}, "expected [x, y]"),
        ("computer", "left_click", {"coordinate": [1280, 5]}, "1280 by 720"),
        ("computer", "left_click", {"coordinate": [5, 5], "text": "a"}, "can be held"),
        ("computer", "key", {"text": "Tab Bogus"}, "Unknown key 'Bogus'"),
        ("computer", "key", {"text": "Tab", "repeat": 10**9}, "from 1 to 100"),
        ("computer", "wait", {"duration": -1}, "from 0 to 100"),
        ("computer", "zoom", {"region": [9, 9, 1, 1]}, "A region is"),
        ("computer", "scroll", {"scroll_direction": "up", "scroll_amount": 10**400}, "at most"),
        ("browser", "left_click", {"target": {"type": "ref", "ref": "ref_7"}}, "Read the page again"),
        ("browser", "screenshot", {"tab_id": "tab_9"}, "No open tab"),
        ("browser", "close_tab", {"tab_id": "tab_0"}, "last tab"),
        ("browser", "javascript_exec", {"text": "1"}, "not permitted"),
        ("browser", "navigate", {"url": "javascript:alert(1)"}, "Only http"),
        ("browser", "navigate", {"url": "data:text/html,hello"}, "Only http"),
        ("browser", "navigate", {"url": ""}, "Only http"),
    ],
)
def test_a_bad_call_is_a_readable_error_and_no_gap(server, family, name, given, words):
    toolset = (adapter.ComputerToolset if family == "computer" else adapter.BrowserToolset)(server.page())
    assert words in Caller(toolset, family).refused(name, **given)


def test_a_click_with_a_key_held_is_not_answered_by_a_plain_one(tab, serve, tmp_path):
    driver, _ = opened(tab, serve)
    live = Caller(adapter.ComputerToolset(driver.page), "computer")
    live("hold_key", text="shift", duration=0)("left_click", coordinate=[120, 120])(
        "hold_key", text="shift", duration=0
    )
    offline = Caller(adapter.ComputerToolset(replaying(driver, tmp_path).page()), "computer")
    with pytest.raises(UnseenAction, match="click at 120,120"):
        offline("left_click", coordinate=[120, 120], text="shift")


CLICK = {"coordinate": [120, 120]}
ENDINGS = [
    ("ComputerToolset", Tool("left_click", CLICK, {"toolset_name": "computer"}), UnseenAction),
    ("BrowserToolset", Tool("navigate", {"url": "/other"}, {"toolset_name": "browser"}), UnseenAction),
    ("ComputerTool", Tool("computer", {"action": "left_click", **CLICK}), UnseenAction),
    ("GiveUpTool", Tool("give_up", {"reason": "the site is down"}), GiveUp),
]


@pytest.mark.parametrize(("kind", "call", "error"), ENDINGS)
def test_gaps_and_giving_up_are_not_tool_errors(server, kind, call, error):
    def tool(prefix="", page=server.page):
        return getattr(adapter, prefix + kind)(*[] if error is GiveUp else [page()])

    for direct in (tool(), Blocking(tool("Async", server.async_page))):
        with pytest.raises(error):
            Caller(direct, call.extra.get("toolset_name"))(call.name, **call.input)
    with Model(lambda ask: call) as model, pytest.raises(error), delivered():
        anthropic.Anthropic(base_url=model.url, api_key=KEY).beta.messages.tool_runner(
            model="scripted",
            max_tokens=9,
            max_iterations=2,
            tools=[tool()],
            messages=[{"role": "user", "content": "Go"}],
        ).until_done()
    assert len(model.requests) == 1


def test_the_wrong_page_is_refused(server, tab):
    with pytest.raises(VoloError, match="PlaywrightDriver"):
        adapter.BrowserToolset(tab)
    with pytest.raises(VoloError, match="starts with Async"):
        adapter.BrowserToolset(server.async_page())
