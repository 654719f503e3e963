"""Samples as REC messages. What a webcam cannot measure is sent as zero, marked invalid."""

import math
import sys
import time

from gazeline.geometry.screen import Screen
from gazeline.serve.opengaze.messages import attributes
from gazeline.signals.fixations import EventDetector
from gazeline.tracking.sample import Eye, Sample

SWITCHES = [
    *("COUNTER", "TIME", "TIME_TICK", "POG_FIX", "POG_LEFT", "POG_RIGHT", "POG_BEST"),
    *("PUPIL_LEFT", "PUPIL_RIGHT", "EYE_LEFT", "EYE_RIGHT", "CURSOR", "BLINK", "USER_DATA"),
]
UNMEASURED = ["DIAL", "GSR", "HR", "HR_PULSE", "HR_IBI", "TTL", "PIX", "PUPILMM", "POG_AAC"]
"""Switches that clients set, and that add nothing."""


def tick_rate_hz() -> int:
    """On Windows, PsychoPy compares the ticks with the raw performance counter."""
    if sys.platform == "win32":
        return round(1 / time.get_clock_info("perf_counter").resolution)
    return 1_000_000_000


class Records:
    def __init__(self, screen: Screen, latency_s: float) -> None:
        self._size_px, self._latency_s = screen.size_px, latency_s
        self._events = EventDetector()
        self._tick_rate_hz = tick_rate_hz()
        self._start_s: float | None = None
        self._count = self._fixations = self._blinks = 0
        self._fixation_s, self._blink_s = -math.inf, 0.0
        self._point = (0.5, 0.5)

    def _fraction(self, point_px: tuple[float, float]) -> tuple[float, float]:
        return point_px[0] / self._size_px[0], point_px[1] / self._size_px[1]

    def fields(self, sample: Sample, marker: str) -> dict[str, str]:
        """The text that each switch adds to this sample's record."""
        time_s = sample.time_s or 0.0
        if self._start_s is None:
            self._start_s = time_s
        self._count += 1
        for event in self._events.update(sample):
            if event.kind == "blink":
                self._blinks, self._blink_s = self._blinks + 1, event.duration_s
        # Clients ignore the validity flags, so a lost point holds its place, not the corner.
        self._point = x, y = self._fraction(sample.screen_px) if sample.screen_px else self._point
        fixation = self._events.fixation
        valid = int(sample.screen_px is not None)
        if fixation and fixation.start_s != self._fixation_s:
            self._fixations, self._fixation_s = self._fixations + 1, fixation.start_s
        fixed_x, fixed_y = (
            self._fraction(fixation.screen_px) if fixation and fixation.screen_px else (x, y)
        )
        groups: dict[str, dict[str, object]] = {
            "COUNTER": {"CNT": self._count},
            "TIME": {"TIME": time_s - self._start_s},
            "TIME_TICK": {"TIME_TICK": round((time_s - self._latency_s) * self._tick_rate_hz)},
            "POG_FIX": {
                "FPOGX": fixed_x,
                "FPOGY": fixed_y,
                "FPOGS": max(self._fixation_s - self._start_s, 0.0),
                "FPOGD": fixation.duration_s if fixation else 0.0,
                "FPOGID": self._fixations,
                "FPOGV": int(bool(fixation and valid)),
            },
            "POG_BEST": {"BPOGX": x, "BPOGY": y, "BPOGV": valid},
            "CURSOR": {"CX": 0.0, "CY": 0.0, "CS": 0},
            "BLINK": {
                "BKID": (self._blinks + 1) * (sample.status == "eyes_closed"),
                "BKDUR": self._blink_s,
            },
            "USER_DATA": {"USER": marker},
        }
        for side, eye in (("LEFT", sample.left), ("RIGHT", sample.right)):
            groups |= eye_groups(side, eye, x, y, valid)
        return {switch: attributes(values) for switch, values in groups.items()}


def eye_groups(
    side: str, eye: Eye | None, x: float, y: float, valid: int
) -> dict[str, dict[str, object]]:
    """Both eyes carry the combined point, which is better than either's own."""
    s, centre_mm = side[0], eye.centre_mm if eye else (0.0, 0.0, 0.0)
    place = {f"{s}EYE{axis}": value / 1000 for axis, value in zip("XYZ", centre_mm, strict=True)}
    return {
        f"POG_{side}": {
            f"{s}POGX": x,
            f"{s}POGY": y,
            f"{s}POGV": int(bool(valid and eye and eye.gaze_rad)),
        },
        f"PUPIL_{side}": {
            f"{s}PCX": 0.0,
            f"{s}PCY": 0.0,
            f"{s}PD": 0.0,
            f"{s}PS": 0.0,
            f"{s}PV": 0,
        },
        f"EYE_{side}": {**place, f"{s}PUPILD": 0.0, f"{s}PUPILV": 0},
    }
