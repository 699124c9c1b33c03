"""The pytest plugin's modes, gaps, settings and summary."""

import shutil

import pytest

from tests.pytest_plugin.running import PLAYWRIGHT, WITHOUT_PLAYWRIGHT, XDIST, run_pytest
from tests.support.commands import ROOT
from tests.support.site import Site
from volo_computeruse import Recording

TOKEN = "s3cret-token"
PAGE = """<!doctype html><title>Shop</title><p id=clock></p><p id=luck></p><input id=token><h1 data-qa=said></h1>
<button onclick="said('red')">Red</button><button onclick="said('blue')">Blue</button><script>
said = (word) => document.querySelector("h1").textContent = word; clock.append(Date.now()); luck.append(Math.random())
</script>"""
INI = "[pytest]\nvolo_mask = p#clock\nvolo_secrets = SHOP_TOKEN\nvolo_test_id_attribute = data-qa\n"
HEADER = """
import os
import pytest
from volo_computeruse import expect

pytestmark = pytest.mark.volo(mask=["#luck"], secrets=["SHOP_PIN"])
TOKEN = os.environ["SHOP_TOKEN"]

@pytest.fixture
def page(page):
    page.goto("/")
    return page
"""
TESTS = """
def test_colour(page):
    page.click("text=Red")
    expect(page.get_by_test_id("said")).to_have_text("red")

class TestLogin:
    @pytest.mark.parametrize("who", ["ann", "A/B"])
    def test_token(self, page, who):
        page.fill("#token", TOKEN)
        page.fill("#token", os.environ["SHOP_PIN"])
        assert page.input_value("#token") == os.environ["SHOP_PIN"]
"""
SECRETS = {"SHOP_TOKEN": TOKEN, "SHOP_PIN": "pin-0123456"}
COLOUR = "__recordings__/test_shop/test_colour.volo"


@pytest.fixture(scope="module")
def site():
    site = Site({"/": PAGE})
    yield site
    site.stop()


@pytest.fixture(scope="module")
def recorded(site, tmp_path_factory):
    """A suite that was recorded without pytest-playwright."""
    folder = tmp_path_factory.mktemp("recorded")
    (folder / "pytest.ini").write_text(INI)
    (folder / "test_shop.py").write_text(HEADER + TESTS)
    ran = record(folder, site, "once", "-Werror")
    assert ran.status == 0 and "0 replayed, 3 recorded" in ran.output, ran.output
    return folder


@pytest.fixture
def suite(recorded, tmp_path):
    return shutil.copytree(recorded, tmp_path / "suite", ignore=shutil.ignore_patterns("__pycache__"))


def record(folder, site, mode, *arguments, secrets=SECRETS):
    return run_pytest(
        folder, "--volo", f"--volo-record={mode}", *arguments, env=secrets | {"PYTEST_BASE_URL": site.url}
    )


def add_tests(suite, source):
    """Each of them starts from the recording of test_colour."""
    (suite / "test_shop.py").write_text(HEADER + TESTS + source)
    for name in (part.partition("(")[0] for part in source.split("def test_")[1:]):
        shutil.copy(suite / COLOUR, suite / COLOUR.replace("colour", name))


def test_without_the_option_nothing_is_imported_or_taken_over(tmp_path):
    (tmp_path / "scenarios").mkdir()
    (tmp_path / "scenarios/task.yaml").write_text("goal: none")
    (tmp_path / "test_inert.py").write_text("""
import sys, pytest

@pytest.mark.volo(mask=["#clock"])
def test_imports():
    assert {name for name in sys.modules if "volo" in name} == {"volo_computeruse", "volo_computeruse.pytest_plugin"}

def test_page(page): pass
def test_writes(volo_writes): pass

@pytest.fixture(scope="session")
def site(volo_live):
    return volo_live

def test_live(site, volo_live):
    assert site is volo_live is True

@pytest.mark.volo_faults("popup@1")
def test_written_for_a_fault(): pass
""")
    ran = run_pytest(tmp_path, "--strict-markers", cold=True)
    skipped = dict.fromkeys(("test_writes", "test_written_for_a_fault"), "skipped")
    assert ran.outcomes == {"test_imports": "passed", "test_live": "passed", "test_page": "error", **skipped}
    assert "'page' not found" in ran.output
    assert "needs --volo" in run_pytest(tmp_path, "--volo-record=all").output


@pytest.mark.browser
def test_replay_needs_no_playwright_site_or_secret(suite, site):
    site.requests.clear()
    ran = run_pytest(suite, "--volo", prelude=WITHOUT_PLAYWRIGHT)
    assert ran.status == 0 and "3 replayed, 0 recorded, 0 unused" in ran.output, ran.output
    assert not site.requests
    logins = [Recording.load(path) for path in suite.glob("__recordings__/test_shop/TestLogin.test_token*")]
    typed = [[event.value for event in each.events if event.kind == "type"] for each in logins]
    assert typed == [["<secret:SHOP_TOKEN>", "<secret:SHOP_PIN>"]] * 2


@pytest.mark.browser
def test_a_recording_does_not_serve_a_test_that_asks_for_another_context(suite):
    add_tests(suite, "\n@pytest.mark.browser_context_args(locale='de-DE')\ndef test_german(page): pass\n")
    ran = run_pytest(suite, "--volo", "-k", "german")
    assert ran.status == 1 and "the default context, and the test now asks for locale=de-DE" in ran.output, ran.output


