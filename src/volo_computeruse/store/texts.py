"""The quick way to know that a recording holds none of some secrets, which is asked after every live run."""

from dataclasses import replace

from ..redaction.secrets import Secrets
from .contents import Contents, Episode
from .secrets import withdrawn, without_learned


class _Listener(Secrets):
    """Notes each text that it is asked to scrub, so it meets just those that real secrets would."""

    def __init__(self) -> None:
        super().__init__()
        self.texts: set[str] = set()

    def __bool__(self) -> bool:
        return True

    def scrub(self, text: str) -> str:
        self.texts.add(text)
        return text


class Texts:
    """Follows a recording as it grows, and goes through each of its finished episodes once."""

    def __init__(self) -> None:
        self._of_episodes = _Listener()
        self._read: dict[int, Episode] = {}

    def may_hold(self, recording: Contents, secrets: Secrets) -> bool:
        """Its taped model calls are not looked at."""
        for episode in recording.episodes:
            if id(episode) not in self._read:
                withdrawn(episode, self._of_episodes)
                self._read[id(episode)] = episode
        rest = _Listener()
        rest.scrub_all(recording.noise)
        without_learned(replace(recording, episodes=[], noise=()), rest)
        return any(map(secrets.are_in, self._of_episodes.texts | rest.texts))
