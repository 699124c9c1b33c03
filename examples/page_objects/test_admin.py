"""A suite for pytest-playwright that knows nothing of volo. The tests named `wrongly` fail on purpose."""

import os
import re

from admin_pages import LoginPage
from playwright.sync_api import expect


def test_a_wrong_password_is_refused(page):
    login = LoginPage(page).open()
    login.log_in("admin", "not-the-password")
    expect(login.error).to_contain_text("Please enter the correct username and password")
    expect(login.username).to_have_value("admin")
    expect(page).to_have_title(re.compile("Log in"))


def test_search_then_edit(users, page):
    users.search("editor")
    expect(users.names).to_have_text(["day-editor", "night-editor"])
    form = users.edit("day-editor")
    page.get_by_label("Staff status").check()
    form.save()
    expect(users.row("day-editor").get_by_alt_text("True")).to_be_visible()


def test_a_name_that_is_taken_must_be_changed(users, page):
    form = users.add()
    form.choose_login("proofreader", os.environ["NEW_USER_PASSWORD"])
    form.save()
    expect(form.errors).to_have_text(["A user with that username already exists."])
    form.choose_login("new-editor", os.environ["NEW_USER_PASSWORD"])
    form.save()
    expect(form.message).to_contain_text("was added successfully")
    expect(page).to_have_url("/admin/auth/user/6/change/")


def test_delete(users):
    expect(users.rows).to_have_count(5)
    users.delete("old-intern")
    expect(users.message).to_have_text("Successfully deleted 1 user.")
    assert users.names.all_inner_texts() == ["admin", "day-editor", "night-editor", "proofreader"]


def test_wrongly_expects_another_count(users):
    expect(users.rows).to_have_count(4, timeout=500)


def test_wrongly_clicks_what_is_absent(page):
    LoginPage(page).open()
    page.get_by_role("link", name="Sign up").click(timeout=500)


def test_wrongly_fills_two_fields_at_once(page):
    LoginPage(page).open()
    page.locator(".form-row input").fill("admin")


def test_wrongly_compares_the_title(page):
    LoginPage(page).open()
    assert page.title() == "Welcome"
