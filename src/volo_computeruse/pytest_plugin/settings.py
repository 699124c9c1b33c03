"""What the ini file and `volo` markers say about one test."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

import pytest

from ..core.errors import VoloError
from ..redaction.secrets import named_token


@dataclass(frozen=True)
class Settings:
    masks: list[str]
    secret_names: list[str]
    test_id_attribute: str

    @classmethod
    def of(cls, item: pytest.Item) -> "Settings":
        ini = item.config.getini
        lists = {"mask": list(ini("volo_mask")), "secrets": list(ini("volo_secrets"))}
        attribute = ini("volo_test_id_attribute")
        for marker in reversed(list(item.iter_markers("volo"))):
            if marker.args or marker.kwargs.keys() - {*lists, "test_id_attribute"}:
                raise VoloError("the volo marker takes only the keywords mask, secrets and test_id_attribute")
            for name, values in lists.items():
                given = marker.kwargs.get(name, [])
                given = [given] if isinstance(given, str) else given
                if not (isinstance(given, list | tuple) and all(isinstance(each, str) for each in given)):
                    raise VoloError(f"the volo marker's `{name}` must be a list of strings")
                values += given
            attribute = marker.kwargs.get("test_id_attribute", attribute)
        for marker in item.iter_markers("volo_faults"):
            if marker.kwargs or not all(isinstance(each, str) for each in marker.args):
                raise VoloError("the volo_faults marker takes only strings, such as 'popup' or 'lost_reply@3'")
        return cls(lists["mask"], lists["secrets"], attribute)

    def secrets(self, *, live: bool) -> dict[str, str]:
        values = {name: os.environ.get(name) or named_token(name) for name in self.secret_names}
        if live and (unset := [name for name, value in values.items() if value == named_token(name)]):
            raise VoloError(f"recording needs these environment variables set: {', '.join(unset)}")
        return values


def supply_placeholders(names: Iterable[str], patch: pytest.MonkeyPatch) -> None:
    """Replay needs no real secret: what stands for one in the recording matches it."""
    for name in names:
        if not os.environ.get(name):
            patch.setenv(name, named_token(name))


def faults_of(item: pytest.Item) -> list[str]:
    """Those of --volo-faults, or else the markers'."""
    option = item.config.option.volo_faults
    return [option] if option and not is_written_for_faults(item) else _marked_faults(item)


def is_written_for_faults(item: pytest.Item) -> bool:
    """Its markers say at which step each strikes, so it need not pass without them."""
    return bool(marked := _marked_faults(item)) and all("@" in each for each in marked)


def _marked_faults(item: pytest.Item) -> list[str]:
    return [str(fault) for marker in item.iter_markers("volo_faults") for fault in marker.args or ["all"]]
