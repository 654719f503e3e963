"""Fixations, saccades and blinks, as a table."""

import csv
from collections.abc import Iterable
from pathlib import Path

from gazeline.core.files import replacing
from gazeline.recording.gaze_csv import cells
from gazeline.signals.fixations import Event


def write_events(events: Iterable[Event], path: Path) -> None:
    with replacing(path) as draft, draft.open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["kind", "start_s", "duration_s", "x_px", "y_px", "amplitude_deg"])
        for event in events:
            times = cells((event.start_s, event.duration_s), 2, 4)
            amplitude = "" if event.amplitude_deg is None else f"{event.amplitude_deg:.2f}"
            writer.writerow([event.kind, *times, *cells(event.screen_px, 2, 1), amplitude])
