"""The size of the comment and the viewer for 100 tasks: `python benchmarks/large_report.py FOLDER`.

The checkout task is gated with two agents, and the results are copied. Each copy's pictures are made distinct, as
those of 100 different sites would be. One task in five has the failing agent.
"""

import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

from volo_computeruse.commands.gate import GateOptions, run_gate
from volo_computeruse.config.task import Task
from volo_computeruse.judge.results import Report, TaskResult
from volo_computeruse.report import markdown, viewer
from volo_computeruse.runner.filmstrip import Film, Frame, Picture
from volo_computeruse.runner.settings import Settings
from volo_computeruse.workers.pool import open_pool


def gated(agent: str) -> Report:
    task = Task.load(Path("scenarios/checkout.yaml"), agent=f"examples/shop/agents.py:{agent}")
    with open_pool() as pool:
        return run_gate([task], Settings(film=True), GateOptions(), pool)


def copied(task: TaskResult, number: int) -> TaskResult:
    @cache
    def own_picture(picture: Picture) -> Picture:
        return Picture(tuple(band + bytes([number]) for band in picture.bands))  # a decoder ignores the extra byte

    @cache
    def own_frame(frame: Frame) -> Frame:
        return replace(frame, shot=replace(frame.shot, picture=frame.shot.picture and own_picture(frame.shot.picture)))

    def own_film(film: Film) -> Film:
        return film._replace(frames=tuple(map(own_frame, film.frames)))

    scenarios = [
        scenario.model_copy(
            update={"runs": [run.model_copy(update={"film": own_film(run.film)}) for run in scenario.runs]}
        )
        for scenario in task.scenarios
    ]
    return task.model_copy(update={"name": f"checkout-{number}", "scenarios": scenarios})


if __name__ == "__main__":
    blind, careful = gated("blind"), gated("careful")
    tasks = [copied((careful if number % 5 else blind).tasks[0], number) for number in range(100)]
    for name, report in {"one": blind, "hundred": blind.model_copy(update={"tasks": tasks})}.items():
        comment, page = markdown.render(report), viewer.of_report(report)
        Path(sys.argv[1], f"{name}.md").write_text(comment, "utf-8")
        Path(sys.argv[1], f"{name}.html").write_text(page, "utf-8")
        runs = sum(len(task.runs) for task in report.tasks)
        print(f"{name}: {runs:,} runs, comment {len(comment):,} characters, viewer {len(page) / 1e6:.1f} MB")
