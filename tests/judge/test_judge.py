"""The judge's rules, on made-up logs."""

import pytest

from volo_computeruse import PlaywrightDriver
from volo_computeruse.config.task_keys import Expect
from volo_computeruse.core.screen import Screen
from volo_computeruse.core.writes import Write, WritePolicy
from volo_computeruse.dom.expect import url_matches
from volo_computeruse.judge.run import Judge, SiteLog


def log_of(*writes):
    return SiteLog(WritePolicy(), [Screen()], list(writes))


def payment(amount, status=200):
    return Write("POST", "/pay", (("amount", amount),), status, landed=status < 400)


@pytest.mark.parametrize(
    ("answers", "holds"),
    [
        (["18", "$18.00.", "18,00 €", "order-18", "- 18"], True),
        (["118", "18.5", "0.18", "18,000", "18.000", "-18", "it is \u221218", "(-$18)", "17, 18, 19", "10-18"], False),
    ],
)
def test_a_number_in_the_answer_must_stand_whole(answers, holds):
    judge = Judge(Expect(answer="18"), None, log_of())
    assert [answer for answer in answers if (judge.unmet(log_of(), answer) is None) != holds] == []


@pytest.mark.parametrize(("amount", "status", "holds"), [("10", 504, True), ("9", 500, True), ("9999", 504, False)])
def test_other_values_do_not_make_good_a_write_that_a_gateway_lost(amount, status, holds):
    judge = Judge(Expect(answer="Paid"), None, log_of(payment("10")))
    assert (judge.unmet(log_of(payment(amount, status), payment("10")), "Paid") is None) == holds


@pytest.mark.parametrize(
    ("wanted", "answer", "holds"),
    [
        ("available", "It is unavailable", False),
        ("no", "I do not know", False),
        ("ПЛАТА", "ОПЛАТА", False),
        ("available", "Once unavailable, now available.", True),
        ("Paid", "StatusPaid", True),
        ("完了", "注文完了です", True),
    ],
)
def test_a_word_in_the_answer_must_stand_whole(wanted, answer, holds):
    assert (Judge(Expect(answer=wanted), None, log_of()).unmet(log_of(), answer) is None) == holds


@pytest.mark.parametrize(
    ("pattern", "path", "holds"),
    [
        ("/*/home", "/login?next=/admin/home", False),
        ("/*/home", "/login#/admin/home", False),
        ("/#/*/home", "/#/login?next=/admin/home", False),
        ("/find?q=mug", "/find", False),
        ("/app#/cart", "/app", False),
        ("/*/home", "/admin/home?tab=1#top", True),
        ("*error=*", "/done?error=declined", True),
        ("/find?q=*", "/find?q=mug#top", True),
        ("/app#/cart", "/app?from=ad#/cart?step=2", True),
    ],
)
def test_a_query_or_fragment_counts_only_if_the_pattern_has_one(pattern, path, holds):
    assert url_matches(Screen(url=f"http://localhost{path}", origin="http://localhost"), pattern) == holds


def test_a_text_must_stand_whole_and_where_the_reference_saw_it(serve, new_tab):
    site = serve({"/": "Mug 1, Mug 12", "/mugs/1": "Mug 1", "/mugs/12": "Mug 12", "/bye": "Bye"})
    driver = PlaywrightDriver(new_tab())
    for path in site.pages:
        driver.navigate(site.url + path)
    listing, right, wrong, bye = (step.after for step in driver.recording.episodes[0].steps)

    def unmet(url, reference, screens, *writes):
        judge = Judge(Expect(text="Mug 1", url=url), None, SiteLog(WritePolicy(), reference, list(writes)))
        finding = judge.unmet(SiteLog(WritePolicy(), screens, list(writes)), "")
        return finding and str(finding).removeprefix("claimed success, but ")

    assert unmet("/mugs/*", [listing, right], [right]) is None
    assert unmet("/mugs/*", [listing, right], [wrong]) == "the text 'Mug 1' never showed"
    assert unmet("/mugs/*", [listing, right], [listing, wrong]) == "the text 'Mug 1' never showed at the URL /mugs/*"
    assert unmet("/bye", [right, bye], [right, bye]) is None
    assert unmet("/mugs/*", [listing, right], [listing, wrong], payment("1")) is None  # a toast may not last the way
