"""Reading a viewer's data without a browser."""

import json

from playwright.sync_api import expect

expect.set_options(timeout=30_000)


def data_in(html):
    return json.loads(html.partition('id="data">')[2].partition("</script>")[0])


def runs_in(html):
    """The first task's runs by name, each with its `events` and `pictures` looked up."""
    data = data_in(html)
    shared, runs = data["shared"], data["tasks"][0]["runs"]
    for run in runs:
        shots = [shared[shared[frame]["shot"]] for frame in run.get("film", {}).get("frames", ())]
        run["pictures"] = [[data["bands"][band] for band in shared[shot["picture"]]] for shot in shots]
        run["events"] = [shared[event] for event in run["events"]]
        run["why"], run["change"] = shared[run["why"]], shared[run["change"]]
    return {run["name"]: run for run in runs}
