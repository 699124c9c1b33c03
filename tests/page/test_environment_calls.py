import asyncio
import re
from contextlib import nullcontext

import pytest
from playwright.sync_api import Error, TimeoutError

from tests.page.scripted import Scripted, element, screen
from volo_computeruse.core.events import ActionEvent, Dialog, Download, Failure, Outcome
from volo_computeruse.core.gap import Gap, UnseenAction
from volo_computeruse.core.tree import Flag
from volo_computeruse.page import AsyncPage, SyncPage, Unsupported, expect

BUTTON = element("button", "Save", id="save")
FORM = screen(
    BUTTON,
    element("label", "Name", element("input")),
    element("label", "Done", element("input", type="checkbox", flags=Flag.VISIBLE | Flag.EXPOSED | Flag.CHECKED)),
    element("select", element("option", "Small", value="s"), element("option", "Large", value="l")),
)
SAVE = {"target": "#save", "element": "html/body/button"}


@pytest.mark.parametrize(
    ("use", "expected"),
    [
        (lambda page: page.click("#save", button="left", click_count=1, delay=9, timeout=5), {"kind": "click", **SAVE}),
        (lambda page: page.dblclick("#save"), {"kind": "click", **SAVE, "options": {"click_count": 2}}),
        (
            lambda page: page.hover("#save", modifiers=["Shift", "Alt"], position={"x": 1.0, "y": 2.5}),
            {"kind": "hover", **SAVE, "options": {"modifiers": ["Alt", "Shift"], "position": {"x": 1, "y": 2.5}}},
        ),
        (
            lambda page: page.locator("text=Name").clear(),
            {"kind": "type", "target": "text=Name", "element": "html/body/label/input"},
        ),
        (
            lambda page: page.uncheck("text=Done"),
            {"kind": "uncheck", "target": "text=Done", "element": "html/body/label[2]/input"},
        ),
        (
            lambda page: page.select_option("select", "l"),
            {
                "kind": "select",
                "target": "select",
                "element": "html/body/select",
                "value": "Large",
                "options": {"index": [1]},
            },
        ),
        (lambda page: page.mouse.click(3, 4), {"kind": "click", "point": (3, 4)}),
        (lambda page: page.goto("cart?a=1#"), {"kind": "navigate", "value": "http://shop.test/app/cart?a=1#"}),
        (lambda page: page.goto("HTTP://Other.test:80"), {"kind": "navigate", "value": "http://other.test/"}),
    ],
)
def test_an_action_is_one_look_and_one_event_in_its_plainest_form(use, expected):
    environment = Scripted(FORM)
    use(SyncPage(environment, base_url="http://shop.test/app/"))
    assert environment.calls == ["observe", "act"]
    assert environment.actions[0].model_dump_json() == ActionEvent(**expected).model_dump_json()


def test_checking_a_checked_box_is_no_action():
    environment = Scripted(FORM)
    SyncPage(environment).get_by_label("Done").check()
    assert environment.actions == environment.refused == []


def test_buttons_and_the_wheel_act_where_the_pointer_was_left():
    environment = Scripted(FORM)
    page = SyncPage(environment)
    page.hover("#save")
    page.mouse.down()
    page.mouse.move(7, 8)
    page.mouse.wheel(0, 100)
    assert [action.point for action in environment.actions] == [None, (60, 40), (7, 8), (7, 8)]


def test_the_test_id_attribute_survives_chaining():
    page = SyncPage(Scripted(screen(element("p", element("b", "Found", qa='a"b')))), test_id_attribute="qa")
    assert page.locator("p").first.filter(has_text="F").get_by_test_id('a"b').text_content() == "Found"


def test_an_action_waits_for_changes_and_passes_on_the_time_left():
    environment = Scripted(screen(), {4: screen(element("button", id="save", disabled="")), 10: screen(BUTTON)})
    SyncPage(environment).click("#save")
    assert environment.calls == ["observe", "wait", "observe", "wait", "observe", "act"]
    assert environment.timeouts == [pytest.approx(20, abs=0.01)]


def test_a_timeout_of_zero_outlasts_the_default():
    environment = Scripted(screen(), {900: screen(BUTTON)})
    SyncPage(environment).click("#save", timeout=0)
    assert len(environment.actions) == 1


@pytest.mark.parametrize(("selector", "timed_out"), [("#absent", True), ("input", False), ("a[", False)])
def test_an_action_that_never_begins_is_refused(selector, timed_out):
    environment = Scripted(FORM)
    with pytest.raises(Error, match=r"^Locator\.click: ") as raised:
        SyncPage(environment).locator(selector).click()
    assert isinstance(raised.value, TimeoutError) == timed_out
    assert environment.refused == [(ActionEvent(kind="click", target=selector), Failure(str(raised.value), timed_out))]
    assert environment.now == pytest.approx(30 * timed_out, abs=0.01)


