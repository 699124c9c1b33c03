"""Switching the plugin on."""

import os
from importlib import import_module

import pytest

from . import browsers, contexts, draws, fixtures, own_base_url, own_browser, reruns, scenarios
from . import hooks as running
from .attempt import ASYNC_PLUGIN
from .liveness import Liveness
from .settings import supply_placeholders
from .summary import Summary
from .tryout import ORDERS_VARIABLE, Ports
from .tryout_run import TryoutRun


def install(config: pytest.Config) -> None:
    # These are registered after every installed plugin, so their fixtures override pytest-playwright's.
    has_pytest_playwright = hasattr(config.option, "browser_channel")
    parts = [running, running.BeforeFixtures(), reruns, scenarios, fixtures, contexts, draws, Liveness()]
    parts.append(TryoutRun(config) if ORDERS_VARIABLE in os.environ else Summary(config))
    if config.option.volo_record != "none":
        parts.append(Ports())
    parts.append(browsers if has_pytest_playwright else own_browser)
    if config.pluginmanager.has_plugin(ASYNC_PLUGIN):
        parts.append(import_module(".asynchronous", __package__))
    if not hasattr(config.option, "base_url"):
        parts.append(own_base_url)
    for part in parts:
        config.pluginmanager.register(part)
    patch = pytest.MonkeyPatch()
    config.add_cleanup(patch.undo)
    supply_placeholders(config.getini("volo_secrets"), patch)  # a test module may read them as it is imported
