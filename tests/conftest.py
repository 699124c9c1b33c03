import gc
import signal

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers
from playwright.sync_api import sync_playwright

from tests.support.site import Site
from volo_computeruse.live.launch import launch_options

pytest_plugins = [f"tests.support.{name}" for name in ("drivers", "forks", "starter", "tiers", "tip_jar", "visits")]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# Hypothesis also draws literals from whichever modules a worker has imported, so a seed alone does not repeat a run.
providers._get_local_constants = lambda: providers._local_constants
# A shell starts background jobs with Ctrl-C ignored, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
# What collecting the tests imports lasts for the whole run, so walking it for garbage is time lost.
gc.disable()
# These go first, so that no worker is left to finish one alone.
LONGEST = (
    "test_verdicts.py",
    "test_real_apps.py",
    "test_parity.py",
    "runner",
    "attach",
    "test_install.py",
    "tape",
    "pytest_plugin",
    "replay",
    "examples",
    "workers",
    "test_docs.py",
    "store",
    "report",
    "commands",
    "live",
    "faults",
    "redaction",
    "page",
    "flows",
    "network",
    "judge",
    "adapters",
)


def pytest_collection_modifyitems(items):
    ranks = {name: rank for rank, name in enumerate(LONGEST)}
    items.sort(key=lambda item: min(ranks.get(part, len(ranks)) for part in item.nodeid.split("::")[0].split("/")))


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop():
    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()


@pytest.fixture(scope="module")
def chromium():
    """Real Chromium. Sync Playwright occupies the thread's event loop, so it lasts for one module only."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(**launch_options())
        yield browser
        browser.close()


@pytest.fixture
def new_tab(chromium):
    """Opens a plain Playwright page in a fresh context, given that context's options."""
    contexts = []

    def open_tab(**options):
        contexts.append(chromium.new_context(**options))
        return contexts[-1].new_page()

    yield open_tab
    for context in contexts:
        context.close()


@pytest.fixture
def tab(new_tab):
    return new_tab()


@pytest.fixture
def serve():
    """Starts a loopback Site from a dict of pages."""
    sites = []

    def start(pages):
        sites.append(Site(pages))
        return sites[-1]

    yield start
    for site in sites:
        site.stop()
