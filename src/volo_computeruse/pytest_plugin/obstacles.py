"""Why a test cannot move offline. Each completes "it ...", and is stored in the test's recording."""

import pytest

MARKED = "is marked volo_live"
UNSUPPORTED = "uses a part of Playwright that volo's page lacks"
OWN_BROWSER = "opens a browser or context of its own"
OUTSIDE = "reaches the site or its data without the browser"
VARIES = "acts differently on each run"
NEEDS_THE_APP = "passes live and fails offline, where nothing reaches the app or its database"
FAILED = "failed when it was recorded"

_MARK = "mark it `@pytest.mark.volo_live` to keep it on the real site"
IF_OUR_FAULT = f"If it passes without --volo, {_MARK}."
ADVICE = {
    MARKED: "`pytest -m volo_live` runs these.",
    UNSUPPORTED: f"Do without that call, or {_MARK}.",
    OWN_BROWSER: f"Use the `page` and `context` fixtures, or {_MARK}.",
    OUTSIDE: f"Put that under `if volo_live:`, assert on `volo_writes` instead, or {_MARK}.",
    VARIES: f"Make it do the same each time, or {_MARK}.",
    NEEDS_THE_APP: f"Put such a check under `if volo_live:`, assert on `volo_writes` instead, or {_MARK}.",
    FAILED: f"Mend it, and record it again. {IF_OUR_FAULT}",
}


class OwnBrowser(pytest.fail.Exception):  # type: ignore[name-defined,misc]
    """The test would reach a real site."""
