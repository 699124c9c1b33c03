"""Screens that look the same while the page or the server remembers something else."""

from hypothesis import example, given

from tests.replay.differential import Move, click, examples, fill, variations

WIZARD = """<!doctype html><main></main><script>
const order = { gift: false }, show = (html) => document.querySelector("main").innerHTML = html;
const first = () => show(`<input id=who><button id=next onclick="order.who = who.value.toUpperCase(); second()">Next`);
const choice = (colour) => `<button id=${colour} onclick="order.colour = id; last()">${colour}</button>`;
const second = () => show(choice("red") + choice("blue"));
const last = () => show(`<button id=back onclick="second()">Back</button><button id=more onclick="extras()">+</button>
  <button id=review onclick="show(JSON.stringify(order))">Review</button><button id=send onclick="post()">Send`);
const extras = () => show(`<button id=gift onclick="order.gift = true; last()">Gift wrap</button>`);
function post() {
  const request = new XMLHttpRequest();
  request.open("POST", "/orders", false);
  request.send(new URLSearchParams(order));
  show("Thanks");
}
first();
</script>"""
ANN, BOB = ([fill("#who", name), click("#next")] for name in ("Ann", "Bob"))
RED, BLUE, BACK, REVIEW, SEND = (click(f"#{name}") for name in ("red", "blue", "back", "review", "send"))
GIFT = [click("#more"), click("#gift")]


def test_a_wizard_whose_last_page_looks_the_same_whatever_was_entered(bench_for):
    bench = bench_for({"/": WIZARD, "POST /orders": "ok"})
    walks = [[*ANN, RED, SEND], [*ANN, RED, REVIEW], [*BOB, RED, BACK, BLUE], [*ANN, BLUE, BACK, RED, *GIFT]]
    bench.record(*walks)

    @examples(8)
    @given(variations([[*walk, end] for walk in walks[2:] for end in (SEND, REVIEW)], [*ANN, *BOB, RED, BLUE, BACK]))
    def check(walk):
        bench.compare(walk)

    check()
    for start, culprit in (([*BOB, RED], "#next"), ([*ANN, BLUE], "#red"), ([*ANN, BLUE, BACK, RED, *GIFT], "#gift")):
        for end in (SEND, REVIEW):
            gap = bench.replay([*start, end]).gap
            assert gap.step == len(start) + 1 and "the page may remember" in gap.detail
            assert culprit in gap.detail


def test_a_loop_may_be_gone_round_more_often_than_was_recorded(bench_for):
    bench = bench_for({"/": "<button onclick='menu.hidden ^= 1'>Menu</button><p id=menu hidden>Items"})
    bench.record([click("button")] * 4)
    assert not bench.compare([click("button")] * 7).gap


STATUS = """<!doctype html><button onclick="ask()">Check</button><p id=answer></p><script>
function ask() {
  const request = new XMLHttpRequest();
  request.open("GET", "/status", false);
  request.send();
  answer.textContent = request.responseText;
}</script>"""


def test_a_status_that_answers_differently_on_the_third_ask(bench_for):
    asks = []

    def status(request):
        asks.append(request)
        return "done" if len(asks) >= 3 else "running"

    bench = bench_for({"/": STATUS, "/status": status}, asks.clear)
    ask, reload = click("button"), Move("reload")
    bench.record([ask] * 3)

    @examples(6)
    @given(variations([[ask] * 3, [ask, reload, ask, ask]], [ask, reload]))
    @example([ask, reload, ask, reload, ask])
    def check(walk):
        bench.compare(walk)

    check()
    assert "done" in bench.replay([reload, ask, ask, ask]).answers[-1][1][1]
    assert bench.replay([ask] * 4).gap.step == 4
