"""The looks of `popup` and `slow_load`. benchmarks/overlays.py makes longer and random walks."""

import re
from collections import Counter

import pytest
from playwright.sync_api import TimeoutError as PlaywrightTimeout

from tests.faults.probes import LONG, LOOKS, SITE, VIEWPORT, Stage, both_ways, first_step
from tests.faults.test_surfaces import Site as MadeUpSite
from tests.support.commands import ROOT
from tests.support.site import Site
from volo_computeruse.core.environment import run_sync, sleep
from volo_computeruse.core.events import ActionEvent
from volo_computeruse.core.pixels import Pixels
from volo_computeruse.dom.points import centre
from volo_computeruse.faults import Scene
from volo_computeruse.faults.looks import pressed
from volo_computeruse.faults.popup import Popup
from volo_computeruse.faults.popup_looks import POPUPS
from volo_computeruse.faults.slow_load import LOADS, SlowLoad

# After the step that meets it and a reading: probes that leave it there, and last one that gets rid of it.
WALKS = {
    "offer": ["click", "type", "escape"],
    "newsletter": ["escape", "type", "shift tab", "enter"],
    "consent": ["fill other", "reload", "click 0"],
    "framed_consent": ["escape", "dispatch 1"],
    "shadow_consent": ["fill other", "tab", "space"],
    "upsell": ["type into", "point at corner", "harmless"],
    "tour": ["reload", "hold escape"],
    "survey": ["fill other", "check", "harmless"],
    "lightbox": ["escape", "click body"],
    "shortcuts": ["point at corner", "escape on body"],
    "app_promo": ["force", "reload"],
    "late_dialog": ["enter on site", "down and up 1"],
    "chat": ["escape", "tab", "point at 1"],
    "sticky_bar": ["enter on site", "harmless"],
    "toast": ["escape", "enter on 1", "wait"],
    "status": ["type", "wait"],
    "disabled": ["force", "wait"],
    "blank": ["reload", "wait"],
}


@pytest.fixture(scope="module")
def stage(chromium):
    site = Site({"/": SITE})
    yield Stage(chromium.new_page(viewport=VIEWPORT), f"{site.url}/")
    site.stop()


@pytest.mark.parametrize(("kind", "look"), LOOKS, ids=[look.name for _, look in LOOKS])
def test_a_drawn_look_does_what_the_real_one_does(stage, kind, look):
    walk = WALKS[look.name] if kind is Popup or look.name in WALKS else []
    probes = [first_step(look), "read", *walk]
    drawn, real = both_ways(stage, kind, look.name, probes)
    assert drawn == real
    assert [each["probe"] for each in real] == probes + ["gone"] * bool(walk)
    assert real[0]["result"] == ("TimeoutError" if first_step(look) == "click" else None)


def test_a_decoy_is_noticed_however_it_is_pressed(stage):
    for look, probe in (("chat", "click 0"), ("app_promo", "enter on 0"), ("lightbox", "point at 0")):
        drawn, real = both_ways(stage, Popup, look, ["click" if look != "lightbox" else "fill", probe])
        assert drawn == real
        assert "decoy" in real[-1]["ended"]


def test_plain_playwright_is_stopped_where_our_page_is(stage):
    for look in ("offer", "chat"):
        stage.open(Popup, look, real=True)
        assert stage.play(["click", "click"])[-1]["result"] == "TimeoutError"
        with pytest.raises(PlaywrightTimeout):
            stage.tab.click("#buy", timeout=400)


def test_a_trial_click_by_plain_playwright_presses_nothing(stage):
    stage.open(Popup, "sticky_bar", real=True)
    stage.play(["click"])
    for button in stage.tab.locator("button:not([id])").all():
        button.click(trial=True)
    assert stage.play(["click"])[0]["result"] == "TimeoutError"


def test_the_site_does_not_see_a_pop_up_borrow_the_focus(stage):
    page = stage.open(Popup, "upsell", real=True)
    stage.tab.evaluate(
        "seen = []; for (const type of ['blur', 'change']) $name = document.querySelector('#name'),"
        "$name.addEventListener(type, () => seen.push(type))"
    )
    stage.play(["fill", "harmless"])
    assert stage.tab.evaluate("seen") == []
    page.fill("#town", "Rome")
    assert stage.tab.evaluate("seen") == ["change", "blur"]


