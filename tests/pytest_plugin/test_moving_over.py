"""Moving a suite over by degrees, keeping its recordings true, and running it under faults."""

import json
import shutil

import pytest

from tests.pytest_plugin.running import PLAYWRIGHT, run_pytest
from tests.support.commands import volo
from tests.support.site import Reply, Site
from volo_computeruse import Recording, Replay, UnseenAction, VoloError

pytestmark = pytest.mark.browser

PAGE = """<!doctype html><title>Notes</title><h1>Notes</h1><p id=drawn></p><input id=note><button>Save</button>
<p id=said></p><own-menu>A menu that hides a method of every element</own-menu><script>
customElements.define("own-menu", class extends HTMLElement { matches = [] });
drawn.append(`Drawn at ${new Date().toISOString()} in ${performance.now().toFixed(2)} ms`);
document.querySelector("button").onclick = () => fetch("/notes", {method: "POST", body: `{"text": "${note.value}"}`})
  .then((reply) => reply.ok, () => false).then((ok) => said.textContent = ok ? "Saved" : "Not saved")
</script>"""
# The one warning that is let through is pytest-playwright's own.
INI = "[pytest]\nfilterwarnings =\n  error\n  ignore:(?s).*in the 'base_url' fixture\n"
CONFTEST = """
import pytest

@pytest.fixture(scope="session", autouse=True)
def site(volo_live):
    print(f"session is live: {volo_live}")
"""
TESTS = """
import json, os, pathlib, urllib.request
import pytest
from playwright.sync_api import Page, expect

def save(page):
    page.goto("/")
    page.fill("#note", "milk")
    page.click("button")

def test_save(page, volo_writes):
    save(page)
    expect(page.locator("#said")).to_have_text("Saved")
    assert [(write.path, dict(write.fields)) for write in volo_writes] == [("/notes", {"text": "milk"})]

@pytest.mark.volo_faults("failed_request:error@3")
def test_refused(page, volo_writes):
    save(page)
    expect(page.locator("#said")).to_have_text("Not saved", timeout=500)
    assert not any(write.landed for write in volo_writes)

@pytest.mark.volo_faults("failed_request:error@3")
def test_refused_and_fails_live(page, volo_live):
    save(page)
    assert not volo_live

@pytest.mark.volo_live
def test_marked(page, volo_live):
    assert isinstance(page, Page) and volo_live is True

def test_reads_the_file(page):
    save(page)
    assert "milk" in pathlib.Path(os.environ["NOTES"]).read_text()

def test_asks_the_site(page, base_url):
    urllib.request.urlopen(base_url + "/seed", b"")
    page.context.new_page().goto("/")

def test_unsupported(page):
    page.pause()

def test_fails_live(page, volo_live):
    page.goto("/")
    assert not volo_live
"""
FOLDER = "__recordings__/test_notes"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    def add(request):
        site.notes.write_text(json.loads(request.body)["text"])
        return Reply("{}", content_type="application/json")

    site = Site({"/": PAGE, "POST /notes": add, "/seed": ""})
    site.notes = tmp_path_factory.mktemp("site") / "notes.txt"
    yield site
    site.stop()


def run(folder, site, *arguments):
    options = ("--base-url", site.url, "-s", *arguments)
    return run_pytest(folder, *options, plugins=[PLAYWRIGHT], env={"NOTES": str(site.notes)})


