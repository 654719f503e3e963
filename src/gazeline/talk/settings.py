"""The language, the voice and the call for help: talk.json in the data folder."""

import os
import shlex
import shutil
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from gazeline.core.errors import GazelineError
from gazeline.core.files import data_folder, read_record, write_json
from gazeline.desktop.voice import voice_named
from gazeline.talk.language import LanguageCode

SLOWEST_WPM, FASTEST_WPM = 80, 350


def program_and_arguments(line: str) -> tuple[str, ...]:
    """Quotes group words. A backslash is itself, as Windows' paths need."""
    words = shlex.shlex(line, posix=True)
    words.whitespace_split, words.escape, words.commenters = True, "", ""
    try:
        command = tuple(words)
    except ValueError:
        raise GazelineError("The command has a quote that is not closed.") from None
    if not command:
        return ()
    if (program := shutil.which(os.path.expanduser(command[0]))) is None:  # noqa: PTH111 (keeps ./)
        raise GazelineError(f"There is no program {command[0]}.")
    return str(Path(program).absolute()), *command[1:]


class TalkSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    format_version: Literal[1] = 1
    language: LanguageCode = "en"
    voice: str | None = None
    """None for the system's first of the language."""
    rate_wpm: Annotated[int, Meta(ge=SLOWEST_WPM, le=FASTEST_WPM)] = 160
    call_gesture: bool = True
    call_command: tuple[str, ...] = ()
    """A program and its arguments."""

    def with_changes(self, **changes: object) -> "TalkSettings":
        """From what a carer has typed, where the voice and the command are text."""
        if isinstance(command := changes.get("call_command"), str):
            changes["call_command"] = program_and_arguments(command)
        if isinstance(name := changes.get("voice"), str):
            changes["voice"] = voice_named(name).name if name else None
        elif changes.get("language", self.language) != self.language:
            changes["voice"] = None
        return replace(self, **changes)

    @staticmethod
    def path() -> Path:
        return data_folder() / "talk.json"

    @classmethod
    def load(cls) -> "TalkSettings":
        return read_record(cls.path(), cls) if cls.path().exists() else cls()

    def save(self) -> None:
        write_json(self.path(), self, private=True)  # a command may hold a key
