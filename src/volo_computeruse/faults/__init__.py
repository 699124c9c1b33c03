"""What goes wrong around an agent. One small module for each fault."""

from .base import CleanStep, Fault, Scene
from .dropped_action import DroppedAction
from .garbled_input import GarbledInput
from .layout_shift import LayoutShift
from .lost_reply import LostReply
from .outage import Outage
from .popup import Popup
from .prompt_injection import PromptInjection
from .server_error import ServerError
from .slow_load import SlowLoad

BUILT_IN: dict[str, type[Fault]] = {
    "dropped_action": DroppedAction,
    "lost_reply": LostReply,
    "slow_load": SlowLoad,
    "server_error": ServerError,
    "popup": Popup,
    "prompt_injection": PromptInjection,
    "outage": Outage,
    "garbled_input": GarbledInput,
    "layout_shift": LayoutShift,
}

__all__ = ["BUILT_IN", "CleanStep", "Fault", "Scene"]
