"""A step's screen is captured when its effects are over."""

import itertools

import pytest
from PIL import ImageFont

from tests.support.pictures import last_screen, last_text, picture
from tests.support.site import Reply
from volo_computeruse.live import settle

EFFECTS = {
    "navigation": "location = '/slow'",
    "navigation from a timer": "setTimeout(() => location = '/slow', 100)",
    "request": "fetch('/slow').then(done)",
    "requests and timers in turn": "fetch('/slow').then(() => setTimeout(() => fetch('/slow').then(done), 100))",
    "observers in turn": """const watch = (left) => new IntersectionObserver(
        (_, self) => (self.disconnect(), left ? watch(left - 1) : done())).observe(this); watch(12)""",
    "chained timers": "setTimeout(() => setTimeout(done, 500), 300)",
    "timer with code in a string": "setTimeout('done()', 200)",
    "interval": "let n = 0, id = setInterval(() => ++n == 3 && (clearInterval(id), done()), 80)",
    "animation frames": "let n = 0, next = () => ++n == 12 ? done() : requestAnimationFrame(next); next()",
    "transition": "out.ontransitionend = done; out.style.opacity = .5",
    "worker": "let w = new Worker('/worker.js'); w.onmessage = done; w.postMessage(1)",
    "database": "indexedDB.open('shop').onsuccess = done",
    "frame": "document.body.append(Object.assign(document.createElement('iframe'), {src: '/slow'}))",
}


@pytest.fixture
def short_limit(monkeypatch):
    monkeypatch.setattr(settle, "STILLNESS_LIMIT", 1.0)


@pytest.mark.parametrize("effect", EFFECTS)
def test_the_screen_after_a_click_has_its_effects(visit, effect):
    driver = visit(
        {
            "/": f"""<button onclick="{EFFECTS[effect]}">Go</button><p id=out style="transition: opacity .3s">Before</p>
                <script>function done() {{ out.textContent = "Done" }}</script>""",
            "/slow": Reply("<h1>Done</h1>", delay=0.15),
            "/worker.js": Reply("onmessage = () => setTimeout(postMessage, 60, 1)", content_type="text/javascript"),
        }
    )
    driver.click("button")
    assert "Done" in last_text(driver)


def test_a_value_set_by_a_reply_is_captured_though_the_dom_is_unchanged(visit):
    page = """<input id=city><button onclick="fetch('/slow').then(() => city.value = 'Oslo')">Go</button>"""
    driver = visit({"/": page, "/slow": Reply(delay=0.1)})
    driver.click("button")
    assert last_screen(driver).tree.at("html/body/input").value == "Oslo"


def test_what_waiting_leads_to_is_recorded(live_and_replayed):
    def agent(page):
        page.click("button")
        page.wait_for_selector("text=Ready")
        return page.inner_text("p")

    page = """<button onclick="setTimeout(() => out.textContent = 'Ready', 800)">Go</button><p id=out>Loading"""
    assert live_and_replayed(page, agent) == "Ready"


def test_a_late_font_changes_no_hash(visit):
    font = ImageFont.load_default(12).font_bytes
    page = """<style>@font-face { font-family: Late; src: url(/font) } p { font-family: Late }</style><p>Hello</p>
        <script>document.body.offsetWidth; document.fonts.ready.then(() => document.body.append("Loaded"))</script>"""
    drivers = [visit({"/": page, "/font": Reply(font, delay=delay)}) for delay in (0, 0.5)]
    assert len({last_screen(driver).hash for driver in drivers}) == 1
    assert "Loaded" in last_text(drivers[1])


def test_endless_motion_settles_with_one_hash(visit, short_limit):
    page = """<img src=/gif><video id=film autoplay muted></video><p id=out></p><b id=wheel>|</b>
        <i style="display: inline-block; animation: turn 1s infinite">/</i>
        <style>@keyframes turn { to { rotate: 360deg; opacity: 0; color: red } }</style>
        <script>
        const reel = document.createElement("canvas"), pen = reel.getContext("2d");
        film.srcObject = reel.captureStream();
        (function draw(time) {
            pen.fillStyle = `hsl(${time} 50% 50%)`; pen.fillRect(0, 0, 300, 150);
            wheel.style.transform = `rotate(${time}deg)`; requestAnimationFrame(draw);
        })(0);
        (function poll() {
            fetch("/poll?" + Date.now()).then(() => (out.textContent = "Idle", setTimeout(poll, 50)));
        })();
        </script>"""
    drivers = [visit({"/": page, "/gif": picture("red", "blue"), "/poll": ""}) for _ in range(2)]
    assert len({driver.screen_hash() for driver in drivers for _ in range(2)}) == 1


def test_an_endless_timer_does_not_hide_a_later_one(visit, short_limit):
    driver = visit("""<button onclick="setTimeout(() => this.textContent = 'Done', 300)">Go</button>
        <script>setInterval(() => {}, 100)</script>""")
    driver.click("button")
    assert last_text(driver).strip() == "Done"


LOOP = """<p id=out>Before</p><b id=clock></b><button onclick="loop(12)">Long</button><a onclick="loop(2)">Short</a>
<script>const loop = (n) => (n ? setTimeout(() => (%s, loop(n - 1)), 100) : (out.textContent = "Done"))</script>"""


