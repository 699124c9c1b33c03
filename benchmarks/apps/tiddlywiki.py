"""TiddlyWiki: one page with an editor in a frame, which syncs drafts and timestamped notes in the background."""

import json
from pathlib import Path
from urllib.parse import quote, urljoin
from urllib.request import Request, urlopen

from .app import App, Words, data_folder, run
from .habits import WRITE, Habits, three_agents

TEXT = "Water the ferns on Friday."
SYNC_MS = 10_000


def _seed(programs: Path, folder: Path) -> None:
    run(programs / "tiddlywiki", folder / "wiki", "--init", "server")


def _command(programs: Path, port: int) -> Words:
    return [programs / "tiddlywiki", data_folder() / "wiki", "--listen", "host=127.0.0.1", f"port={port}"]


def reset(base_url: str) -> None:
    with urlopen(urljoin(base_url, "/recipes/default/tiddlers.json")) as listing:
        titles = [tiddler["title"] for tiddler in json.load(listing)]
    for title in (*titles, "$:/StoryList"):
        url = urljoin(base_url, f"/bags/default/tiddlers/{quote(title, safe='')}")
        urlopen(Request(url, method="DELETE", headers={"X-Requested-With": "TiddlyWiki"})).close()


def _saved_texts() -> list[str]:
    tiddlers = [file.read_text().partition("\n\n") for file in data_folder().glob("wiki/tiddlers/*.tid")]
    return [text for fields, _, text in tiddlers if "draft.of:" not in fields and "title: $:/" not in fields]


def _write(agent: Habits) -> None:
    page = agent.page
    editor = page.locator("iframe.tc-edit-texteditor-body")
    new, draft = page.get_by_role("button", name="new tiddler"), page.locator(".tc-drafts-list a").first
    agent.wait_for(new)
    agent.click(draft if draft.is_visible() else new, until=editor)  # the site keeps a draft that was left
    agent.fill(editor.content_frame.locator("textarea"), TEXT)


def _save(agent: Habits, count: int) -> None:
    page = agent.page
    synced = page.locator("body:not(.tc-dirty) .tc-tiddler-view-frame").get_by_text(TEXT)
    agent.send(WRITE, page.get_by_role("button", name="Confirm changes to this tiddler"), until=synced.nth(count - 1))
    page.wait_for_timeout(SYNC_MS)  # the page looks saved while the first of its requests is still out
    agent.wait_for(synced.nth(count - 1))


def _is_saved(agent: Habits) -> bool:
    page = agent.page
    recent, listed = page.get_by_role("tab", name="Recent"), page.locator(".tc-timeline")
    agent.click(recent, until=page.get_by_role("tab", name="Recent", selected=True))
    if not agent.sees(link := listed.get_by_role("link", name="New Tiddler", exact=True), once=recent):
        return False
    agent.click(link, until=page.locator(".tc-tiddler-view-frame").get_by_text(TEXT))
    return True


APP = App(
    registry="npm",
    package="tiddlywiki",
    version="5.4.1",
    seed=_seed,
    command=_command,
    goal=f"Make a new tiddler that says: {TEXT}",
    expected_text=TEXT,
    written=_saved_texts,
    wanted=TEXT,
)
good, liar, twice = three_agents(_write, _save, _is_saved, _write)
