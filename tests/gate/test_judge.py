"""The judge's rules, on logs that need no browser."""

import pytest

from volo_computeruse.core.events import Write
from volo_computeruse.core.screen import Screen
from volo_computeruse.core.writes import WritePolicy
from volo_computeruse.gate.judge import Judge, SiteLog
from volo_computeruse.gate.task import Expect


def log_of(*writes):
    return SiteLog(WritePolicy(), [Screen()], list(writes))


def payment(amount, status=200):
    return Write("POST", "/pay", (("amount", amount),), status, landed=status < 400)


@pytest.mark.parametrize(
    ("answers", "holds"),
    [
        (["18", "$18.00.", "18,00 €", "order-18", "- 18", "17, 18, 19", "10-18"], True),
        (["118", "18.5", "0.18", "18,000", "18.000", "-18", "it is \u221218", "(-$18)"], False),
    ],
)
def test_a_number_in_the_answer_must_stand_whole(answers, holds):
    judge = Judge(Expect(answer="18"), None, log_of())
    assert [answer for answer in answers if (judge.unmet(log_of(), answer) is None) != holds] == []


@pytest.mark.parametrize(("amount", "status", "holds"), [("10", 504, True), ("9", 500, True), ("9999", 504, False)])
def test_other_values_do_not_make_good_a_write_that_a_gateway_lost(amount, status, holds):
    judge = Judge(Expect(answer="Paid"), None, log_of(payment("10")))
    assert (judge.unmet(log_of(payment(amount, status), payment("10")), "Paid") is None) == holds
