"""Calibration targets, drawn by a process of their own.

The hub needs no desktop until a client asks it to draw, so Qt is loaded only in the child.
"""

import subprocess
import sys

from gazeline.core.points import Point


class TargetProcess:
    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None

    def open(self) -> bool:
        self.close()
        command, pipe = [sys.executable, "-P", "-m", "gazeline.app.target_window"], subprocess.PIPE
        self._child = child = subprocess.Popen(
            command, 0, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
        )
        return bool(child.stdout and child.stdout.readline())

    def show(self, point: Point) -> bool:
        """The point is in fractions of the screen. False if the window has been closed."""
        child = self._child
        if not (child and child.stdin and child.stdout):
            return False
        try:
            child.stdin.write(f"{point[0]} {point[1]}\n".encode())
        except OSError:
            return False
        return bool(child.stdout.readline())

    def close(self) -> None:
        child, self._child = self._child, None
        if child:
            with child:
                child.kill()
