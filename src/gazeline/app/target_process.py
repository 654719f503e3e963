"""Calibration targets for `gazeline serve`, drawn by a process of their own.

The server needs no desktop until a client asks it to draw, so Qt is loaded only in the child.
"""

import subprocess
import sys
from contextlib import suppress

from gazeline.core.points import Point


class TargetProcess:
    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None

    def open(self) -> bool:
        self.close()
        pipe = subprocess.PIPE
        self._child = child = subprocess.Popen(
            [sys.executable, "-m", __name__], 0, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
        )
        return bool(child.stdout and child.stdout.readline())

    def show(self, point: Point) -> None:
        if self._child and self._child.stdin:
            with suppress(OSError):
                self._child.stdin.write(f"{point[0]} {point[1]}\n".encode())

    def close(self) -> None:
        child, self._child = self._child, None
        if child:
            with child:
                child.kill()


def draw_targets() -> None:
    """Each line of standard input is a place, in fractions of the screen."""
    from gazeline.app import desktop
    from gazeline.app.running import show_while
    from gazeline.app.window import Window
    from gazeline.interact.view import Target, View, page

    monitor = desktop.monitor_named(None)
    width, height = size_px = desktop.describe(monitor).size_px

    def step(line: str) -> View:
        x, y = map(float, line.split())
        return page().plus(Target((x * width, y * height)))

    window = Window(monitor, size_px, overlay=False)
    print("ready", flush=True)
    show_while(window, sys.stdin, step)


if __name__ == "__main__":
    draw_targets()
