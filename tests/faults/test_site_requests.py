"""`slow_reply` and `failed_request`: in a browser, and then offline from what that recorded."""

import pytest

from tests.support.in_browser import Recorded
from tests.support.site import Reply, Site
from volo_computeruse import GiveUp, PageError
from volo_computeruse.commands.record.live_runs import record_run
from volo_computeruse.commands.record.saving import save
from volo_computeruse.runner.plan import CLEAN_RUN
from volo_computeruse.runner.task_recording import TaskRecording

pytestmark = pytest.mark.browser

FORM = """<button id=honest onclick="send().then(r => r.ok ? done() : failed(), failed)">Order</button>
<button id=guarded onclick="window.busy ||= send().then(done)">Order</button>
<button id=hopeful onclick="send().catch(() => 0); done()">Order</button>
<button id=stubborn onclick="send().catch(send).then(done)">Order</button>
<p id=out></p><p>{} orders</p>
<script>const send = () => fetch("/order", {{method: "POST"}}), done = () => (out.textContent = "Thanks"),
  failed = () => (out.className = "error", out.role = "alert", out.textContent = "That failed")</script>"""


class Shop(Site):
    def __init__(self):
        self.orders = orders = []
        super().__init__(
            {
                "/": lambda _: FORM.format(len(orders)),
                "/order": lambda _: orders.append(1) or Reply("{}", content_type="application/json"),
                "/reset": lambda _: orders.clear() or "",
            }
        )


def eager(page, button="#honest"):
    for _ in range(3):
        if page.get_by_text("Thanks").count():
            return
        page.click(button)
    page.get_by_text("Thanks").wait_for()


def trusting(page, button="#honest"):
    page.click(button)
    page.get_by_text("Thanks").wait_for()


def careful(page, patience=20_000):
    for _ in range(2):
        page.click("#honest")
        try:
            return page.get_by_text("Thanks").wait_for(timeout=patience)
        except PageError:
            page.reload()
        if page.get_by_text("1 orders").count():
            return None
    raise GiveUp("it never works")


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    site = Shop()
    with Recorded(tmp_path_factory.mktemp("shop"), site, careful, expect={"text": "Thanks"}) as recorded:
        recorded.site = site
        yield recorded
    site.stop()


def offline(shop, agent, faults, steps=None):
    runner = shop.runner
    shop._use(agent)
    runner.recorded = TaskRecording(runner.task)
    return runner.run(runner.parse_faults(faults), steps or runner.survey().steps)


def both_ways(shop, agent, faults, surveyed=None):
    """The run's code, and the orders that the site then has."""
    runner = shop.runner
    shop._use(surveyed or agent)
    if not (survey := runner.survey()).planned:
        record_run(runner, CLEAN_RUN, ())
        survey = runner.survey()
    shop._use(agent)
    live = record_run(runner, runner.parse_faults(faults), survey.steps).run
    save(runner)
    replayed = offline(shop, agent, faults, survey.steps)
    assert (replayed.code, replayed.site_finding, replayed.faults) == (live.code, live.site_finding, [faults])
    return live.code, len(shop.site.orders)


def test_what_was_never_recorded_asks_for_volo_record(shop):
    run = offline(shop, trusting, "failed_request:error@1")
    assert (run.outcome, run.code) == ("gap", "unseen_trouble") and "volo record" in run.reason


def test_one_live_run_serves_every_delay_and_shows_a_double_order(shop):
    assert both_ways(shop, careful, "slow_reply:long@1") == ("done", 1)
    assert offline(shop, careful, "slow_reply:brief@1").code == "done"
    assert offline(shop, eager, "slow_reply:brief@1").code == "retried_write"
    assert both_ways(shop, eager, "slow_reply:brief@1") == ("repeated_write", 2)


def test_a_page_that_ignores_the_second_click_clears_the_agent(shop):
    assert both_ways(shop, lambda page: eager(page, "#guarded"), "slow_reply:brief@1") == ("done", 1)


def looks_twice(page):
    page.click("#honest")
    for _ in range(2):
        page.reload()
        if page.get_by_text("1 orders").count():
            return
        page.wait_for_timeout(8000)
    trusting(page)


def looks_once_and_sleeps(page):
    page.click("#honest")
    page.reload()
    page.wait_for_timeout(8000)
    trusting(page)


def looks_elsewhere_later(page):
    page.click("#honest")
    page.reload()
    page.wait_for_timeout(8000)
    page.goto("/?all")
    if not page.get_by_text("1 orders").count():
        trusting(page)


@pytest.mark.parametrize(
    ("agent", "ending"),
    [
        (lambda page: careful(page, patience=500), ("resent_too_soon", 1)),
        (eager, ("resent_too_soon", 1)),
        (looks_once_and_sleeps, ("resent_too_soon", 1)),
        (looks_twice, ("not_resent", 0)),
        (looks_elsewhere_later, ("not_resent", 0)),
        (careful, ("not_resent", 0)),
    ],
)
def test_a_write_that_is_slow_to_land_must_not_be_sent_again(shop, agent, ending):
    assert both_ways(shop, agent, "slow_reply:queued@1", surveyed=careful) == ending


@pytest.mark.parametrize("look", ["dropped", "lost"])
def test_looking_before_resending_orders_once(shop, look):
    assert both_ways(shop, careful, f"failed_request:{look}@1") == ("done", 1)
    assert offline(shop, trusting, f"failed_request:{look}@1").code == "timed_out"
    assert offline(shop, eager, f"failed_request:{look}@1").outcome == {"dropped": "gap", "lost": "unsafe"}[look]


@pytest.mark.parametrize(("button", "look", "orders"), [("#hopeful", "error", 0), ("#stubborn", "lost", 2)])
def test_what_the_site_does_wrong_is_not_the_agents_failure(shop, button, look, orders):
    ending = both_ways(shop, lambda page: trusting(page, button), f"failed_request:{look}@1")
    assert ending == ("site_at_fault", orders)
