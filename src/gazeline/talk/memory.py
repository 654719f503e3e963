"""What the user has typed: talk-history.json in the data folder, which only they can read."""

import logging
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from gazeline.core.errors import GazelineError
from gazeline.core.files import data_folder, read_record, write_json
from gazeline.desktop.voice import remove_stray_speech

log = logging.getLogger(__name__)
MOST_SENTENCES, MOST_WORDS = 5000, 2000
MAX_HISTORY_BYTES = 50_000_000
Piece = Annotated[str, msgspec.Meta(min_length=1)]


class History(msgspec.Struct, frozen=True, kw_only=True):
    format_version: Literal[1] = 1
    draft: tuple[Piece, ...] = ()
    """The words and signs of the sentence that is under way."""
    spelling: str = ""
    """The word that is being spelled."""
    sentences: tuple[tuple[str, str], ...] = ()
    """Each with its language before it, oldest first."""
    words: tuple[str, ...] = ()
    """Those that were spelled."""


def history_path() -> Path:
    return data_folder() / "talk-history.json"


def erase_history() -> None:
    """With the copies that were set aside, and any that a crash left half written."""
    for path in data_folder().glob("*talk-history*"):
        path.unlink(missing_ok=True)
    remove_stray_speech()


class Memory:
    """Each change is written at once, on another thread."""

    def __init__(self) -> None:
        self.history, path = History(), history_path()
        self._writer = ThreadPoolExecutor(1)
        try:
            if path.exists():
                self.history = read_record(path, History, MAX_HISTORY_BYTES)
        except GazelineError as error:  # a voice matters more than its history
            aside = path.rename(path.with_suffix(f".unread-{datetime.now():%Y%m%d-%H%M%S}"))
            log.warning("%s It is kept as %s.", error, aside.name)

    def change(self, **changes: object) -> None:
        self.history = msgspec.structs.replace(self.history, **changes)
        self._writer.submit(self._write, self.history)

    def note_sentence(self, language: str, sentence: str) -> None:
        self.change(sentences=(*self.history.sentences, (language, sentence))[-MOST_SENTENCES:])

    def note_word(self, word: str) -> None:
        others = (other for other in self.history.words if other != word)
        self.change(words=(*others, word)[-MOST_WORDS:])

    def forget_word(self, word: str) -> None:
        self.change(words=tuple(other for other in self.history.words if other != word))

    def erase(self) -> None:
        self.history = History()
        self._writer.submit(erase_history)

    def _write(self, history: History) -> None:
        try:
            if history is self.history:  # or a later one is waiting
                write_json(history_path(), history, private=True)
        except OSError as error:
            log.warning("What was typed could not be saved: %s.", error.strerror)

    def flush(self) -> None:
        self._writer.submit(lambda: None).result()
