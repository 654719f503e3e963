"""The CSV files of a study's folder. Each row is on disk as soon as it is known."""

import math
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from gazeline.core.errors import GazelineError
from gazeline.core.tables import Row, RowWriter, Table, as_text, name_key
from gazeline.study.questionnaires import SUS, TLX, sus_score, tlx_score

FILES = {
    "participants": ["participant", "spectacles"],
    "trials": ["participant", "system", "trial", "block", "time_s", "grid", "presses_outside"],
    "presses": [
        "participant",
        "system",
        "trial",
        "block",
        "time_s",
        "x_px",
        "y_px",
        "block_pressed",
    ],
    "calibrations": ["participant", "system", "attempt", "score", "passed"],
    "forms": ["participant", "system", *TLX, *SUS, "comment"],
}
NEEDED = {"participants": 2, "trials": 5, "presses": 5, "calibrations": 5, "forms": 2}
"""How many of each file's first columns must be there."""
YES, NO = {"yes", "y", "true", "1"}, {"no", "n", "false", "0"}
LONGEST_TRIAL_S = 120
MAX_TRIALS = 1_000_000


@dataclass(frozen=True)
class Trial:
    participant: str
    system: str
    trial: int
    block: int
    time_s: float | None
    grid: int | None
    presses_outside: int | None


@dataclass(frozen=True)
class Form:
    participant: str
    system: str
    tlx: float | None
    sus: float | None
    comment: str


class Results:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._spellings: dict[tuple[str, str], str] = {}

    def _table(self, name: str) -> Table:
        return Table(self.folder / f"{name}.csv", FILES[name][: NEEDED[name]])

    def _rows(self, name: str) -> Iterator[Row]:
        return iter(self._table(name) if (self.folder / f"{name}.csv").exists() else ())

    def spelling(self, column: str, name: str) -> str:
        """Names that differ only in letter case or encoding are one, spelt as first met."""
        return self._spellings.setdefault((column, name_key(name)), name)

    def _name(self, row: Row, column: str) -> str:
        if not row.text(column):
            raise row.error(f"{column} is empty.")
        return self.spelling(column, row.text(column))

    def add(self, name: str, /, **values: str | float | None) -> None:
        """In the file's own form, in case it has been through a spreadsheet since."""
        path = self.folder / f"{name}.csv"
        if not path.exists():
            path.write_text(",".join(FILES[name]) + "\n", encoding="utf-8")
        table = self._table(name)
        cells = [""] * (max(table.columns.values()) + 1)
        for column, value in values.items():
            if column in table.columns and value is not None:
                number = str(value).replace(".", table.decimal_mark or ".")
                cells[table.columns[column]] = as_text(value) if isinstance(value, str) else number
        ended = path.read_bytes().endswith((b"\n", b"\r"))
        with path.open("a", encoding="utf-8", newline="") as file:
            file.write("" if ended else "\n")
            RowWriter(file, table.delimiter).write(cells)
            os.fsync(file.fileno())

    def spectacles(self) -> dict[str, bool | None]:
        """For each participant, in the order they came."""
        found = {}
        for row in self._rows("participants"):
            answer = row.text("spectacles").lower()
            if answer and answer not in YES | NO:
                raise row.error(f"spectacles is {answer!r}; write yes or no.")
            found[self._name(row, "participant")] = answer in YES if answer else None
        return found

    def trials(self) -> list[Trial]:
        found: dict[tuple[str, str, int], Trial] = {}
        for row in self._rows("trials"):
            key = self._name(row, "participant"), self._name(row, "system"), row.whole("trial")
            block, time_s = row.whole("block"), row.optional("time_s")
            grid, outside = (
                row.whole(name) if row.text(name) else None for name in ("grid", "presses_outside")
            )
            if key in found:
                raise row.error(f"trial {key[2]} of {key[0]} with {key[1]} is there twice.")
            if grid not in (None, 3, 4, 5) or not 1 <= block <= (grid or 5) ** 2:
                raise row.error(
                    f"there is no block {block} in a 3x3, 4x4 or 5x5 grid numbered from 1 by rows."
                )
            if time_s is not None and not 0 < time_s <= LONGEST_TRIAL_S:
                raise row.error(
                    f"time_s is {time_s:g}. Give seconds, and leave it empty for a miss."
                )
            found[key] = Trial(*key, block, time_s, grid, outside)
            if len(found) > MAX_TRIALS:
                raise GazelineError(f"trials.csv has more than the limit of {MAX_TRIALS:,} rows.")
        return list(found.values())

    def forms(self) -> list[Form]:
        return [
            Form(
                self._name(row, "participant"),
                self._name(row, "system"),
                tlx_score(ratings) if (ratings := answers(row, list(TLX), 0, 100)) else None,
                sus_score(ratings) if (ratings := answers(row, list(SUS), 1, 5)) else None,
                row.text("comment"),
            )
            for row in self._rows("forms")
        ]

    def failed_gates(self) -> list[tuple[str, str]]:
        """Participants and systems whose last calibration did not pass its gate."""
        last = {
            (self._name(r, "participant"), self._name(r, "system")): r.text("passed")
            for r in self._rows("calibrations")
        }
        return [key for key, passed in last.items() if passed.lower() in NO]


def answers(row: Row, columns: list[str], low: float, high: float) -> list[float] | None:
    """None if any is missing."""
    found = [row.optional(column) for column in columns]
    for column, value in zip(columns, found, strict=True):
        if value is not None and not low <= value <= high:
            raise row.error(f"{column} is {value:g}; it must be from {low} to {high}.")
    return None if None in found else [value for value in found if value is not None]


def grid_of(trials: list[Trial]) -> int:
    """As the file gives it, or else the smallest that holds every block."""
    return max(trial.grid or max(3, math.isqrt(trial.block - 1) + 1) for trial in trials)
