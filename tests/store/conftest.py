import msgpack
import pytest
import zstandard

from tests.store.make_fixture import FIXTURES
from volo_computeruse import Recording
from volo_computeruse.store.schema import VERSION


@pytest.fixture(scope="session")
def frozen():
    return FIXTURES / f"v{VERSION}.volo"


@pytest.fixture
def recording(frozen):
    return Recording.load(frozen)


@pytest.fixture
def raw(frozen):
    """The frozen recording as plain data, to be altered."""
    return msgpack.unpackb(zstandard.decompress(frozen.read_bytes()))


@pytest.fixture
def written(tmp_path):
    """A well-formed container around any data, or around bytes that are taken to be msgpack."""

    def write(data):
        path = tmp_path / "altered.volo"
        path.write_bytes(zstandard.compress(data if isinstance(data, bytes) else msgpack.packb(data), 1))
        return path

    return write
