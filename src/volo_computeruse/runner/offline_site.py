"""`replay: screens`: the site as the recording's screens show it."""

from ..config.task import Task
from ..core.urls import origin_of
from ..judge.run import SiteLog
from ..redaction.secrets import Secrets
from ..replay.environment import ReplayEnvironment
from ..replay.presenter import Presenter
from ..replay.timings import Timing
from .site import open_start
from .task_recording import TaskRecording
from .trial import OpenSite


class OfflineSite:
    def __init__(self, task: Task, secrets: dict[str, str]) -> None:
        self._task, self._secrets = task, Secrets(secrets)
        self._presenter = Presenter(self._secrets)

    def open(self, recorded: TaskRecording, timing: Timing | None = None) -> OpenSite:
        task, graph, base_url = self._task, recorded.graph, recorded.base_url
        environment = ReplayEnvironment(
            graph, self._secrets, self._presenter, [], origin=origin_of(base_url), infer=True, timing=timing
        )
        if graph.root.screen.url != "about:blank":
            start = graph.root.screen
        elif task.start is None and graph.reference:
            environment.open()
            start = graph.reference[0].after.screen
        else:
            start = open_start(task, base_url, environment, environment, recorded.secrets)
        log = SiteLog(task.policy, [start])
        environment.listener = log.add
        return OpenSite(environment, log, base_url, recorded.secrets)