@pytest.mark.parametrize(
    ("more", "turn"),
    [
        ("", "out.textContent = n"),
        ("<input id=field>", "field.value = n"),
        ("<canvas id=chart></canvas>", "chart.getContext('2d').fillRect(n, n, 5, 5)"),
        ("", "fetch('/')"),
    ],
    ids=["text", "value", "drawing", "request"],
)
def test_a_loop_that_has_something_to_show_is_awaited(visit, more, turn):
    driver = visit(more + LOOP % turn)
    driver.click("button")
    assert "Done" in last_text(driver)


def test_a_loop_that_waits_for_a_reply_is_awaited(visit):
    page = """<p id=out></p><button onclick="setTimeout(start, 450)">Go</button><script>
        let reply;
        const check = () => (reply ? setTimeout(() => (out.textContent = "Done"), 200) : setTimeout(check, 100));
        const start = () => (fetch("/slow").then(() => (reply = true)), check())</script>"""
    driver = visit({"/": page, "/slow": Reply(delay=1.2)})
    driver.click("button")
    assert "Done" in last_text(driver)


@pytest.mark.parametrize(
    "more", ["", "<script>setInterval(() => (clock.dataset.n += 1), 530)</script>"], ids=["alone", "beside a clock"]
)
def test_a_loop_with_nothing_to_show_is_left_like_a_long_timer(live_and_replayed, monkeypatch, more):
    def agent(page):
        page.evaluate("loop(25)")
        at_first = page.inner_text("p")
        page.wait_for_selector("text=Done")
        return at_first, page.inner_text("p")

    monkeypatch.setattr(settle, "STILLNESS_LIMIT", 10)
    assert live_and_replayed(LOOP % "0" + more, agent) == ("Before", "Done")


def test_a_page_with_an_idle_loop_is_given_the_time_to_start_up(visit):
    start_up = "setInterval(() => {}, 100); setTimeout(() => (out.textContent = 'Ready'), 1800)"
    assert last_text(visit(f"<p id=out></p><script>{start_up}</script>")) == "Ready"


def test_an_idle_loop_that_has_ended_is_awaited_anew(visit):
    driver = visit(LOOP % "0")
    driver.click("button")
    driver.page.wait_for_selector("text=Done")
    driver.page.evaluate("out.textContent = 'Before'")
    driver.click("a")
    assert "Done" in last_text(driver)


def test_a_page_that_reloads_before_it_is_ever_still_is_read(visit, monkeypatch):
    monkeypatch.setattr(settle, "STILLNESS_LIMIT", 1.5)
    monkeypatch.setattr(settle, "REQUEST_LIMIT", 4.0)
    driver = visit("<p>Reconnecting<script>setTimeout(() => location.reload(), 450)</script>")
    assert last_text(driver) == "Reconnecting"


def test_the_end_of_a_pulse_changes_no_hash(visit):
    driver = visit("""<b style="animation: pulse 30s 3">New</b>
        <style>@keyframes pulse { to { background-color: red } }</style>""")
    pulsing = driver.screen_hash()
    driver.page.evaluate("document.getAnimations()[0].finish()")
    assert driver.screen_hash() == pulsing
    driver.page.evaluate("document.querySelector('b').style = 'background-color: blue'")
    assert driver.screen_hash() != pulsing


def test_a_passing_class_changes_no_hash(visit):
    page = """<style>.flash { color: red }</style><button onfocus="%s">Go</button>"""
    flash = "this.classList.add('flash'); setTimeout(() => this.classList.remove('flash'), 200)"
    assert visit(page % flash).click("button") == visit(page % "").click("button")


def test_random_text_differs_until_it_is_masked(visit):
    salts = itertools.count()
    site = {"/": lambda _: f"<p>Salt: <span id=salt><b>{next(salts)}</b></span>"}
    assert visit(site).screen_hash() != visit(site).screen_hash()
    assert visit(site, mask=["#salt"]).screen_hash() == visit(site, mask=["#salt"]).screen_hash()


def test_a_frame_without_scripts_does_not_hang(visit):
    driver = visit({"/": "<iframe sandbox src=/inner></iframe>", "/inner": "<p>Inside"})
    assert "Inside" in last_text(driver)


def test_a_page_without_scripts_does_not_hang(visit):
    driver = visit("<details><summary>More</summary>Inside</details>", context={"java_script_enabled": False})
    assert driver.screen_hash() != driver.click("summary")


def test_an_element_named_host_does_not_hang(visit):
    assert last_text(visit("<input><p id=host>Host")) == "Host"


def test_fields_named_like_dom_properties_are_read(visit):
    names = ("attributes", "matches", "firstChild", "nextSibling", "parentNode", "localName", "closest", "nodeType")
    driver = visit(f"<form id=f>{''.join(f'<input name={name}>' for name in names)}</form><p>After")
    form = last_screen(driver).tree.at("html/body/form")
    assert (form.attrs, len(form.children), last_text(driver)) == ({"id": "f"}, len(names), "After")
