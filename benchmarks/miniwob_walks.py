"""Record a seeded walk on every MiniWoB++ page, and replay it as recorded and with each element addressed another way.

    python benchmarks/miniwob_walks.py [--seed N] [--steps N] [PAGE ...]

Replay is compared with what Playwright itself read from the live page. Only where the page moved during the reading,
and for screenshots, is it compared with what the recording page read. The exit status is 1 if a target is missed.
"""

import argparse
import random
import re
import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from PIL import Image
from playwright.sync_api import Error, sync_playwright

from volo_computeruse import (
    ComputerUseReplayServer,
    PlaywrightDriver,
    Recording,
    UnseenAction,
    VoloError,
    screenshot_hash,
)
from volo_computeruse.live.launch import launch_options

HTML = Path(find_spec("miniwob").origin).parent / "html"  # importing the package would start its Selenium machinery
TARGETS = {"as recorded": 0.95, "addressed another way": 0.90}
WORDS = ("alpha", "Bravo 7", "c", "12/05/2016")
FIELDS = "#wrap :is(input, textarea, select)"
ACTION_MILLISECONDS = 5000

START_EPISODE = """seed => addEventListener("DOMContentLoaded", () => {
  const original = window.onload, all = { subtree: true, childList: true, attributes: true, characterData: true };
  window.mutations = 0;
  new MutationObserver(() => window.mutations++).observe(document.getElementById("wrap"), all);
  window.onload = (event) => {
    Math.seedrandom(seed);
    original?.(event);
    core.startEpisodeReal();
    clearTimeout(core.EP_TIMER);
    core.clearTimer();
    core.hideDisplay();
    document.getElementById("click-canvas")?.style.setProperty("display", "none");
  };
})"""

LIST_CONTROLS = """() => {
  const place = (node, alike) => [...node.parentNode.children].filter(alike).indexOf(node) + 1;
  const css = (node) => node.id == "wrap" ? "#wrap" : `${css(node.parentNode)} > :nth-child(${place(node, Boolean)})`;
  const xpath = (node) => node == document ? "" : `${xpath(node.parentNode)}/*[${place(node, Boolean)}]`;
  const listens = (node) => node.onclick || node.__onclick || node.__on || window.jQuery?._data(node, "events");
  const isControl = (node) => node.matches("a, button, input, select, textarea, [role], [tabindex], svg *, canvas")
    || listens(node) || getComputedStyle(node).cursor == "pointer";
  const isReachable = (node) => {
    const { x, y, width, height } = node.getBoundingClientRect();
    return width && height && !node.disabled && node.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  };
  const reachable = [...document.querySelectorAll("#wrap *")].filter(isReachable);
  const controls = reachable.filter(isControl);
  return (controls.length ? controls : reachable).map((node) => ({
    css: css(node), xpath: xpath(node), id: node.id, tag: node.localName, type: node.type ?? "",
    text: node.textContent.trim(), label: node.labels?.[0]?.textContent.trim() ?? "",
    readonly: !!node.readOnly, options: node.options?.length ?? 0,
  }));
}"""

Address = Callable[[Any], Any]


@dataclass(frozen=True)
class Move:
    css: str
    method: str
    arguments: dict[str, Any]
    other_kind: str
    other: Address

    def make(self, page: Any, *, another_way: bool = False) -> None:
        element = self.other(page) if another_way else page.locator(self.css)
        getattr(element, self.method)(**self.arguments, timeout=ACTION_MILLISECONDS)


@dataclass
class Walk:
    moves: list[Move] = field(default_factory=list)
    reads: list[dict[str, Any]] = field(default_factory=list)
    """Before the first move, and after each."""
    unsteady: int = 0
    """How many reads Playwright could not confirm, because the page moved."""