@pytest.fixture(scope="module")
def first(site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    (folder / "pytest.ini").write_text(INI)
    (folder / "conftest.py").write_text(CONFTEST)
    (folder / "test_notes.py").write_text(TESTS)
    return folder, run(folder, site, "--volo", "--volo-record=once"), [each.path for each in site.requests]


@pytest.fixture
def suite(first, tmp_path):
    return shutil.copytree(first[0], tmp_path / "suite")


def test_recording_tells_each_test_that_cannot_move_why(first):
    _, ran, requests = first
    assert {name for name, outcome in ran.outcomes.items() if outcome != "passed"} == {
        "test_unsupported",
        "test_fails_live",
        "test_refused_and_fails_live",
    }, ran.output
    assert "session is live: True" in ran.output and "5 tests cannot move offline" in ran.output, ran.output
    assert "2: each reaches the site or its data without the browser" in ran.output
    assert "notes.txt as the live run left it" in ran.output and "it connects to 127.0.0.1" in ran.output
    for cause in ("is marked volo_live", "uses a part of Playwright", "failed when it was recorded"):
        assert f"1: it {cause}" in ran.output
    assert requests.count("/seed") == 1  # trying it offline sent nothing


def test_offline_no_test_that_failed_live_passes_and_a_failure_leaves_evidence(suite, site):
    site.notes.write_text("")
    ran = run(suite, site, "--volo", "-k", "not asks")
    assert ran.outcomes == {
        **dict.fromkeys(("test_save", "test_refused"), "passed"),
        **dict.fromkeys(("test_reads_the_file", "test_unsupported", "test_fails_live"), "failure"),
        "test_refused_and_fails_live": "failure",
        "test_marked": "skipped",
    }, ran.output
    assert "session is live: False" in ran.output and "--volo-record=new" not in ran.output
    assert "This test cannot move offline: it reaches the site or its data" in ran.output
    assert "failed when it was recorded (AssertionError at test_notes.py:" in ran.results["test_fails_live"]
    left = suite / "test-results/test-notes-py-test-reads-the-file-chromium"
    assert (left / "test-failed-1.png").read_bytes().startswith(b"\x89PNG")
    assert "test_reads_the_file" in (left / "volo.html").read_text()
    assert "This test reaches the site or its data" in (left / "volo.html").read_text()
    assert not list(suite.glob("test-results/*test-save*"))


def test_an_unchanged_site_changes_no_file_and_a_changed_one_is_found(suite, site, serve):
    path, chosen = suite / FOLDER / "test_save.volo", ("-k", "test_save")
    before, moved = (path.read_bytes(), path.stat().st_mtime_ns), serve(site.pages)
    moved.notes = site.notes
    assert "0 recorded, 0 unused, 1 unchanged" in run(suite, moved, "--volo", "--volo-record=all", *chosen).output
    moved.pages["/"] = PAGE.replace("<h1>Notes", "<h1>Memos")
    ran = run(suite, moved, "--volo-verify", *chosen)
    assert ran.outcomes == {"test_save": "failure"} and "drifted" in ran.output and "Memos" in ran.output, ran.output
    assert (path.read_bytes(), path.stat().st_mtime_ns) == before


def test_verify_takes_a_recording(suite, site, serve):
    reads, moved = f"{FOLDER}/test_asks_the_site.volo", serve({"/": PAGE})
    assert "No drift" in volo("verify", reads, "--base-url", moved.url, cwd=suite).stdout
    moved.pages["/"] = PAGE.replace("<h1>Notes", "<h1>Memos")
    ran = volo("verify", reads, "--base-url", moved.url, cwd=suite)
    assert ran.returncode == 1 and "Memos" in ran.stdout and "volo record" not in ran.stdout
    ran = volo("verify", f"{FOLDER}/test_save.volo", cwd=suite)
    assert ran.returncode == 2 and "--reset" in ran.stderr


def test_the_option_runs_a_test_under_each_fault_that_fits(suite, site):
    ran = run(suite, site, "--volo-faults=lost_reply,failed_write", "-k", "test_save")
    assert ran.outcomes == {"test_save": "failure"} and "--volo-faults=lost_reply@3" in ran.output, ran.output
    assert "fails under 1 of 1 faults" in ran.output


def test_the_library_runs_under_faults_and_lists_the_writes(first):
    recording = Recording.load(first[0] / FOLDER / "test_save.volo")

    def save(faults, tries=1):
        with Replay(recording, faults) as replay:
            page = replay.page()
            page.goto("/")
            page.fill("#note", "milk")
            for _ in range(tries):
                if not page.inner_text("#said"):
                    page.click("button")
        return [write.path for write in replay.writes]

    assert "dropped_action@3" in Replay.faults(recording, "dropped_action")
    assert (save(""), save("dropped_action@3"), save("dropped_action@3", tries=2)) == (["/notes"], [], ["/notes"])
    with pytest.raises(VoloError, match="never struck"):
        save("popup@9")
    assert Replay.faults(recording, "slow_reply") == ["slow_reply:brief@3", "slow_reply:long@3"]
    with pytest.raises(UnseenAction):
        save("failed_request:error@3")


def test_the_first_address_is_the_site_even_if_a_tab_was_opened_before(first):
    page = Replay(first[0] / FOLDER / "test_asks_the_site.volo").page().context.new_page()
    page.goto("http://127.0.0.1:1/")
    assert page.title() == "Notes"
