"""The classifier, on requests and replies alone."""

import gzip
import json

import msgpack
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from volo_computeruse.core.messages import Field, Message
from volo_computeruse.core.writes import WritePolicy
from volo_computeruse.live.messages import message_of
from volo_computeruse.live.traffic import Exchange
from volo_computeruse.writes.operation import Context
from volo_computeruse.writes.reader import writes_of

SITE = "https://shop.example"
FORM, PARTS = "application/x-www-form-urlencoded", "multipart/form-data; boundary=%s"


def sent(
    body=b"",
    path="/api",
    *,
    kind="fetch",
    method="POST",
    content_type="",
    cause="action",
    site=SITE,
    context=None,
    reply=b"",
    **answer,
):
    spelled = [each if isinstance(each, bytes | str) else json.dumps(each) for each in (body, reply)]
    if kind != "websocket":
        spelled = [each.encode() if isinstance(each, str) else each for each in spelled]
    url = path if "://" in path else SITE + path
    exchange = Exchange(
        method, url, kind, {"content-type": content_type}, spelled[0], reply=spelled[1], **{"status": 200} | answer
    )
    return writes_of(message_of(exchange, site, cause), context)


def same(one, other):
    return list(map(WritePolicy().essence, one)) == list(map(WritePolicy().essence, other))


