"""The stock Django admin: `ADMIN_PASSWORD=... python examples/django_admin/app.py [--port N]`.

Django is imported inside functions, so that `reset` can be imported without it.
"""

import os
import secrets
import sys
from datetime import UTC, datetime
from http.server import HTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from serving import RESET_PATH, request_reset, serve

USERNAMES = ("day-editor", "night-editor", "old-intern", "proofreader")
JOINED = datetime(2024, 1, 15, 9, tzinfo=UTC)
urlpatterns: list[Any] = []


def reset(base_url: str) -> None:
    """Restore the same users with the same ids, and forget sessions and history."""
    request_reset(base_url)


def configure(database: Path) -> None:
    import django
    from django.conf import settings

    apps = ("admin", "auth", "contenttypes", "sessions", "messages", "staticfiles")
    context_processors = [
        "django.template.context_processors.request",
        "django.contrib.auth.context_processors.auth",
        "django.contrib.messages.context_processors.messages",
    ]
    settings.configure(
        SECRET_KEY=secrets.token_hex(32),
        ALLOWED_HOSTS=["127.0.0.1", "localhost"],
        ROOT_URLCONF=__name__,
        STATIC_URL="/static/",
        TIME_ZONE="UTC",
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": database}},
        INSTALLED_APPS=[f"django.contrib.{app}" for app in apps],
        MIDDLEWARE=[
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.middleware.common.CommonMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            "django.contrib.messages.middleware.MessageMiddleware",
        ],
        TEMPLATES=[
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "APP_DIRS": True,
                "OPTIONS": {"context_processors": context_processors},
            }
        ],
        # Errors only: a gate run makes thousands of requests.
        LOGGING={
            "version": 1,
            "handlers": {"stderr": {"class": "logging.StreamHandler", "level": "ERROR"}},
            "loggers": {name: {"handlers": ["stderr"], "propagate": False} for name in ("django", "django.server")},
        },
    )
    django.setup()


def restore_rows(admin_password_hash: str) -> None:
    from django.contrib.admin.models import LogEntry
    from django.contrib.auth.models import Group, User
    from django.contrib.sessions.models import Session
    from django.db import connection, transaction

    with transaction.atomic(), connection.cursor() as cursor:
        for model in (LogEntry, Session, User, Group):
            model.objects.all().delete()
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [model._meta.db_table])
        User.objects.create(
            username="admin", password=admin_password_hash, is_staff=True, is_superuser=True, date_joined=JOINED
        )
        for name in USERNAMES:
            User.objects.create_user(name, f"{name}@example.com", date_joined=JOINED)


def make_server(address: tuple[str, int], folder: Path) -> HTTPServer:
    if not (password := os.environ.get("ADMIN_PASSWORD")):
        sys.exit("Set ADMIN_PASSWORD to the password that the user `admin` should have.")
    configure(folder / "site.sqlite3")

    from django.contrib import admin
    from django.contrib.auth.hashers import make_password
    from django.contrib.staticfiles.handlers import StaticFilesHandler
    from django.core.handlers.wsgi import WSGIHandler
    from django.core.management import call_command
    from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
    from django.http import HttpRequest, HttpResponse
    from django.urls import path
    from django.views.decorators.csrf import csrf_exempt
    from django.views.decorators.http import require_POST
    from django.views.generic import RedirectView

    password_hash = make_password(password)  # slow by design, so not done again on each reset

    def reset_view(request: HttpRequest) -> HttpResponse:
        restore_rows(password_hash)
        return HttpResponse(status=204)

    urlpatterns[:] = [
        path("", RedirectView.as_view(url="/admin/")),
        path("admin/", admin.site.urls),
        path(RESET_PATH.lstrip("/"), csrf_exempt(require_POST(reset_view))),
    ]
    call_command("migrate", verbosity=0)
    restore_rows(password_hash)
    server = ThreadedWSGIServer(address, WSGIRequestHandler)
    server.set_app(StaticFilesHandler(WSGIHandler()))
    return server


if __name__ == "__main__":
    with TemporaryDirectory(prefix="django-admin-example-") as temporary:
        serve(lambda address: make_server(address, Path(temporary)), default_port=8001)
