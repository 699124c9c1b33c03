"""A task whose agent is a flow."""

import json
import re
import textwrap

from tests.support.commands import ROOT


def flow_task(folder, flow, **keys):
    (folder / "main.flow.yaml").write_text(textwrap.dedent(flow), "utf-8")
    task = {"goal": "Finish", "agent": "main.flow.yaml", "recording": "task.volo", "expect": {"text": "Done"}}
    (folder / "task.yaml").write_text(json.dumps(task | {"scenarios": ["clean"]} | keys))
    return folder / "task.yaml"


def documented(number):
    return re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/flows.md").read_text(), re.S)[number]
