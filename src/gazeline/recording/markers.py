"""NAME.markers.csv, beside NAME.csv: a row for each marker, at the time when it was given."""

import csv
from dataclasses import dataclass
from pathlib import Path

from gazeline.core.tables import Table, as_text

COLUMNS = ["time_s", "marker"]


@dataclass(frozen=True, kw_only=True)
class Marker:
    time_s: float
    text: str


def markers_path(recording: Path) -> Path:
    name = recording.stem if recording.suffix.lower() == ".csv" else recording.name
    return recording.with_name(f"{name}.markers.csv")


class MarkerWriter:
    """Each row is flushed, so an interrupted run keeps what it had."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("w", encoding="utf-8", errors="backslashreplace", newline="")
        self._writer = csv.writer(self._file)
        self._writer.writerow(COLUMNS)
        self._file.flush()

    def write(self, marker: Marker) -> None:
        self._writer.writerow([f"{marker.time_s:z.6f}", as_text(marker.text)])
        self._file.flush()

    def close(self) -> None:
        self._file.close()


def read_markers(path: Path) -> list[Marker]:
    rows = Table(path, COLUMNS)
    markers = [Marker(time_s=row.number("time_s"), text=row.text("marker")) for row in rows]
    return sorted(markers, key=lambda marker: marker.time_s)
