"""A suite with ordinary habits ends alike in plain Playwright, while recording, and offline with the site stopped."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from tests.page.network_scripts import SHOP
from tests.pytest_plugin.running import PLAYWRIGHT, run_pytest
from tests.support.site import Reply

pytestmark = pytest.mark.browser
SUITE = Path(__file__).with_name("habits.py").read_text()
CONFTEST = """
import pytest
from volo_computeruse.live.launch import launch_options

@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    return browser_type_launch_args | launch_options()
"""
ENDINGS = {
    "test_listeners_and_routes": "passed",
    "test_two_users_with_new_names": "passed",
    "test_soft_fails": "failure",
}


@pytest.fixture
def site(serve, tmp_path):
    """It keeps its users, and refuses a name twice."""
    users = []

    def sign_up(request):
        users.append(name := json.loads(request.body)["name"])
        return Reply(status=201 if users.count(name) == 1 else 409)

    (tmp_path / "conftest.py").write_text(CONFTEST)
    return serve(SHOP | {"POST /users": sign_up})


def check(ran):
    assert ran.outcomes == ENDINGS, ran.output
    assert "It went on" in ran.output and "Soft assertion failures (2 sub-exceptions)" in ran.output


def test_sync(site, tmp_path):
    def run(*arguments):
        return run_pytest(tmp_path, "--base-url", site.url, *arguments, plugins=[PLAYWRIGHT])

    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*.volo")}

    (tmp_path / "test_shop.py").write_text(re.sub(r"async |await ", "", SUITE).replace("async_api", "sync_api"))
    check(run())
    check(run("--volo", "--volo-record=all"))
    recorded = files()
    check(run("--volo", "--volo-record=all"))
    assert files() == recorded
    site.stop()
    check(run("--volo"))


@pytest.mark.slow
def test_async(site, tmp_path):
    """Its plugin is installed apart, since pytest refuses to load it beside pytest-playwright."""
    packages = tmp_path / ".packages"
    install = [find_uv_bin(), "pip", "install", "--python", sys.executable, "--no-deps", "--target", packages]
    subprocess.run([*install, "pytest-playwright-asyncio", "pytest-asyncio"], check=True, capture_output=True)
    path = os.pathsep.join(filter(None, [str(packages), os.environ.get("PYTHONPATH")]))
    (tmp_path / "pytest.ini").write_text("[pytest]\nasyncio_mode = auto\nasyncio_default_test_loop_scope = session")
    (tmp_path / "test_shop.py").write_text(SUITE)

    def run(*arguments):
        plugins = ["asyncio", "playwright-asyncio"]
        return run_pytest(tmp_path, "--base-url", site.url, *arguments, plugins=plugins, env={"PYTHONPATH": path})

    check(run())
    check(run("--volo", "--volo-record=all"))
    site.stop()
    check(run("--volo"))
