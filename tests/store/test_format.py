import random
from dataclasses import replace
from io import BytesIO

import pytest
from PIL import Image

from tests.store.make_fixture import FIXTURES, SECRETS, agent
from tests.support.commands import ROOT
from volo_computeruse import ActionEvent, ComputerUseRecorder, ComputerUseReplayServer, Recording, RecordingError
from volo_computeruse.core.pixels import Pixels
from volo_computeruse.store import pictures
from volo_computeruse.store.schema import VERSION


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_every_version_still_replays(version):
    recording = Recording.load(FIXTURES / f"v{version}.volo")
    page = ComputerUseReplayServer(recording, secrets=SECRETS).page()
    assert agent(page) == ("Inside", "Hello", 1970, b"PNG")
    assert Image.open(BytesIO(page.screenshot())).getpixel((2, 2)) == (0, 0xAA, 0x66)


def test_a_newer_version_is_refused_with_advice(raw, written):
    with pytest.raises(RecordingError, match="upgrade volo-computeruse"):
        Recording.load(written(raw | {"version": VERSION + 1, "screens": "of another shape"}))


def test_screens_of_another_hash_version_are_hashed_again(raw, written):
    for screen in raw["screens"]:
        screen["identity"] = ["old"] * 3
    recording = Recording.load(written(raw | {"hash_version": 0}))
    hashes = [screen.changed().hash for screen in recording.episodes[0].screens()]
    assert [event.screen_after for event in recording.events] == hashes[1:]
    assert agent(ComputerUseReplayServer(recording, secrets=SECRETS).page())[0] == "Inside"


def test_saving_what_was_loaded_gives_the_same_bytes(recording, tmp_path):
    recording.save(tmp_path / "once.volo")
    Recording.load(tmp_path / "once.volo").save(tmp_path / "twice.volo")
    assert (tmp_path / "once.volo").read_bytes() == (tmp_path / "twice.volo").read_bytes()


def test_pixels_of_any_size_come_back_exactly(recording, tmp_path):
    noise, steps = random.Random(0), recording.episodes[0].steps
    images = [Image.frombytes("RGB", (side, 9), noise.randbytes(side * 27)) for side in (1, 50, 7, 50)]
    for index, image in enumerate(images):
        steps[index] = replace(steps[index], after=steps[index].after.respelled(pixels=Pixels(image.copy)))
    recording.save(tmp_path / "noise.volo")
    loaded = Recording.load(tmp_path / "noise.volo").episodes[0].steps
    assert [step.after.pixels.image() for step in loaded[: len(images)]] == images


def test_pixels_are_unpacked_only_when_asked_for(frozen, monkeypatch):
    unpacked, decompress = [], pictures.decompress
    monkeypatch.setattr(pictures, "decompress", lambda *pack: unpacked.append(pack) or decompress(*pack))
    page = ComputerUseReplayServer(Recording.load(frozen), secrets=SECRETS).page()
    agent(page)
    assert not unpacked
    page.screenshot()
    assert len(unpacked) == 1


@pytest.mark.parametrize("name", ["checkout", "django-admin", "todo"])
@pytest.mark.slow
def test_a_run_takes_a_fifth_of_its_pngs(name, tmp_path):
    def png_size(screen):
        screen.pixels.image().save(buffer := BytesIO(), "PNG")
        return buffer.tell()

    recording = Recording.load(ROOT / "recordings" / f"{name}.volo")
    reference = recording.reference
    Recording(episodes=[reference]).save(tmp_path / "run.volo")
    assert (tmp_path / "run.volo").stat().st_size * 5 <= sum(map(png_size, reference.screens()))


@pytest.mark.parametrize("result", [2**70, float("nan")], ids=["huge", "nan"])
def test_a_result_that_is_not_json_is_refused_and_the_old_file_is_whole(result, frozen, tmp_path):
    (path := tmp_path / "run.volo").write_bytes(frozen.read_bytes())
    recorder = ComputerUseRecorder()
    recorder.record(ActionEvent(kind="click", value="half \ud83d a character"), result=result)
    with pytest.raises(RecordingError, match="cannot write the recording"):
        recorder.save(path)
    assert path.read_bytes() == frozen.read_bytes()
