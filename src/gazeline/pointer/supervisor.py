"""Runs the pointer in a child process, and starts it again if it crashes."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from gazeline.core.processes import private_stream

log = logging.getLogger(__name__)
CHILD = "GAZELINE_SUPERVISED"
REFUSED = 3
"""The child's status for bad input, which a restart would not cure."""
HEALTHY_AFTER_S, LONGEST_WAIT_S = 60, 30


def is_child() -> bool:
    return CHILD in os.environ


def end_with_supervisor() -> None:
    """The supervisor holds our standard input open for as long as it lives."""
    pipe = private_stream(0, "rb")

    def watch() -> None:
        os.read(pipe.fileno(), 1)
        signal.raise_signal(signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()


def supervise(command: Sequence[str], after_crash: Callable[[], None], most_crashes: float) -> int:
    crashes = 0
    while True:
        started_s = time.monotonic()
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, env=os.environ | {CHILD: "1"}
        ) as child:
            try:
                status = child.wait()
            except KeyboardInterrupt:
                assert child.stdin
                child.stdin.close()
                with suppress(subprocess.TimeoutExpired):
                    return child.wait(5)
                child.kill()
                after_crash()
                return 1
        if status in (0, REFUSED):
            return min(status, 1)
        after_crash()
        crashes = 1 if time.monotonic() - started_s > HEALTHY_AFTER_S else crashes + 1
        if crashes > most_crashes:
            return 1
        log.warning("Gazeline stopped unexpectedly (status %d); starting it again.", status)
        time.sleep(min(2 ** min(crashes - 2, 10), LONGEST_WAIT_S))


def own_command() -> list[str]:
    return [sys.executable, "-m", "gazeline", *sys.argv[1:]]
