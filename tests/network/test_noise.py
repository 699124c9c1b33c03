"""What `volo record` has learned to be noise does not decide which reply a request gets."""

from dataclasses import replace

import pytest

from tests.store.made_up import SITE, post
from volo_computeruse.core.messages import Field, Message
from volo_computeruse.core.noise import Noise
from volo_computeruse.core.writes import WritePolicy
from volo_computeruse.network.index import Cursor, Index, Miss
from volo_computeruse.store.archive import Archive, Exchange, RecordedVisit

NOISE = (
    *(Noise("field", "/join", ("", ""), "value", name, "POST", part="<*>") for name in ("session", "took", "row_id")),
    Noise("endpoint", "/save-draft", ("", ""), "presence", method="POST"),
)


def visit(session="kqzvwx", **changed):
    values = {"session": session, "took": "31", "row_id": "7", "dish": "soup"} | changed
    return [post("/join", **values), Message("fetch", "GET", "/data", (Field(("session",), session, part="query"),))]


def misses(messages, noise=NOISE):
    sent = [post("/save-draft", dish="so"), *visit()]
    rows = [Exchange(message=replace(each, status=200), began=at, answered=at + 0.5) for at, each in enumerate(sent)]
    cursor = Cursor(Index(Archive(visits=[RecordedVisit(origin=SITE, date=0, exchanges=rows)]), WritePolicy(), noise))
    return [isinstance(cursor.answer(each, "whole", lambda _: True), Miss) for each in messages]


def test_another_visits_words_and_a_missing_autosave_get_the_recorded_replies():
    assert misses(visit("pldmaa", took="48")) == [False, False]
    assert misses(visit("pldmaa", took="48"), noise=()) == [True, True]


@pytest.mark.parametrize("changed", [{"row_id": "8"}, {"dish": "stew"}])
def test_another_id_or_value_never_does(changed):
    assert misses(visit(**changed)) == [True, True]
