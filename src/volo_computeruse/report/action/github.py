"""A pull request's comments, through GitHub's REST API."""

import json
import time
from email.message import Message
from http.client import HTTPException
from itertools import count
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

AUTHOR = "github-actions[bot]"
"""Whom the workflow's token posts as. It cannot ask."""
_ATTEMPTS = 3
_LONGEST_WAIT = 60
_TIMEOUT = 30


class GitHubError(Exception):
    def __init__(self, message: str, status: int = 0, *, rate_limited: bool = False) -> None:
        super().__init__(f"{message}: rate limited" if rate_limited else message)
        self.status = status
        self.is_forbidden = status == 403 and not rate_limited


class Comments:
    def __init__(self, api: str, repository: str, pull: int, token: str) -> None:
        self._issues, self._pull, self._token = f"{api}/repos/{repository}/issues", pull, token

    def keep(self, marker: str, text: str) -> None:
        """Make `text` the content of our comment with this marker."""
        body = {"body": marker + text}
        if (number := self._find(marker)) is not None:
            try:
                self._call("PATCH", f"comments/{number}", body)
                return
            except GitHubError as error:
                if error.status != 404:  # 404: deleted since it was listed
                    raise
        self._call("POST", f"{self._pull}/comments", body)

    def _find(self, marker: str) -> int | None:
        for page in count(1):
            comments, headers = self._call("GET", f"{self._pull}/comments?per_page=100&page={page}")
            for comment in comments:
                # Anyone can paste the marker.
                is_ours = (comment.get("user") or {}).get("login") == AUTHOR
                if is_ours and (comment.get("body") or "").startswith(marker.strip()):
                    return int(comment["id"])
            if 'rel="next"' not in headers.get("Link", ""):
                break
        return None

    def _call(self, method: str, path: str, body: object = None, attempt: int = 1) -> tuple[Any, Message]:
        headers = {"Accept": "application/vnd.github+json", "Content-Type": "application/json", "User-Agent": "volo"}
        data = None if body is None else json.dumps(body).encode()
        request = Request(f"{self._issues}/{path}", data, headers, method=method)
        request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        try:
            with urlopen(request, timeout=_TIMEOUT) as reply:
                return json.load(reply), reply.headers
        except HTTPError as error:
            wait = _wait_asked(error.headers) if error.code in (403, 429) else None
            if wait is None or wait > _LONGEST_WAIT or attempt == _ATTEMPTS:
                raise GitHubError(f"status {error.code}", error.code, rate_limited=wait is not None) from error
        except (OSError, ValueError, HTTPException) as error:
            raise GitHubError(str(error)) from error
        time.sleep(wait)
        return self._call(method, path, body, attempt + 1)


def _wait_asked(headers: Message) -> float | None:
    if (seconds := headers.get("Retry-After", "")).isdecimal():
        return float(seconds)
    if headers.get("X-RateLimit-Remaining") == "0" and (reset := headers.get("X-RateLimit-Reset", "")).isdecimal():
        return max(float(reset) - time.time(), 0)
    return None
