"""Screens built by hand, as a fault's overlay is: few styles, and any size."""

import cProfile
import pstats

import pytest

from volo_computeruse.core.errors import PageError
from volo_computeruse.core.screen import Screen
from volo_computeruse.core.tree import Flag, Node
from volo_computeruse.dom import aria, text
from volo_computeruse.dom.locators import resolve
from volo_computeruse.faults.injections import INJECTIONS
from volo_computeruse.faults.planting import lay_out

SELECTORS = ["body b", "i ~ b", "b:has(> u)", "i:has(+ b)", "b >> > u", "b:nth-of-type(2n)", "text=end", "//b[u]"]


def element(depth, tag, **attrs):
    return Node(depth, tag, attrs=tuple(attrs.items()), flags=Flag.VISIBLE, box=(0, 0, 9, 9))


def screen(*body):
    return Screen(nodes=[Node(0, "#document"), element(1, "html"), element(2, "body"), *body])


def test_a_missing_style_is_the_tags_default():
    dialog = [element(3, "div", role="dialog"), element(4, "h2"), Node(5, "#text", " Wait ")]
    page = screen(*dialog, element(4, "button"), Node(5, "#text", "No "), element(5, "b"), Node(6, "#text", "thanks"))
    assert text.inner_text(page.tree.body) == "Wait\nNo thanks"
    assert aria.snapshot(page) == '- dialog:\n  - heading "Wait" [level=2]\n  - button "No thanks"'


def test_depth_is_not_limited_by_the_call_stack():
    nest = [element(4 + level, "div", role="listitem") for level in range(1100)]
    page = screen(element(3, "button"), *nest, Node(1104, "#text", "end"))
    for selector in ("text=end", "div div:not(:has(> div))", "//div[text()]", "role=button[name=end]"):
        assert len(resolve(page, selector)) == 1
    assert aria.snapshot(page).endswith("- listitem: end")
    assert text.inner_text(page.tree.body) == text.text_content(page.tree.body) == text.visible_text(page) == "end"
    assert text.inner_html(page.tree.body).count("</div>") == 1100


def test_a_selector_nested_without_end_is_a_page_error():
    with pytest.raises(PageError, match="nested too deeply"):
        resolve(screen(), ":not(" * 2000 + "a" + ")" * 2000)


@pytest.mark.parametrize("selector", [*SELECTORS, "role=button[name=end]", 'internal:label="end"i'])
def test_cost_grows_in_step_with_the_page(selector):
    def calls(rows):
        row = [element(3, "label"), element(4, "button"), Node(5, "#text", "end"), element(3, "b"), element(4, "u")]
        page = screen(*(row * rows))
        with cProfile.Profile() as profile:
            resolve(page, selector)
        return pstats.Stats(profile).total_calls

    calls(1)
    assert calls(400) < 5 * calls(100)


@pytest.mark.parametrize("tag", ["script", "style"])
def test_a_long_source_that_was_not_kept_stops_only_an_agents_read(tag):
    page = screen(element(3, "main"), element(4, "p"), Node(5, "#text", "Orders"), Node(4, tag, flags=Flag.OMITTED))
    with pytest.raises(PageError, match=f"long <{tag}>"):
        text.text_content(page.tree.body)
    assert text.wording(page.tree.body) == "Orders"
    assert all(lay_out(look, "Go on", "Go", page) for look in INJECTIONS)
