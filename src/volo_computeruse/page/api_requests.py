"""`page.request`: requests that share the context's cookies, and do not go through a page."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypedDict, Unpack
from urllib.parse import urlencode

from ..core.events import Upload
from ..core.signals import Answer, joined_headers, unpacked
from .api import Api, read_only, shaped_like, unsupported
from .call import Call, Timeout
from .context_link import ContextLink
from .files import describe_uploads
from .network import Request, WithBody, body_of
from .scripts import as_json
from .soft import put_off
from .urls import absolute


class RequestOptions(TypedDict, total=False):
    params: Mapping[str, Any] | str | None
    headers: Mapping[str, str] | None
    data: Any
    form: Mapping[str, Any] | None
    multipart: Mapping[str, Any] | None
    timeout: Timeout | None
    fail_on_status_code: bool | None
    ignore_https_errors: bool | None
    max_redirects: int | None
    max_retries: int | None


@shaped_like("APIResponse", lacks="security_details server_addr", lacks_properties="timing")
class APIResponse(WithBody):
    status_text: str = read_only("_reply.phrase")

    def __init__(self, reply: Answer) -> None:
        self._reply = reply

    @property
    def headers(self) -> dict[str, str]:
        return dict(joined_headers(self._reply.headers))

    @property
    def headers_array(self) -> list[dict[str, str]]:
        return [{"name": name, "value": value} for name, value in self._reply.headers]

    async def body(self) -> bytes:
        return body_of(self._reply.body, "The body of this response")

    async def dispose(self) -> None:
        pass


@shaped_like("APIResponseAssertions")
class APIResponseAssertions(Api):
    _is_soft = False

    def __init__(self, response: APIResponse, message: str | None) -> None:
        self._response, self._message = response, message

    async def to_be_ok(self) -> None:
        __tracebackhide__ = True
        self._require(self._response.ok, "to")

    async def not_to_be_ok(self) -> None:
        __tracebackhide__ = True
        self._require(not self._response.ok, "not to")

    def _require(self, holds: bool, verb: str) -> None:
        __tracebackhide__ = True
        heading = (
            self._message
            or f"Response status expected {verb} be within [200..299] range, was '{self._response.status}'"
        )
        if not holds:
            if not self._is_soft:
                raise AssertionError(heading)
            put_off(AssertionError(heading))


@shaped_like("APIRequestContext", lacks="add_cookies clear_cookies cookies", lacks_properties="tracing")
class APIRequestContext(Api):
    def __init__(self, context: ContextLink) -> None:
        self._context = context

    async def get(self, url: str, **options: Unpack[RequestOptions]) -> APIResponse:
        return await self._send("get", "GET", url, options)

    async def head(self, url: str, **options: Unpack[RequestOptions]) -> APIResponse:
        return await self._send("head", "HEAD", url, options)

    async def post(self, url: str, **options: Unpack[RequestOptions]) -> APIResponse:
        return await self._send("post", "POST", url, options)

    async def put(self, url: str, **options: Unpack[RequestOptions]) -> APIResponse:
        return await self._send("put", "PUT", url, options)

    async def patch(self, url: str, **options: Unpack[RequestOptions]) -> APIResponse:
        return await self._send("patch", "PATCH", url, options)

    async def delete(self, url: str, **options: Unpack[RequestOptions]) -> APIResponse:
        return await self._send("delete", "DELETE", url, options)

    async def fetch(
        self, url_or_request: str | Request, *, method: str | None = None, **options: Unpack[RequestOptions]
    ) -> APIResponse:
        if not isinstance(request := url_or_request, Request):
            return await self._send("fetch", method or "GET", request, options)
        if request._route and request._route._is_in_handler:
            return await request._route.fetch(
                method=method, headers=options.get("headers"), post_data=options.get("data")
            )
        if all(options.get(name) is None for name in ("data", "form", "multipart")):
            options["data"] = request.post_data_buffer
        options["headers"] = options.get("headers") or request.headers
        return await self._send("fetch", method or request.method, request.url, options)

    async def storage_state(
        self, *, path: str | Path | None = None, indexed_db: bool | None = None, opfs: bool | None = None
    ) -> dict[str, Any]:
        return await self._context.public.storage_state(path=path, indexed_db=indexed_db, opfs=opfs)

    async def dispose(self, *, reason: str | None = None) -> None:
        pass

    async def _send(self, name: str, method: str, url: str, options: RequestOptions) -> APIResponse:
        call = self._context.call(f"APIRequestContext.{name}", options.get("timeout"))
        if not (address := absolute(self._context.base_url, call.text("url", url))):
            raise call.error("Invalid URL")
        if params := options.get("params"):
            query = params.lstrip("?") if isinstance(params, str) else urlencode(_texts(call, params))
            address = address.partition("#")[0] + ("&" if "?" in address else "?") + query
        headers = {key.lower(): value for key, value in _texts(call, options.get("headers") or {}).items()}
        given, files = _body(call, options, headers)
        how = {key: options.get(key) for key in ("ignore_https_errors", "max_redirects", "max_retries")}
        asked: dict[str, Any] = {"method": method.upper(), "with": given | ({"headers": headers} if headers else {})}
        asked |= {key: as_json(call, value) for key, value in how.items() if value is not None}
        asked |= {"needs": "the contents of a file that was sent"} if files else {}
        outcome = await self._context.ask(call, "request", asked, value=address, files=files)
        reply = replace(Answer(**outcome.value), headers=outcome.headers or ())
        if options.get("fail_on_status_code") and not 200 <= reply.status < 400:
            text = unpacked(reply.body or "").decode(errors="replace")[:1000]
            raise call.error(f"{reply.status} {reply.phrase}\nResponse text:\n{text}")
        return APIResponse(reply)


def _body(call: Call, options: RequestOptions, headers: Mapping[str, str]) -> tuple[dict[str, Any], tuple[Upload, ...]]:
    """As named values wherever it can be, so that each can be redacted by its name. Of a file, only a digest."""
    data, form, multipart = options.get("data"), options.get("form"), options.get("multipart")
    if sum(each is not None for each in (data, form, multipart)) > 1:
        raise call.error("Only one of 'data', 'form' or 'multipart' can be specified")
    if form is not None:
        return {"form": _texts(call, form)}, ()
    if multipart is not None:
        files = {
            name: Upload(each["name"], each["mimeType"], each["buffer"])
            for name, each in _mapping(call, multipart).items()
            if isinstance(each, Mapping)
        }
        fields = {
            name: {"file": describe_uploads([files[name]])} if name in files else _text(each)
            for name, each in multipart.items()
        }
        return {"multipart": fields}, tuple(files.values())
    if isinstance(data, bytes):
        return {"bytes": describe_uploads([file := Upload("", "", data)])}, (file,)
    if isinstance(data, str):
        if "json" not in headers.get("content-type", ""):
            return {"text": data}, ()
        with suppress(ValueError):
            json.loads(data)
            return {"text": data}, ()
    return {} if data is None else {"json": as_json(call, data)}, ()


def _mapping(call: Call, values: object) -> Mapping[str, Any]:
    if not isinstance(values, Mapping):
        raise unsupported(f"{call.name} with {type(values).__name__}", "give a dict")
    return values


def _texts(call: Call, values: object) -> dict[str, str]:
    return {name: _text(value) for name, value in _mapping(call, values).items()}


def _text(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return json.dumps(value) if isinstance(value, bool) else str(value)
