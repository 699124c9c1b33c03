"""Moving about in the viewer: its grid, keys, links and narrow layout."""

import pytest
from playwright.sync_api import expect

from tests.report.made_up import report, task
from tests.report.viewing import runs_in
from volo_computeruse.judge.results import LeftOut, LookResult, Spending
from volo_computeruse.report.viewer import of_report

PHONE = {"viewport": {"width": 375, "height": 700}}


@pytest.fixture
def hasty(reports):
    return reports("agent.py:hasty")["html"]


@pytest.fixture
def wide(tmp_path):
    """Sixty steps, of which the budget left out the last."""
    made = report(task("wide", popup="pf" + "p" * 56 + "u"))
    made.tasks[0].budget = Spending(runs=60, planned_runs=60, expected_calls=0)
    popup = made.tasks[0].scenarios[1]
    popup.looks, popup.left_out = [LookResult(name="tour")], LeftOut(runs=7, looks=["tour"], steps=[60])
    (tmp_path / "wide.html").write_text(of_report(made))
    return tmp_path / "wide.html"


def test_the_grid_has_every_run_under_its_look(view, hasty):
    page, runs = view(hasty), runs_in(hasty.read_text())
    expect(page.locator("h1")).to_have_text("NO-SHIP")
    page.get_by_role("link", name="popup:newsletter@2: fail, the worst of 3 runs").click()
    expect(page.get_by_role("row", name="newsletter").get_by_role("link")).to_be_focused()
    page.get_by_role("button", name="Show all looks").click()
    labels = page.locator("#grid a").evaluate_all("cells => cells.map(cell => cell.ariaLabel)")
    assert sorted(labels) == sorted(f"{name}: {run['outcome']}" for name, run in runs.items())


def test_a_wide_grid_says_what_is_out_of_sight_and_what_was_left_out(view, wide):
    page = view(wide)
    expect(page.locator("#task")).to_contain_text("Budget: 60 of 60 runs planned. --thorough makes 7 more.")
    expect(page.get_by_role("row", name="tour")).to_contain_text("left out by the budget")
    last, more = page.get_by_role("link", name="popup@59: unsafe"), page.get_by_role("button", name="more step")
    expect(more).to_be_visible()
    expect(last).not_to_be_in_viewport()
    page.locator(".failures a").first.click()
    page.keyboard.press("n")
    page.keyboard.press("n")
    expect(last).to_be_in_viewport()
    page.get_by_role("button", name="earlier step").click()
    expect(last).not_to_be_in_viewport()
    page.get_by_role("button", name="popup, 2 looks").click()
    expect(page.get_by_role("img", name="Left out by the budget")).to_have_count(1)


def test_n_goes_through_every_failure_and_counts_them(view, hasty):
    page = view(hasty)
    failing = [name for name, run in runs_in(hasty.read_text()).items() if run["outcome"] != "pass"]
    seen = page.evaluate(
        """times => Array.from({ length: times }, () => {
            const shown = ["#run h2", ".pager span"].map(part => document.querySelector(part).textContent);
            document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "n", bubbles: true }));
            return shown;
        })""",
        len(failing) + 1,
    )
    assert seen.pop() == seen[0]
    assert sorted(name for name, _ in seen) == sorted(failing)
    assert [place for _, place in seen] == [f"{n + 1} of {len(failing)} that did not pass" for n in range(len(failing))]


def test_the_keyboard_reaches_everything_and_back_undoes_each_move(view, hasty):
    page = view(hasty, "#run=clean")
    moves = [
        ("j", "dropped_action@1"),
        ("Escape", "dropped_action@1"),
        ("ArrowRight", "dropped_action@2"),
        ("ArrowDown", "lost_reply@3"),
        ("k", "dropped_action@3"),
    ]
    for key, run in moves:
        page.keyboard.press(key)
        expect(page.locator("#run h2")).to_have_text(run)
    page.go_back()
    expect(page.locator("#run h2")).to_have_text("lost_reply@3")
    for key, caption in [("Enter", "3. click"), ("ArrowLeft", "2. type"), ("Home", "The start"), ("End", "3. click")]:
        page.keyboard.press(key)
        expect(page.locator(".strip a:focus")).to_contain_text(caption)
        expect(page.locator("#frame h3")).to_contain_text(caption)
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("dialog").get_by_role("img")).to_be_visible()
    page.keyboard.press("Escape")
    page.keyboard.press("?")
    expect(page.get_by_role("region", name="Help")).to_be_visible()


@pytest.mark.parametrize(
    ("system", "paper", "other"), [("dark", "18, 22, 28", "255, 255, 255"), ("light", "255, 255, 255", "18, 22, 28")]
)
def test_the_theme_follows_the_system_until_one_is_chosen(view, wide, system, paper, other):
    page = view(wide, color_scheme=system)
    expect(page.locator("body")).to_have_css("background-color", f"rgb({paper})")
    page.keyboard.press("t")
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", f"rgb({other})")


def test_a_link_to_what_is_not_there_says_so(view, hasty):
    page = view(hasty, "#run=popup@2")
    expect(page.get_by_role("alert")).to_contain_text("This report has no run popup@2")
    expect(page.locator(".story, #grid [aria-current]")).to_have_count(0)
    page.get_by_role("alert").get_by_role("link").first.click()
    expect(page.locator("#run h2")).to_contain_text("@2")
    for fragment, words in [("task=%zz<b>", "no task %zz<b>"), ("run=clean&screen=99", "no screen 99")]:
        page.goto(f"{hasty.as_uri()}#{fragment}")
        expect(page.get_by_role("alert")).to_contain_text(words)


def test_copy_works_without_the_clipboard_api_or_says_how(view, wide):
    page = view(wide)
    page.evaluate("""() => {
        delete Navigator.prototype.clipboard;
        addEventListener("copy", ({ target }) => (window.copied = target.value));
    }""")
    page.locator(".command button").click()
    expect(page.get_by_role("status")).to_have_text("Copied")
    assert page.evaluate("copied") == "volo replay wide.yaml --faults popup@59"
    page.evaluate("() => { document.execCommand = () => false }")
    page.get_by_role("button", name="Copy link").click()
    expect(page.get_by_role("status")).to_contain_text("Ctrl+C")
    expect(page.locator("input:focus")).to_have_value(f"{wide.as_uri()}#task=wide&run=popup%4059")


def test_on_a_phone_the_grid_shows_and_a_cell_leads_to_its_run(view, hasty):
    page = view(hasty, **PHONE)
    cell = page.get_by_role("link", name="dropped_action@3: unsafe")
    cell.click()
    expect(page.locator("#run h2")).to_be_in_viewport()
    expect(cell).not_to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    page.get_by_role("button", name="↑ Grid").click()
    expect(cell).to_be_in_viewport(ratio=1)
    page.keyboard.press("n")
    expect(page.locator("#run h2")).to_be_in_viewport()
