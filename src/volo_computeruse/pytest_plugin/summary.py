"""What became of the recordings in this run, and which tests cannot move offline."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from . import obstacles
from .attempt import has_a_page, is_marked_live, may_go_live
from .recordings import FOLDER, recording_path
from .tryout import Tryout

_LISTED = 10


class Summary:
    """Under xdist the controller's has every report, and each worker's hands it the recordings that no test claims."""

    def __init__(self, config: pytest.Config) -> None:
        self._config, self._tryout = config, Tryout(config)
        self._tests: dict[str, dict[str, Any]] = defaultdict(dict)
        self._modules: set[Path] = set()
        self._claimed: set[Path] = set()
        self._unclaimed: set[str] = set()

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        """Called before -k and -m deselect anything."""
        self._modules.add(item.path)
        if has_a_page(item) and not is_marked_live(item):
            self._claimed.add(recording_path(item))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        facts = self._tests[report.nodeid]
        facts.update(getattr(report, "volo", {}))
        facts["has_passed"] = facts.get("has_passed", True) and report.passed
        facts["has_failed"] = facts.get("has_failed", False) or report.failed

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, exitstatus: int) -> None:
        self._unclaimed.update(map(str, self._find_unclaimed()))
        if hasattr(self._config, "workeroutput"):
            self._config.workeroutput["volo"] = sorted(self._unclaimed)
            return
        fresh = {test: facts for test, facts in self._tests.items() if facts.get("try_offline") and facts["has_passed"]}
        try:
            if fresh and exitstatus != pytest.ExitCode.INTERRUPTED:
                ports = {port for facts in self._tests.values() for port in facts.get("ports", ())}
                for test, result in self._tryout.run(fresh, ports).items():
                    self._tests[test].update(result._asdict())
        finally:
            for spare in filter(None, (facts.get("spare") for facts in self._tests.values())):
                Path(spare).unlink(missing_ok=True)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        self._unclaimed.update(getattr(node, "workeroutput", {}).get("volo", ()))  # a crashed worker has none

    def pytest_terminal_summary(self, terminalreporter: "pytest.TerminalReporter") -> None:
        tests = self._tests.values()
        uses, unused = (
            Counter(each.get("use") for each in tests),
            self._unclaimed - {each.get("path") for each in tests},
        )
        counts = [f"{uses['replayed']} replayed", f"{uses['recorded']} recorded", f"{len(unused)} unused"]
        counts += [f"{uses[use]} {use}" for use in ("unchanged", "verified") if uses[use]]
        if fault_runs := sum(each.get("fault_runs", 0) for each in tests):
            counts.append(f"{fault_runs} under faults")
        terminalreporter.write_sep("-", f"volo: {', '.join(counts)}")
        lines = [f"no test uses {os.path.relpath(path, self._config.invocation_params.dir)}" for path in sorted(unused)]
        for line in (*lines, *self._remarks(uses["replayed"]), *self._obstacles()):
            terminalreporter.write_line(line)

    def _remarks(self, replayed: int) -> Iterator[str]:
        if replayed and may_go_live(self._config):
            yield "A test that replayed has not met the site. `pytest --volo-verify` checks recordings against it."
        for test, facts in self._tests.items():
            if facts.get("use") == "kept":
                yield f"{test} failed on the site, and keeps its recording of a run that passed"
            if facts.get("fault_runs") == 0 and facts["has_passed"]:
                yield f"{test} has no step at which those faults can strike"
        if self._tryout.trouble:
            yield self._tryout.trouble

    def _obstacles(self) -> Iterator[str]:
        stuck = defaultdict(list)
        for test, facts in self._tests.items():
            is_expected = facts.get("obstacle") == obstacles.FAILED and not facts["has_failed"]  # by xfail
            if facts.get("obstacle") and not is_expected:
                stuck[facts["obstacle"]].append(f"{test}: {facts['detail'][:200]}" if facts.get("detail") else test)
        if total := sum(map(len, stuck.values())):
            yield f"{total} {'test' if total == 1 else 'tests'} cannot move offline:"
        for obstacle, tests in sorted(stuck.items(), key=lambda pair: -len(pair[1])):
            subject = "it" if len(tests) == 1 else "each"
            yield f"  {len(tests)}: {subject} {obstacle}. {obstacles.ADVICE.get(obstacle, '')}"
            is_news = may_go_live(self._config) and obstacle != obstacles.MARKED
            shown = tests if is_news or self._config.option.verbose > 0 else tests[:_LISTED]
            yield from (f"      {test}" for test in shown)
            if len(shown) < len(tests):
                yield f"      and {len(tests) - len(shown)} more, which -v lists"

    def _find_unclaimed(self) -> Iterator[Path]:
        """Only a module that was collected whole, or is gone, can disown a recording."""
        config = self._config
        in_part = {
            (config.invocation_params.dir / arg.partition("::")[0]).resolve() for arg in config.args if "::" in arg
        }
        whole = set() if config.getoption("lf", False) else {m for m in self._modules if m.resolve() not in in_part}
        for folder in {module.parent for module in self._modules}:
            for path in (folder / FOLDER).glob("*/*.volo"):
                module = folder / f"{path.parent.name}.py"
                if path not in self._claimed and (module in whole or not module.exists()):
                    yield path
