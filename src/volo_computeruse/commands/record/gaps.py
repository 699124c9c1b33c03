"""`volo record`: the reference run, and then whatever the offline runs lack, from the site and from the model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from ...config.task import Task
from ...core.errors import RecordingError, VoloError
from ...faults import CleanStep
from ...judge.results import Run
from ...judge.rules import Rule
from ...replay.environment import UNWATCHED
from ...runner.plan import CLEAN_RUN, PlannedRun
from ...runner.recorded_task import changed_parts, changed_task
from ...runner.runner import Runner, Survey
from ...runner.settings import Settings
from ...runner.unseen_trouble import NAMES, skip_line
from ...workers.job import Job
from ...workers.samples import Try
from ...workers.supervisor import AgentLost, Worker
from .additions import OF_THE_MODEL, Additions
from .explore import check_explorable, explore
from .lock import sole_writer
from .mixes import Mixer, mixable_looks
from .own_looks import render_own_looks
from .progress import opening
from .prune import offer
from .sampling import Sampler
from .saving import forget_runs, save, set_aside
from .secrets import take_out_named
from .strays import Strays
from .tape import import_agent
from .taper import RESUME, DryRunOver, LimitReached, TapeOptions, Taper, missed

Say = Callable[[str], None]
_TRIES = 2
"""Live runs for one gap. A second helps where timing differed; after that, more would not."""
_ROUNDS = 3


def record_task(task: Task, settings: Settings, say: Say, worker: Worker, *, fresh: bool, options: TapeOptions) -> int:
    """Returns how many runs still leave the recording, or 1 if --max-model-calls stopped it."""
    with sole_writer(task), worker:
        is_new = fresh or not task.recording_path.exists()
        if is_new and options.offline:
            raise VoloError(f"--offline adds to a recording, and there is none at {task.recording_path}; make it first")
        if (settings.attach or settings.by_hand) and not is_new:
            flag = "--by-hand" if settings.by_hand else "--cdp-url"
            raise VoloError(f"{flag} makes the reference run, and {task.recording_path} has one; --fresh replaces it")
        settings = replace(settings, taping="anew" if is_new else "adding")
        filler = _Filler(Job(task, settings), worker.on(task, settings), say, options, is_new=is_new)
        try:
            with filler.taper.workers:
                left = filler.record()
        except DryRunOver:
            say("Nothing was spent or changed.")
            return 0
        except LimitReached:
            say(f"Stopped at --max-model-calls {settings.max_model_calls}. {RESUME}")
            # Half a new tape must not replace a whole old one, and starting over resumes from the journal alone.
            if fresh or settings.model == "live" or not filler.additions.is_sound:
                filler.additions.save(with_calls=False)
                return 1
            left = 1
        except VoloError as error:
            if not isinstance(error, RecordingError):  # where the disk is the trouble, the journal keeps it all
                filler.additions.save(with_calls=False)
            raise
        filler.additions.save(with_calls=True)
        filler.report()
        return left


class _Filler:
    def __init__(self, job: Job, worker: Worker, say: Say, options: TapeOptions, *, is_new: bool) -> None:
        self._job, self._worker, self._say, self._offline = job, worker, say, options.offline
        self.taper = Taper(job, worker, say, options)
        self._sampler = Sampler(job, worker, self._complete, marks=not options.dry_run)
        self._site_is_usable = True
        self.additions = Additions(job, worker, self.taper, say, is_new=is_new)
        self._has_lingered = False
        self._lacking: dict[PlannedRun, Run] = {}

    def record(self) -> int:
        task, worker, is_new = self._job.task, self._worker, self.additions.is_new
        if not is_new and (names := worker.call(take_out_named)):
            self._say(f"Took {', '.join(names)} out of {task.recording_path}. Git's history may still hold it.")
        if self.taper.options.probes:
            check_explorable(worker)
        self.additions.recover()
        for line in worker.call(render_own_looks):
            self._say(line)
        if not (self._offline or self._job.settings.attach or self._job.settings.by_hand):
            self._say(opening(is_new=is_new, has_reset=bool(task.reset or "reset" in task.overrides)))
        if is_new:
            self.additions.add_reference()
        else:
            self._import_agent()
        if self._job.settings.attach or self._job.settings.by_hand:
            self.additions.is_sound = True
            self._say("That is the reference run alone. A plain `volo record` adds what the agent and the faults need.")
            return 0
        self._job.prepare(worker)
        passed_live = is_new
        if not is_new:
            self.taper.foretell()
        obstacle = "" if self._offline else worker.call(_obstacle)
        self._site_is_usable = not (obstacle or self._offline)
        if obstacle:
            self._say(
                f"It gets the reference run alone, since {obstacle}. With a `reset` that restores the site, what"
                " happens under faults is recorded too."
            )
            if is_new:
                self.additions.add_visits()
        elif self._site_is_usable:  # this is how noise is learned, and a changed site is noticed
            passed_live = self.additions.add(CLEAN_RUN, (), only_routes=True) or is_new
        survey = self._checked_survey(passed_live, is_new=is_new)
        if budget := self.taper.options.probes:  # before the faults, since what it finds may open gaps in their runs
            self.taper.retire_workers()
            explore(worker, budget, self._say)
        strays = Strays(self._job, worker, self.taper, self.additions.add, self._say)
        astray = 0 if self._offline else strays.record(obstacle)
        clean, clean_missed = survey.clean, missed(survey.clean)
        if obstacle and not task.in_browser and any(each.scenario in NAMES for each in survey.planned):
            self._say(
                "Nor can it record what the site does when its requests are slow or fail, so the gate stays"
                f" INCONCLUSIVE. To leave that untested, add this line to the task: {skip_line(task)}"
            )
        if obstacle and not (clean_missed or clean.rule is Rule.UNLISTED_HOST or clean.cost.replayed_calls):
            return 0
        if clean.outcome != "pass":
            why = clean.gap if clean_missed else clean.reason
            self._say(f"The clean run is {clean.outcome} offline, so no faults were tried: {why}")
            return clean.outcome == "gap"
        if scripted := sum(each.by_script for each in survey.planned):
            self._say(f"{scripted} faults cannot strike, as the agent acts by script. {Rule.BY_SCRIPT.advice}")
        return self._faults(survey) + astray

    def _checked_survey(self, passed_live: bool, *, is_new: bool) -> Survey:
        """A recording is kept only if it replays the clean run that has just passed on the site."""
        worker, survey = self._worker, self._survey()
        for _ in range(_TRIES * self._site_is_usable):
            if survey.clean.outcome == "gap" and survey.clean.rule not in OF_THE_MODEL:
                self.additions.add(CLEAN_RUN, ())
                survey = self._survey()
        clean = (survey := survey if passed_live else self._sampler.first_pass(survey)).clean
        if is_new and not worker.call(_is_unsaved):
            raise VoloError("the agent's process was lost before its reference run was checked, so nothing was saved")
        if clean.outcome != "pass" and clean.rule not in OF_THE_MODEL:
            if changed := worker.call(_changed):
                worker.call(forget_runs)
                raise VoloError(f"the clean run is {clean.outcome} offline: {clean.reason}\n{changed_task(changed)}")
            if passed_live:
                raise self._at_fault(clean, is_new=is_new)
        self.additions.is_sound = True
        if is_new:  # what may take hours from here on adds to a file that is there
            self._worker.call(save)
        return survey

    def _survey(self) -> Survey:
        survey = self._job.survey(self._worker)
        if missed(survey.clean):
            if self._job.settings.taping == "anew" or self._site_is_usable:
                self._say(f"Offline, the agent asks its model something else than on the site: {survey.clean.gap}")
            self.taper.tape(CLEAN_RUN, ())
            survey = self._job.survey(self._worker)
        return survey

    def _at_fault(self, clean: Run, *, is_new: bool) -> VoloError:
        """Without `reset`, a run that wrote may not be easy to make again."""
        kept = self._worker.call(set_aside) if is_new and not self._site_is_usable else None
        self._worker.call(forget_runs)
        return VoloError(
            f"the agent passes on the site, and its run is {clean.outcome} when replayed: {clean.gap or clean.reason}\n"
            "The recording is at fault, not the agent, so nothing was saved. If the agent does something else on"
            " each run, make that steady; else add the line `replay: browser` to the task."
            + (f" The run is kept as {kept}." if kept else "")
        )

    def _import_agent(self) -> None:
        try:
            self._worker.call(import_agent)
        except AgentLost as lost:
            raise VoloError(f"cannot import the agent {self._job.task.agent}: {lost}") from lost

    def _faults(self, survey: Survey) -> int:
        self.additions.clean = replace(CLEAN_RUN, repeat=survey.clean.repeat)
        for _ in range(_ROUNDS):  # what one run adds, such as a late change, may open a gap in another
            before, runs = self.additions.count, self._sampler.tape(survey)
            if self.additions.count == before:
                break
        left = [run for run in runs if run.outcome == "gap"]
        self._say(f"Tried {len(runs)} runs with faults offline; {len(left)} still leave the recording.")
        left += [run for run in self._sampler.cleans if run.outcome == "gap"]
        of_the_site = sum(run.rule not in OF_THE_MODEL for run in left)
        could_be_recorded = self._site_is_usable or (self._offline and self._job.task.reset)
        if of_the_site and self._offline and could_be_recorded:
            self._say(f"{of_the_site} runs need more of the site, which `{self._job.record_command()}` adds.")
        return len(left) if could_be_recorded else len(left) - of_the_site

    def _complete(self, tries: Sequence[Try], clean: Run, purpose: str) -> list[Run]:
        """What could not be closed in an earlier round is not paid for again."""
        new = [each for each in tries if each[0] not in self._lacking]
        before = dict(zip((planned for planned, _ in new), self.taper.tape_missing(new, clean, purpose), strict=True))
        mixer, runs = self._mixer(before, tries[0][1], clean), []
        if self._site_is_usable and (left := mixer.live_runs_left()):
            self._say(self.additions.progress.forecast(left))
        for mix in mixer.mixes():
            self._say(f"{self._label(mixer)} Recording {','.join(mix.faults)} live, to close several gaps at once.")
            self.additions.add(mix, tries[0][1])
        for planned, steps in tries:
            run = mixer.runs.get(planned) or self._lacking.pop(planned)
            if run.outcome == "gap" and (planned in before or run.rule not in OF_THE_MODEL):
                run = self._fill(planned, steps, mixer, just_taped=missed(run), may_record=planned in before)
                mixer.note(planned, run)
            if run.outcome == "gap":
                self._lacking[planned] = run
            runs.append(run)
        return runs

    def _mixer(self, runs: Mapping[PlannedRun, Run], steps: Sequence[CleanStep], clean: Run) -> Mixer:
        """A model would be paid for a run that no gate makes, and a browser replay needs each run's own traffic."""
        names = {each.name for planned, run in runs.items() if run.outcome == "gap" for each in planned.placements}
        may_mix = names and self._site_is_usable and not (clean.answers or self._job.task.in_browser)
        mixable = self._worker.call(mixable_looks, names) if may_mix else set()
        return Mixer(runs, steps, mixable, lambda planned: self._job.run_once(self._worker, planned, steps))

    def _label(self, mixer: Mixer) -> str:
        return self.additions.progress.label(mixer.live_runs_left())

    def _fill(
        self, planned: PlannedRun, steps: Sequence[CleanStep], mixer: Mixer, *, just_taped: bool, may_record: bool
    ) -> Run:
        """Its last try always uses the tape alone, as the gate will."""
        tries = _TRIES * (may_record and self._site_is_usable)
        while (run := self._job.run_once(self._worker, planned, steps)).outcome == "gap":
            name = ",".join(run.faults) or "clean"
            if missed(run):
                if just_taped:
                    self._say(f"{name} does not replay from the calls just taped: {run.gap}")
                    break
                self.taper.tape(planned, steps)
                just_taped = True
            elif run.rule in (Rule.UNLISTED_HOST, Rule.UNTAPEABLE):
                self._say(f"{name} cannot be recorded: {run.reason}")
                break
            elif tries and self._lingers_for(run, mixer):
                self._say("Several runs wait on pages that still have work pending. Watching each of those once.")
                self.additions.add(CLEAN_RUN, (), lingers=True)
            elif tries:
                why = "." if run.rule is Rule.UNSEEN_TROUBLE else f": {run.reason}"
                self._say(f"{self._label(mixer)} Recording {name} live{why}")
                again = tries < _TRIES  # then in real time, which an agent's own deadlines go by
                self.additions.add(planned, steps, in_real_time=again, outwaits=again and UNWATCHED in run.reason)
                tries, just_taped = tries - 1, False
            else:
                break
        return run

    def _lingers_for(self, gap: Run, mixer: Mixer) -> bool:
        """Once, unless this is the only wait that was never recorded."""
        if self._has_lingered or UNWATCHED not in gap.reason:
            return False
        self._has_lingered = sum(UNWATCHED in run.reason for run in mixer.runs.values()) > 1
        return self._has_lingered

    def report(self) -> None:
        self.additions.report()
        for line in filter(None, [*self._sampler.summary(), offer(self._job, self._worker, self._sampler.runs)]):
            self._say(line)


def _obstacle(runner: Runner) -> str:
    return runner.site.obstacle()


def _is_unsaved(runner: Runner) -> bool:
    return runner.recorded.is_unsaved


def _changed(runner: Runner) -> list[str]:
    """An `expect` that the reference still meets is not why another run does not."""
    recorded = runner.recorded
    changed = changed_parts(runner.task, recorded.recording)
    return [] if changed == ["expect"] and recorded.judge.is_done(recorded.reference) else changed
