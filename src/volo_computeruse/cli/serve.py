import json
import os
import sys
from typing import TYPE_CHECKING, Any

from ._options import RecordingFile

if TYPE_CHECKING:
    from ..replay.server import ComputerUseReplayServer

MAX_LINE_BYTES = 1 << 20


def command(recording_file: RecordingFile) -> None:
    """Answer `step` on standard input and output: one JSON event a line, or {"reset": true}."""
    from ..replay.server import ComputerUseReplayServer
    from ..store.recording import Recording

    recording = Recording.load(recording_file)
    server = ComputerUseReplayServer(
        recording, secrets={name: os.environ.get(name, "") for name in recording.secret_lengths}
    )
    while line := sys.stdin.buffer.readline(MAX_LINE_BYTES):
        if len(line) == MAX_LINE_BYTES and not line.endswith(b"\n"):
            while line and not line.endswith(b"\n"):
                line = sys.stdin.buffer.readline(MAX_LINE_BYTES)
            print(json.dumps({"error": f"a line may have at most {MAX_LINE_BYTES:,} bytes"}), flush=True)
        elif line.strip():
            print(json.dumps(_answer(server, line)), flush=True)


def _answer(server: "ComputerUseReplayServer", line: bytes) -> dict[str, Any]:
    from pydantic import ValidationError

    from ..core.events import ActionEvent

    try:
        request = json.loads(line)
        if request == {"reset": True}:
            server.reset()
            return {"ok": True}
        return server.step(ActionEvent.model_validate(request))
    except ValidationError as error:
        return {"error": "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())}
    except (ValueError, RecursionError) as error:
        return {"error": f"not JSON: {error}"}
