"""Playwright's assertions, retried on the environment's clock."""

from collections.abc import Callable, Coroutine, Sequence
from copy import copy
from functools import partial, wraps
from typing import Any, NamedTuple, Unpack
from urllib.parse import urljoin

from ..core.errors import PageError, page_error
from ..core.events import ActionEvent
from ..core.screen import Screen
from ..core.tree import Element, Flag
from ..dom import aria, text
from ..dom.locators.by_text import text_of
from ..dom.text.javascript import trim
from . import forms, states
from .api import Api, message_of, shaped_like
from .aria_template import occurs_in, parse_template
from .call import Call, Timeout
from .geometry import share_in_viewport
from .locator import Locator
from .options import TextOptions
from .scripts import FIRST_PAUSE, as_json
from .selectors import Text
from .soft import put_off
from .tab import TabLink
from .text_match import Matcher, each_matches, has_classes, matcher, some_match_in_order

DEFAULT_MILLISECONDS = 5000
# A screen has the other captured properties as they would be with the pointer nowhere.
_CAPTURED_AS_SEEN = ("display", "visibility", "white-space", "text-transform", "cursor", "pointer-events", "overflow")
_STYLE_SCRIPT = "(element, [name, pseudo]) => getComputedStyle(element, pseudo).getPropertyValue(name)"
_PROPERTY_SCRIPT = "(element, path) => path.split('.').reduce((owner, name) => owner?.[name], element)"
_VIEWPORT_SCRIPT = """element => new Promise(answer => new IntersectionObserver((entries, observer) => {
  observer.disconnect();
  answer(entries[0].intersectionRatio);
}).observe(element))"""


class Observed(NamedTuple):
    holds: bool | None
    """None where neither the assertion nor its negation holds, as with the text of an absent element."""
    actual: object


class NeedsScript(NamedTuple):
    """What the screen cannot settle, and a script must."""

    element: Element
    script: str
    arg: Any
    holds: Callable[[Any], bool]


Judge = Callable[[Screen], Observed | NeedsScript]
Assertion = Callable[..., Coroutine[Any, Any, None]]


def _negated(assertion: Assertion) -> Assertion:
    @wraps(assertion)
    async def negation(self: "Assertions", /, *args: Any, **kwargs: Any) -> None:
        __tracebackhide__ = True
        opposite = copy(self)
        opposite._wanted = False
        await assertion(opposite, *args, **kwargs)

    return negation


class Assertions(Api):
    _wanted = True
    _is_soft = False

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for name in [name for name in vars(cls) if name.startswith("to_")]:
            setattr(cls, f"not_{name}", _negated(getattr(cls, name)))

    def __init__(self, tab: TabLink, selector: str, message: str | None, timeout: Timeout | None) -> None:
        self._tab = tab
        self._selector = selector
        self._message = message
        self._timeout = timeout

    async def _assert(self, claim: str, expected: object, timeout: Timeout | None, judge: Judge) -> None:
        __tracebackhide__ = True
        try:
            await self._retry(claim, expected, timeout, judge)
        except AssertionError as failure:
            if not self._is_soft:
                raise
            put_off(failure)

    async def _retry(self, claim: str, expected: object, timeout: Timeout | None, judge: Judge) -> None:
        __tracebackhide__ = True
        call = Call(self._tab.environment, "expect", timeout, self._timeout, DEFAULT_MILLISECONDS)
        pause = FIRST_PAUSE

        def holds(screen: Screen) -> bool:
            return not isinstance(seen := judge(screen), NeedsScript) and seen.holds == self._wanted

        while True:
            screen = await self._tab.observe_unobstructed(call)
            self._tab.environment.note_read(call.name)
            try:
                observed = judge(screen)
            except PageError as error:
                raise AssertionError(self._complaint(claim, expected, None, message_of(error))) from None
            if asked := isinstance(observed, NeedsScript):
                observed = await self._ask(call, observed)
            holds_now = observed.holds == self._wanted
            if self._tab.passed(holds, holds_now=holds_now) or holds_now:
                return
            if (left := call.left) <= 0:
                raise AssertionError(self._complaint(claim, expected, observed.actual, call.exceeded))
            await self._tab.session.wait(min(pause, left) if asked else left)
            pause *= 2

    async def _ask(self, call: Call, question: NeedsScript) -> Observed:
        action = ActionEvent(
            kind="evaluate",
            target=self._selector,
            element=question.element.path,
            value=question.script,
            options={} if question.arg is None else {"arg": question.arg},
        )
        answer = (await self._tab.session.act(call, action)).value
        return Observed(question.holds(answer), answer)

    def _complaint(self, claim: str, expected: object, actual: object, cause: str) -> str:
        if self._message:
            heading = self._message + ("" if expected is None else f"\nExpected value: '{expected}'")
        else:
            heading = claim if self._wanted else claim.replace("expected to", "expected not to")
            heading += "" if expected is None else f" '{expected}'"
        where = f"\nSelector: {self._selector}" if self._selector else ""
        return f"{heading}\nActual value: {actual}\n{cause}{where}"


