"""Flows on real pages, and on the shop's recording."""

import pytest

from tests.flows.project import documented, flow_task
from tests.support.commands import ROOT, gate, runs_of, volo
from tests.support.leaks import contents, leaks
from tests.support.site import redirect
from volo_computeruse import ComputerUseReplayServer, GiveUp, PlaywrightDriver, Recording
from volo_computeruse.config.task import Task
from volo_computeruse.runner.agents import load_agent

PASSWORD = "Plum-29-Xk7q"
FORM = """<title>Form 1</title><h1>Sign up</h1><a href=/help target=_blank>Help</a>
<button onclick="list.append(Object.assign(document.createElement('li'), {textContent: 'row'}))">More</button>
<ul id=list></ul><dialog id=offer>Offer</dialog><button onclick="offer.showModal()">Tempt</button>
<form method=post onsubmit="note.value = prompt('Note?')"><input type=hidden name=note id=note>
<label>Code <input name=code></label><label>It's "quoted" <input name=odd></label><input type=password name=pw>
<label><input type=checkbox name=a>A</label><label><input type=checkbox name=b>B</label>
<label>Size <select name=size><option>S<option>M</select></label><button>Send</button></form>"""
EVERYTHING = """
variables: {odd: "It's \\"quoted\\"", code: none}
elements:
  more: {role: button, name: More}
  rows: "#list li"
handlers:
  - when: {visible: {role: dialog}}
    do: {press: Escape}
steps:
  - goto: /?from=${odd}
  - assert: {title: Form 1, exact: true, url: "/?from=It*"}
  - click: {text: Tempt}
  - repeat: 2
    steps: [click: more]
  - while: {count: "< 3", of: rows}
    max: 5
    steps: [click: more]
  - assert: {count: 3, of: rows, hidden: dialog}
  - click: {text: Help}
  - tab: 1
  - read: body
    as: hint
  - close_tab
  - for_each: [A, B]
    as: box
    steps:
      - check: {label: "${box}"}
  - if: {all: [checked: {label: B}, not: {equals: ["${hint}", nothing]}]}
    then: [uncheck: {label: B}]
    else: [give_up: B is off]
  - use: parts/fill.yaml
    with: {label: Code, value: "${code}"}
  - use: parts/fill.yaml
    with: {label: "${odd}", value: "$${hint} is ${hint}"}
  - type: ${PASSWORD}
    into: "[name=pw]"
  - select: M
    from: select
  - click: {role: button, name: Send}
    dialog: accept
    reply: 1.10
  - wait: {text: Done}
  - answer: Sent ${hint}
"""
FILL = """parameters: [label, value]
steps:
  - type: ${value}
    into: {label: "${label}"}
  - assert: {value: "${value}", of: {label: "${label}"}}
"""


@pytest.mark.browser
def test_every_kind_of_step_records_and_replays(tmp_path, serve):
    site = serve({"/": FORM, "POST /": redirect("/done"), "/done": "Done", "/help": "tips"})
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/fill.yaml").write_text(FILL)
    keys = {"secrets": ["PASSWORD"], "expect": {"text": "Done", "answer": "Sent tips"}, "variables": {"code": "1"}}
    task = flow_task(
        tmp_path, EVERYTHING, environments={"test": {"base_url": site.url, "variables": {"code": "007"}}}, **keys
    )
    done = volo("record", task, "--env", "test", env={"PASSWORD": PASSWORD})
    assert done.returncode == 0, done.stdout + done.stderr
    (sent,) = [request.form for request in site.requests if request.method == "POST"]
    assert sent == {"note": "1.10", "code": "007", "odd": "${hint} is tips", "pw": PASSWORD, "a": "on", "size": "M"}
    assert {"from": 'It\'s "quoted"'} in [request.query for request in site.requests]
    assert leaks(contents(tmp_path / "task.volo"), PASSWORD) == []
    site.stop()
    assert volo("replay", task, "--env", "test").returncode == 0
    other = volo("replay", task)
    assert (other.returncode, "not recorded with this value of `code`" in other.stderr) == (2, True)

    done = volo("export", task, "--env", "test", "--flow", tmp_path / "out.yaml", "--python", tmp_path / "out.py")
    assert (done.returncode, "cannot export the answer" in done.stderr) == (2, True)
    flow_task(tmp_path, "", base_url=site.url, secrets=["PASSWORD"])
    done = volo("export", task, "--flow", tmp_path / "out.yaml", "--python", tmp_path / "out.py")
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.slow
def test_the_shops_flow_ships(tmp_path):
    status, report = gate(tmp_path, "scenarios/checkout.yaml", "--agent", "examples/shop/checkout.flow.yaml")
    assert (status, len(runs_of(report, "dropped_action"))) == (0, 10)


