"""Whatever a file holds, loading it gives a recording that works or a RecordingError."""

import copy
import os
import pickle
import struct
import subprocess
import sys
import zlib
from contextlib import suppress

import msgpack
import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.store.make_fixture import SECRETS, walk
from volo_computeruse import ComputerUseReplayServer, PageError, Recording, RecordingError, UnseenAction, Unsupported
from volo_computeruse.store import limits
from volo_computeruse.store.encode import encode
from volo_computeruse.store.journal import Journal

EXAMPLES = int(os.environ.get("VOLO_FUZZ_EXAMPLES", 150))
MEMORY_CAP = 1 << 30
ODD_VALUES = [
    *(None, True, -1, 0, 1, 7, 2**31, 2**63, 1e308, -1.5, float("nan"), float("inf")),
    *("", "x", "#text", "#document", "http://[", "wait", b"", b"\xff" * 4, [], [[]], [None], {}, {"$date": 1}),
    *(msgpack.ExtType(1, b"x"), msgpack.Timestamp(0)),
]


@st.composite
def damaged(draw, data):
    start = draw(st.sampled_from(range(len(data))) | st.sampled_from(range(24)))
    end = draw(st.sampled_from([start, start + 1, start + 9, len(data)]))
    return data[:start] + draw(st.binary(max_size=9)) + data[end:]


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(len(value), 12)):
            yield from places(value[key], (*path, key))


def test_damaged_bytes_never_load_as_another_recording(frozen, recording, tmp_path):
    expected = msgpack.packb(encode(recording))

    @settings(max_examples=EXAMPLES)
    @given(damaged(frozen.read_bytes()))
    def check(data):
        (path := tmp_path / "damaged.volo").write_bytes(data)
        with suppress(RecordingError):
            assert msgpack.packb(encode(Recording.load(path))) == expected

    check()


def test_a_damaged_journal_gives_its_first_steps_or_an_error(recording, tmp_path):
    Journal(path := tmp_path / "run.journal").catch_up(recording, recording.episodes[0])

    @settings(max_examples=EXAMPLES)
    @given(damaged(path.read_bytes()))
    def check(data):
        path.write_bytes(data)
        with suppress(RecordingError):
            events = Recording.load(path).events
            assert events == recording.events[: len(events)]

    check()


def test_altered_contents_never_end_in_a_traceback(raw, written):
    @settings(max_examples=EXAMPLES * 2)
    @given(st.sampled_from(list(places(raw))[1:]), st.sampled_from([*ODD_VALUES, ...]))
    def check(place, value):
        parent = data = copy.deepcopy(raw)
        for key in place[:-1]:
            parent = parent[key]
        if value is ...:
            del parent[place[-1]]
        else:
            parent[place[-1]] = value
        with suppress(RecordingError, UnseenAction, Unsupported, PageError):
            server = ComputerUseReplayServer(recording := Recording.load(written(data)), secrets=SECRETS)
            for event in recording.events:
                assert "result" in server.step(event)
            (page := server.page()).screenshot()
            page.locator("body").aria_snapshot()
            walk(page)

    check()


@pytest.mark.parametrize(("screen", "tabs"), [(0, []), (1, []), (1, [[7, "about:blank", "", None]])])
def test_a_start_with_no_open_tab_is_named(raw, written, screen, tabs):
    raw["screens"][screen]["tabs"] = tabs
    with pytest.raises(RecordingError, match="no open tab"):
        ComputerUseReplayServer(Recording.load(written(raw)), secrets=SECRETS).page()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "it is empty"),
        (b"version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        (pickle.dumps(print), "not a volo recording"),
        (zstandard.compress(msgpack.packb({"format": "other"})), "not a volo recording"),
        (zstandard.compress(msgpack.packb(msgpack.ExtType(1, b""))), "plain data only"),
    ],
)
def test_other_files_are_named_for_what_they_are(content, message, tmp_path):
    (path := tmp_path / "other.volo").write_bytes(content)
    with pytest.raises(RecordingError, match=message):
        Recording.load(path)


def huge_png():
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 60_000, 60_000, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", b"") + chunk(b"IEND", b"")


def zeros(*, size_stated):
    packer = zstandard.ZstdCompressor(1).compressobj(size=MEMORY_CAP if size_stated else -1)
    return b"".join(packer.compress(bytes(1 << 20)) for _ in range(MEMORY_CAP >> 20)) + packer.flush()


@pytest.mark.skipif(sys.platform != "linux", reason="the cap is Linux's")
@pytest.mark.slow
def test_files_past_a_limit_are_refused_within_a_memory_cap(raw, tmp_path):
    def altered(change):
        change(data := copy.deepcopy(raw))
        return msgpack.packb(data)

    def screens(count, **fields):
        return msgpack.packb(raw | {"screens": [raw["screens"][1] | fields] * count})

    def long_list(item, count=limits.MAX_LIST):
        return b"\xdd" + count.to_bytes(4, "big") + item * count

    cases = [
        (b"\x91" * 100_000 + b"\xc0", "levels of nesting"),
        (
            msgpack.packb(raw | {"network": "deep"}).replace(b"\xa4deep", b"\x81\xa1a" * 200 + b"\xc0"),
            "levels of nesting",
        ),
        (long_list(b"\xc0", limits.MAX_LIST + 1), "items in a list"),
        (long_list(b"") * 1000, "not readable"),
        (b"\x99" + long_list(b"\x90") * 9, "values"),
        (b"\x99" + long_list(b"\xa2ab") * 9, "values"),
        (msgpack.packb(raw | {"nodes": [0] * limits.MAX_LIST}), "damaged at nodes.0"),
        (screens(1, nodes=bytes(4 * limits.MAX_SCREEN_NODES + 4)), "nodes or rows in a screen"),
        (screens(101, nodes=bytes(4 * limits.MAX_SCREEN_NODES)), "nodes in all screens"),
        (screens(1, viewport=[60_000, 60_000]), "pixels in a viewport"),
        (screens(1, picture={"width": 60_000, "rows": bytes(240_000)}), "pixels in an image"),
        (altered(lambda data: data["nodes"][1].__setitem__(0, limits.MAX_TREE_DEPTH + 1)), "less than or equal"),
        (altered(lambda data: data["packs"][0].update(rows=10_000_000)), "bytes in a pack"),
        (altered(lambda data: data["episodes"][0]["steps"][0]["outcome"].update(image=huge_png())), "pixels in an"),
    ]
    files = [(zstandard.compress(data, 1), message) for data, message in cases]
    files += [(zeros(size_stated=True), "unpacked bytes"), (zeros(size_stated=False), "bytes unpacked")]
    for number, (data, _) in enumerate(files):
        (tmp_path / str(number)).write_bytes(data)
    program = f"""if True:
        import resource
        resource.setrlimit(resource.RLIMIT_AS, ({MEMORY_CAP}, {MEMORY_CAP}))
        from volo_computeruse import Recording, RecordingError
        for number in range({len(files)}):
            try:
                print(Recording.load(str(number)).session_name)
            except RecordingError as error:
                print(error)"""
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert [
        line for line, (_, message) in zip(done.stdout.splitlines(), files, strict=True) if message not in line
    ] == []
