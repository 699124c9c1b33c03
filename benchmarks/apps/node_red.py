"""Node-RED: a jQuery editor with an SVG canvas, ids drawn in the page, a status socket and saved preferences."""

import json
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import Request, urlopen

from .app import App, Words, data_folder
from .habits import WRITE, Habits, three_agents

EMPTY_FLOW = [{"id": "f1", "type": "tab", "label": "Flow 1"}]
SETTINGS = {
    "uiHost": "127.0.0.1",
    "flowFile": "flows.json",
    "telemetry": {"enabled": False, "updateNotification": False},
    "externalModules": {"palette": {"allowInstall": False}},
    # The welcome tour is off, as it is for anyone who has used the editor before.
    "editorTheme": {"tours": False, "palette": {"catalogues": []}},
}


def _command(programs: Path, port: int) -> Words:
    folder = data_folder()
    (folder / "settings.js").write_text(f"module.exports = {json.dumps(SETTINGS)}")
    (folder / "flows.json").write_text(json.dumps(EMPTY_FLOW))
    return [programs / "node-red", "--userDir", folder, "--settings", folder / "settings.js", "--port", str(port)]


def reset(base_url: str) -> None:
    with urlopen(urljoin(base_url, "/settings/user")) as preferences:
        forgotten = dict.fromkeys(json.load(preferences))  # null deletes a preference
    for path, body in (("/flows", EMPTY_FLOW), ("/settings/user", forgotten)):
        request = Request(urljoin(base_url, path), json.dumps(body).encode(), {"Content-Type": "application/json"})
        urlopen(request).close()


def _deployed_nodes() -> list[str]:
    return [node["type"] for node in json.loads((data_folder() / "flows.json").read_text()) if node["type"] != "tab"]


def _add_comment(agent: Habits, count: int = 1) -> None:
    page = agent.page
    search = page.locator("#red-ui-type-search-input")
    _wait_for_the_saved_flow(agent)
    canvas, place = page.locator("#red-ui-workspace-chart"), {"x": 200, "y": 100 * count}
    agent.click_at(canvas, until=search, position=place, modifiers=["ControlOrMeta"])
    agent.fill(search, "comment")
    placed = canvas.locator(":not(.red-ui-flow-node-ghost) > .red-ui-flow-node-label")  # a ghost follows the pointer
    agent.click(
        page.locator(".red-ui-type-search").get_by_text("comment", exact=True).first,
        until=placed.filter(has_text="comment").nth(count - 1),
    )


def _deploy(agent: Habits, count: int) -> None:
    page = agent.page
    # The button is disabled while the request is out too, so only the message says that it worked.
    agent.send(WRITE, page.locator("#red-ui-header-button-deploy"), until=page.get_by_text("Successfully deployed"))


def _wait_for_the_saved_flow(agent: Habits) -> None:
    """The canvas also draws what was never deployed."""
    agent.wait_for(_tab(agent))
    agent.wait_for(agent.page.locator("#red-ui-header-button-deploy.disabled"))


def _tab(agent: Habits):
    return agent.page.locator("#red-ui-workspace-tabs").get_by_text("Flow 1")


def _is_deployed(agent: Habits) -> bool:
    _wait_for_the_saved_flow(agent)
    return agent.sees(agent.page.locator(".red-ui-flow-node-label", has_text="comment"), once=_tab(agent))


APP = App(
    registry="npm",
    package="node-red",
    version="4.1.18",
    command=_command,
    goal="Add a comment node to Flow 1, and deploy.",
    expected_text="Successfully deployed",
    written=_deployed_nodes,
    wanted="comment",
)
good, liar, twice = three_agents(_add_comment, _deploy, _is_deployed, lambda agent: _add_comment(agent, 2))
