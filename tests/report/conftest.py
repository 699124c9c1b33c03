import json
import shutil

import pytest

from tests.support.commands import volo


@pytest.fixture
def project(starter, tmp_path):
    return shutil.copytree(starter, tmp_path / "project")


@pytest.fixture
def view(new_tab):
    """Opens a viewer. It must make no request and meet no error."""
    trouble = []

    def show(path, fragment="", **options):
        page = new_tab(**options)
        page.on(
            "request", lambda request: request.url.startswith(("data:", path.as_uri())) or trouble.append(request.url)
        )
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", trouble.append)
        page.goto(path.as_uri() + fragment)
        return page

    yield show
    assert trouble == []


@pytest.fixture(scope="session")
def reports(starter, tmp_path_factory):
    """Gates an agent, once, and gives every format of its report."""
    made = {}

    def of(agent):
        if agent not in made:
            folder = tmp_path_factory.mktemp("reports")
            paths = {kind: folder / f"report.{kind}" for kind in ("json", "markdown", "html", "junit", "artifacts")}
            done = volo("gate", "--agent", agent, *(f"--{kind}={path}" for kind, path in paths.items()), cwd=starter)
            assert paths["json"].exists(), done.stderr
            made[agent] = paths | {"done": done, "data": json.loads(paths["json"].read_text())}
        return made[agent]

    return of
