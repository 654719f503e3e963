"""BIDS eye tracking (version 1.11)."""

import csv
import gzip
import io
import re
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path

import numpy as np

from gazeline.core.arrays import Array
from gazeline.core.errors import GazelineError
from gazeline.core.files import check_output, replacing, write_json
from gazeline.core.tables import as_text
from gazeline.recording.provenance import Provenance
from gazeline.recording.recorded import Recording

MAX_ROWS = 20_000_000
README = """\
Eye tracking recorded by Gazeline, from an ordinary camera.

Samples lie on a regular grid at the camera's usual rate. Each holds the nearest frame, unchanged
and with its true timestamp; where no frame came, the values are n/a. Pupil size is not measured.
"""


def write_tsv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    with replacing(path) as draft, draft.open("wb") as raw:
        packed = gzip.GzipFile("", "wb", fileobj=raw, mtime=0) if path.suffix == ".gz" else raw
        with io.TextIOWrapper(packed, "utf-8", newline="") as file:
            csv.writer(file, delimiter="\t", lineterminator="\n").writerows(rows)


def on_grid(recording: Recording, values: Array, interval_s: float) -> Array:
    """BIDS wants a fixed rate. Frames keep their order and true times; gaps get blank rows."""
    slots = np.arange(len(values))
    due = np.round((recording.times_s - recording.times_s[0]) / interval_s).astype(int)
    slots += np.maximum.accumulate(due - slots)
    if slots[-1] > MAX_ROWS:
        raise GazelineError(f"The recording spans more than the limit of {MAX_ROWS:,} samples.")
    table = np.full((slots[-1] + 1, 1 + values.shape[1]), np.nan)
    table[:, 0], table[slots, 1:] = (
        np.interp(np.arange(len(table)), slots, recording.times_s),
        values,
    )
    return table


def export_bids(
    recording: Recording, known: Provenance, root: Path, subject: str, task: str, force: bool
) -> Path:
    subject = subject.removeprefix("sub-")
    task = task.removeprefix("task-")
    if not re.fullmatch(r"[A-Za-z0-9]+", subject) or not re.fullmatch(r"[A-Za-z0-9]+", task):
        raise GazelineError("BIDS allows only letters and digits in the subject and the task.")
    if (interval_s := recording.interval_s) is None or np.isnan(recording.times_s).any():
        raise GazelineError("BIDS needs a recording over time, not stills.")
    screen = known.setup.known_screen() if recording.has_points else None
    if recording.has_points and screen is None:
        raise GazelineError(
            "The file beside the recording that describes the screen is missing. Give --setup."
        )
    folder = root / f"sub-{subject}" / "beh"
    folder.mkdir(parents=True, exist_ok=True)
    stem = f"sub-{subject}_task-{task}"
    physio = folder / f"{stem}_recording-eye1_physio.tsv.gz"
    check_output(physio, force=force)

    points = recording.screen_px if screen else recording.gaze_deg[:, ::-1]
    table = on_grid(recording, np.c_[points, recording.confidence], interval_s)
    write_tsv(
        physio,
        (
            [f"{row[0]:.6f}", *("n/a" if np.isnan(v) else f"{v:.3f}" for v in row[1:])]
            for row in table
        ),
    )
    units, x, y = (
        ("pixel", "From the left edge", "From the top edge")
        if screen
        else ("deg", "Yaw, to the person's right", "Pitch, upwards")
    )
    sidecar = {
        "SamplingFrequency": round(1 / interval_s, 4),
        "StartTime": float(recording.times_s[0]),
        "Columns": ["timestamp", "x_coordinate", "y_coordinate", "confidence"],
        "PhysioType": "eyetrack",
        "RecordedEye": "cyclopean",
        "SampleCoordinateSystem": "gaze-on-screen" if screen else "gaze-in-world",
        "Manufacturer": "Gazeline",
        "ManufacturersModelName": known.model or "n/a",
        "SoftwareVersions": version("gazeline"),
        "EyeTrackingMethod": "appearance-based, visible light",
        "RawDataFilters": "none",
        "timestamp": {"Description": "The frame's capture time", "Units": "s"},
        "x_coordinate": {"Description": x, "Units": units},
        "y_coordinate": {"Description": y, "Units": units},
        "confidence": {"Description": "From 0 to 1; it falls as the expected error grows"},
    }
    if known.calibration and known.calibration.error_deg is not None:
        sidecar["AverageCalibrationError"] = known.calibration.error_deg
    write_json(folder / f"{stem}_recording-eye1_physio.json", sidecar)

    if recording.events:
        write_tsv(
            folder / f"{stem}_recording-eye1_physioevents.tsv.gz",
            (
                [f"{event.start_s:.6f}", f"{event.duration_s:.6f}", event.kind]
                for event in recording.events
            ),
        )
        write_json(
            folder / f"{stem}_recording-eye1_physioevents.json",
            {
                "Columns": ["onset", "duration", "trial_type"],
                "OnsetSource": "timestamp",
                "TaskName": task,
                "Description": "Fixations, saccades, blinks and longer closures found by Gazeline",
            },
        )
    whole = [f"{recording.times_s[0]:.6f}", f"{np.ptp(recording.times_s):.6f}", "recording"]
    markers = (
        [f"{marker.time_s:.6f}", "0", as_text(" ".join(marker.text.split()))]
        for marker in recording.markers
    )
    write_tsv(
        folder / f"{stem}_events.tsv",
        [
            ["onset", "duration", "trial_type"],
            *sorted([whole, *markers], key=lambda row: float(row[0])),
        ],
    )
    events: dict[str, object] = {
        "TaskName": task,
        "trial_type": {"Description": "The recording's span, then each marker"},
    }
    if screen:
        events["StimulusPresentation"] = {
            "ScreenDistance": round(
                float(np.nanmedian(screen.distance_mm(recording.origins_mm))) / 1000, 3
            ),
            "ScreenOrigin": ["top", "left"],
            "ScreenResolution": screen.size_px,
            "ScreenSize": [round(side / 1000, 4) for side in screen.size_mm],
        }
    write_json(folder / f"{stem}_events.json", events)
    if not (root / "dataset_description.json").exists():
        description = {"Name": root.resolve().name, "BIDSVersion": "1.11.1", "DatasetType": "raw"}
        write_json(root / "dataset_description.json", description)
        if not any(root.glob("README*")):
            (root / "README").write_text(README)
    return physio