@pytest.mark.browser
def test_xdist_another_port_and_unused_recordings(suite):
    moved = "\ndef test_moved(page, base_url):\n    assert page.url == base_url + '/' == 'http://127.0.0.1:1/'\n"
    add_tests(suite, moved)
    shutil.copy(suite / COLOUR, suite / COLOUR.replace("colour", "renamed"))
    shutil.copytree(
        suite / "__recordings__/test_shop",
        suite / "__recordings__/test_gone",
        ignore=shutil.ignore_patterns("Test*", "*ed.volo"),
    )
    ran = run_pytest(
        suite, "--volo", "-n2", "--base-url=http://127.0.0.1:1", "-k", "not ann", plugins=[PLAYWRIGHT, XDIST]
    )
    assert ran.status == 0 and "3 replayed, 0 recorded, 2 unused" in ran.output, ran.output
    assert "no test uses __recordings__/test_gone/test_colour.volo" in ran.output
    assert "no test uses __recordings__/test_shop/test_renamed.volo" in ran.output
    assert "1 replayed, 0 recorded, 1 unused" in run_pytest(suite, "--volo", "test_shop.py::test_colour").output


GAPS = """
def swallow(page):
    try:
        page.click("text=Blue")
    except Exception:
        pass

@pytest.fixture
def tidying(page):
    yield
    swallow(page)

def test_raised(page):
    page.click("text=Blue")

def test_swallowed(page):
    swallow(page)

@pytest.mark.xfail
def test_expected_to_fail(page):
    page.click("text=Blue")

def test_skipped(page):
    swallow(page)
    pytest.skip()

def test_in_teardown(page, tidying): pass
def test_damaged(page): pass
def test_missing(page): pass

@pytest.mark.volo(masks=["#luck"])
def test_misspelt(page): pass
"""


@pytest.mark.browser
def test_a_gap_always_fails_the_test_and_names_the_command(suite):
    add_tests(suite, GAPS)
    (suite / COLOUR.replace("colour", "missing")).unlink()
    (suite / COLOUR.replace("colour", "damaged")).write_bytes(b"cut")
    ran = run_pytest(suite, "--volo")
    for name in ("test_raised", "test_swallowed", "test_expected_to_fail", "test_skipped", "test_in_teardown"):
        assert ran.outcomes[name] in ("failure", "error"), ran.output
        assert f"`pytest --volo --volo-record=new test_shop.py::{name}`" in ran.output
    assert "--volo-record=once test_shop.py::test_missing" in ran.results["test_missing"]
    assert "--volo-record=all test_shop.py::test_damaged" in ran.results["test_damaged"]
    assert "only the keywords" in ran.results["test_misspelt"]


@pytest.mark.browser
def test_new_records_only_the_tests_that_meet_a_gap_and_refuses_a_contradiction(suite, site):
    add_tests(
        suite,
        """
def test_blue(page, volo_live):
    page.click("text=Blue")
    assert volo_live == ("PYTEST_BASE_URL" in os.environ)

def test_changed(page):
    page.click("text=Red")
    page.click("text=Blue")
""",
    )
    assert "4 replayed, 0 recorded" in record(suite, site, "once", "-k", "not changed").output
    ran = record(suite, site, "new", "-k", "not changed")
    assert ran.status == 0 and "3 replayed, 1 recorded" in ran.output and "4 passed" in ran.output, ran.output
    assert len(Recording.load(suite / COLOUR.replace("colour", "blue")).episodes) == 2
    assert run_pytest(suite, "--volo", "-k", "blue").status == 0

    changed = Site({"/": PAGE.replace("said('red')", "said('pink')")})
    ran = record(suite, changed, "new", "-k", "changed")
    changed.stop()
    assert ran.status == 1 and "contradicts the recording" in ran.output and "pink" in ran.output
    assert (suite / COLOUR.replace("colour", "changed")).read_bytes() == (suite / COLOUR).read_bytes()


@pytest.mark.browser
def test_all_records_again_unless_the_site_is_down_or_a_secret_unset(suite, serve):
    before = (suite / COLOUR).read_bytes()
    site = serve({"/": PAGE.replace("Shop", "New shop")})
    assert "variables set: SHOP_TOKEN, SHOP_PIN" in record(suite, site, "all", "-k", "colour", secrets={}).output
    (down := serve({})).stop()
    assert record(suite, down, "all", "-k", "colour").status == 1
    assert (suite / COLOUR).read_bytes() == before
    assert record(suite, site, "all", "-k", "colour").status == 0
    (episode,) = Recording.load(suite / COLOUR).episodes
    assert episode.steps[-1].after.title == "New shop"


@pytest.mark.slow
def test_task_files_are_tests(tmp_path):
    (scenarios := tmp_path / "scenarios").mkdir()
    task = (
        f"goal: Buy\nrecording: {ROOT}/recordings/checkout.volo\nexpect: {{text: Order placed}}\nscenarios: [clean]\n"
    )
    (scenarios / "careful.yaml").write_text(f"{task}agent: {ROOT}/examples/shop/agents.py:careful")
    (scenarios / "idle.yaml").write_text(f"{task}agent: {ROOT}/examples/controls.py:idle")
    (scenarios / "wrong.yaml").write_text(f"{task}agnet: x")
    (scenarios / "steps.flow.yaml").write_text("steps: []")
    (tmp_path / "other.yaml").write_text("{}")
    ran = run_pytest(tmp_path, "--volo", "-rA")
    assert "2 failed, 1 passed" in ran.output and "PASSED scenarios/careful.yaml::gate" in ran.output, ran.output
    assert "NO-SHIP: idle" in ran.output and "volo replay" in ran.output and "agnet" in ran.output
