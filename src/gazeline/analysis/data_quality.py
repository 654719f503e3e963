"""How whole and how steady a recording is."""

from dataclasses import dataclass

import numpy as np

from gazeline.recording.gaze_csv import STATUSES
from gazeline.recording.recorded import Recording


@dataclass(frozen=True)
class DataQuality:
    frames: int
    statuses: dict[str, int]
    length_s: float | None = None
    rate_hz: float | None = None
    dropped: int | None = None
    precision_deg: float | None = None


def data_quality(recording: Recording) -> DataQuality:
    frames, interval_s = len(recording.times_s), recording.interval_s
    counts = np.bincount(recording.statuses, minlength=len(STATUSES)).tolist()
    statuses = {status: count for status, count in zip(STATUSES, counts, strict=True) if count}
    if interval_s is None:
        return DataQuality(frames, statuses)
    steps = np.square(np.diff(recording.regard_deg, axis=0)).sum(axis=1)
    within = [
        steps[slice(*np.searchsorted(recording.times_s, (event.start_s, event.end_s)))]
        for event in recording.of_kind("fixation")
    ]
    precision = float(np.sqrt(np.nanmean(np.concatenate(within)))) if within else None
    length_s = float(np.nanmax(recording.times_s) - np.nanmin(recording.times_s))
    dropped = max(0, round(length_s / interval_s) + 1 - frames)
    return DataQuality(frames, statuses, length_s, (frames - 1) / length_s, dropped, precision)
