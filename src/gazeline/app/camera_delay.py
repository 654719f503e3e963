"""How late the camera's frames are: the screen turns light and dark, and the face shows it."""

import time
from collections.abc import Iterable, Sequence
from statistics import mean, median

import numpy as np

from gazeline.app import desktop
from gazeline.app.running import show_while
from gazeline.app.window import Window
from gazeline.interact.view import Filling, View
from gazeline.sources.frame import Frame

CHANGES, EACH_S = 5, 1.0
"""Far slower than any flicker that could bring on a seizure."""
LEAST_STEP_LEVELS = 1.5
LONGEST_DELAY_S = 0.6


def delay_s(changes_s: Sequence[float], levels: Sequence[tuple[float, float]]) -> float | None:
    """From the times of changes, light first, and each frame's time and brightness.

    None unless most changes show.

    >>> levels = [(n / 20, 10.0 * (1.2 <= n / 20 < 2.2)) for n in range(60)]
    >>> round(delay_s([1, 2], levels), 2)
    0.2
    """
    delays_s = []
    for number, change_s in enumerate(changes_s):
        sign = -1 if number % 2 else 1
        before = [sign * level for t, level in levels if change_s - 0.3 <= t < change_s]
        after = [(t, sign * level) for t, level in levels if 0 <= t - change_s < LONGEST_DELAY_S]
        if before and after:
            start, end = mean(before), max(level for _, level in after)
            if end - start > max(LEAST_STEP_LEVELS, 3 * (max(before) - min(before))):
                delays_s.append(
                    next(t for t, level in after if level > (start + end) / 2) - change_s
                )
    return median(delays_s) if 2 * len(delays_s) > len(changes_s) else None


def measure_delay_s(frames: Iterable[Frame], monitor_name: str | None) -> float | None:
    monitor = desktop.monitor_named(monitor_name)
    dark, light = (View(Filling(np.full((1, 1, 3), level, np.uint8))) for level in (0, 255))
    changes_s: list[float] = []
    levels: list[tuple[float, float]] = []

    def step(frame: Frame) -> View | None:
        assert frame.picture and frame.time_s is not None
        levels.append((frame.time_s, float(frame.picture.whole(160).mean())))
        if frame.time_s - (changes_s[-1] if changes_s else levels[0][0]) >= EACH_S:
            if len(changes_s) == CHANGES:
                return None
            changes_s.append(time.perf_counter())
        return light if len(changes_s) % 2 else dark

    show_while(Window(monitor, desktop.describe(monitor).size_px, overlay=False), frames, step)
    return delay_s(changes_s, levels)
