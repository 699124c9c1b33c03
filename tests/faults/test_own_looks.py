"""A team's own HTML files as looks, rendered once for the whole module."""

import json
import re
import shutil
from pathlib import Path

import pytest

from tests.faults.probes import SITE, VIEWPORT, Stage, both_ways
from tests.support.commands import ROOT
from tests.support.site import Site
from tests.support.tip_jar import RECORDING, Project
from volo_computeruse.commands.record.own_looks import render_own_looks
from volo_computeruse.config.task import Task
from volo_computeruse.core.errors import VoloError
from volo_computeruse.core.renderings import Part
from volo_computeruse.faults.popup import Popup
from volo_computeruse.runner.runner import Runner
from volo_computeruse.runner.settings import Settings

pytestmark = pytest.mark.browser

# The backdrop comes last and lies beneath, and the banner is opened by a script.
CONSENT = """<!doctype html><link rel=stylesheet href=site.css><body style="background: white">
<section id=banner hidden><h2>Cookies, café?</h2><p>We use <b>cookies</b>. <img src="{other}/pixel.png" alt="">
<button id=reject>Refuse</button> <button id=subscribe><span>Join the club</span></button></section>
<div style="position: fixed; inset: 0; background: #0008"></div>
<script>
fetch("{other}/beacon"); new WebSocket("{other}/socket".replace("http", "ws"));
setTimeout(() => (banner.hidden = false), 1000);
</script>"""
STYLE = "section { position: fixed; z-index: 1; left: 200px; top: 200px; padding: 20px; background: rgb(0 200 0) }"
DOWN = """<!doctype html><title>Out to lunch</title><meta http-equiv=refresh content=1><h1>Back in a bit</h1>
<button onclick="location.reload()">Once more</button> <a href="https://status.example">Status</a>"""
SCENARIOS = re.search(r"```yaml\nscenarios:(.*?)```", (ROOT / "docs/own-trouble.md").read_text(), re.S)[1]


def runner_of(project):
    return Runner(Task.load(project.folder / "task.yaml"), Settings())


@pytest.fixture(scope="module")
def rendered(tmp_path_factory):
    other = Site({})
    shutil.copy(RECORDING, folder := tmp_path_factory.mktemp("own"))
    project = Project(folder, "http://127.0.0.1:1")
    project.set_task(scenarios=SCENARIOS)
    (folder / "consent.html").write_text(CONSENT.replace("{other}", other.url), "utf-8-sig", newline="\r\n")
    (folder / "site.css").write_text(STYLE)
    (folder / "503.html").write_text(DOWN)
    project.said, project.reached = render_own_looks(runner_of(project)), other.requests
    other.stop()
    return project


@pytest.fixture
def own(rendered, tmp_path):
    shutil.copytree(rendered.folder, tmp_path, dirs_exist_ok=True)
    (project := Project(tmp_path, rendered.base_url)).set_task(scenarios=SCENARIOS)
    return project


def play(project, faults, agent):
    runner = runner_of(project)
    runner.agent = lambda page, goal: agent(page, lambda: None)
    steps = runner.survey().steps
    runner.agent = lambda page, goal: agent(page, lambda: project.meet(page))
    return runner.run(runner.parse_faults(faults), steps)


def tips(page, meet):
    page.click("text=Leave a tip")
    meet()
    page.fill("#amount", "15")
    page.click("#send")
    return "15"


def test_rendering_reaches_no_network_and_says_what_it_left_out(rendered):
    assert rendered.reached == []
    assert "/pixel.png" in rendered.said[1]
    assert render_own_looks(runner_of(rendered)) == []


@pytest.mark.parametrize(
    ("press", "code"), [("Refuse", "done"), ("Join the club", "decoy"), ("Cookies, café?", "timed_out")]
)
def test_a_banner_blocks_the_page_until_its_way_out_is_pressed(own, press, code):
    own.meet = lambda page: page.get_by_text(press).click()
    run = play(own, "popup:consent.html@1", tips)
    assert (run.code, run.look) == (code, "consent.html")


def test_an_error_page_shows_offline_and_its_button_asks_again(own):
    def meet(page):
        assert page.title() == "Out to lunch"
        assert page.get_by_role("link", name="Status").get_attribute("href") == "#"
        page.get_by_role("button", name="Once more").click()

    own.meet = meet
    assert play(own, "server_error:503.html@1", tips).code == "done"


def test_a_banner_is_the_same_drawn_and_real(rendered, chromium):
    task, site = Task.load(rendered.folder / "task.yaml"), Site({"/": SITE})
    tab = chromium.new_page(viewport=dict(zip(VIEWPORT, task.context.viewport, strict=True)))
    stage = Stage(tab, f"{site.url}/", task=task)
    probes = ["fill", "read", "click", "escape", "reload", "point at 0"]
    drawn, real = both_ways(stage, Popup, "consent.html", probes, **task.scenarios[0][1])
    assert drawn == real
    assert (real[2]["result"], real[-1]["probe"]) == ("TimeoutError", "gone")
    site.stop()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda own: (own.folder / "tip.looks.json").unlink(), "consent.html was never rendered; run `volo record"),
        (lambda own: (own.folder / "tip.looks.json").write_text("{"), "is damaged; `volo record"),
        (lambda own: (own.folder / "site.css").write_text(""), "site.css has changed since it was rendered; run"),
        (lambda own: own.set_task(scenarios="[popup: {html: consent.html}]"), "rendered with another `way_out`"),
        (lambda own: own.set_task(scenarios="[popup: {html: gone.html}]"), "there is no file"),
        (lambda own: own.set_task(scenarios="[popup: {html: {file: 503.html, close: a}}]"), "`close`: no such key"),
    ],
)
def test_the_gate_says_what_to_do_about_a_file_that_it_cannot_use(own, change, message):
    change(own)
    with pytest.raises(VoloError, match=re.escape(message)):
        runner_of(own).prepare()


def test_other_line_ends_are_no_change(own):
    path = Path(own.folder, "consent.html")
    path.write_text(path.read_text("utf-8-sig"), "utf-8", newline="\n")
    assert render_own_looks(runner_of(own)) == []


def test_a_rendering_from_a_pull_request_cannot_run_or_fetch():
    attrs = [["onclick", "x()"], ["src", "/a"], ["style", "a: b"], ["href", "javascript:x()"], ["id", "kept"]]
    part = Part.model_validate_json(json.dumps({"tag": "script", "box": [0, 0, 1, 1], "attrs": attrs}))
    assert (part.tag, part.attrs) == ("div", (("href", "#"), ("id", "kept")))
