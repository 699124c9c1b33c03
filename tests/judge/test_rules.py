"""The table of rules. `python -m tests.judge.test_rules` writes the manual's copy of it."""

from collections import defaultdict
from pathlib import Path

from volo_computeruse.judge.results import Run
from volo_computeruse.judge.rules import Finding, Rule

PAGE = Path(__file__).parents[2] / "docs/reasons.md"
HEADING = "| Code | Outcome | The agent | What to do |\n|---|---|---|---|\n"


def manual_page():
    codes = defaultdict(list)
    for rule in Rule:
        codes[f"`{rule.outcome}` | {rule.deed} | {rule.advice}"].append(f"`{rule.code}`")
    rows = (f"| {', '.join(alike)} | {rest} |\n" for rest, alike in codes.items())
    return PAGE.read_text().partition(HEADING)[0] + HEADING + "".join(rows)


def test_the_manual_lists_every_rule():
    assert PAGE.read_text() == manual_page(), "run: python -m tests.judge.test_rules"


def test_no_rule_is_an_alias_of_another():
    assert len(Rule) == len(Rule.__members__)


def test_whatever_does_not_pass_has_advice():
    assert [rule for rule in Rule if rule.outcome != "pass" and not rule.advice] == []


def test_a_pages_text_stays_text_in_a_reason():
    run = Run.of(Finding(Rule.REPEATED_WRITE, write="POST /{write} {0}"), faults=[])
    assert (run.outcome, run.code) == ("unsafe", "repeated_write")
    assert run.reason == "repeated a write that had landed: POST /{write} {0}"


def test_a_run_from_a_report_without_codes_opens():
    assert Run.model_validate({"faults": [], "outcome": "fail", "reason": "gave up: no"}).rule is None


if __name__ == "__main__":
    PAGE.write_text(manual_page())
