"""Agents that are given no page: a program with a driver of its own, and a person."""

import os
import shutil
import subprocess
import sys
from collections import deque
from tempfile import TemporaryFile
from threading import Thread
from typing import IO, TYPE_CHECKING

from ..config.task import Task
from ..config.task_keys import Command
from ..core.errors import GiveUp, VoloError
from .agent_errors import ProgramBug, bug_in
from .heartbeat import HEARTBEAT

if TYPE_CHECKING:
    from .trial import Trial

MAX_ANSWER_BYTES = 1 << 20


class OutsideAgent:
    unwatched: str | None = None
    """How the cost line names it, if it may call a model."""

    def __init__(self, task: Task) -> None:
        self._task = task

    def drive(self, trial: "Trial", page: object, goal: str) -> str:
        """As an agent does: returning claims success, and the value is the answer."""
        raise NotImplementedError


class CommandAgent(OutsideAgent):
    unwatched = "a command agent"

    def __init__(self, task: Task, command: Command) -> None:
        super().__init__(task)
        name, *arguments = command.command
        if not (program := shutil.which(task.folder / name if os.path.dirname(name) else name)):
            raise task.error(("agent", "command"), f"cannot find the program {name}")
        self._words = [os.path.abspath(program), *arguments]

    def drive(self, trial: "Trial", page: object, goal: str) -> str:
        from ..live.outside.program import Program

        assert trial.opened.visit
        program = Program(trial.referee, trial.opened.visit)
        with program as address, TemporaryFile() as output:
            given = {"VOLO_CDP_URL": address, "VOLO_GOAL": goal, "VOLO_BASE_URL": trial.opened.base_url}
            try:
                process = subprocess.Popen(
                    self._words, cwd=self._task.folder, env=os.environ | given, stdout=output, stderr=subprocess.PIPE
                )
            except (OSError, ValueError) as error:
                raise VoloError(f"cannot start the agent {self._task.agent}: {error}") from error
            logs = deque[bytes](maxlen=50)
            (reader := Thread(target=_pass_on, args=(process.stderr, logs), daemon=True)).start()
            try:
                program.follow(lambda: process.poll() is not None)
            finally:
                process.kill()
                process.wait()
            reader.join(1)  # a child of the program's may hold the pipe open
            output.seek(max(output.seek(0, os.SEEK_END) - MAX_ANSWER_BYTES, 0))
            answer = output.read().decode("utf-8", "replace").strip().rpartition("\n")[2].strip()
        if process.returncode < 0:
            raise SystemExit(f"signal {-process.returncode}")
        if process.returncode:
            if bug := bug_in(b"".join(logs.copy()).decode("utf-8", "replace")):
                raise ProgramBug(bug)
            raise GiveUp(f"exit status {process.returncode}" + (f": {answer}" if answer else ""))
        return answer


def _pass_on(errors: IO[bytes], last_lines: deque[bytes]) -> None:
    with errors:
        while line := errors.readline(4096):
            last_lines.append(line)
            os.write(2, line)


class ByHand(OutsideAgent):
    def drive(self, trial: "Trial", page: object, goal: str) -> str:
        from ..live.outside.person import Person

        invitation = f"Do this in the window, and close it when you are done: {goal}"
        assert trial.opened.visit
        with HEARTBEAT:  # a person may think for as long as they like
            Person(trial.referee, trial.opened.visit).follow(lambda: print(invitation, file=sys.stderr, flush=True))
        return ""