def read(page: Any) -> dict[str, Any]:
    area, fields = page.locator("#wrap"), page.locator(FIELDS).all()
    return {
        "title": page.title(),
        "text": area.inner_text(),
        "text content": area.text_content(),
        "aria snapshot": area.aria_snapshot(),
        "elements": area.locator("*").count(),
        "visible": area.locator("*:visible").count(),
        "buttons": area.get_by_role("button").all_inner_texts(),
        "checked": area.locator(":checked").count(),
        "values": [each.input_value() for each in fields],
        "outcome": page.evaluate("[WOB_DONE_GLOBAL, WOB_RAW_REWARD_GLOBAL]"),
    }


def read_with_picture(page: Any) -> dict[str, Any]:
    return read(page) | {"screenshot": screenshot_hash(Image.open(BytesIO(page.screenshot())).convert("RGB").tobytes())}


def other_addresses(tab: Any, control: dict[str, Any]) -> Iterator[tuple[str, Address]]:
    if named := re.match(r'- (?!text\b)(\w+)(?: "([^"\\]*)")?', tab.locator(control["css"]).aria_snapshot()):
        yield "role", lambda page: page.get_by_role(named[1], name=named[2], exact=bool(named[2]) or None)
    if control["label"]:
        yield "label", lambda page: page.get_by_label(control["label"], exact=True)
    if control["text"]:
        yield "text", lambda page: page.locator("#area").get_by_text(control["text"], exact=True)
    if control["id"]:
        yield "id", lambda page: page.locator(f"id={control['id']}")


def choose_move(tab: Any, chance: random.Random, *, last: bool) -> Move | None:
    """A button mostly ends the task, so buttons are left for the last move."""
    controls = tab.evaluate(LIST_CONTROLS)
    if not controls:
        return None
    control = chance.choice([each for each in controls if (each["tag"] == "button") == last] or controls)
    element = tab.locator(control["css"])
    fitting = [
        (kind, address)
        for kind, address in other_addresses(tab, control)
        if address(tab).count() == 1 == address(tab).and_(element).count()
    ]
    other = chance.choice(fitting or [("xpath", lambda page: page.locator(f"xpath={control['xpath']}"))])
    if control["type"] in ("text", "password", "textarea") and not control["readonly"]:
        return Move(control["css"], "fill", {"value": chance.choice(WORDS)}, *other)
    if control["options"]:
        return Move(control["css"], "select_option", {"index": chance.randrange(control["options"])}, *other)
    return Move(control["css"], "click", {}, *other)


def record(tab: Any, url: str, walk: Walk, chance: random.Random, steps: int) -> Recording:
    def look() -> None:
        mutations, before, ours = tab.evaluate("mutations"), read(tab), read_with_picture(driver.page)
        after = before if ours | before == ours else read(tab)
        has_moved = tab.evaluate("mutations") != mutations  # a ticker may be back where it was
        steady = {
            name: value
            for name, value in before.items()
            if after[name] == value and (ours[name] == value or not has_moved)
        }
        walk.unsteady += len(before) - len(steady)
        walk.reads.append(ours | steady)

    driver = PlaywrightDriver(tab, mask=["#reward-display"])
    driver.navigate(url)
    look()
    while len(walk.moves) < steps and not walk.reads[-1]["outcome"][0]:
        if (move := choose_move(tab, chance, last=len(walk.moves) == steps - 1)) is None:
            break
        walk.moves.append(move)
        move.make(driver.page)
        look()
    with TemporaryDirectory() as folder:
        driver.save(path := Path(folder) / "walk.volo")
        return Recording.load(path)


def replay(recording: Recording, walk: Walk, *, another_way: bool) -> tuple[str, str]:
    """`exact`, `gap` or `wrong`, and what happened."""
    page = ComputerUseReplayServer(recording).page()
    try:
        for step, (move, live) in enumerate(zip([None, *walk.moves], walk.reads, strict=True)):
            if move:
                move.make(page, another_way=another_way)
            for name, value in read_with_picture(page).items():
                if value != live[name]:
                    return "wrong", f"after step {step}, {name}: {_first_difference(repr(value), repr(live[name]))}"
    except UnseenAction as unseen:
        return "gap", f"step {unseen.gap.step}, {unseen.gap.action}: {unseen.gap.detail}"
    except Error as error:
        return "wrong", _first_line(error)
    return "exact", ""