def part(value, boundary=b"b", extra=b""):
    body = b'--%s\r\nContent-Disposition: form-data; name="a"%s\r\n\r\n%s\r\n--%s--\r\n' % (
        boundary,
        extra,
        value,
        boundary,
    )
    return sent(body, content_type=PARTS % boundary.decode())


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"a": 1}, {"a": "1"}),
        ({"a": {"b": 1}}, {"a.b": 1}),
        ({"a": [1]}, {"a": {"0": 1}}),
        ({"a": None}, {"a": "null"}),
        ({"a": []}, {"a": {}}),
        ({"a": [1, 2]}, {"a": [2, 1]}),
        ('{"a": 0.10000000000000001}', '{"a": 0.1}'),
        ('{"a": "\\ud800"}', '{"a": "\\ud801"}'),
        (b"\xff\x00", b"\xfe\x00"),
        (b"\x0a\x02hi\x10\x01", b"\x0a\x02hi\x10\x02"),
        (msgpack.packb({"a": 1}), msgpack.packb({"a": "1"})),
        (b"x" * (2 << 20), b"x" * (2 << 20) + b"y"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_bodies_that_differ_are_different_writes(one, other):
    assert same(sent(one), sent(one))
    assert not same(sent(one), sent(other))


def test_text_in_another_encoding_is_not_lost():
    assert not same(sent(b"a=B%E4r", content_type=FORM), sent(b"a=B%F6r", content_type=FORM))
    assert not same(sent(path="/?a=B%E4r"), sent(path="/?a=B%F6r"))
    assert not same(part(b"B\xe4r"), part(b"B\xf6r"))
    assert not same(part(b"\xe4", extra=b'; filename="a"'), part(b"\xf6", extra=b'; filename="a"'))


def test_key_order_boundaries_tokens_and_compression_do_not_count():
    assert same(sent('{"a": 1, "b": 2}'), sent('{"b":2,"a":1}'))
    assert same(sent('j={"a":1,"b":2}&csrf=1', content_type=FORM), sent('csrf=2&j={"b":2,"a":1}', content_type=FORM))
    assert same(part(b"1", b"one"), part(b"1", b"other"))
    assert same(sent(gzip.compress(b'{"a": 1}', mtime=1)), sent(gzip.compress(b'{"a": 1}', mtime=2)))


@pytest.mark.parametrize(
    ("site", "url"), [("https://shop.example:443", SITE), ("https://bücher.example", "https://xn--bcher-kva.example")]
)
def test_the_site_is_its_origin_as_the_browser_spells_it(site, url):
    from volo_computeruse.core.urls import origin_of

    assert [write.path for write in sent(path=f"{url}/pay", site=origin_of(site))] == ["/pay"]


def persisted(name=None, **more):
    return {"operationName": name, "extensions": {"persistedQuery": {"sha256Hash": f"hash of {name}"}}} | more


def rpc(method, number=1):
    return {"jsonrpc": "2.0", "id": number, "method": method, "params": [1]}


@pytest.mark.parametrize(
    ("body", "path", "count"),
    [
        ({"query": "{ orders }"}, "/api", 0),
        ({"query": "# mutation\nquery A { mutation }"}, "/api", 0),
        ({"query": "query A { a } mutation B { b }", "operationName": "A"}, "/api", 0),
        ({"query": "query A { a } mutation B { b }", "operationName": "B"}, "/api", 1),
        ({"query": "DELETE FROM orders"}, "/api", 1),
        ({"query": "{ unclosed"}, "/graphql", 1),
        ("{ orders }", "/graphql", 0),
        ([{"query": "{ a }"}, {"query": "mutation { b }"}, {"query": "mutation { b }"}], "/api", 2),
        (persisted("GetOrders"), "/api", 0),
        (persisted("CartQuery"), "/api", 0),
        (persisted("PlaceOrder"), "/api", 1),
        (persisted("GetOrCreateCart"), "/api", 1),
        (persisted(), "/api", 1),
        (rpc("orders.list"), "/api", 0),
        (rpc("eth_getBalance"), "/api", 0),
        (rpc("get_order"), "/api", 0),
        (rpc("list.clear"), "/api", 1),
        (rpc("notifications.read"), "/api", 1),
        ([rpc("getCart"), rpc("order")], "/api", 1),
        ({"0": {"json": 1}, "1": {"json": 1}}, "/api/trpc/order.create,order.create?batch=1", 2),
        ({"json": 1}, "/api/trpc/order.byId", 0),
        (rpc("list_add"), "/api", 1),
        (rpc("viewDelete"), "/api", 1),
        (rpc("findAndReplace"), "/api", 1),
        (rpc("getLock"), "/api", 0),
        ({"q": "mug"}, "/search", 0),
        ({"page": 1}, "/shop.Orders/ListOrders", 0),
        ({"page": 1}, "/api/get_orders.php", 0),
        ({"q": "mug", "action": "save"}, "/search", 1),
        ({"q": "mug"}, "/searches", 1),
        ({"q": "mug"}, "/api/saved/search", 1),
        ({"item": "mug"}, "/list", 1),
        ({"item": "mug"}, "/list_item", 1),
        ({"seats": 2}, "/get-tickets", 1),
        ({"id": 2}, "/getOrCreateCart", 1),
        ({"event": "page_view"}, "/api/track", 0),
        ({"event": "pageview"}, "/api/goals", 1),
        ({"n": 1}, "https://stats.example/analytics/collect", 0),
        ({"name": "Sales"}, "https://api.example/analytics/reports", 1),
        ({"bottles": 2}, "https://api.example/cart/rum", 1),
        ({"event": "pageview"}, "https://www.google-analytics.com/g/collect", 0),
        ({"event": "Party"}, "/events", 1),
    ],
)
def test_how_many_writes_a_post_holds(body, path, count):
    assert len(sent(body, path)) == count


def test_a_persisted_operation_is_known_by_how_it_was_first_met():
    context, missing = Context(), {"errors": [{"message": "PersistedQueryNotFound"}]}
    assert sent(persisted("Orders"), cause="load", context=context) == sent(persisted("Orders"), context=context) == []
    assert sent(persisted("Order"), reply=missing, context=context) == []
    in_full = sent(persisted("Order", query="mutation Order { order }"), context=context)
    assert in_full
    assert same(in_full, sent(persisted("Order"), context=context))


def test_what_only_pairs_a_call_with_its_reply_does_not_count():
    assert same(sent(rpc("order", 1)), sent(rpc("order", 2)))
    assert same(
        sent({"0": {"json": 1}}, "/trpc/a.add?batch=1"),
        sent({"0": 5, "1": {"json": 1}}, "/trpc/b.add,a.add?batch=1")[1:],
    )
    for first, second in (
        ('421["order",1]', '422["order",1]'),
        (["1", "5", "t", "order", {}], ["1", "6", "t", "order", {}]),
    ):
        assert sent(first, kind="websocket")
        assert same(sent(first, kind="websocket"), sent(second, kind="websocket"))


MUTATION = {"query": "mutation { a }"}


@pytest.mark.parametrize(
    ("body", "reply", "landed"),
    [
        (1, {"ok": False}, False),
        (1, {"success": False, "data": {"left": 4}}, False),
        (1, {"status": "error", "message": "No"}, False),
        (1, {"error": "Unknown coupon"}, False),
        (1, {"errors": {"code": ["Too short"]}}, False),
        (1, {"ok": True, "error": "Only 4 left"}, True),
        (1, {"error": None, "errors": []}, True),
        (1, {"id": 7, "status": "failed"}, True),
        (1, {"order": {"ok": False}}, True),
        (1, {"created": 3, "errors": ["Row 4"]}, True),
        (1, "<p>Error</p>", True),
        (1, {"error": {"code": 0, "message": ""}}, True),
        (1, {"errors": {"name": []}}, True),
        (1, {"status": "rejected"}, False),
        ({"decision": "reject"}, {"status": "rejected"}, True),
        ({"decision": "deny"}, {"status": "denied"}, True),
        ({"decision": "reject"}, {"status": "error"}, False),
        ({"test": 3, "result": "failed"}, {"test": 3, "result": "failed"}, True),
        ({"check": 3, "ok": False}, {"check": 3, "ok": False}, True),
        ({"note": "the pump failed"}, {"status": "failed"}, False),
        ({"query": "mutation { rejectClaim { status } }"}, {"data": {"rejectClaim": {"status": "REJECTED"}}}, True),
        (MUTATION, {"errors": [{"message": "No"}], "data": {"a": None}}, False),
        (MUTATION, {"data": {"a": {"userErrors": [{"message": "No"}]}}}, False),
        (MUTATION, {"errors": [{"message": "No"}], "data": {"a": {"id": 1}, "b": None}}, True),
        (MUTATION, {"data": {"a": {"id": 1, "userErrors": []}}}, True),
        (rpc("order"), {"error": {"code": -1}}, False),
        (rpc("order"), {"result": 1, "error": None}, True),
    ],
)
def test_whether_a_reply_refuses(body, reply, landed):
    assert [write.landed for write in sent(body, reply=reply)] == [landed]


@pytest.mark.parametrize(
    ("error", "landed", "was_cut"),
    [("net::ERR_ABORTED", True, False), ("ConnectionRefused", False, False), ("net::ERR_EMPTY_RESPONSE", False, True)],
)
def test_a_request_that_got_no_answer(error, landed, was_cut):
    assert [(write.landed, write.was_cut) for write in sent(1, status=None, error=error)] == [(landed, was_cut)]


@pytest.mark.parametrize(
    ("frame", "writes"),
    [
        *((each, False) for each in ("ping", "3", "2probe", "40", "\n", '{"type":6}\x1e', "SUBSCRIBE\nid:1\n\n")),
        ({"op": "subscribe", "topic": "orders"}, False),
        ({"type": "connection_init"}, False),
        ({"id": "1", "type": "subscribe", "payload": {"query": "subscription { a }"}}, False),
        ({"id": "1", "type": "complete"}, False),
        ([None, "1", "phoenix", "heartbeat", {}], False),
        ({"id": 1, "method": "query", "params": {"path": "orders"}}, False),
        ('42["typing",true]', False),
        ('{"protocol":"json","version":1}\x1e', False),
        ('40/shop,{"room":1}', False),
        ({"type": "join_room", "room": 1}, False),
        ({"op": "order"}, True),
        ({"op": "addRule", "protocol": "tcp"}, True),
        ({"type": "list", "action": "delete", "id": 3}, True),
        ({"type": "join_team", "team": 3}, True),
        ({"type": "leaveRequest", "days": 3}, True),
        ("400", True),
        ("40 mugs", True),
        ({"op": "complete", "id": 7}, True),
        ({"id": "1", "type": "subscribe", "payload": MUTATION}, True),
        ({"id": 1, "method": "mutation", "params": {"path": "order"}}, True),
        ('{"type":1,"target":"Order","arguments":[]}\x1e', True),
        ({"text": "ping"}, True),
        ("get me two mugs", True),
        (b"\x5a\x04\x12\x02\x10\x01", True),
    ],
)
def test_whether_a_message_on_a_socket_writes(frame, writes):
    assert bool(sent(frame, kind="websocket")) == writes


@pytest.mark.parametrize(
    ("url", "body", "writes"),
    [
        ("https://api.example/orders", "mug", True),
        ("https://api.example/events", {"op": "order"}, True),
        ("/save", "note", True),
        ("https://stats.example/collect", "a=1", False),
        ("https://other.example/x1", {"event": "pageview"}, False),
        ("/analytics", "click", False),
    ],
)
def test_whether_a_beacon_writes(url, body, writes):
    assert bool(sent(body, url, kind="ping")) == writes


@pytest.mark.parametrize(
    ("path", "status", "location", "writes"),
    [
        ("/tickets/1/close", 303, "/", True),
        ("/tickets/1/schliessen", 302, "/tickets", True),
        ("/kaufen/3", 302, "/warenkorb", True),
        ("/index.php?action=delete&id=4", 302, "/index.php", True),
        ("/cart/clear", 302, "/", True),
        ("/tickets/1/close", 200, "", True),
        ("/cart/add/mug", 302, "/cart", True),
        ("/delete/alice", 302, "/", True),
        ("/index.php?delete=4", 302, "/index.php", True),
        ("/shop?add-to-cart=12", 200, "", True),
        ("/todo_delete.php?id=3", 200, "", True),
        ("/cart/add?sku=mug", 200, "", True),
        ("/users/remove?name=alice", 200, "", True),
        ("/switch?workspace=staging", 302, "/", True),
        ("/catalog-index/4/delete", 302, "/", True),
        ("/search?q=A100", 302, "/orders/7", False),
        ("/orders?archive=1", 200, "", False),
        ("/orders?reset=1", 302, "/orders", False),
        ("/archive/news", 302, "/news", False),
        ("/items/add?category=mugs", 200, "", False),
        ("/docs/v2/publish", 200, "", False),
        ("/questions/12/delete-a-remote-branch", 200, "", False),
        ("/", 302, "/dashboard", False),
        ("/admin", 302, "/admin/", False),
        ("/orders/4", 303, "/login?next=/orders/4", False),
        ("/latest", 302, "/posts/5", False),
        ("/p/3", 302, "/products/3-mug", False),
        ("/orders/4", 302, "/en/orders/4", False),
        ("/out/4", 302, "https://other.example/", False),
        ("/archive/2024", 200, "", False),
        ("/docs/delete", 200, "", False),
    ],
)
def test_whether_a_link_acts(path, status, location, writes):
    assert bool(sent(path=path, method="GET", kind="document", status=status, location=location)) == writes


@pytest.mark.parametrize(
    ("path", "writes"),
    [
        ("/cart/clear", True),
        ("/api/cart/add?sku=mug", True),
        ("/api/save?note=hello", True),
        ("/api/update_quantity?id=3&n=2", True),
        ("http://127.0.0.1:9/todos/3/delete", True),
        ("/api/v1/archive", False),
        ("/icons/delete.svg?v=3", False),
        ("/locales/en/remove.json", False),
        ("/orders/4/cancel?_rsc=1x2", False),
        ("/api/orders/3", False),
        ("/api/orders/3/can_cancel", False),
        ("/api/updates?since=3", False),
        ("https://www.google-analytics.com/send?id=3", False),
    ],
)
def test_whether_a_fetch_by_get_acts(path, writes):
    assert bool(sent(path=path, method="GET")) == writes


def test_a_rejection_that_was_asked_for_landed():
    assert [write.landed for write in sent(path="/claims/4/reject", reply={"status": "rejected"})] == [True]


def test_a_typed_word_on_a_socket_is_no_handshake():
    assert sent("hello", kind="websocket", context=Context(typed={"hello"}))


@pytest.mark.parametrize(
    ("one", "other", "alike"), [("acme", "globex", False), ("3", "4", False), ("k3j9x0", "p2m8q1", True)]
)
def test_a_header_that_names_a_client_counts_unless_it_is_generated(one, other, alike):
    fields = (Field(("x-client-id",), value, part="header") for value in (one, other))
    assert same(*(writes_of(Message("fetch", "POST", "/purge", (each,))) for each in fields)) == alike


@pytest.mark.parametrize(
    ("key", "writes"),
    [
        *((each, False) for each in ("cookieConsent", "cookies-accepted", "ph_abc_posthog", "ajs_anonymous_id")),
        *((each, True) for each in ("cart", "cookies", "patient_consent", "amp_settings")),
    ],
)
def test_a_cookie_banner_and_analytics_store_no_writes(key, writes):
    assert bool(writes_of(Message("storage", "localStorage", key, (Field((), "1"),)))) == writes


KEYS = st.sampled_from(
    [
        "query",
        "operations",
        "jsonrpc",
        "method",
        "id",
        "type",
        "payload",
        "data",
        "errors",
        "ok",
        "params",
        "0",
        "[packet]",
    ]
)
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.text(max_size=8)
    | st.sampled_from(["{ a }", "mutation { a }", "[]", "{"]),
    lambda inner: st.lists(inner, max_size=5) | st.dictionaries(KEYS, inner, max_size=5),
    max_leaves=10,
)
ODD = st.binary(max_size=40) | VALUES.map(lambda value: json.dumps(value).encode())


