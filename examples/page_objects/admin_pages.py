"""Page objects for the stock Django admin, in plain Playwright."""

import os

from playwright.sync_api import Locator, Page, expect


class LoginPage:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.username = page.get_by_label("Username")
        self.error = page.locator(".errornote")

    def open(self, then: str = "/admin/") -> "LoginPage":
        self.page.goto(f"/admin/login/?next={then}")
        return self

    def log_in(self, username: str, password: str) -> None:
        self.username.fill(username)
        self.page.get_by_label("Password").fill(password)
        self.page.get_by_role("button", name="Log in").click()

    def log_in_as_admin(self) -> None:
        self.log_in("admin", os.environ["ADMIN_PASSWORD"])
        expect(self.page.locator("#user-tools")).to_contain_text("admin")


class UserForm:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.errors = page.locator(".errorlist li")
        self.message = page.locator(".messagelist .success")

    def choose_login(self, username: str, password: str) -> None:
        self.page.get_by_label("Username").fill(username)
        self.page.locator("#id_password1").fill(password)
        self.page.get_by_label("Password confirmation").fill(password)

    def save(self) -> None:
        self.page.get_by_role("button", name="Save", exact=True).click()


class UserList:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.rows = page.locator("#result_list tbody tr")
        self.names = self.rows.locator("th a")
        self.message = page.locator(".messagelist .success")

    def row(self, username: str) -> Locator:
        return self.rows.filter(has=self.page.get_by_role("link", name=username, exact=True))

    def search(self, words: str) -> None:
        self.page.locator("#searchbar").fill(words)
        self.page.keyboard.press("Enter")
        self.page.wait_for_url(f"**/?q={words}")

    def add(self) -> UserForm:
        self.page.locator(".object-tools").get_by_role("link", name="Add user").click()
        return UserForm(self.page)

    def edit(self, username: str) -> UserForm:
        self.row(username).get_by_role("link").click()
        return UserForm(self.page)

    def delete(self, username: str) -> None:
        self.row(username).get_by_role("checkbox").check()
        self.page.locator("select[name=action]").select_option(label="Delete selected users")
        self.page.locator("button[name=index]").click()
        self.page.get_by_role("button", name="Yes, I").click()
