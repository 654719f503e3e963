"""One person's recording as compact arrays, with its events, for reports and exports."""

import math
from array import array
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gazeline.core.arrays import Array
from gazeline.core.errors import GazelineError
from gazeline.recording.gaze_csv import STATUSES
from gazeline.recording.markers import Marker, markers_of
from gazeline.recording.one_person import OnePerson
from gazeline.signals.fixations import Event, EventDetector, regard_deg
from gazeline.signals.trust import Doubt

UNKNOWN = (math.nan,) * 3


@dataclass(frozen=True, kw_only=True)
class Recording:
    times_s: Array
    """NaN for stills."""
    statuses: Array
    """Indices into STATUSES."""
    confidence: Array
    screen_px: Array
    gaze_deg: Array
    regard_deg: Array
    origins_mm: Array
    events: list[Event]
    markers: list[Marker]
    doubts: dict[Doubt | None, int]
    """How many frames did not count, for each reason; under None, how many did."""

    @classmethod
    def of(cls, samples: OnePerson) -> "Recording":
        values, detector, events = array("d"), EventDetector(), []
        for sample in samples:
            events += detector.update(sample)
            time_s = math.nan if sample.time_s is None else sample.time_s
            values.extend((time_s, STATUSES.index(sample.status), sample.confidence))
            for pair in (sample.screen_px, sample.gaze_rad, regard_deg(sample)):
                values.extend(pair or UNKNOWN[:2])
            values.extend(sample.origin_mm or UNKNOWN)
        if not values:
            raise GazelineError(f"{samples.path} has no rows.")
        table = np.frombuffer(values).reshape(-1, 12)
        return cls(
            times_s=table[:, 0],
            statuses=table[:, 1].astype(int),
            confidence=table[:, 2],
            screen_px=table[:, 3:5],
            gaze_deg=np.degrees(table[:, 5:7]),
            regard_deg=table[:, 7:9],
            origins_mm=table[:, 9:],
            events=sorted(events + detector.finish(), key=lambda event: event.start_s),
            markers=markers_of(samples.path),
            doubts=samples.doubts,
        )

    @cached_property
    def interval_s(self) -> float | None:
        """The usual time from frame to frame; None for stills."""
        steps = np.diff(self.times_s)
        steps = steps[steps > 0]
        if not len(steps):
            return None
        # The median alone would keep the clock's rounding.
        return float(steps[steps < 1.5 * np.median(steps)].mean())

    @property
    def is_stills(self) -> bool:
        return bool(np.isnan(self.times_s).any())

    @cached_property
    def has_points(self) -> bool:
        return bool(np.isfinite(self.screen_px).any())

    def of_kind(self, kind: str) -> list[Event]:
        return [event for event in self.events if event.kind == kind]