@settings(max_examples=400)
@given(
    ODD
    | st.sampled_from(
        [b"[" * 100_000, b"9" * 5000, b"\x1f\x8b", b'{"query": "%s"}' % (b"{a" * 5000), b"--b\r\n\xff:\r\n\r\n"]
    ),
    ODD,
    st.sampled_from(["fetch", "ping", "document", "websocket"]),
    st.sampled_from(["", FORM, PARTS % "b", "multipart/form-data", "application/grpc-web"]),
    st.sampled_from(["/graphql", "/trpc/a,b?batch=1", "/?EIO=4", "/%ff?%ff"]),
)
def test_no_body_raises_and_each_write_can_be_stored(body, reply, kind, content_type, path):
    for write in sent(body, path, kind=kind, content_type=content_type, reply=reply):
        assert msgpack.unpackb(msgpack.packb(write.describe(in_full=True))) == write.describe(in_full=True)


def test_a_time_worked_out_from_now_is_compared_by_its_distance():
    def expiring(now, seconds):
        return sent({"expires": now + seconds}, content_type="application/json", date=now)

    now, day = 1_800_000_007, 86400
    assert same(expiring(now, 7 * day), expiring(now + 5000, 7 * day - 20))
    assert same(expiring(now, 3600), expiring(now + 5000, 3600))
    assert not same(expiring(now, 7 * day), expiring(now, 30 * day))
    assert not same(expiring(now, 3600), expiring(now, 8 * 3600))
    assert same(expiring(now, day - 7), expiring(now - 5000, day + 4993))  # a round time was picked
