"""What pytest calls offline reaches no site."""

import pytest

from tests.pytest_plugin.running import PLAYWRIGHT, run_pytest

TESTS = """
import pytest

def test_page(page):
    page.goto("/")
    assert page.title() == "Shop"

def test_new_context(new_context):
    new_context().new_page().goto("/order")

@pytest.mark.volo_live
def test_marked(new_context):
    new_context().new_page().goto("/meant")

def test_by_name(request, base_url):
    request.getfixturevalue("browser").new_page().goto(base_url + "/order")

def test_api(playwright, base_url):
    playwright.request.new_context().post(base_url + "/order")
"""


@pytest.mark.browser
def test_no_test_reaches_the_site_and_a_passing_recording_stays(tmp_path, serve):
    site = serve({"/": "<title>Shop</title>", "/meant": "", "/order": ""})
    (tmp_path / "test_shop.py").write_text(TESTS)

    def run(*arguments):
        return run_pytest(tmp_path, "--volo", "--base-url", site.url, *arguments, plugins=[PLAYWRIGHT]).outcomes

    assert run("--volo-record=all", "-k", "test_page") == {"test_page": "passed"}
    site.pages["/"] = "<title>Broken</title>"
    assert run("--volo-record=all", "-k", "test_page") == {"test_page": "failure"}
    site.requests.clear()
    refused = {"test_new_context": "error", "test_by_name": "failure", "test_api": "failure"}
    assert run() == refused | {"test_page": "passed", "test_marked": "skipped"}
    assert not site.requests
