from urllib.request import ProxyHandler, build_opener

import pytest
from admin_pages import LoginPage, UserList

from volo_computeruse.live.launch import launch_options


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    """Use the system's Chromium if there is one."""
    return launch_options(with_window=not browser_type_launch_args.get("headless", True)) | browser_type_launch_args


@pytest.fixture
def new_context(new_context, base_url):
    """Each real browser context meets a fresh site. Replay makes none, and so never comes here."""
    build_opener(ProxyHandler({})).open(f"{base_url}/__reset", data=b"").close()
    return new_context


@pytest.fixture
def users(page):
    LoginPage(page).open(then="/admin/auth/user/").log_in_as_admin()
    return UserList(page)
