"""The three forms of `expect.answer`."""

import pytest

from volo_computeruse.config.task_keys import Answer
from volo_computeruse.core.screen import Screen
from volo_computeruse.core.tree import DOCUMENT, TEXT, Node
from volo_computeruse.judge.answers import AnswerJudge

ROWS = [node for name in ("Ann", "Bob") for node in (Node(2, "li"), Node(3, TEXT, name))]
NAMES = Screen(nodes=(Node(0, DOCUMENT), Node(1, "ul"), *ROWS))


@pytest.mark.parametrize(
    ("wanted", "right", "wrong"),
    [
        (
            "18.00",
            ["The total is 18.00", "Order 1042, of 2 mugs, came to $18.00.", "18.00 (yes, 18.00)"],
            ["118.00, 18.00, 25.00", "Mug 18.00 Pot 25.00", "['18.00', '1,200.00']", "18.00 or 18"],
        ),
        ("15", ["Order 1042 got a tip of 15", "15.00"], ["14, 15, 16", "14 15", "It is 15 or 20", "Totals: 3; 15"]),
        ("1,200", ["It is 1,200."], ["900, 1,200"]),
        ("A-1042", ["Booked A-1042 on 3 May"], ["A-17 A-1042"]),
        ("Ann", ["Done, Ann", "Ann, who joined in May"], ["Ann, Bob", "Bob\nAnn", "Either Ann or Cy"]),
        (Answer(exact="18.00"), [" 18.00\n"], ["The total is 18.00", "118.00"]),
        (Answer(pattern=r"Order \d+: (18\.00)"), ["Order 7: 18.00"], ["Order 7: 18.00, 25.00", "18.00"]),
    ],
)
def test_an_answer_is_one_answer(wanted, right, wrong):
    judge = AnswerJudge(wanted, [NAMES])
    assert [answer for answer in right + wrong if judge.wrong(answer) is None] == right
