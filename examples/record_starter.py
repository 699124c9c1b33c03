"""Make the recording that `volo init` ships: `python examples/record_starter.py`."""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from volo_computeruse.cli.init import FILES, STARTER

RECORDING = "recordings/booking.volo"


def record(folder: Path) -> None:
    for name in FILES.keys() - {RECORDING}:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(STARTER / FILES[name], folder / name)
    serve = [sys.executable, "demo_site.py", "0"]
    with subprocess.Popen(serve, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as site:
        try:
            assert site.stdout is not None
            command = [sys.executable, "-m", "volo_computeruse", "record", "scenarios/booking.yaml"]
            command += ["--base-url", site.stdout.readline().strip()]
            for agent in ("careful", "hasty"):
                subprocess.run([*command, "--agent", f"agent.py:{agent}"], cwd=folder, check=True)
        finally:
            site.terminate()
    shutil.copyfile(folder / RECORDING, STARTER / FILES[RECORDING])


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        record(Path(scratch))
