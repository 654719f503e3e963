"""The script's end of the pipes to the process that tracks for a `Session`."""

import logging
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from gazeline.core.errors import GazelineError
from gazeline.tracking.sample import Sample

log = logging.getLogger(__name__)
CLOSES_WITHIN_S = 15
WAKE_S = 0.2
"""On Windows, Ctrl-C cannot interrupt a wait."""


class Link:
    """A new interpreter runs the other end, so the script is never imported again."""

    def __init__(self) -> None:
        self.sample: Sample | None = None
        self.has_frames = True
        self._replies: list[Any] = []
        self._failure: str | None = None
        self._is_closed = self._has_ended = False
        self._news, self._sending = threading.Condition(), threading.Lock()
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "gazeline.serve.session_host"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OMP_NUM_THREADS": "1"},
        )
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def check(self) -> None:
        if self._is_closed:
            raise GazelineError("The session is closed.")
        if self._has_ended:
            failure, self._failure = self._failure, None
            raise GazelineError(failure or "The process that tracks has ended.")

    def send(self, message: object) -> None:
        self.check()
        self._write(message)

    def ask(self, message: object) -> Any:
        self._replies.clear()  # of a question that Ctrl-C broke off
        self.send(message)
        while not self.wait_for(lambda: bool(self._replies)):
            pass
        return self._replies.pop()

    def wait_for(self, is_done: Callable[[], bool], timeout_s: float = WAKE_S) -> bool:
        with self._news:
            if self._news.wait_for(lambda: is_done() or self._has_ended, timeout_s) and is_done():
                return True
        self.check()
        return False

    def close(self) -> None:
        """Returns once the recording is whole. A failure that nobody has heard of is raised."""
        if self._is_closed:
            return
        self._is_closed = True
        self._write(("close",))
        try:
            self.process.wait(CLOSES_WITHIN_S)
        except subprocess.TimeoutExpired:
            self.process.kill()
        self._reader.join()
        with suppress(OSError), self.process:
            pass
        if self._failure:
            raise GazelineError(self._failure)

    def _write(self, message: object) -> None:
        assert self.process.stdin
        with self._sending, suppress(OSError):  # the reader learns why
            self.process.stdin.write(pickle.dumps(message))
            self.process.stdin.flush()

    def _read(self) -> None:
        assert self.process.stdout
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                self._take(*pickle.load(self.process.stdout))
        if self.process.wait() and not self._failure:
            self._failure = "The process that tracks has died. The recording is cut short."
        with self._news:
            self._has_ended = True
            self._news.notify_all()

    def _take(self, kind: str, content: Any) -> None:
        with self._news:
            match kind:
                case "sample":
                    self.sample = content
                case "reply":
                    self._replies.append(content)
                case "no more frames":
                    self.has_frames = False
                case "warning":
                    log.warning("%s", content)
                case "failure":
                    self._failure = content
            self._news.notify_all()
