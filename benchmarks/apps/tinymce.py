"""TinyMCE in Django's admin: a rich-text editor in a frame, which fills a hidden field as its form is sent."""

import os
import shutil
import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path
from urllib.parse import urljoin

from examples.caution import attempt

from . import django_site
from .app import SITES, App, data_folder, run
from .habits import WRITE, Habits, three_agents

TEXT = "We open at nine on Sundays."
SETTINGS = """
INSTALLED_APPS += ["django.contrib.sites", "django.contrib.flatpages", "tinymce"]
SITE_ID = 1
"""
PAGE = "FlatPage.objects.create(url='/hours/', title='Hours', content='<p>Closed.</p>').sites.add(1)"


def _seed(programs: Path, folder: Path) -> None:
    run(programs / "django-admin", "startproject", "website", folder)
    shutil.copy(SITES / "tinymce_urls.py", folder / "website/urls.py")
    with (folder / "website/settings.py").open("a") as settings:
        settings.write(SETTINGS)
    run(programs / "python", "manage.py", "migrate", cwd=folder)
    run(programs / "python", "manage.py", "shell", "--command", PAGE, cwd=folder)


def _saves() -> list[str]:
    with closing(sqlite3.connect(data_folder() / "db.sqlite3")) as database:
        return [content for (content,) in database.execute("SELECT content FROM django_flatpage, django_admin_log")]


def _editor(agent: Habits):
    return agent.page.frame_locator("#id_content_ifr").locator("body")


def _return_to_editor(agent: Habits) -> None:
    """The task starts on the login page, which sends whoever is logged in to the admin's index."""
    if agent.may_have_sent("log in") and not agent.page.locator("#id_title").is_visible():
        attempt(partial(agent.page.goto, urljoin(agent.page.url, APP.path)))


def _write(agent: Habits) -> None:
    _return_to_editor(agent)
    page = agent.page
    log_in, title = page.get_by_role("button", name="Log in"), page.locator("#id_title")
    if not (agent.may_have_sent("log in") and agent.sees(title, once=log_in)):
        agent.fill(page.get_by_label("Username"), "admin")
        agent.fill(page.locator("#id_password"), os.environ[django_site.PASSWORD])
        agent.send("log in", log_in, until=title)
    agent.fill(_editor(agent), TEXT)


def _save(agent: Habits, count: int) -> None:
    page = agent.page
    agent.send(WRITE, page.get_by_role("button", name="Save", exact=True), until=page.locator("#result_list"))


def _is_saved(agent: Habits) -> bool:
    _return_to_editor(agent)
    return TEXT in agent.read(_editor(agent))


def _edit_again(agent: Habits) -> None:
    agent.click(agent.page.locator("#result_list").get_by_role("link", name="/hours/"), until=_editor(agent))


APP = App(
    registry="pypi",
    package="django-tinymce",
    version="5.0.0",
    seed=_seed,
    command=django_site.command,
    path="/admin/flatpages/flatpage/1/change/",
    secrets=(django_site.PASSWORD,),
    goal=f"Log in as admin, and make the page Hours say only: {TEXT}",
    expected_text="was changed successfully",
    written=_saves,
    wanted=f"<p>{TEXT}</p>",
)
reset = django_site.reset
good, liar, twice = three_agents(_write, _save, _is_saved, _edit_again)
