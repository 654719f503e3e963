"""The hub's outlets that write: the recording with its markers, dwell events, and the profile."""

import json
import sys
import time
from collections import deque
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from msgspec.structs import replace as changed

from gazeline.core.camera_id import CameraId
from gazeline.movements.attention import Attended
from gazeline.personal.accuracy import Accuracy
from gazeline.personal.home import save_calibration
from gazeline.personal.profile import Profile
from gazeline.recording.markers import SEPARATOR, Marker, MarkerWriter, markers_path
from gazeline.recording.provenance import (
    Measured,
    Provenance,
    amend,
    is_plain_file,
    quality_of,
    recording_to,
    wall_clock,
)
from gazeline.serve.hub import Outlet, Update
from gazeline.tracking.look_ahead import LookAhead
from gazeline.tracking.sample import Sample

MOST_MARKERS_IN_A_CELL = 100


class Recorder(Outlet):
    """The recording's clock starts at the first frame. Rows wait a moment for a blink to show."""

    def __init__(self, path: Path, provenance: Provenance, has_scene: bool = False) -> None:
        self._path, self._files = path, ExitStack()
        known = changed(provenance, has_markers=True)
        self._rows = self._files.enter_context(recording_to(path, known, has_scene))
        self._markers = None
        if is_plain_file(path):
            self._markers = self._files.enter_context(closing(MarkerWriter(markers_path(path))))
        self._look_ahead: LookAhead[Sequence[Attended]] = LookAhead()
        self._opened_s = time.perf_counter()
        self._start_s: float | None = None
        self._last_s = 0.0
        given = provenance.calibration
        self._measured = [Measured("calibration", 0, given.error_deg)] if given else []
        self._early: list[Marker] = []
        self._for_next_row: deque[Marker] = deque(maxlen=MOST_MARKERS_IN_A_CELL)

    def publish(self, update: Update) -> None:
        if self._start_s is None:
            self._start_clock(update.user.time_s or 0.0)
        self._last_s = (update.user.time_s or 0.0) - (self._start_s or 0.0)
        self._write(self._look_ahead.add(update.attended, update.everyone))

    def mark(self, marker: Marker) -> None:
        if self._start_s is None:
            self._early.append(marker)
            return
        self._for_next_row.append(marker)
        if self._markers:
            self._markers.write(replace(marker, time_s=marker.time_s - self._start_s))

    def calibrated(self, profile: Profile) -> None:
        self._measured.append(Measured("calibration", self._last_s, profile.quality.error_deg))
        quality = quality_of(profile)
        amend(self._path, calibration=quality, setup=profile.setup, measured=self._measured)

    def checked(self, accuracy: Accuracy) -> None:
        self._measured.append(Measured.by_check(self._last_s, accuracy))
        amend(self._path, measured=self._measured)

    def close(self) -> None:
        if self._start_s is None:
            self._start_clock(self._opened_s)
        self._write(self._look_ahead.finish())
        self._files.__exit__(*sys.exc_info())  # after an error, the recording is not complete

    def _start_clock(self, time_s: float) -> None:
        self._start_s = time_s
        amend(self._path, started=wall_clock(time_s))
        for marker in self._early:
            self.mark(marker)

    def _write(self, frames: list[tuple[Sequence[Attended], list[Sample]]]) -> None:
        for attended, samples in frames:
            time_s, texts = samples[0].time_s or 0.0, []
            while self._for_next_row and self._for_next_row[0].time_s <= time_s:
                texts.append(self._for_next_row.popleft().text)
            for sample, own in zip(samples, attended, strict=True):
                row = replace(sample, time_s=time_s - (self._start_s or 0.0))
                text = SEPARATOR.join(texts) if sample is samples[0] else ""
                self._rows.write(row, text, own if sample.direction or own.dwell else None)


class DwellPrinter(Outlet):
    """A line of JSON for each dwell, on the recording's clock."""

    def __init__(self) -> None:
        self._start_s: float | None = None

    def publish(self, update: Update) -> None:
        time_s = update.user.time_s or 0.0
        if self._start_s is None:
            self._start_s = time_s
        for own in update.attended:
            if own.dwell and own.hit:
                event = {
                    "time_s": round(time_s - self._start_s, 3),
                    "dwell": own.hit.name,
                    "point_mm": [round(value, 1) for value in own.hit.point_mm],
                    "person": own.person,
                }
                print(json.dumps(event), flush=True)


class ProfileSaver(Outlet):
    def __init__(self, path: Path, camera: CameraId | None = None) -> None:
        self._path, self._camera = path, camera

    def calibrated(self, profile: Profile) -> None:
        save_calibration(replace(profile, camera=self._camera), self._path)
