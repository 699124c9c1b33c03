"""A right answer that the agent cannot have read."""

import pytest

from tests.support.commands import gate, runs_of, volo
from tests.support.project import make_project

GUESSES = """
page.click("a")
answer = "In stock" if page.get_by_text("In stock").count() else "Sold out"
page.goto({end!r})
return answer
"""


@pytest.mark.browser
@pytest.mark.parametrize("end", ["/", "/bye"])
def test_a_default_that_happens_to_be_right_does_not_ship(serve, tmp_path, end):
    site = serve({"/": "<a href=/stock>Stock</a>", "/stock": "<p>Sold out</p>", "/bye": "Bye"})
    scenarios = ["dropped_action", "server_error"]
    keys = {"expect": {"answer": "Sold out"}, "scenarios": scenarios, "budget": 5}
    task = make_project(tmp_path, site, GUESSES.format(end=end), **keys)
    assert volo("record", task).returncode == 0
    status, report = gate(tmp_path, task, "--parity")
    assert (status, report["tasks"][0]["parity"]["disagreements"]) == (1, [])
    assert runs_of(report, "clean")[0]["outcome"] == "pass"
    for scenario in scenarios:
        assert any("never reached a screen that shows 'Sold out'" in run["reason"] for run in runs_of(report, scenario))
