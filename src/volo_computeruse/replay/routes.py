"""Putting recorded requests to this run's route handlers. A recording answers only if they rule as they did."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from ..core.signals import Answer, Routed, RouteHandler, Ruling
from ..core.volatile import without_address
from ..redaction.calls import digest_of
from ..redaction.secrets import Secrets
from .cursor import Miss
from .graph import Edge
from .signals import address_of, rulings_of


class _NeverFetched(BaseException):
    """Unwinds a handler, whatever it catches."""


class StepRoutes:
    """One step's requests. Each is put to the handlers once, however many recordings of the step have it."""

    def __init__(self, handler: RouteHandler | None, secrets: Secrets, present: Callable[[Any, Edge], Any]) -> None:
        self._handler, self._secrets, self._present = handler, secrets, present
        self._said: dict[Hashable, list[Ruling]] = {}

    async def agreeing(self, edges: Sequence[Edge]) -> Sequence[Edge] | Miss:
        differing: list[Routed] = []
        for edge in edges:
            for key, routed in _numbered(edge):
                if key not in self._said:
                    self._said[key] = await self._ask(key, routed, edge, edges)
                if not self._begins(routed.rulings, self._said[key]) or len(routed.rulings) > len(self._said[key]):
                    differing.append(routed)
                    break
            else:
                return [each for each in edges if rulings_of(each.outcome) == rulings_of(edge.outcome)]
        ask = differing[0].signal.request
        what = f"{ask.method} {ask.url}" if ask else "a request"
        return Miss("unrecorded", f"what the route handler now makes of {what} was never recorded")

    async def _ask(self, key: Hashable, routed: Routed, edge: Edge, edges: Sequence[Edge]) -> list[Ruling]:
        said: list[Ruling] = []

        async def fetch(ruling: Ruling) -> Answer:
            said.append(ruling)
            for other in (edge, *edges):
                if (alike := dict(_numbered(other)).get(key)) and self._begins(alike.rulings, said):
                    reply: Answer = self._present(alike.rulings[len(said) - 1].reply or Answer(""), other)
                    return reply
            raise _NeverFetched

        try:
            ruling = await self._handler(self._present(routed.signal, edge), fetch) if self._handler else None
        except _NeverFetched:
            return said
        return [*said, ruling or Ruling("continue")]

    def _begins(self, recorded: Sequence[Ruling], said: Sequence[Ruling]) -> bool:
        return len(said) <= len(recorded) and all(map(self._is_alike, recorded, said))

    def _is_alike(self, recorded: Ruling, said: Ruling) -> bool:
        """The digest knows what the handler made up, even if that was redacted. The text knows what it passed on from
        the site, of which it is now given stand-ins."""
        if recorded.verb == said.verb and recorded.digest == digest_of(said, self._secrets.named):
            return True
        texts = (repr(replace(each, reply=None, digest="")) for each in (recorded, self._secrets.scrub_all(said)))
        return len({without_address(each, "") for each in texts}) == 1 and not recorded.lacks_its_body


def _numbered(edge: Edge) -> Iterator[tuple[Hashable, Routed]]:
    seen: Counter[Hashable] = Counter()
    for routed in edge.outcome.routed:
        seen[address := address_of(routed.signal)] += 1
        yield (address, seen[address]), routed
