"""Record task.volo again, with SmolLM2 under `transformers serve`. It downloads the model (270 MB) once.

pip install torch "transformers[serving]" requests pillow
python examples/real_model/record.py [path of the transformers command]
"""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))

from sites import running_site  # noqa: E402


@contextmanager
def running_model(transformers: str) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = probe.getsockname()
    with subprocess.Popen([transformers, "serve", "--host", address[0], "--port", str(address[1])]) as server:
        try:
            while not is_listening(address):
                if server.poll() is not None:
                    sys.exit("`transformers serve` ended before it began to listen")
                time.sleep(0.5)
            yield f"http://{address[0]}:{address[1]}/v1"
        finally:
            server.terminate()


def is_listening(address: tuple[str, int]) -> bool:
    with suppress(ConnectionError), socket.create_connection(address):
        return True
    return False


if __name__ == "__main__":
    with running_model(sys.argv[1] if sys.argv[1:] else "transformers") as model_url, running_site("todo") as site_url:
        command = [sys.executable, "-m", "volo_computeruse", "record", "task.yaml", "--fresh", "--base-url", site_url]
        sys.exit(subprocess.call(command, cwd=HERE, env=os.environ | {"OPENAI_BASE_URL": model_url}))
