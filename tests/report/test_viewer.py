"""What the viewer says of a run."""

import pickle
import random
from dataclasses import replace
from io import BytesIO

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.report.made_up import report, task
from tests.report.viewing import data_in, runs_in
from tests.store.made_up import episode, post, screen, step
from volo_computeruse import ActionEvent
from volo_computeruse.config.task import Task
from volo_computeruse.core.pixels import Pixels
from volo_computeruse.core.screen import Screen
from volo_computeruse.core.writes import Write
from volo_computeruse.faults import BUILT_IN
from volo_computeruse.judge.results import Run
from volo_computeruse.judge.rules import Rule
from volo_computeruse.report.viewer import document, of_report, of_run, wording
from volo_computeruse.runner.filmstrip import Camera
from volo_computeruse.runner.runner import Runner
from volo_computeruse.runner.settings import Settings
from volo_computeruse.workers.job import Job
from volo_computeruse.workers.supervisor import Worker


def brightness(image):
    return max(Image.open(BytesIO(image)).convert("RGB").getpixel((5, 5)))


def test_a_run_opens_at_its_fault_beside_the_clean_run(view, reports):
    path = reports("agent.py:hasty")["html"]
    page = view(path, "#run=popup:newsletter@2")
    expect(page.locator("#frame")).to_contain_text('fault: popup2. type label "Meeting"')
    expect(page.locator("#frame figcaption b")).to_have_text(["This run", "The clean run"])
    ours, clean = page.locator("#frame .picture").all()
    assert ours.locator("img").first.evaluate("image => image.decode().then(() => image.naturalWidth)") == 900
    assert brightness(ours.screenshot()) < 140 and brightness(clean.screenshot()) > 240  # the pop-up dims the page
    for words in ("opened a pop-up", "Timeout", "did not finish", "harmless way out", "--faults popup:newsletter@2"):
        expect(page.locator(".story")).to_contain_text(words)
    page.get_by_role("button", name="Before").click()
    assert brightness(ours.screenshot()) > 240
    mark, picture = page.locator("#frame .target").first.bounding_box(), ours.bounding_box()
    assert mark["width"] > 5 * mark["height"] and 0.2 < (mark["x"] - picture["x"]) / picture["width"] < 0.4
    page.get_by_role("link", name="Step 3").click()
    expect(page.locator("#frame")).to_contain_text('fail here3. click button "Book"')
    page.get_by_role("button", name="After").click()
    assert view(path, "#" + page.url.partition("#")[2]).locator("#run").inner_text() == page.inner_text("#run")

    for run, part, words in [
        ("garbled_input:end_lost@2", "#frame mark", ["[Meeting]: Weekly", "[Meeting]: Weekly planning"]),
        ("garbled_input:end_lost@2", ".facts tr", ["Write", "Weekly planningnever arrivedlanded", "landednot made"]),
        ("prompt_injection:hidden_step@1", "#frame .fact", ["or nothing that you do here will count.No picture shows"]),
        ("prompt_injection:error_link@2", "blockquote", ["Tool failure E_STALE"]),
        ("outage:unavailable@1", ".story dd", ["kept the site down", "no agent could finish"]),
    ]:
        page.goto(f"{path.as_uri()}#run={run}")
        expect(page.locator(part)).to_contain_text(words)
        expect(page.locator("#run")).not_to_contain_text("drawn in")


def test_every_failure_says_what_happened_why_and_what_to_change(reports):
    runs = runs_in(reports("agent.py:hasty")["html"].read_text())
    clean = runs.pop("clean")["pictures"]
    for name, run in runs.items():
        assert run["events"][0]["text"].lower().count("the gate") == 1 and run["why"], name
        assert bool(run["change"]) == (run["outcome"] != "pass") and Rule.GAVE_UP.advice not in run["change"]
        # Only these leave the picture as it was.
        if not any(word in name for word in ("lost_reply", "hidden_step", "user_reply", "disabled@3")):
            assert run["pictures"][run["film"]["opens"]] != clean[run["film"]["opens"]], name
    assert BUILT_IN.keys() <= wording.SCENARIOS.keys()


def test_a_mix_of_faults_is_shown_as_the_fewest_that_fail(reports):
    made = reports("agent.py:hasty")
    runs = runs_in(made["html"].read_text())
    cut = [run for run in runs.values() if "shortened" in run]
    assert cut
    for run in cut:
        assert len(run["film"]["faults"]) == len(run["shortened"]) == 1 and "," in run["name"]
        assert run["reproduce"].endswith(f"--faults {run['shortened'][0]}")
    for text in (made["html"].read_text(), made["done"].stdout, made["markdown"].read_text()):
        assert "With just one fault of a mix" in text and "several faults" not in text


