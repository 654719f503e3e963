"""NAME.markers.csv, beside NAME.csv: a row for each marker, at the time when it was given."""

import csv
from dataclasses import dataclass
from pathlib import Path

from gazeline.core.files import beside, found_beside, naming
from gazeline.core.tables import Table, as_text
from gazeline.recording.gaze_csv import REQUIRED

ENDING = "markers.csv"
SEPARATOR = " | "
"""Between the markers that share a cell of the recording."""
COLUMNS = ["time_s", "marker"]


@dataclass(frozen=True, kw_only=True)
class Marker:
    time_s: float
    text: str


def markers_path(recording: Path) -> Path:
    return beside(recording, ENDING)


class MarkerWriter:
    """Each row is flushed, so an interrupted run keeps what it had."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("w", encoding="utf-8", errors="backslashreplace", newline="")
        self._file.write(",".join(COLUMNS) + "\r\n")
        self._file.flush()
        self._writer = csv.writer(self._file, quoting=csv.QUOTE_NONNUMERIC)  # keeps outer spaces

    def write(self, marker: Marker) -> None:
        with naming(self._file.name):
            self._writer.writerow([round(marker.time_s, 6), as_text(marker.text)])
            self._file.flush()

    def close(self) -> None:
        self._file.close()


def read_markers(path: Path) -> list[Marker]:
    rows = Table(path, COLUMNS)
    markers = [
        Marker(time_s=row.number("time_s"), text=row.text("marker", strip=False)) for row in rows
    ]
    return sorted(markers, key=lambda marker: marker.time_s)


def markers_of(recording: Path) -> list[Marker]:
    """From their own file or, where there is none, from the marker column."""
    if path := found_beside(recording, ENDING):
        return read_markers(path)
    table = Table(recording, REQUIRED)
    marked = (row for row in table if row.text("marker")) if "marker" in table.columns else ()
    timed = (row for row in marked if row.has("time_s"))
    return [Marker(time_s=row.number("time_s"), text=row.text("marker")) for row in timed]
