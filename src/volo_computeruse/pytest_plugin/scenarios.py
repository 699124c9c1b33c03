"""Task files as tests: each passes if the gate says SHIP."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from ..core.errors import VoloError


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> "TaskFile | None":
    folders = (parent.config.rootpath / name for name in parent.config.getini("volo_scenarios"))
    if file_path.suffix.lower() not in (".yaml", ".yml") or not any(map(file_path.is_relative_to, folders)):
        return None
    from ..config.task_files import find_tasks

    try:
        is_task = file_path in find_tasks([file_path.parent])
    except VoloError:  # the folder holds only flows
        return None
    return TaskFile.from_parent(parent, path=file_path) if is_task else None


class TaskFile(pytest.File):
    def collect(self) -> Iterator["Gate"]:
        from ..config.suites import load_tasks

        try:
            cases = [task.case for task in load_tasks([self.path])]
        except VoloError:  # the test will say so
            cases = [None]
        for case in cases:
            gate = Gate.from_parent(self, name=f"gate[{case}]" if case else "gate")
            gate.case = case
            yield gate


class Gate(pytest.Item):
    case: str | None = None

    def runtest(self) -> None:
        from ..commands.gate import GateOptions, run_gate
        from ..config.suites import load_task
        from ..runner.settings import Settings
        from ..workers.pool import open_pool

        try:
            with open_pool() as pool:
                (result,) = run_gate([load_task(self.path, case=self.case)], Settings(), GateOptions(), pool).tasks
        except VoloError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        if result.verdict != "ship":
            lines = [f"{result.verdict.upper()}: {result.name}", *(f"- {reason}" for reason in result.reasons)]
            if failing := [run for run in result.runs if run.outcome != "pass"]:
                first = min(failing, key=lambda run: run.outcome == "gap")
                lines += [f"First failing run: {first.outcome}, {first.gap or first.reason}", first.reproduce]
            pytest.fail("\n".join(lines), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"volo gate {self.path.name}"