def plain_playwrights_failure(tab: Any, url: str, walk: Walk) -> str | None:
    try:
        tab.goto(url)
        for move in walk.moves:
            move.make(tab)
    except Error as error:
        causes = re.findall(
            r"- (.*(?:intercepts pointer events|element is not \w+|outside of the viewport))", str(error)
        )
        return causes[-1] if causes else _first_line(error)
    return None


def _first_line(error: Exception) -> str:
    return str(error).splitlines()[0]


def _first_difference(offline: str, live: str) -> str:
    at = next((index for index, pair in enumerate(zip(offline, live, strict=False)) if pair[0] != pair[1]), len(live))
    around = slice(max(at - 30, 0), at + 50)
    return f"offline {offline[around]}, live {live[around]}"


class QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def serving_pages() -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietFiles, directory=HTML)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@contextmanager
def seeded_tab(browser: Any, seed: int) -> Iterator[Any]:
    with browser.new_context(viewport={"width": 400, "height": 320}) as context:
        context.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), lambda route: route.abort())
        context.add_init_script(f"({START_EPISODE})('{seed}')")
        yield context.new_page()


def try_page(browser: Any, url: str, walk: Walk, seed: int, steps: int) -> list[tuple[str, str]]:
    """The result of each replay, or `apart` if plain Playwright cannot make the walk either."""
    try:
        with seeded_tab(browser, seed) as tab:
            recording = record(tab, url, walk, random.Random(f"{seed} {Path(url).stem}"), steps)
    except (Error, VoloError) as error:
        with seeded_tab(browser, seed) as tab:
            if failure := plain_playwrights_failure(tab, url, walk):
                return [("apart", failure)]
        return [("wrong", f"only the recorder failed: {_first_line(error)}")] * len(TARGETS)
    return [replay(recording, walk, another_way=another_way) for another_way in (False, True)]


def report(results: dict[str, list[tuple[str, str]]], walks: list[Walk]) -> bool:
    apart = [name for name, each in results.items() if each[0][0] == "apart"]
    counted = [each for name, each in results.items() if name not in apart]
    addresses = Counter(move.other_kind for walk in walks for move in walk.moves)
    reads = sum(len(each) for walk in walks for each in walk.reads)
    print(f"\n{len(counted)} pages, {addresses.total()} actions, {reads} reads", end=" ")
    print(f"({sum(walk.unsteady for walk in walks)} while the page moved). Other addresses: {dict(addresses)}\n")
    print("| Replay | Exact | Gaps | Wrong answers | Target |\n|---|---|---|---|---|")
    met = bool(counted)
    for column, (name, target) in enumerate(TARGETS.items()):
        tally = Counter(each[column][0] for each in counted)
        share = tally["exact"] / max(len(counted), 1)
        met &= share >= target and not tally["wrong"]
        print(f"| {name} | {tally['exact']} ({share:.1%}) | {tally['gap']} | {tally['wrong']} | {target:.0%} |")
    print("\nFail in plain Playwright too:", ", ".join(apart) or "none")
    return met


def main() -> int:
    every_page = sorted(path.stem for path in (HTML / "miniwob").glob("*.html"))
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pages", nargs="*", metavar="PAGE", help="default: all")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--steps", type=int, default=4, help="the most actions in a walk")
    options = parser.parse_args()
    if unknown := set(options.pages) - set(every_page):
        parser.error(f"no such page: {', '.join(sorted(unknown))}")
    results, walks = {}, []
    with serving_pages() as site, sync_playwright() as playwright:
        browser = playwright.chromium.launch(**launch_options())
        for name in options.pages or every_page:
            walk = Walk()
            results[name] = try_page(browser, f"{site}/miniwob/{name}.html", walk, options.seed, options.steps)
            walks += [] if results[name][0][0] == "apart" else [walk]
            said = dict.fromkeys(f"{kind} {detail}".strip() for kind, detail in results[name])
            print(f"{name}: {'; another way: '.join(said)}", flush=True)
        browser.close()
    return 0 if report(results, walks) else 1


if __name__ == "__main__":
    sys.exit(main())