@shaped_like("PageAssertions")
class PageAssertions(Assertions):
    async def to_have_title(self, title_or_reg_exp: Text, *, timeout: Timeout | None = None) -> None:
        matches = matcher(title_or_reg_exp, loose=True)
        claim = "Page title expected to be"
        await self._assert(
            claim, title_or_reg_exp, timeout, lambda screen: Observed(matches(screen.title), screen.title)
        )

    async def to_have_url(
        self, url_or_reg_exp: Text, *, timeout: Timeout | None = None, ignore_case: bool | None = None
    ) -> None:
        expected, base_url = url_or_reg_exp, self._tab.context.base_url
        if isinstance(expected, str) and base_url:
            expected = urljoin(base_url, expected)
        matches = matcher(expected, ignore_case)
        claim = "Page URL expected to be"
        await self._assert(claim, expected, timeout, lambda screen: Observed(matches(screen.url), screen.url))

    async def to_match_aria_snapshot(self, expected: str, *, timeout: Timeout | None = None) -> None:
        def judge(screen: Screen) -> Observed:
            return Observed(occurs_in(screen.tree.body, parse_template(expected)), aria.snapshot(screen))

        await self._assert("Page expected to match Aria snapshot", expected, timeout, judge)


@shaped_like("LocatorAssertions", lacks="to_have_accessible_error_message not_to_have_accessible_error_message")
class LocatorAssertions(Assertions):
    def __init__(self, locator: Locator, message: str | None, timeout: Timeout | None) -> None:
        super().__init__(locator._tab, locator._selector, message, timeout)
        self._locator = locator

    async def to_be_attached(self, *, attached: bool | None = None, timeout: Timeout | None = None) -> None:
        await self._is(("attached", "detached"), attached, timeout, lambda element: True, if_absent=False)

    async def to_be_visible(self, *, visible: bool | None = None, timeout: Timeout | None = None) -> None:
        await self._is(("visible", "hidden"), visible, timeout, states.is_visible, if_absent=False)

    async def to_be_hidden(self, *, timeout: Timeout | None = None) -> None:
        await self.to_be_visible(visible=False, timeout=timeout)

    async def to_be_enabled(self, *, enabled: bool | None = None, timeout: Timeout | None = None) -> None:
        await self._is(("enabled", "disabled"), enabled, timeout, states.is_enabled)

    async def to_be_disabled(self, *, timeout: Timeout | None = None) -> None:
        await self.to_be_enabled(enabled=False, timeout=timeout)

    async def to_be_editable(self, *, editable: bool | None = None, timeout: Timeout | None = None) -> None:
        await self._is(("editable", "readonly"), editable, timeout, states.is_editable)

    async def to_be_checked(
        self, *, timeout: Timeout | None = None, checked: bool | None = None, indeterminate: bool | None = None
    ) -> None:
        def is_mixed(element: Element) -> bool:
            if checked is not None:
                raise page_error("Error: checked and indeterminate cannot be asserted together")
            return states.checked_state(element) == "mixed"

        if indeterminate:
            await self._is(("indeterminate", "determinate"), True, timeout, is_mixed)
        else:
            await self._is(("checked", "unchecked"), checked, timeout, states.is_checked)

    async def to_be_empty(self, *, timeout: Timeout | None = None) -> None:
        def is_empty(element: Element) -> bool:
            return not (element.value if element.tag in ("input", "textarea") else trim(text.text_content(element)))

        await self._is(("empty", "not empty"), True, timeout, is_empty)

    async def to_be_focused(self, *, timeout: Timeout | None = None) -> None:
        def is_focused(element: Element) -> bool:
            return states.is_focused(element, self._tab.screen.tree.focused)

        await self._is(("focused", "inactive"), True, timeout, is_focused)

    async def to_be_in_viewport(self, *, ratio: float | None = None, timeout: Timeout | None = None) -> None:
        def enough(share: float) -> bool:
            return share > 0 and share > (ratio or 0) - 1e-9

        def judge(screen: Screen) -> Observed | NeedsScript:
            element = self._locator._find(screen)
            if element is None or not states.is_rendered(element):
                return Observed(False, "not rendered")
            least, most = share_in_viewport(screen, element)
            if enough(least) == enough(most):
                return Observed(enough(most), f"viewport ratio {most}")
            return NeedsScript(element, _VIEWPORT_SCRIPT, None, enough)

        await self._assert("Locator expected to be in viewport", None, timeout, judge)

    async def to_have_count(self, count: int, *, timeout: Timeout | None = None) -> None:
        def judge(screen: Screen) -> Observed:
            actual = len(self._locator._matches(screen))
            return Observed(actual == count, actual)

        await self._assert("Locator expected to have count", count, timeout, judge)

    async def to_have_text(self, expected: Text | Sequence[Text], **options: Unpack[TextOptions]) -> None:
        await self._has_text("have text", expected, options, part=False)

    async def to_contain_text(self, expected: Text | Sequence[Text], **options: Unpack[TextOptions]) -> None:
        await self._has_text("contain text", expected, options, part=True)

    async def to_have_class(self, expected: Text | Sequence[Text], *, timeout: Timeout | None = None) -> None:
        await self._has("have class", expected, timeout, lambda element: element.attrs.get("class", ""))

    async def to_contain_class(self, expected: str | Sequence[str], *, timeout: Timeout | None = None) -> None:
        await self._has("contain class", expected, timeout, lambda element: element.attrs.get("class", ""), has_classes)

    async def to_have_id(self, id: Text, *, timeout: Timeout | None = None) -> None:
        await self._has("have ID", id, timeout, lambda element: element.attrs.get("id", ""))

    async def to_have_role(self, role: str, *, timeout: Timeout | None = None) -> None:
        await self._has("have accessible role", role, timeout, lambda element: aria.role(element) or "")

    async def to_have_value(self, value: Text, *, timeout: Timeout | None = None) -> None:
        await self._has("have Value", value, timeout, states.field_value)

    async def to_have_values(self, values: Sequence[Text], *, timeout: Timeout | None = None) -> None:
        matchers = [matcher(value) for value in values]

        def judge(element: Element) -> Observed:
            select = states.control_of(element)
            if select.tag != "select" or "multiple" not in select.attrs:
                raise page_error("Error: Not a select element with a multiple attribute")
            actual = [forms.option_value(option) for option in forms.options_of(select) if option.has(Flag.CHECKED)]
            return Observed(each_matches(matchers, actual), actual)

        await self._of_element("have Values", values, timeout, judge)

    async def to_have_attribute(
        self, name: str, value: Text | None = None, *, ignore_case: bool | None = None, timeout: Timeout | None = None
    ) -> None:
        matches = None if value is None else matcher(value, ignore_case)

        def judge(element: Element) -> Observed:
            actual = states.attribute(element, name)
            return Observed(actual is not None and (matches is None or matches(actual)), actual)

        await self._of_element("have attribute", value, timeout, judge)

    async def to_have_accessible_name(
        self, name: Text, *, ignore_case: bool | None = None, timeout: Timeout | None = None
    ) -> None:
        matches = matcher(name, ignore_case, loose=True)
        await self._has("have accessible name", name, timeout, aria.accessible_name, lambda _: matches)

    async def to_have_accessible_description(
        self, description: Text, *, ignore_case: bool | None = None, timeout: Timeout | None = None
    ) -> None:
        matches, read = matcher(description, ignore_case, loose=True), aria.accessible_description
        await self._has("have accessible description", description, timeout, read, lambda _: matches)

    async def to_have_css(
        self, name: str, value: Text, *, pseudo: str | None = None, timeout: Timeout | None = None
    ) -> None:
        matches = matcher(value)

        def judge(element: Element) -> Observed | NeedsScript:
            if not pseudo and name in element.style and (name in _CAPTURED_AS_SEEN or self._tab.pointer is None):
                return Observed(matches(element.style[name]), element.style[name])
            return NeedsScript(element, _STYLE_SCRIPT, [name, pseudo and f"::{pseudo}"], matches)

        await self._of_element("have CSS", value, timeout, judge)

    async def to_have_js_property(self, name: str, value: Any, *, timeout: Timeout | None = None) -> None:
        wanted = as_json(self._tab.call("to_have_js_property"), value)

        def equals(actual: object) -> bool:
            return actual == wanted and isinstance(actual, bool) == isinstance(wanted, bool)

        await self._of_element(
            "have JS Property", value, timeout, lambda element: NeedsScript(element, _PROPERTY_SCRIPT, name, equals)
        )

    async def to_match_aria_snapshot(self, expected: str, *, timeout: Timeout | None = None) -> None:
        def judge(element: Element) -> Observed:
            return Observed(occurs_in(element, parse_template(expected)), aria.snapshot(self._tab.screen, element))

        await self._of_element("match Aria snapshot", expected, timeout, judge)

    async def _of_element(
        self,
        claim: str,
        expected: object,
        timeout: Timeout | None,
        judge: Callable[[Element], Observed | NeedsScript],
        if_absent: bool | None = None,
    ) -> None:
        def judge_screen(screen: Screen) -> Observed | NeedsScript:
            element = self._locator._find(screen)
            return judge(element) if element else Observed(if_absent, None)

        await self._assert(f"Locator expected to {claim}", expected, timeout, judge_screen)

    async def _is(
        self,
        words: tuple[str, str],
        first: bool | None,
        timeout: Timeout | None,
        test: Callable[[Element], bool],
        if_absent: bool | None = None,
    ) -> None:
        """Asserts the first of two opposite states, or the second if `first` is False."""
        wanted = first is not False

        def judge(element: Element) -> Observed:
            actual = test(element)
            return Observed(actual == wanted, words[not actual])

        absent = None if if_absent is None else if_absent == wanted
        await self._of_element(f"be {words[not wanted]}", None, timeout, judge, absent)

    async def _has_text(self, claim: str, expected: Text | Sequence[Text], given: TextOptions, *, part: bool) -> None:
        read = text.inner_text if given.get("use_inner_text") else _matched_text
        matcher_for = partial(matcher, ignore_case=given.get("ignore_case"), part=part, loose=True)
        compare = some_match_in_order if part else each_matches
        await self._has(claim, expected, given.get("timeout"), read, matcher_for, compare)

    async def _has(
        self,
        claim: str,
        expected: Any,
        timeout: Timeout | None,
        read: Callable[[Element], str],
        matcher_for: Callable[[Any], Matcher] = matcher,
        compare: Callable[[Sequence[Matcher], Sequence[str]], bool] = each_matches,
    ) -> None:
        """Compares some text of the one element or, given a list, of all the matching elements."""
        many = isinstance(expected, Sequence) and not isinstance(expected, str)
        matchers = [matcher_for(each) for each in (expected if many else [expected])]

        def judge_one(element: Element) -> Observed:
            actual = read(element)
            return Observed(matchers[0](actual), actual)

        def judge_all(screen: Screen) -> Observed:
            actual = [read(element) for element in self._locator._matches(screen)]
            return Observed(compare(matchers, actual), actual)

        if many:
            await self._assert(f"Locator expected to {claim}", expected, timeout, judge_all)
        else:
            await self._of_element(claim, expected, timeout, judge_one)


def _matched_text(element: Element) -> str:
    """The text that selectors see: with shadow roots, and without scripts and styles."""
    return text_of(element).full