def test_a_relative_url_with_no_base_is_refused():
    environment = Scripted(FORM)
    with pytest.raises(Error, match="invalid URL"):
        SyncPage(environment).goto("/cart")
    assert [action.kind for action, _ in environment.refused] == ["navigate"]


@pytest.mark.parametrize(
    ("glob", "matches"),
    [("/a/*/é?q=1", True), ("**/é*", True), ("/a/**/b/*", True), ("/{a,z}/**", True), ("/*/é*", False), ("/a", False)],
)
def test_wait_for_url_takes_globs_relative_to_the_base(glob, matches):
    page = SyncPage(Scripted(screen(url="http://shop.test/a/b/%C3%A9?q=1")), base_url="http://shop.test")
    with nullcontext() if matches else pytest.raises(TimeoutError):
        page.wait_for_url(glob)


def test_a_read_that_times_out_is_not_a_refused_action():
    environment = Scripted(FORM)
    page = SyncPage(environment)
    page.context.set_default_timeout(2000)
    with pytest.raises(TimeoutError, match=r"Page\.inner_text: Timeout 2000ms exceeded\."):
        page.inner_text("#absent")
    assert environment.refused == []


def test_a_failure_is_reported_under_the_users_call():
    failure = Failure("ElementHandle.click: Timeout 2987.5ms exceeded.\nCall log", timeout=True)
    with pytest.raises(TimeoutError, match=r"^Page\.click: Timeout 3000ms exceeded\.\nCall log"):
        SyncPage(Scripted(FORM, outcome=Outcome(failure))).click("#save", timeout=3000)


@pytest.mark.parametrize("error", [UnseenAction(Gap("unrecorded", "", "", 1, "")), KeyboardInterrupt()])
@pytest.mark.parametrize(
    "use", [lambda page: page.click("#save"), lambda page: expect(page.locator("#save")).to_have_js_property("a", 1)]
)
def test_what_the_environment_raises_passes_through(use, error):
    page = SyncPage(Scripted(FORM, outcome=error))
    with pytest.raises(type(error)) as raised, page.expect_download():
        use(page)
    assert raised.value is error


def test_assertions_retry_on_the_environments_clock():
    environment = Scripted(screen(), {4: screen(BUTTON), 20: screen()})
    button = SyncPage(environment).locator("#save")
    expect(button).to_have_text("Save")
    with pytest.raises(AssertionError, match="Locator expected not to be visible\nActual value: visible"):
        expect(button).not_to_be_visible()
    assert environment.now == pytest.approx(9, abs=0.01)
    assert environment.calls.count("wait") == 2


def test_an_assertions_pattern_is_read_as_the_browser_reads_it():
    expect(SyncPage(Scripted(screen(element("p", "é")))).locator("p")).not_to_have_text(re.compile(r"\w"))


def test_a_fixed_wait_lasts_its_time_and_loses_no_event():
    outcome = Outcome(downloads=(Download("http://shop.test/a", "../a.txt", b"a"),))
    environment = Scripted(FORM, {1: screen()}, outcome)
    page = SyncPage(environment)
    with page.expect_download() as started:
        page.wait_for_timeout(3000)
    assert environment.now == pytest.approx(3, abs=0.01)
    assert started.value.path().read_bytes() == b"a"
    assert "a.txt" not in str(started.value.path())


def test_wait_for_event_gets_the_last_steps_download_once():
    page = SyncPage(Scripted(FORM, outcome=Outcome(downloads=(Download("http://shop.test/a", "a.txt", None),))))
    page.click("#save")
    download = page.wait_for_event("download")
    with pytest.raises(Unsupported, match="not kept"):
        download.path()
    with pytest.raises(TimeoutError):
        page.wait_for_event("download")


def test_a_file_chooser_that_a_script_might_open_is_not_said_to_time_out():
    page = SyncPage(Scripted(FORM))
    with pytest.raises(Unsupported, match="set_input_files"), page.expect_file_chooser():
        page.click("#save")


def asking():
    return Scripted(FORM, outcome=Outcome(dialogs=(Dialog("confirm", "Sure?"),)))


def test_a_dialog_handler_may_leave_its_answer_to_a_task():
    environment, tasks = asking(), []

    async def main():
        page = AsyncPage(environment)
        page.on("dialog", lambda dialog: tasks.append(asyncio.create_task(dialog.accept())))
        await page.click("#save")
        await tasks[0]

    asyncio.run(main())
    assert environment.answers == [Dialog("confirm", "Sure?", accepted=True)]


@pytest.mark.parametrize(("handler", "error"), [(lambda dialog: 1 / 0, ZeroDivisionError), (repr, Unsupported)])
def test_a_dialog_that_its_handler_does_not_answer_is_dismissed_and_the_call_raises(handler, error):
    environment = asking()
    page = SyncPage(environment)
    page.on("dialog", handler)
    with pytest.raises(error):
        page.click("#save")
    assert not environment.answers[0].accepted
    page.remove_listener("dialog", handler)
    assert environment.dialog_handler is None