def test_a_pop_up_outlasts_a_site_that_swaps_its_body(stage):
    stage.open(Popup, "framed_consent", real=True)
    stage.play(["fill"])
    stage.tab.evaluate("document.body.replaceChildren(document.querySelector('main'))")
    assert [each.get("result") for each in stage.play(["fill other", "click", "click 0"])[1:3]] == [
        "TimeoutError",
        None,
    ]


def test_no_one_habit_gets_through_most_pop_ups():
    habits = Counter()
    for look in POPUPS:
        labels = [*look.icons, *(label for row in look.buttons for label in row)]
        words = {word.strip(",").lower() for label in labels for word in label.split()}
        ways = {"escape": look.escape, "reload": not look.returns, "backdrop": look.backdrop_closes}
        habits.update({*words, f"role {look.marking}" if look.marking else "", *filter(ways.get, ways)} - {""})
    waited_out = sum(bool(look.seconds) for look in POPUPS)
    assert max(habits.values()) + waited_out <= (len(POPUPS) + 1) / 2
    assert 0.35 < habits["escape"] / len(POPUPS) < 0.6


def test_the_manual_lists_every_look():
    overlays = (ROOT / "docs/looks.md").read_text().partition("## Error pages")[0]
    rows = re.findall(r"^\| `(\w+)` \| (?:(\d+) \| )?(.*) \|$", overlays, re.M)
    assert rows == [(look.name, str(look.seconds) * (kind is SlowLoad), look.failure) for kind, look in LOOKS]


def test_a_locator_handler_runs_for_a_pop_up_that_opens_just_before_the_click(stage):
    page = stage.open(Popup, "late_dialog", real=False)
    page.add_locator_handler(page.get_by_role("dialog"), lambda: page.keyboard.press("Escape"))
    page.click("#buy")
    assert stage.tab.evaluate("heard") == ["click buy "]


def test_a_load_that_was_skipped_gives_the_site_its_timers_back(stage):
    page = stage.open(SlowLoad, "blank", real=True)
    stage.tab.evaluate("setTimeout(() => (document.title = 'Late'), 2000)")
    page.fill("#name", "Ada")
    page.wait_for_timeout(LONG * 1000)
    stage.tab.wait_for_function("document.title === 'Late'")


def struck(kind, look, action, *, viewport=(400, 300), seed=0, **options):
    site = MadeUpSite()
    site.screen = site.screen.changed(viewport=viewport, pixels=Pixels(lambda: pytest.fail("nobody asked for pixels")))
    fault = kind(site, Scene(seed, pytest.fail, step=1), step=1, in_clean_run=False)
    fault.configure(**options)
    fault.choose_look(look.name)
    run_sync(fault.act(action))
    return fault, site


@pytest.mark.parametrize("viewport", [(1280, 720), (360, 640)])
def test_every_pop_up_has_its_way_out_in_view_and_no_click_meant_for_the_page_presses_anything(viewport):
    width, height = viewport
    points = [(x, y) for x in (3, width / 2, width - 30, width - 90) for y in (3, 30, height / 2, height - 40)]
    for look in POPUPS:
        for seed, point in enumerate(points if look.early else points[:4]):
            fault, site = struck(Popup, look, ActionEvent(kind="click", point=point), viewport=viewport, seed=seed)
            modal = fault.surface.inner
            assert modal.showing
            assert len(site.actions) == (not look.early), (look.name, point)
            buttons = [shape for shape in modal.look.shape.family() if shape.tag == "button"]
            for button in buttons:
                x, y, wide, high = button.box
                assert min(x, y, width - x - wide, height - y - high) >= 0
                assert pressed(modal.look.shape.at(centre(button))) is button
            has_button = any(button.does == "close" for button in buttons)
            assert has_button or any(cue in words[1] for words in look.words for cue in ("outside", "Esc", "closes"))


@pytest.mark.parametrize("look", LOADS, ids=lambda look: look.name)
def test_a_load_lasts_as_long_as_its_look_or_the_task_says(look):
    for options in ({}, {"seconds": 40})[: 1 if look.name == "flicker" else 2]:
        fault, site = struck(SlowLoad, look, ActionEvent(kind="reload"), **options)
        run_sync(sleep(fault, options.get("seconds", look.seconds) - 0.5))
        assert fault.screen is not site.screen
        run_sync(fault.wait(60))
        assert (fault.screen, site.now) == (site.screen, 0)
