"""Where talk goes: the voice, the alarm, and other programs. None of them makes the gaze wait."""

from dataclasses import dataclass
from typing import Protocol

from gazeline.desktop.typist import KeyName


class Speaker(Protocol):
    trouble: str | None

    def choose(self, language: str, voice: str | None, rate_wpm: int) -> None: ...
    def warm_up(self) -> None: ...
    def say(self, text: str) -> None: ...
    def close(self) -> None: ...


class Sounder(Protocol):
    trouble: str | None

    def start(self) -> None: ...
    def stop(self) -> None: ...


class Sender(Protocol):
    trouble: str | None
    """Why the last thing did not go."""

    @property
    def is_busy(self) -> bool: ...
    def type(self, text: str) -> None: ...
    def press(self, key: KeyName) -> None: ...
    def close(self) -> None: ...


@dataclass(frozen=True, kw_only=True)
class Outlets:
    voice: Speaker
    alarm: Sounder
    typist: Sender

    def close(self) -> None:
        self.alarm.stop()
        self.voice.close()
        self.typist.close()
