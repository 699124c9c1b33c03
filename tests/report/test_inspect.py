"""`volo inspect` answers what a recording sends, and what it stores."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from tests.store.made_up import SITE, episode, post, saved, screen, step
from tests.support.commands import volo
from volo_computeruse import ActionEvent, ComputerUseRecorder
from volo_computeruse.core.messages import Field, Message
from volo_computeruse.report.inspect import describe, show_description
from volo_computeruse.report.viewer import of_recording
from volo_computeruse.store.parts import PytestSetup

LONG = "word " * 200 + "<b>end</b>"


@pytest.fixture
def recording(tmp_path):
    opening = step("a", screen("Home"), replace(post("/visits", page="home"), cause="load"))
    stored = Message("storage", "localStorage", "draft", (Field((), "kept"),))
    elsewhere = Message("fetch", "GET", "//maps.test/tiles", (Field(("q",), "Leeds", part="query"),), status=200)
    steps = [
        replace(opening, event=ActionEvent(kind="navigate", value=SITE)),
        step("b", screen("Sent"), post("/notes", body=LONG), stored, elsewhere),
        step("", screen("Sent"), replace(post("/autosave", n="1"), cause="timer"), seconds=2),
        step("c", screen("No"), replace(post("/pay", sum="5"), status=422)),
    ]
    steps[1] = replace(steps[1], outcome=replace(steps[1].outcome, fetched=("/own", "https://fonts.test/a?id=7")))
    return saved(
        tmp_path,
        episode(*steps, opened=True),
        episode(*steps[:2], opened=True, role="fill"),
        pytest=PytestSetup(failed=True),
    )


def test_the_text_lists_each_write_once_whole_and_marked(recording, capsys):
    show_description(describe(recording))
    said = " ".join(capsys.readouterr().out.split())
    for words in (
        "This test failed when it was recorded. Writes",
        "Writes that it sends POST /visits page=home landed; sent as the page opened; episode 1, step 0, and 1 other",
        f"POST /notes body={LONG} landed; episode 1, step 1",
        "POST /autosave n=1 landed; sent later, by a timer",
        "POST /pay sum=5 did not land; status 422; episode 1, step 2 Writes to the browser's storage and cookies local",
        "change nothing GET //maps.test/tiles ?q=Leeds",
        "episode GET https://fonts.test/a?id=7 episode 1, step 1, and 1 other episode The file stores",
        "4 element trees Every element of a page",
        "write: POST /autosave n=1 (sent later, by a timer)",
    ):
        assert words in said


def test_the_page_does_too(view, recording, tmp_path):
    (tmp_path / "r.html").write_text(of_recording(recording))
    page = view(tmp_path / "r.html")
    expect(page.locator("#run tr")).to_contain_text(
        [
            "sent as the page opened",
            "/notes",
            "by a timer",
            "did not land",
            "localStorage",
            "maps.test",
            "element trees",
        ]
    )
    expect(page.locator(".notice")).to_have_text("This test failed when it was recorded.")
    page.get_by_role("button", name="Show all 1,027 characters").click()
    expect(page.locator("#run")).to_contain_text(LONG)
    for path, caption in (("/autosave", "A while after step 1"), ("/visits", "0. navigate")):
        page.get_by_role("row", name=path).get_by_role("link").click()
        expect(page.locator("#frame h3")).to_contain_text(caption)
        expect(page.locator("#frame .fact")).to_contain_text(path)
        page.get_by_role("link", name="What it sends and stores").click()


def test_a_real_recording_has_its_screens(view, starter, tmp_path):
    assert volo("inspect", "recordings/booking.volo", "--html", tmp_path / "r.html", cwd=starter).returncode == 0
    page = view(tmp_path / "r.html")
    page.get_by_role("link", name="1. reference: step 3, a write").click()
    expect(page.locator("#frame")).to_contain_text("POST /rooms/Harbour meeting=Weekly planning")
    expect(page.locator(".strip .picture")).to_have_count(4)
    page.keyboard.press("b")
    expect(page.locator("#frame .target")).to_be_visible()
    expect(page.locator("#frame details")).to_contain_text("[Meeting]: Weekly planning")


def test_a_recording_without_screens_or_steps(view, tmp_path):
    recorder = ComputerUseRecorder("<b>desk</b>")
    (tmp_path / "empty.html").write_text(of_recording(recorder.recording))
    expect(view(tmp_path / "empty.html").locator("h1")).to_have_text("<b>desk</b>")
    recorder.record(ActionEvent(kind="click", target="OK", screen="a"), result={"ok": True}, screen_after="b")
    (tmp_path / "hashes.html").write_text(of_recording(recorder.recording))
    expect(view(tmp_path / "hashes.html", "#run=1. episode&screen=2").locator("#frame")).to_contain_text("1. click OK")
