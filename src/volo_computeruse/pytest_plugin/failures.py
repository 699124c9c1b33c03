"""What an offline failure leaves behind: its last screen, and the viewer on its steps."""

import re
from pathlib import Path

import pytest

from ..core.hashes import screenshot_hash
from ..judge.results import Run
from ..runner.witness import Witness
from .attempt import Attempt
from .obstacles import ADVICE
from .recordings import command


def output_folder(request: pytest.FixtureRequest) -> Path:
    """pytest-playwright's for this test, or one of the same form."""
    try:
        return Path(request.getfixturevalue("output_path"))
    except pytest.FixtureLookupError:
        name = re.sub(r"[^a-z0-9]+", "-", request.node.nodeid.lower()).strip("-")
        name = name if len(name) < 200 else f"{name[:190]}-{screenshot_hash(name)[:8]}"
        return request.config.invocation_params.dir / "test-results" / name


def leave_evidence(item: pytest.Item, attempt: Attempt, report: pytest.TestReport) -> list[tuple[str, object]]:
    """Only of an attempt's first failure. Gives the files, as properties for JUnit."""
    witness, folder, attempt.output = attempt.witness, attempt.output, None
    if not (witness and folder):
        return []
    screens, left = [witness.screen, *(moment.before for moment in reversed(witness.moments))], {}
    if pixels := next((screen.pixels for screen in screens if screen.pixels), None):
        left["playwright_screenshot", folder / "test-failed-1.png"] = pixels.png()
    left["volo_viewer", folder / "volo.html"] = _viewer(item, attempt, witness, report).encode(errors="replace")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for (_, path), content in left.items():
            path.write_bytes(content)
    except OSError as error:
        report.sections.append(("volo", f"cannot write in {folder}: {error.strerror}"))
        return []
    report.sections.append(("volo: the last screen, and every step", "\n".join(str(path) for _, path in left)))
    return [(name, str(path)) for name, path in left]


def _viewer(item: pytest.Item, attempt: Attempt, witness: Witness, report: pytest.TestReport) -> str:
    from ..report.viewer import of_run
    from ..runner.filmstrip import Camera

    scrub, gap = witness.redactor.shown, next(iter(attempt.gaps), None)
    camera = Camera(scrub)
    for each in witness.moments:
        camera.act(each.step, each.action, each.before, each.after, writes=each.writes, failure=each.outcome.failure)
    camera.look(witness.screen, witness.scene.step)
    crash = getattr(report.longrepr, "reprcrash", None)
    run = Run(
        faults=list(filter(None, attempt.faults.split(","))),
        outcome="gap" if gap else "fail",
        reason=scrub(crash.message if crash else report.longreprtext)[:500],
        step=witness.scene.step,
        gap=str(gap) if gap else None,
        reproduce=command(item, faults=attempt.faults),
        film=camera.film(gap=gap, reference=attempt.replayed.reference if attempt.replayed else None),
    )
    setup = attempt.replayed.pytest if attempt.replayed else None
    obstacle = attempt.obstacle or (setup.obstacle if setup else "")
    return of_run(item.nodeid, run, f"This test {obstacle}. {ADVICE.get(obstacle, '')}" * bool(obstacle))