def on_the_shop(tmp_path, flow):
    page = ComputerUseReplayServer(Recording.load(ROOT / "recordings/checkout.volo")).page()
    load_agent(Task.load(flow_task(tmp_path, flow)))(page, "")
    return page


def test_the_manuals_flow(tmp_path):
    assert on_the_shop(tmp_path, documented(0)).input_value("#coupon") == "SAVE10"


@pytest.mark.parametrize(
    ("step", "why"),
    [
        ("assert: {text: $20.0, of: {role: link, text: Red mug}}", 'not "\\$20.0"'),
        ("assert: {title: Cart}", "the title is"),
        ("assert: {url: /cart}", "the URL is /, not /cart"),
        ("assert: {count: 3, of: a.card}", "finds 4 elements, not 3"),
        ("assert: {hidden: h1}", "is visible"),
        ("assert: {visible: form}", "is not visible"),
        ("assert: {not: {text: mug, of: a.card}}", "finds 4 elements"),
        ("assert: {not: {any: [{title: Cart}, {checked: a.card}]}}", "finds 4 elements"),
        ("assert: {disabled: h1}", "is not disabled"),
        ("assert: {disabled: form}", "finds 0 elements"),
        ("assert: {not: {enabled: a.card}}", "finds 4 elements"),
        ("assert: {attribute: href, of: h1}", "has no attribute `href`"),
        ("assert: {attribute: class, value: car, of: {selector: a.card, nth: 0}}", 'holds "card", not "car"'),
        ("click: a.card", "finds 4 elements"),
        ("{while: {visible: h1}, max: 2, steps: [wait: 0]}", "still holds after 2 rounds"),
        ("click: '#${id}'", "would change the meaning of the selector"),
    ],
)
def test_a_step_that_cannot_hold_gives_up_with_its_line(tmp_path, step, why):
    with pytest.raises(GiveUp, match=f"^main.flow.yaml:4: .*{why}"):
        on_the_shop(tmp_path, f"timeout: 0\nvariables: {{id: 'x, a'}}\nsteps:\n  - {step}")


def test_an_action_that_changed_the_page_is_not_repeated(tmp_path, serve, tab):
    site = serve({"/": "<form method=post><button>Pay</button></form>", "POST /": "Wait<form method=post><button>Pay"})
    driver = PlaywrightDriver(tab)
    driver.navigate(site.url)
    with pytest.raises(GiveUp, match='does not show "Paid"'):
        load_agent(Task.load(flow_task(tmp_path, "steps: [{click: button, until: {text: Paid}, timeout: 0.2}]")))(
            driver.page, ""
        )
    assert [request.method for request in site.requests].count("POST") == 1


LATE = """<fieldset id=all disabled><button id=pay aria-busy=true>Pay</button></fieldset>
<div style="position: fixed; inset: 0"></div>
<script>onkeydown = () => setTimeout(() => { all.disabled = false; pay.ariaBusy = false }, 300)</script>"""
WAITING = """
steps:
  - assert: {disabled: button, attribute: aria-busy, value: true, of: button}
  - press: a
  - wait: {enabled: button, attribute: aria-busy, value: false, of: button}
  - {click: button, timeout: 1}
"""


def test_a_flow_waits_for_a_state_and_a_covered_click_keeps_to_its_timeout(tmp_path, serve, tab):
    driver = PlaywrightDriver(tab)
    driver.navigate(serve({"/": LATE}).url)
    with pytest.raises(GiveUp, match=r"^main.flow.yaml:6: .*Timeout 1000ms exceeded"):
        load_agent(Task.load(flow_task(tmp_path, WAITING)))(driver.page, "")


def test_a_flow_that_leaves_the_recording_is_a_gap(tmp_path):
    (flow := tmp_path / "astray.flow.yaml").write_text("steps:\n  - hover: h1\n")
    done = volo("replay", "scenarios/checkout.yaml", "--agent", flow)
    assert (done.returncode, "GAP" in done.stdout) == (3, True), done.stderr