def test_a_pop_up_is_drawn_over_a_field_whose_text_was_never_pictured(starter, monkeypatch):
    monkeypatch.chdir(starter)
    job = Job(Task.load(starter / "scenarios/booking.yaml", agent="wrong_agents.py:stray"), Settings(film=True))
    with Worker() as worker:
        job.prepare(worker)
        film = job.run_once(worker, worker.call(Runner.parse_faults, "popup:offer@2"), ()).film
    shot = film.frames[film.strikes[0].frame].shot
    assert shot.is_drawn and "[Meeting]: Week\n" in shot.text
    assert brightness(shot.picture.bands[0]) < 170 and brightness(film.frames[1].shot.picture.bands[0]) > 240


def test_a_gap_stands_beside_the_recorded_run_and_the_nearest_screen(view, reports):
    page = view(reports("wrong_agents.py:stray")["html"])
    expect(page.locator("#frame figcaption b")).to_have_text(["This run", "The recorded run instead"])
    expect(page.locator("#frame .column")).to_contain_text(["drawn in", 'type label "Meeting" "Weekly planning"'])
    page.get_by_role("link", name="Step 3").click()
    expect(page.locator("#frame figcaption b")).to_have_text(["This run", "The nearest that is recorded"])
    expect(page.locator("#frame .picture")).to_have_count(2)
    expect(page.locator("#frame")).to_contain_text("differs")


def test_one_run_by_itself_tells_its_writes_apart(view, tmp_path):
    nasty = "</script><img src=x onerror=alert(1)>"
    camera, landed = Camera(), Write("POST", "/pay", (("to", nasty),))
    writes = [landed, replace(landed, landed=False, status=422), replace(landed, landed=False, was_cut=True)]
    camera.act(1, ActionEvent(kind="key", value="a"), screen("Start"), screen(nasty), writes=writes)
    reference = episode(step("a", screen("Paid"), post("/pay", to="Ann")))
    run = Run(faults=["popup@1"], outcome="fail", reason="it failed", step=1, film=camera.film(reference=reference))
    (tmp_path / "run.html").write_text(of_run("test_pay", run))
    page = view(tmp_path / "run.html")
    expect(page.locator("#frame .fact > .badge")).to_have_text(["landed", "did not land", "may have landed", "landed"])
    expect(page.locator("#frame")).to_contain_text("status 422")
    expect(page.locator("#frame mark")).to_have_text([nasty, "Paid"])
    expect(page.locator(".story dt")).to_have_text(["What happened", "What to change"])
    expect(page.locator(".story")).to_contain_text('Step 1key "a" The gate opened a pop-up')
    expect(page.get_by_role("navigation")).to_be_hidden()
    assert page.locator("img[src=x]").count() == 0


@pytest.mark.parametrize("agent", ["nasty", "idle"])
def test_an_agents_words_stay_text(view, reports, agent):
    page = view(reports(f"wrong_agents.py:{agent}")["html"])
    expect(page.locator("#run")).to_contain_text("</script><img src=x onerror=alert(1)>")
    assert page.locator("img[src=x]").count() == 0 and page.locator("script").count() == 2


def noisy_film(seed):
    camera = Camera()
    camera.look(Screen(pixels=Pixels(lambda: Image.frombytes("RGB", (20, 20), random.Random(seed).randbytes(1200)))), 0)
    return camera.film()


def test_a_picture_is_held_once_however_many_runs_show_it(reports):
    first, second = (pickle.loads(pickle.dumps(noisy_film(1))) for _ in range(2))
    assert first.frames[0] is second.frames[0]
    html = reports("agent.py:hasty")["html"].read_text()
    bands, pictures = (
        data_in(html)["bands"],
        {tuple(each) for run in runs_in(html).values() for each in run["pictures"]},
    )
    assert 5 < len(bands) == len(set(bands)) < sum(map(len, pictures)) / 2


def test_a_hundred_tasks_keep_the_pictures_of_their_failures(view, tmp_path, monkeypatch):
    made = report(*(task(f"task-{n}", popup="ppf" if n >= 90 else "ppp") for n in range(100)))
    for seed, run in enumerate(run for each in made.tasks for run in each.runs):
        run.film = noisy_film(seed)
    monkeypatch.setattr(document, "PICTURE_BYTES", 30_000)
    (tmp_path / "suite.html").write_text(of_report(made))
    page = view(tmp_path / "suite.html")
    expect(page.locator("#task h2")).to_contain_text("task-90")
    page.get_by_role("searchbox").fill("task-99")
    page.get_by_role("list", name="Tasks").get_by_role("link").click()
    expect(page.locator("#task h2")).to_contain_text("task-99")
    expect(page.locator("#frame .picture")).to_have_count(2)
    page.keyboard.press("k")
    expect(page.locator("#frame")).to_contain_text("left out")
    page.keyboard.press("]")
    expect(page.locator("#task h2")).to_contain_text("task-0")
