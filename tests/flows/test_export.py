"""`volo export`."""

import json
import runpy
import shutil

import pytest

from examples.sites import running_site
from tests.support.commands import ROOT, volo


@pytest.mark.parametrize(("task", "site"), [("checkout", "shop"), ("django-admin", "django_admin")])
def test_the_examples_export_to_flows_that_pass_live_and_functions_for_plain_playwright(task, site, tmp_path, tab):
    flow, python = tmp_path / "out.yaml", tmp_path / "out.py"
    assert volo("export", f"scenarios/{task}.yaml", "--python", python).returncode == 0
    with running_site(site) as url:
        tab.goto(url + "/admin/" * (site != "shop"))
        assert runpy.run_path(python)["run"](tab) == ("18.00" if site == "shop" else None)
        done = volo("export", f"scenarios/{task}.yaml", "--flow", flow, "--live", "--base-url", url)
    assert (done.returncode, "on the site" in done.stdout) == (0, True), done.stdout + done.stderr
    assert "nth" not in flow.read_text()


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
