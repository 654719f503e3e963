"""A recording: gaze.csv, and a small JSON file beside it that says how it was made."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from gazeline.core.errors import GazelineError
from gazeline.core.files import beside, found_beside, naming, read_record, write_json
from gazeline.geometry.setup import Setup
from gazeline.personal.accuracy import Accuracy
from gazeline.personal.profile import Profile
from gazeline.personal.quality import Quality
from gazeline.recording.gaze_csv import GazeWriter
from gazeline.recording.markers import markers_path
from gazeline.tracking.tracker import Tracker

FORMAT_VERSION = 1
ENDING = "gazeline.json"


def quality_of(profile: Profile) -> Quality:
    """Without the looks that were set aside, whose reasons name files."""
    return replace(profile.quality, set_aside=[])


class Measured(Struct, frozen=True):
    """An error that was found during a recording: by a fit's own looks, or on fresh ones."""

    kind: Literal["calibration", "check"]
    time_s: float
    error_deg: float | None
    precision_deg: float | None = None

    @classmethod
    def by_check(cls, time_s: float, accuracy: Accuracy) -> "Measured":
        return cls("check", time_s, accuracy.accuracy_deg, accuracy.precision_deg)


def wall_clock(time_s: float) -> datetime:
    """From a time of `time.perf_counter()`."""
    return (datetime.now() - timedelta(seconds=time.perf_counter() - time_s)).astimezone()


class Provenance(Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    setup: Setup = Setup()
    model: str | None = None
    model_identity: str | None = None
    calibration: Quality | None = None
    other_calibrations: list[Quality] = []
    """Of persons 1, 2 and so on."""
    measured: list[Measured] = []
    """The user's, in order."""
    started: datetime | None = None
    """Of a live recording, the wall clock at time 0."""
    offset_s: float = 0.0
    """Of an online session, the video's time at time 0."""
    mirrored: bool = False
    rotate: int = 0
    source: str | None = None
    source_key: str | None = None
    """Tells inputs of one name apart, without giving their paths away."""
    job_key: str | None = None
    """Changes with the input's content and with any setting that changes the rows."""
    has_markers: bool = False
    """Whether the markers file beside it was written with it."""
    complete: bool = False

    @classmethod
    def of(cls, tracker: Tracker, source: str) -> "Provenance":
        return cls(
            setup=tracker.setup,
            model=tracker.model.name,
            model_identity=tracker.model.identity,
            calibration=quality_of(tracker.profile) if tracker.profile else None,
            other_calibrations=[quality_of(other) for other in tracker.other_profiles],
            mirrored=tracker.mirrored,
            rotate=tracker.rotate,
            source=Path(source).name.encode(errors="backslashreplace").decode(),
        )

    @property
    def was_cut_short(self) -> bool:
        return self.model is not None and not self.complete

    def for_person(self, number: int) -> "Provenance":
        """With that person's calibration, if they had one."""
        each = [self.calibration, *self.other_calibrations]
        own = each[number] if number < len(each) else None
        return replace(self, calibration=own, measured=[] if number else self.measured)

    def error_deg_at(self, time_s: float) -> float | None:
        """Of the calibration then in use: by its last check so far, its first, or its own looks."""
        earlier = [one for one in self.measured if one.time_s <= time_s]
        last, later = earlier[-1] if earlier else None, self.measured[len(earlier) :]
        if later and later[0].kind == "check" and not (last and last.kind == "check"):
            return later[0].error_deg
        if last or later:
            return last.error_deg if last else None
        return self.calibration.error_deg if self.calibration else None


def sidecar_of(recording: Path) -> Path:
    return beside(recording, ENDING)


def read_provenance(recording: Path, setup: Path | None = None) -> Provenance:
    """What `setup` says is used where the recording's own file is missing or silent."""
    sidecar = found_beside(recording, ENDING)
    known = read_record(sidecar, Provenance) if sidecar else Provenance()
    if known.format_version > FORMAT_VERSION:
        raise GazelineError(f"{sidecar} is from a newer Gazeline. Please upgrade.")
    return replace(known, setup=known.setup.over(Setup.load(setup))) if setup else known


def is_plain_file(path: Path) -> bool:
    """A pipe or a device gets no files beside it."""
    return (path.is_file() or not path.exists()) and not str(path).startswith("/dev/")


@contextmanager
def recording_to(
    path: Path, provenance: Provenance, has_scene: bool = False
) -> Iterator[GazeWriter]:
    with suppress(GazelineError):  # the markers of a recording that is replaced go with it
        if is_plain_file(path) and path.exists() and read_provenance(path).has_markers:
            markers_path(path).unlink(missing_ok=True)
    with (
        naming(path),
        path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        if is_plain_file(path):
            write_json(sidecar_of(path), provenance)
        yield GazeWriter(file, provenance.has_markers, has_scene)
    amend(path, complete=True)


def amend(path: Path, **facts: object) -> None:
    """What has become known during the recording."""
    if is_plain_file(path):
        write_json(sidecar_of(path), replace(read_provenance(path), **facts))
