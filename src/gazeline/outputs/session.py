"""A whole recording as compact arrays, with its events: what reports and exports work from."""

import math
from array import array
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gazeline.arrays import Array
from gazeline.errors import GazelineError
from gazeline.movements.events import Event, EventDetector, regard_deg
from gazeline.outputs.gaze_csv import read_rows

UNKNOWN = (math.nan,) * 3
STATUSES = ["ok", "eyes_closed", "eyes_hidden", "no_face", "unreadable"]


@dataclass(frozen=True)
class Session:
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
    markers: list[tuple[float, str]]

    @classmethod
    def read(cls, path: Path) -> "Session":
        values = array("d")
        detector = EventDetector()
        events = []
        markers = []
        last_s = -math.inf
        for sample, row in read_rows(path):
            if sample.time_s is not None:
                if sample.time_s < last_s:
                    raise row.error(
                        "time_s goes backwards. Sort the rows by it, one recording a file."
                    )
                last_s = sample.time_s
                if marker := row.text("marker"):
                    markers.append((sample.time_s, marker))
            events += detector.update(sample)
            time_s = math.nan if sample.time_s is None else sample.time_s
            values.extend((time_s, STATUSES.index(sample.status), sample.confidence))
            for pair in (sample.screen_px, sample.gaze_rad, regard_deg(sample)):
                values.extend(pair or UNKNOWN[:2])
            values.extend(sample.origin_mm or UNKNOWN)
        if not values:
            raise GazelineError(f"{path} has no rows.")
        table = np.frombuffer(values).reshape(-1, 12)
        events = sorted(events + detector.finish(), key=lambda event: event.start_s)
        return cls(
            table[:, 0],
            table[:, 1].astype(int),
            table[:, 2],
            table[:, 3:5],
            np.degrees(table[:, 5:7]),
            table[:, 7:9],
            table[:, 9:],
            events,
            markers,
        )

    @property
    def interval_s(self) -> float | None:
        """The usual time from frame to frame; None for stills."""
        steps = np.diff(self.times_s)
        steps = steps[steps > 0]
        if not len(steps):
            return None
        return float(
            steps[steps < 1.5 * np.median(steps)].mean()
        )  # the median alone keeps the clock's rounding

    @property
    def has_points(self) -> bool:
        return bool(np.isfinite(self.screen_px).any())

    def of_kind(self, kind: str) -> list[Event]:
        return [event for event in self.events if event.kind == kind]
