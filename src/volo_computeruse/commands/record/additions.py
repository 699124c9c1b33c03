"""Adding live runs to a recording: which are kept, what they teach, and what is said of them at the end."""

from collections.abc import Callable, Sequence

from ...core.errors import VoloError
from ...core.noise import Noise
from ...faults import CleanStep
from ...judge.rules import Rule
from ...runner.model_hosts import advice, unlisted
from ...runner.plan import CLEAN_RUN, PlannedRun
from ...store.journal import journal_of
from ...workers.job import Job
from ...workers.supervisor import AgentLost, Worker
from .live_runs import LiveRun, record_reference, task_writes, try_run_twice
from .noise import Comparison
from .progress import Progress
from .saving import forget_runs, recover, save
from .strays import Answers, answered_by
from .taper import Taper
from .undo import copy_unsaved, drop_latest_run, restore_unsaved
from .visits import learn_from_visits

OF_THE_MODEL = (Rule.UNTAPED, Rule.UNLISTED_HOST, Rule.UNTAPEABLE)
"""Gaps that a setting or the tape closes, with no new recording of the site."""
_LISTED = 12
_LONGEST_JOURNAL = 16 << 20
"""Bytes, after which its runs are saved, so that it stays far within the limits on reading it."""


class Additions:
    def __init__(self, job: Job, worker: Worker, taper: Taper, say: Callable[[str], None], *, is_new: bool) -> None:
        self._job, self._worker, self._taper, self._say, self.is_new = job, worker, taper, say, is_new
        self._journal = journal_of(job.task.recording_path).path
        self.is_sound = False
        """The recording has passed the check of its clean run, and may be saved."""
        self.clean = CLEAN_RUN
        """In the first sample in which it passes."""
        self.progress = Progress()
        self.count, self._writes_said = 0, -1
        self._unlisted: list[str] = []
        self._noise: list[Noise] = []
        self._odd: dict[str, str] = {}

    def add_reference(self) -> None:
        try:
            with self.progress.live_run():
                reference = self._noted(self._worker.call(record_reference))
        except AgentLost as lost:
            self.recover()
            raise VoloError(f"the reference run did not finish, so nothing was saved: {lost}") from lost
        finally:
            self._name_hosts()  # a stand-in key that went there may be why the reference failed
        if reference.run.outcome != "pass":
            raise VoloError(f"the reference run did not pass, so nothing was saved: {reference.run.reason}")
        self._noise += reference.comparison.noise
        self._say(f"Recorded the reference run: {reference.steps} steps.")
        self._say(
            "These are the task's writes, which every run must make:" if reference.writes else "It made no writes."
        )
        self._writes_said = len(reference.writes)
        for write in reference.writes:
            self._say(f"  {write}")

    def add_visits(self) -> None:
        self._noise += self._worker.call(learn_from_visits)

    def save(self, *, with_calls: bool) -> None:
        if not self._journal.exists():
            return
        if self.is_sound:
            self._worker.call(save, with_calls=with_calls)
        if self.is_sound and with_calls:
            self._journal.unlink(missing_ok=True)

    def add(
        self,
        planned: PlannedRun,
        steps: Sequence[CleanStep],
        *,
        answers: Answers | None = None,
        lingers: bool = False,
        **how: bool,
    ) -> bool:
        """Whether it passed. One that contradicts the recording, or a first repeat that hangs, is made once more."""
        self._taper.retire_workers()
        name, has_passed = ",".join(placement.spelled() for placement in planned.placements) or "clean", False
        for is_retry in (False, True):
            unsaved = self._worker.call(copy_unsaved) if self.is_new and not self.is_sound else b""
            try:
                options = {"is_new": self.is_new, "is_retry": is_retry, "lingers": lingers, **how}
                with self.progress.live_run():
                    live = self._worker.call(answered_by, answers, try_run_twice, planned, steps, **options)
                self._noted(live)
            except AgentLost as lost:
                self._say(f"That run was cut short: {lost}")
                if not unsaved:
                    self.recover()
                    return False
                self._worker.call(restore_unsaved, unsaved)
                continue
            found, has_passed = live.comparison, live.run.outcome == "pass" and not live.comparison.clash
            if live.has_added and (planned.placements or lingers) and (harm := self._harm_to_the_clean_run()):
                self._worker.call(drop_latest_run)
                self._odd[f"An odd run ({name}) was left out"] = f"with it, the clean run {harm}"
                return False
            self._noise += found.noise
            self.count += live.has_added
            if found.clash:
                self._odd.pop(left_out := f"An odd run ({name}) was left out", None)
                overruled = f"An odd run ({name}) made the same writes, so the earlier outcome is replayed"
                self._odd[overruled if found.is_overruled else left_out] = found.clash
            if found.is_overruled or lingers or not found.clash:
                break
            if is_retry and not planned.placements:
                self._stop_for(found)
        if self.is_sound and self._journal.exists() and self._journal.stat().st_size > _LONGEST_JOURNAL:
            self.save(with_calls=False)
        return has_passed

    def _harm_to_the_clean_run(self) -> str:
        """It passed before any run with faults was recorded."""
        clean = self._job.run_once(self._worker, self.clean, ())
        is_harmed = clean.outcome != "pass" and clean.rule not in (*OF_THE_MODEL, Rule.HUNG, Rule.CRASHED)
        return clean.reason if is_harmed else ""

    def _stop_for(self, found: Comparison) -> None:
        """Two clean runs in a row have contradicted the recording."""
        if found.is_change and not self.is_new:
            advice = (
                ""
                if "login page" in found.clash
                else "\nTwo new runs agree on that. If the site has changed, record again with --fresh."
            )
            raise VoloError(f"the site contradicts the recording: {found.clash}{advice}")
        if found.refusals:
            if not self.is_sound:
                self._worker.call(forget_runs)
            cause = (
                "The later runs agree, so `reset` may not undo all"
                if found.is_change
                else "Make that steady, or have `reset` set it"
            )
            raise VoloError(
                "the site varies in what the task is about, which is never taken for noise:"
                + "".join(f"\n  {each}" for each in found.refusals[:_LISTED])
                + f"\n{cause}."
            )

    def report(self) -> None:
        if self._noise:
            self._say("The site varies these by itself, so runs are compared without them:")
            for line in dict.fromkeys(each.describe() for each in self._noise):
                self._say(f"  {line}")
        has_fewer = any(each.place in ("key", "endpoint") for each in self._noise)
        if has_fewer and len(writes := self._worker.call(task_writes)) != self._writes_said:
            self._say("That leaves as the task's writes:")
            for line in writes or ["none"]:
                self._say(f"  {line}")
        for what, clash in list(self._odd.items())[:_LISTED]:
            self._say(f"{what}: {clash}")
        if len(self._odd) > _LISTED:
            self._say(f"There were {len(self._odd) - _LISTED} more odd runs.")

    def recover(self) -> None:
        if message := self._worker.call(recover):
            self._say(message)

    def _noted(self, recorded: LiveRun) -> LiveRun:
        self._name_hosts()
        self._taper.heed(recorded.run)
        return recorded

    def _name_hosts(self) -> None:
        task, spend = self._job.task, self._job.settings.spend
        if new := [host for host in unlisted(task, spend.total().hosts if spend else ()) if host not in self._unlisted]:
            self._unlisted += new
            self._say(
                f"The agent connected to {', '.join(new)}, past the tape. The gate will refuse that:"
                f" {advice(task, self._unlisted)}."
            )
