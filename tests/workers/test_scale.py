"""However the runs are spread, the report is the same."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack

import psutil
import pytest

from tests.support.commands import volo


def untimed(report):
    return report | {"seconds": 0}


def eventually(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


@pytest.mark.slow
def test_jobs_and_shards_give_the_same_report(project):
    status, whole = project.gate(agent="blind")
    assert untimed(project.gate("--jobs", "2", agent="blind")[1]) == untimed(whole)
    assert untimed(project.gate("--seed", "1", agent="blind")[1])["tasks"] != whole["tasks"]
    for index in (1, 2, 3):
        project.volo("gate", "--shard", f"{index}/3", "--json", f"{index}.json", agent="blind")
    merged = volo("merge", "3.json", "1.json", "2.json", "--json", "all.json", cwd=project.folder)
    assert (merged.returncode, untimed(json.loads((project.folder / "all.json").read_text()))) == (
        status,
        untimed(whole),
    )


@pytest.mark.slow
def test_only_all_the_shards_of_one_gate_can_ship(project):
    for name, options in {"1": ["1/2"], "2": ["2/2"], "other": ["2/2", "--seed", "5"]}.items():
        project.volo("gate", "--json", name, "--shard", *options)
    (helper := project.folder / "helper.py").write_text("RETRIES = 0")
    project.volo("gate", "--json", "helped", "--shard", "2/2")
    helper.unlink()
    with (project.folder / "agents.py").open("a") as agents:
        agents.write("EDITED = True")
    project.volo("gate", "--json", "edited", "--shard", "2/2")
    assert "cannot use --shard" in project.volo("gate", "--parity", "--shard", "1/2").stderr
    assert json.loads((project.folder / "1").read_text())["verdict"] == "inconclusive"
    assert volo("merge", "1", "2", cwd=project.folder).returncode == 0
    strangers = dict.fromkeys(("1 other", "1 edited", "1 helped"), "not of one gate")
    for names, says in ({"1": "2/2 is missing", "1 1 2": "1/2 is repeated"} | strangers).items():
        done = volo("merge", *names.split(), cwd=project.folder)
        assert (done.returncode, says in done.stderr) == (2, True), done.stderr


@pytest.mark.slow
def test_dask_with_no_shared_files_and_a_worker_killed_midway(project, tmp_path_factory):
    from distributed import Client

    whole = project.gate(agent="slow")[1]
    elsewhere = tmp_path_factory.mktemp("cluster")
    with ExitStack() as stack:

        def start(*words):
            command = [
                sys.executable,
                "-m",
                *words,
                "--host",
                "127.0.0.1",
                "--no-dashboard",
                "--dashboard-address",
                "127.0.0.1:0",
            ]
            process = subprocess.Popen(
                command, cwd=elsewhere, env=os.environ | {"TMPDIR": str(elsewhere)}, stderr=subprocess.DEVNULL
            )
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        address_file = elsewhere / "scheduler.json"
        start("distributed.cli.dask_scheduler", "--port", "0", "--scheduler-file", address_file)
        address = json.loads(eventually(lambda: address_file.exists() and address_file.read_text()))["address"]
        workers = [start("distributed.cli.dask_worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)]
        client = stack.enter_context(Client(address))
        client.wait_for_workers(2, timeout=90)

        words = ["gate", "task.yaml", "--agent", "agents.py:slow", "--scheduler", address, "--json", "dask.json"]
        gate = subprocess.Popen([sys.executable, "-m", "volo_computeruse", *words], cwd=project.folder)
        stack.callback(gate.kill)
        eventually(lambda: len(list(elsewhere.glob("volo-*/tip.volo"))) == 2)
        for name in ("agents.py", "tip.volo"):  # from here on, a worker can have only what was sent to it
            (project.folder / name).unlink()
        assert gate.poll() is None
        workers[0].kill()
        assert gate.wait(200) == 0
    assert untimed(json.loads((project.folder / "dask.json").read_text())) == untimed(whole)


@pytest.mark.browser
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_live_gate_leaves_no_process(live_project, stop):
    words = ["gate", "task.yaml", "--live", "--agent", "agents.py:note_pid_and_spin"]
    env = os.environ | {"PLAYWRIGHT_NODEJS_PATH": ""}  # a driver of its own, so that the browser is of its family
    gate = subprocess.Popen([sys.executable, "-m", "volo_computeruse", *words], cwd=live_project.folder, env=env)
    eventually((live_project.folder / "pid").exists)
    family = psutil.Process(gate.pid).children(recursive=True)
    assert any("chrom" in process.name() for process in family)
    gate.send_signal(stop)
    assert gate.wait(30) not in (0, 1, 3)

    def is_gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    eventually(lambda: all(map(is_gone, family)), 30)
