"""Speech by the system's own voices, offline."""

import os
import queue
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from gazeline.core.errors import GazelineError
from gazeline.desktop.typist import printable

NO_VOICE = (
    "There is no voice. On Debian or Ubuntu: apt install espeak-ng alsa-utils"
    if sys.platform == "linux"
    else "There is no voice. Add one in the system's settings, under Speech."
)
FAILED = "The voice failed. Check the loudspeaker, or choose another voice."
SCRATCH = "gazeline-speech-"
MOST_WAITING = 4
HANGS_AFTER_S, LONGEST_LETTER_S = 15.0, 0.3


class SystemVoice(msgspec.Struct, frozen=True):
    id: str
    name: str
    languages: list[str]

    def speaks(self, language: str) -> bool:
        return any(re.split("[-_]", one.lower())[0] == language for one in self.languages)


def as_plain_text(text: str) -> str:
    """Windows reads a text that starts with < as XML, and the others obey what is within [[ ]].

    >>> as_plain_text('<volume level="0"/> [[volm 0]]')
    '. <volume level="0"/> [ [volm 0]]'
    """
    text = re.sub(r"\[(?=\[)", "[ ", printable(text)).strip()
    return f". {text}" if text.startswith("<") else text


def best_voice(
    voices: Sequence[SystemVoice], language: str, name: str | None
) -> SystemVoice | None:
    """None leaves the system's own choice, which suits English."""
    named = [
        one
        for one in voices
        if name and name.casefold() in (one.name.casefold(), one.id.casefold())
    ]
    fitting = [one for one in voices if one.speaks(language)] if language != "en" else []
    # Of espeak's voices, the one whose file is named after the language is the plain one.
    fitting.sort(key=lambda one: not one.id.endswith(f"/{language}"))
    return next(iter(named + fitting), None)


class Speech:
    """A speaker process, ready for one sentence."""

    def __init__(self) -> None:
        # On Linux the sound passes through a file, which must not outlast the process.
        self._scratch = tempfile.TemporaryDirectory(prefix=SCRATCH, ignore_cleanup_errors=True)
        self._process = subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("speaker.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"TMPDIR": self._scratch.name},
        )

    def voices(self) -> list[SystemVoice]:
        assert self._process.stdout
        with suppress(msgspec.DecodeError):
            voices = msgspec.json.decode(self._process.stdout.readline(), type=list[SystemVoice])
            if voices and (sys.platform != "linux" or shutil.which("aplay")):
                return voices
        raise GazelineError(NO_VOICE)

    def speak(self, text: str, voice: SystemVoice | None, rate_wpm: int) -> None:
        request = {"text": as_plain_text(text), "voice": voice and voice.id, "rate_wpm": rate_wpm}
        with suppress(subprocess.TimeoutExpired):
            self._process.communicate(
                msgspec.json.encode(request), HANGS_AFTER_S + LONGEST_LETTER_S * len(text)
            )
        if self._process.returncode != 0:
            raise GazelineError(FAILED)

    def stop(self) -> None:
        self._process.kill()

    def close(self) -> None:
        with self._process:
            self.stop()
        self._scratch.cleanup()


def remove_stray_speech() -> None:
    """What a crash in the middle of a sentence has left."""
    for path in Path(tempfile.gettempdir()).glob(f"{SCRATCH}*/*.wav"):
        with suppress(OSError):
            if not path.parent.is_symlink():
                path.unlink()


def system_voices() -> list[SystemVoice]:
    speech = Speech()
    try:
        return speech.voices()
    finally:
        speech.close()


def voice_named(name: str) -> SystemVoice:
    if voice := best_voice(system_voices(), "en", name):
        return voice
    raise GazelineError(f"There is no voice {name}. `gazeline talk --voices` lists them.")


class Voice:
    """Sentences are spoken in turn. After the first, the next one's process is always ready."""

    def __init__(self) -> None:
        self.trouble: str | None = None
        self._choice: tuple[str, str | None, int] = "en", None, 160
        self._texts: queue.Queue[str | None] = queue.Queue()
        self._speech: Speech | None = None
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    @property
    def is_busy(self) -> bool:
        return self._texts.unfinished_tasks > 0

    def choose(self, language: str, voice: str | None, rate_wpm: int) -> None:
        self._choice = language, voice, rate_wpm

    def warm_up(self) -> None:
        """So that the first sentence starts at once, and `trouble` is known by then."""
        if self._speech is None:
            self.say("")

    def say(self, text: str) -> None:
        if self._texts.qsize() < MOST_WAITING:
            self._texts.put(text)

    def _work(self) -> None:
        while (text := self._texts.get()) is not None:
            speech = self._speech = self._speech or Speech()
            language, name, rate_wpm = self._choice
            try:
                voice = best_voice(speech.voices(), language, name)
                self.trouble = None
                if text:
                    speech.speak(text, voice, rate_wpm)
            except GazelineError as error:
                self.trouble = str(error)
            speech.close()
            self._speech = Speech()
            self._texts.task_done()
        if self._speech:
            self._speech.close()

    def close(self) -> None:
        with suppress(queue.Empty):
            while True:
                self._texts.get_nowait()
        self._texts.put(None)
        if self._speech:
            self._speech.stop()
        self._thread.join(timeout=5)
