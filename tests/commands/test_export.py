"""`volo export`."""

import json
import runpy
import shutil

import pytest
from playwright.sync_api import TimeoutError as PlaywrightTimeout

from examples.sites import running_site
from tests.support.commands import ROOT, volo
from tests.support.project import make_project
from tests.support.site import Reply


@pytest.mark.parametrize(("task", "site"), [("checkout", "shop"), ("django-admin", "django_admin")])
def test_the_examples_export_to_flows_that_pass_live_and_functions_for_plain_playwright(task, site, tmp_path, tab):
    flow, python = tmp_path / "out.yaml", tmp_path / "out.py"
    assert volo("export", f"scenarios/{task}.yaml", "--python", python).returncode == 0
    with running_site(site) as url:
        tab.goto(url + "/admin/" * (site != "shop"))
        assert runpy.run_path(python)["run"](tab) == ("18.00" if site == "shop" else None)
        there = ("--base-url", url, "--reset", f"../examples/{site}/app.py:reset")
        done = volo("export", f"scenarios/{task}.yaml", "--flow", flow, "--live", *there)
    assert (done.returncode, "on the site" in done.stdout) == (0, True), done.stdout + done.stderr
    assert "nth" not in flow.read_text()


def test_an_exported_function_waits_for_tabs_and_late_answers_and_wants_whole_words(serve, tab, tmp_path):
    ask = "fetch('/total').then((reply) => reply.text()).then((text) => total.innerText = copy.innerText = text)"
    site = serve(
        {
            "/": f"""<button id=pay onclick="window.open('/pay')">Pay</button>
                <button id=ask onclick="{ask}">Ask</button><p id=state></p><p id=total>-</p><p id=copy>-</p>""",
            "/pay": """<button onclick="opener.state.innerText = 'Paid'; window.close()">Approve</button>""",
            "/total": Reply("18.00", delay=0.3),
        }
    )
    agent = """
        with page.expect_popup() as opened:
            page.click("#pay")
        opened.value.click("button")
        page.click("#ask")
        return page.locator("#total", has_text=".").inner_text()
    """
    task = make_project(tmp_path, site, agent, expect={"text": "Paid", "answer": "18.00"})
    assert volo("record", task).returncode == 0
    done = volo("export", task, "--python", tmp_path / "out.py", "--flow", tmp_path / "out.yaml")
    assert (done.returncode, "#total" in (tmp_path / "out.yaml").read_text()) == (0, True), done.stdout + done.stderr
    exported = runpy.run_path(tmp_path / "out.py")["run"]
    tab.goto(site.url)
    assert exported(tab) == "18.00"

    usual = site.pages["/pay"]
    closing = "setTimeout(() => (opener.state.innerText = 'Paid', close()), 1500)"
    site.pages["/pay"] = f"<button disabled>Approve</button><script>{closing}</script>"  # before the click returns
    tab.goto(site.url)
    assert exported(tab) == "18.00"

    site.pages["/pay"] = usual.replace("Paid", "Unpaid")
    tab.goto(site.url)
    tab.set_default_timeout(3000)
    with pytest.raises(PlaywrightTimeout):
        exported(tab)


def test_nothing_is_written_unless_it_passes_and_nothing_is_replaced_unasked(tmp_path):
    shutil.copy(ROOT / "recordings/checkout.volo", tmp_path)
    task = {"goal": "Buy", "agent": "none.py:none", "recording": "checkout.volo", "expect": {"text": "Never shown"}}
    (tmp_path / "task.yaml").write_text(json.dumps(task))
    (out := tmp_path / "out.yaml").write_text("mine")
    refused = volo("export", tmp_path / "task.yaml", "--flow", out)
    assert (refused.returncode, "--force" in refused.stderr) == (2, True)
    failed = volo("export", tmp_path / "task.yaml", "--flow", out, "--python", tmp_path / "out.py", "--force")
    assert (failed.returncode, "Nothing was written" in failed.stdout) == (1, True)
    assert (out.read_text(), (tmp_path / "out.py").exists()) == ("mine", False)
    assert volo("export", "scenarios/checkout.yaml", "--flow", out, "--force").returncode == 0
    assert out.read_text().startswith("# Buy one blue mug")


def test_of_two_elements_that_show_the_answer_the_agents_is_read_or_both_are_listed(tmp_path):
    def export(*options, task="scenarios/checkout.yaml"):
        done = volo("export", task, "--flow", tmp_path / "out.yaml", "--force", *options)
        return done, done.returncode or (tmp_path / "out.yaml").read_text().partition("read:")[2]

    assert "#total" in export()[1]
    task = {"goal": "Buy", "agent": "none.py:none", "recording": str(ROOT / "recordings/checkout.volo")}
    (by_hand := tmp_path / "task.yaml").write_text(json.dumps(task | {"expect": {"answer": "18.00"}}))
    refused, status = export(task=by_hand)
    assert (status, "1. `{selector: strong" in refused.stderr, '2. `{selector: "#total' in refused.stderr) == (2, 1, 1)
    assert "strong" in export("--answer-from", "1", task=by_hand)[1]
    assert export("--answer-from", "3", task=by_hand)[1] == 2
