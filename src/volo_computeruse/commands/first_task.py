"""`volo init --url`: a task that reads one page of the user's site, from a look at it that writes nothing."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote, urlsplit

from ..config.cases import slug
from ..config.task import Task
from ..config.task_keys import web_address
from ..core.errors import SiteDown, VoloError
from ..core.screen import Screen
from ..core.urls import origin_of, relative_to
from ..dom.locators import resolve
from ..dom.text import normalize, wording
from ..page.selectors import quoted, text_value
from ..redaction.issued import holds_credential
from ..runner.live_site import LiveSite
from ..runner.settings import Settings
from ..runner.task_recording import TaskRecording
from ..store.recording import Episode, Recording

_LONGEST_TEXT = 80
_TASK = """\
# A first task, which only reads. Make it yours: change `goal`, the agent and `expect`, and record with --fresh.
goal: Open the page and say what it shows first
agent: {name}_agent.py:run
base_url: {origin}
start: {start}
recording: ../recordings/{name}.volo
expect:
  answer: {{exact: {shown}}}
  # text: Order placed  # what shows once the task is done

# Before the agent changes any data, use a copy of the site that you may write to, and name a function that restores it:
# reset: {name}_agent.py:reset  # def reset(base_url), called before each live run
# secrets: [APP_PASSWORD]  # environment variables that are kept out of the recording
"""


@dataclass(frozen=True)
class FirstTask:
    url: str

    def __post_init__(self) -> None:
        if "@" in self.url.partition("//")[2].partition("/")[0] or holds_credential(self.url):
            raise VoloError("the address holds a login or a token, which would be committed; give it without")
        try:
            web_address(self.url)
        except ValueError as error:
            raise VoloError(f"the address {error}") from error

    @property
    def name(self) -> str:
        return slug(unquote(urlsplit(self.url).path)).replace("-", "_") or "home"

    def text(self, shown: str) -> str:
        origin = origin_of(self.url)
        start = relative_to(origin, self.url)
        start = self.url if start.startswith("//") else start or "/"  # or it would name another host
        return _TASK.format(name=self.name, origin=origin, start=quoted(start), shown=quoted(shown))

    def look(self) -> str:
        """A text by which the page can be known."""
        with TemporaryDirectory(prefix="volo-") as scratch:
            (path := Path(scratch, "first.yaml")).write_text(self.text("?"), "utf-8")
            task = Task.load(path)
        # A run may send only the writes that its reference did, and this one sent none.
        recorded = TaskRecording(task, recording=Recording(episodes=[Episode(Screen())]))
        site = LiveSite(task, Settings(), lambda: recorded)
        recorder = site.recorder()
        try:
            with closing(site), site.open_to_read(recorder) as opened:
                screen = opened.log.screens[0]
        except SiteDown as error:
            if any(each.failure == "held" for step in recorder.episode.steps for each in step.outcome.messages):
                raise VoloError(f"{self.url} was not opened, since it seems to change data; give another") from error
            raise
        if (status := recorder.episode.steps[0].outcome.status or 0) >= 400:
            raise VoloError(f"{self.url} answers with status {status}; give the address of a page that opens")
        if origin_of(screen.url) != origin_of(self.url):
            raise VoloError(f"{self.url} leads to another site, {origin_of(screen.url)}; give an address that stays")
        if not (shown := _first_text(screen)):
            raise VoloError(f"{self.url} shows no text while its writes are held back; give another page's address")
        return shown


def _first_text(screen: Screen) -> str:
    """A heading if there is one, and rather a text with no number in it, which may not last."""
    texts = (
        normalize(wording(each))
        for selector in ("h1", "h2, h3", "body *", "body")
        for each in resolve(screen, f"{selector} >> visible=true")
    )
    fit = [text for text in texts if 0 < len(text) <= _LONGEST_TEXT and text.isprintable() and "<secret:" not in text]
    for text in sorted(fit, key=lambda text: any(map(str.isdigit, text))):
        found = resolve(screen, f"internal:text={text_value(text, True)} >> visible=true")  # as the agent will
        if found and normalize(wording(found[0])) == text:
            return text
    return ""
