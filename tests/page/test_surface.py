import inspect

import pytest
from playwright import async_api

from tests.page.scripted import Scripted, element, screen
from tests.page.support_table import CLASSES, DOC, current_doc, members
from volo_computeruse.core.tree import Flag
from volo_computeruse.page import AsyncPage, SyncPage, Unsupported, expect


def test_the_docs_table_is_current():
    assert DOC.read_text("utf-8") == current_doc(), "run `python -m tests.page.support_table`"


@pytest.mark.parametrize("ours", CLASSES, ids=lambda cls: cls._title)
def test_every_member_of_playwright_is_there_in_the_same_form(ours):
    theirs = getattr(async_api, ours._title)
    inherited = {"on", "once", "remove_listener"} - set(vars(theirs))  # on every class, with or without events
    assert members(theirs) - inherited - members(ours) == set()
    for name in members(theirs) - inherited - ours._lacks:
        our_member, their_member = getattr(ours, name), getattr(theirs, name)
        assert isinstance(our_member, property) == isinstance(their_member, property), name
        if not isinstance(their_member, property):
            accepted, offered = (inspect.signature(each).parameters.values() for each in (our_member, their_member))
            takes_any = any(each.kind == each.VAR_KEYWORD for each in accepted)
            assert takes_any or {each.name for each in offered} <= {each.name for each in accepted}, name
            if name != "locator":
                assert positional(accepted) == positional(offered), name
            if ours._title not in ("Dialog", "Route"):  # these decide at once, and return what is to be awaited
                assert inspect.iscoroutinefunction(our_member) == inspect.iscoroutinefunction(their_member), name


def positional(parameters):
    return [each.name for each in parameters if each.kind == each.POSITIONAL_OR_KEYWORD]


def test_the_sync_page_has_the_async_pages_members():
    assert members(SyncPage) == members(AsyncPage)


@pytest.mark.parametrize(
    ("use", "named"),
    [
        (lambda page: page.route_from_har("a.har"), "Page.route_from_har"),
        (lambda page: page.clock, "Page.clock"),
        (lambda page: page.context.storage_state(indexed_db=True), "storage_state(indexed_db"),
        (lambda page: page.locator("a").tap(), "Locator.tap"),
        (lambda page: page.on("websocket", print), '"websocket"'),
        (lambda page: page.expect_event("dialog"), '"dialog"'),
        (lambda page: page.drag_and_drop("a", "a", trial=True), "Page.drag_and_drop(trial"),
        (lambda page: page.locator("a").click(steps=5), "Locator.click(steps"),
        (lambda page: page.hover("a", scroll="none"), "Page.hover(scroll"),
        (lambda page: page.goto("http://shop.test", referer="x"), "referer"),
        (lambda page: page.screenshot(mask=[page.locator("a")]), "mask"),
        (lambda page: page.locator("a").screenshot(style="a {}"), "style"),
        (lambda page: page.content(include_shadow=True), "include_shadow"),
        (lambda page: page.close(run_before_unload=True), "run_before_unload"),
        (lambda page: page.evaluate("a => a", [page.query_selector("a")]), "ElementHandle"),
        (lambda page: page.content(), "<script>"),
        (lambda page: expect(page.locator("script")).to_be_empty(), "<script>"),
    ],
)
def test_what_is_unsupported_says_so_by_name_and_does_nothing(use, named):
    environment = Scripted(screen(element("a"), element("script", flags=Flag.OMITTED)))
    with pytest.raises(Unsupported) as raised:
        use(SyncPage(environment))
    assert named in str(raised.value)
    assert not isinstance(raised.value, async_api.Error)
    assert environment.actions == environment.refused == []


@pytest.mark.parametrize(
    "use",
    [
        lambda page: page.click("a", timeot=1),
        lambda page: page.locator("a").hover(button="right"),
        lambda page: page.get_by_role("link", nme="Cart"),
        lambda page: expect(page.locator("a")).not_to_have_text("Cart", ignorecase=True),
    ],
)
def test_a_keyword_that_playwright_lacks_is_refused(use):
    environment = Scripted(screen(element("a")))
    with pytest.raises(TypeError, match="unexpected keyword argument"):
        use(SyncPage(environment))
    assert environment.actions == []
