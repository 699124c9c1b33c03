# The public names. `__init__.py` loads each from here on first use.

from .core.errors import GiveUp as GiveUp
from .core.errors import PageError as PageError
from .core.errors import PageTimeoutError as PageTimeoutError
from .core.errors import RecordingError as RecordingError
from .core.errors import VoloError as VoloError
from .core.events import ActionEvent as ActionEvent
from .core.events import Outcome as Outcome
from .core.gap import Gap as Gap
from .core.gap import UnseenAction as UnseenAction
from .core.hashes import screenshot_hash as screenshot_hash
from .faults import Fault as Fault
from .faults import Look as Look
from .live.attach.library import attach as attach
from .live.driver import AsyncPlaywrightDriver as AsyncPlaywrightDriver
from .live.driver import PlaywrightDriver as PlaywrightDriver
from .page import AsyncLocator as AsyncLocator
from .page import AsyncPage as AsyncPage
from .page import SyncLocator as SyncLocator
from .page import SyncPage as SyncPage
from .page import Unsupported as Unsupported
from .page import expect as expect
from .replay.server import ComputerUseReplayServer as ComputerUseReplayServer
from .runner.scripted import Replay as Replay
from .store.recorder import ComputerUseRecorder as ComputerUseRecorder
from .store.recording import Recording as Recording
