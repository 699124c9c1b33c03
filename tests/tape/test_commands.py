"""`record`, `gate` and `replay` with an agent that calls a model, on a site in Chromium."""

import json
import shutil
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support.commands import ROOT, gate, runs_of, volo
from tests.support.model import KEY, Failure, Model
from tests.support.site import Site
from tests.tape.notes import careful, pages, write_task
from volo_computeruse import Recording

NO_KEYS = {"OPENAI_API_KEY": "", "ANTHROPIC_API_KEY": ""}
FAULTS = ["dropped_action"]


def succeeds(*arguments, **options):
    done = volo(*arguments, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return " ".join(done.stdout.split())


def taped(folder):
    return Recording.load(folder / "notes.volo").samples[0].model_dump()


def questions(model):
    return [json.dumps(ask.body) for ask in model.requests]


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """A task that writes and has no `reset`, so that the site sees one run. Both servers are then stopped."""
    folder, site = tmp_path_factory.mktemp("recorded"), Site(pages())
    with Model(careful) as model:
        task = write_task(folder, site.url, "without_an_sdk", scenarios=FAULTS, reset=None)
        output = succeeds("record", task, env=model.env)
    site.stop()
    return SimpleNamespace(folder=folder, site=site, calls=len(model.requests), output=output)


@pytest.fixture
def task(recorded, tmp_path, model):
    model.script = careful
    shutil.copytree(recorded.folder, tmp_path, dirs_exist_ok=True)
    return tmp_path / "notes.yaml"


def amend(task, **keys):
    task.write_text(json.dumps(json.loads(task.read_text()) | keys))


@pytest.mark.browser
@pytest.mark.parametrize("agent", ["with_streamed_messages", "with_async_responses"])
def test_a_recorded_agent_gates_with_no_site_model_or_key(tmp_path, serve, model, agent):
    model.script, site = careful, serve(pages())
    task = write_task(tmp_path, site.url, agent, scenarios=FAULTS)
    succeeds("record", task, env=model.env)
    paid = len(model.requests)
    site.stop()
    status, report = gate(tmp_path, task, "--base-url", "https://moved.test", env=model.env | NO_KEYS)
    assert (status, len(runs_of(report, "dropped_action")), len(model.requests)) == (0, 3, paid)
    assert (report["cost"]["usd"], report["cost"]["live_calls"]) == (0, 0)
    assert (report["cost"]["replayed_calls"], report["cost"]["replayed_tokens"]) == (19, 19 * 110)
    assert KEY not in repr(taped(tmp_path))


@pytest.mark.browser
def test_faults_are_taped_against_the_offline_page(recorded, task, model):
    assert sum(request.method == "POST" for request in recorded.site.requests) == 1
    assert recorded.output.index("3 of 3 runs") < recorded.output.index("Taping")
    assert f"{recorded.calls} live calls and {recorded.calls * 110:,} tokens" in recorded.output
    assert len(taped(task.parent)["calls"]) == recorded.calls and not list(task.parent.glob("*.journal"))
    assert "Cost: $0" in succeeds("record", task, env=model.env)
    assert model.requests == []


@pytest.mark.browser
def test_a_changed_prompt_is_a_gap_that_shows_the_difference(task, model):
    changed = model.env | {"PROMPT_SUFFIX": " Be quick."}
    status, report = gate(task.parent, task, env=changed)
    (run,) = runs_of(report, "clean")
    assert (status, run["outcome"]) == (3, "gap")
    assert "- messages[0].content: You keep notes.\n" in run["gap"] and "You keep notes. Be quick." in run["gap"]
    assert model.requests == []


@pytest.mark.browser
def test_model_live_tries_a_new_prompt_at_a_price_and_keeps_the_tape(task, model):
    amend(task, model={"prices": {"gpt-*": {"input": 10, "output": 100}}})
    before = (task.parent / "notes.volo").read_bytes()
    status, report = gate(task.parent, task, "--model", "live", env=model.env | {"PROMPT_SUFFIX": "!"})
    cost = report["cost"]
    assert (status, cost["live_calls"], cost["replayed_calls"]) == (0, len(model.requests), 0)
    assert cost["usd"] == pytest.approx(len(model.requests) * 0.002) and len(model.requests) == 19
    assert (task.parent / "notes.volo").read_bytes() == before


@pytest.mark.browser
def test_the_limit_holds_across_workers(task, model):
    status, report = gate(task.parent, task, "--model", "live", "--max-model-calls", 11, "--jobs", 2, env=model.env)
    assert (status, len(model.requests), report["cost"]["live_calls"], report["cost"]["usd"]) == (3, 11, 11, None)


@pytest.mark.browser
def test_what_a_crashed_agent_spent_is_reported(task, model):
    agent = Path(__file__).with_name("agents.py:heedless")
    status, report = gate(task.parent, task, "--model", "live", "--agent", agent, env=model.env | {"DIE": "1"})
    assert (status, report["cost"]["live_calls"], report["cost"]["live_tokens"]) == (1, 1, 110)


@pytest.mark.browser
def test_a_model_that_is_down_does_not_pass_for_noticing_an_outage(task, model):
    model.script = lambda ask: Failure(500) if "503" in ask.last.partition("titled")[2] else careful(ask)
    done = volo("replay", task, "--faults", "outage@1", "--model", "live", env=model.env)
    assert done.returncode == 3 and "the model gave no answer" in done.stdout


@pytest.mark.browser
def test_refreshing_resumes_and_replaces_the_tape_only_when_whole(recorded, task, model):
    old, changed = taped(task.parent), model.env | {"PROMPT_SUFFIX": "!"}
    assert volo("record", task, "--model", "live", "--max-model-calls", 7, env=changed).returncode == 3
    assert (len(model.requests), taped(task.parent)) == (7, old)
    succeeds("record", task, "--model", "live", env=changed)
    assert len(set(questions(model))) == len(model.requests) == len(taped(task.parent)["calls"]) == recorded.calls
    assert "notes.!" in taped(task.parent)["parts"][2]


@pytest.mark.browser
def test_a_reference_cut_short_resumes_without_paying_twice(tmp_path, serve, model):
    model.script = lambda ask: Failure(500) if len(model.requests) == 3 else careful(ask)
    task = write_task(tmp_path, serve(pages()).url, "with_a_child_process")
    stopped = volo("record", task, "--max-model-calls", 1, env=model.env)
    assert (stopped.returncode, len(model.requests)) == (3, 1) and "1 live call" in stopped.stdout
    broken = volo("record", task, env=model.env)
    assert broken.returncode == 2 and "status 500" in broken.stderr and not (tmp_path / "notes.volo").exists()
    succeeds("record", task, env=model.env)
    assert (len(model.requests), len(taped(tmp_path)["calls"])) == (5, 4)


@pytest.mark.browser
def test_a_prompt_that_never_repeats_stops_record_before_the_faults(task, model):
    amend(task, agent=str(Path(__file__).with_name("agents.py:with_the_time")))
    done = volo("record", task, env=model.env)
    assert (done.returncode, len(model.requests)) == (3, 4) and "ignore" in done.stdout
    amend(task, model={"ignore": r"It is \S+"}, scenarios=["clean"])
    assert volo("gate", task, env=model.env).returncode == 0


@pytest.mark.browser
def test_pictures_masks_and_secrets_match_offline_and_on_the_site(tmp_path, serve, model):
    visits, secret = count(1000), "a private note"
    clocked = {
        path: (lambda _, html=html: f"{html}<p id=clock>Visit {next(visits)}</p>") if isinstance(html, str) else html
        for path, html in pages().items()
    }
    model.script = lambda ask: careful(ask, secret)
    task = write_task(tmp_path, serve(clocked).url, "with_pictures", mask="#clock", secrets=["NOTE", "OPENAI_API_KEY"])
    succeeds("record", task, env=model.env | {"NOTE": secret})
    assert "private" not in repr(taped(tmp_path))
    succeeds("replay", task, env=model.env | NO_KEYS)
    there = ("--base-url", serve(clocked).url, "--reset", "hooks.py:reset")
    succeeds("gate", task, "--live", *there, env=model.env | {"NOTE": secret})
    assert len(model.requests) == 4


@pytest.mark.browser
def test_the_page_has_the_time_that_the_model_took(tmp_path, serve, model):
    html = """<h1>Wait</h1><script>
        const poll = setInterval(async () => {
            if (await (await fetch("/asked")).text()) document.querySelector("h1").textContent = "Note saved";
        }, 700)</script>"""
    site = serve({"/": html, "/asked": lambda _: "yes" * len(model.requests)})
    model.delay = 3
    task = write_task(tmp_path, site.url, "timing_the_model")
    succeeds("record", task, env=model.env)
    amend(task, timeout=1)
    succeeds("replay", task, env=model.env)


@pytest.mark.slow
def test_the_real_models_recording_replays(tmp_path, model):
    status, report = gate(tmp_path, ROOT / "examples/real_model/task.yaml", env=model.env | NO_KEYS)
    outcomes = {run["outcome"] for each in report["tasks"][0]["scenarios"] for run in each["runs"]}
    assert (status, runs_of(report, "clean")[0]["outcome"], "gap" in outcomes) == (1, "pass", False)
    assert report["cost"]["replayed_tokens"] > 0 and model.requests == []


@pytest.mark.browser
def test_a_call_on_import_is_taped_and_its_miss_counts_though_swallowed(task, model):
    (task.parent / "eager.py").write_text(
        "import contextlib\nfrom tests.tape.agents import post, without_an_sdk as agent\n"
        """with contextlib.suppress(OSError): post(b'{"model": "m", "messages": [{"content": "Ready?"}]}')"""
    )
    amend(task, agent="eager.py:agent", scenarios=["clean"])
    model.script = lambda _: "Yes"
    assert (volo("replay", task, env=model.env).returncode, model.requests) == (3, [])
    succeeds("record", task, env=model.env)
    assert len(model.requests) == 1 and "Ready?" in taped(task.parent)["parts"][-1]
