"""A recording: gaze.csv, and a small JSON file beside it that says how it was made."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from gazeline.errors import GazelineError
from gazeline.files import read_record, write_json
from gazeline.geometry.setup import Setup
from gazeline.outputs.gaze_csv import GazeWriter
from gazeline.personal.quality import Quality
from gazeline.tracker import Tracker

FORMAT_VERSION = 1


class Provenance(Struct, frozen=True):
    format_version: int = FORMAT_VERSION
    setup: Setup = Setup()
    model: str | None = None
    model_identity: str | None = None
    calibration: Quality | None = None
    mirrored: bool = False
    source: str | None = None
    source_key: str | None = None
    """Tells inputs of one name apart, without giving their paths away."""
    job_key: str | None = None
    """Changes with the input's content and with any setting that changes the rows."""
    complete: bool = False

    @classmethod
    def of(cls, tracker: Tracker, source: str) -> "Provenance":
        quality = tracker.profile.quality if tracker.profile else None
        return cls(
            FORMAT_VERSION,
            tracker.setup,
            tracker.model.name,
            tracker.model.identity,
            quality and replace(quality, set_aside=[]),
            tracker.mirrored,
            Path(source).name.encode(errors="backslashreplace").decode(),
        )


def sidecar_of(recording: Path) -> Path:
    return recording.with_suffix(".gazeline.json")


def read_provenance(recording: Path, setup: Path | None = None) -> Provenance:
    """What `setup` says is used where the recording's own file is missing or silent."""
    sidecar = sidecar_of(recording)
    known = read_record(sidecar, Provenance) if sidecar.exists() else Provenance()
    if known.format_version > FORMAT_VERSION:
        raise GazelineError(f"{sidecar} is from a newer Gazeline. Please upgrade.")
    return replace(known, setup=known.setup.over(Setup.load(setup))) if setup else known


@contextmanager
def recording_to(
    path: Path, provenance: Provenance, more_columns: Iterable[str] = ()
) -> Iterator[GazeWriter]:
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        is_file = path.is_file() and not str(path).startswith("/dev/")
        if is_file:
            write_json(sidecar_of(path), provenance)
        yield GazeWriter(file, more_columns)
    if is_file:
        write_json(sidecar_of(path), replace(read_provenance(path), complete=True))


def note_calibration(path: Path, quality: Quality) -> None:
    """A client calibrated during the recording."""
    write_json(
        sidecar_of(path), replace(read_provenance(path), calibration=replace(quality, set_aside=[]))
    )
