"""The pytest plugin. Every pytest run imports this module, so the rest loads only with `--volo`."""

from typing import NoReturn

import pytest

_MARKERS = (
    "volo(mask=[], secrets=[], test_id_attribute=...): under --volo, add to the ini's settings for these tests",
    "volo_live: under --volo, run this test in plain Playwright while recording, and skip it offline",
    "volo_faults(*faults): under --volo, also run this test under these faults, such as 'popup' or 'lost_reply@3'",
)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("volo", "recording and replaying browser tests")
    group.addoption("--volo", action="store_true", help="Replay `page` from recordings, and collect task files.")
    group.addoption(
        "--volo-record",
        choices=("none", "once", "new", "all"),
        default="none",
        help="Which tests run live and are recorded: none (the default), once (those without a passing recording), "
        "new (those too that meet a gap) or all.",
    )
    group.addoption(
        "--volo-verify",
        action="store_true",
        help="Run every test on the real site, and fail those whose recording is no longer true. Changes no file.",
    )
    group.addoption(
        "--volo-faults",
        default="",
        metavar="FAULTS",
        help="Also run each test under these: all, scenarios such as popup,slow_load, or one run such as popup@3.",
    )
    parser.addini("volo_mask", "CSS selectors of content that changes from run to run, one a line.", "linelist")
    parser.addini("volo_secrets", "Environment variables whose values are kept out of recordings.", "args")
    parser.addini("volo_test_id_attribute", "The attribute that get_by_test_id reads.", default="data-testid")
    parser.addini("volo_scenarios", "Folders whose task files are collected as tests.", "args", ["scenarios"])


def pytest_configure(config: pytest.Config) -> None:
    for marker in _MARKERS:
        config.addinivalue_line("markers", marker)
    option = config.option
    if option.volo_verify and option.volo_record != "none":
        raise pytest.UsageError("--volo-verify changes no recording, so it cannot go with --volo-record")
    if option.volo or option.volo_verify or option.volo_faults:
        from .install import install

        option.volo = True
        install(config)
    elif option.volo_record != "none":
        raise pytest.UsageError("--volo-record needs --volo")


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    for item in () if config.option.volo else items:
        if any("@" in str(fault) for marker in item.iter_markers("volo_faults") for fault in marker.args):
            item.add_marker(pytest.mark.skip("it is written for a fault, which needs --volo"))


@pytest.fixture(scope="session")
def volo_live() -> bool:
    """Whether the real site is in use. A fixture that starts, resets or seeds it can do nothing otherwise."""
    return True


@pytest.fixture
def volo_writes() -> NoReturn:
    """The writes that the test's page has sent so far."""
    pytest.skip("`volo_writes` needs --volo")
