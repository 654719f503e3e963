"""Fixations, saccades and blinks, found the same way live and in a recording.

At 30 frames a second a saccade spans a frame or two and noise outruns slow ones, so velocity
thresholds fail. A fixation here is a run of samples that stay near their own mean.
"""

import math
from dataclasses import dataclass
from typing import Literal

from gazeline.core.points import Point
from gazeline.signals.smoothing import Smoother
from gazeline.tracking.sample import Sample

JUMP_DEG = 1.8
SHORTEST_FIXATION_S = 0.1 - 1e-3
"""A tenth of a second, less what rounded times can lose."""
LONGEST_SACCADE_S = 0.2
LONGEST_BLINK_S = 0.7
LONGEST_GAP_S = 0.3
USUAL_PX_A_DEGREE = 40


@dataclass(frozen=True)
class Event:
    kind: Literal["fixation", "saccade", "blink", "closure"]
    start_s: float
    end_s: float
    screen_px: Point | None = None
    """Where a fixation was, or where a saccade landed."""
    amplitude_deg: float | None = None

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s


def regard_deg(sample: Sample) -> Point | None:
    """Where the ray is at the camera's distance. It holds still as the head moves."""
    if not (sample.direction and sample.origin_mm):
        point = sample.screen_px  # all that a table which was cut down may have
        return point and (point[0] / USUAL_PX_A_DEGREE, point[1] / USUAL_PX_A_DEGREE)
    distance_mm = math.hypot(*sample.origin_mm) or 1
    (x_mm, y_mm, _), (x, y, _) = sample.origin_mm, sample.direction
    return math.degrees(x_mm / distance_mm + x), math.degrees(y_mm / distance_mm + y)


class Run:
    """Running sums of a fixation, so that a long one takes no more memory."""

    def __init__(self, start_s: float) -> None:
        self.start_s = self.end_s = start_s
        self._count = self._on_screen = 0
        self._regard = self._pixels = 0j

    def add(self, time_s: float, regard: Point, screen_px: Point | None) -> None:
        self.end_s = time_s
        self._count = self._count + 1
        self._regard = self._regard + complex(*regard)
        if screen_px:
            self._on_screen, self._pixels = self._on_screen + 1, self._pixels + complex(*screen_px)

    @property
    def regard(self) -> complex:
        return self._regard / self._count

    def event(self) -> Event | None:
        if self.end_s - self.start_s < SHORTEST_FIXATION_S:
            return None
        centre = self._pixels / max(self._on_screen, 1)
        return Event(
            "fixation",
            self.start_s,
            self.end_s,
            (centre.real, centre.imag) if self._on_screen else None,
        )


class EventDetector:
    def __init__(self) -> None:
        self._smoother = Smoother(JUMP_DEG, window_s=1.0)
        self._run: Run | None = None
        self._before: Run | None = None
        self._stray: tuple[float, Point, Point | None] | None = None
        self._closed_since_s: float | None = None
        self._time_s = -math.inf

    @property
    def fixation(self) -> Event | None:
        """The one that is going on, once it has lasted long enough."""
        return self._run.event() if self._run else None

    def update(self, sample: Sample) -> list[Event]:
        """The events that this sample ends. Give it only what is believed."""
        if (time_s := sample.time_s) is None:
            return []
        ended = [] if 0 <= time_s - self._time_s <= LONGEST_GAP_S else self.finish()
        if sample.status == "eyes_hidden" and self._closed_since_s is None:
            return ended  # a fixation outlasts a few unclear frames
        self._time_s, regard = time_s, regard_deg(sample)
        if sample.status != "eyes_closed":
            ended += self._end_closure()
        if regard is None:
            ended += self._end_run()
            self._before = None
            self._smoother.reset()
            if sample.status == "eyes_closed" and self._closed_since_s is None:
                self._closed_since_s = time_s
            return ended
        self._smoother.update(time_s, regard)
        stray = self._stray
        self._stray = (time_s, regard, sample.screen_px) if self._smoother.in_doubt else None
        if self._smoother.jumped or self._run is None:
            ended += self._end_run()
            self._run = Run(self._smoother.since_s)
            if stray and self._smoother.since_s < time_s:
                self._run.add(*stray)
        if not self._stray:
            self._run.add(time_s, regard, sample.screen_px)
        return ended

    def finish(self) -> list[Event]:
        ended = self._end_run() + self._end_closure()
        self._before = self._stray = None
        self._smoother.reset()
        return ended

    def _end_run(self) -> list[Event]:
        run, before, self._run = self._run, self._before, None
        if not (run and (fixation := run.event())):
            return []
        self._before = run
        if before is None or run.start_s - before.end_s > LONGEST_SACCADE_S:
            return [fixation]
        size_deg = abs(run.regard - before.regard)
        return [Event("saccade", before.end_s, run.start_s, fixation.screen_px, size_deg), fixation]

    def _end_closure(self) -> list[Event]:
        since_s, self._closed_since_s = self._closed_since_s, None
        if since_s is None:
            return []
        return [
            Event(
                "blink" if self._time_s - since_s <= LONGEST_BLINK_S else "closure",
                since_s,
                self._time_s,
            )
        ]
