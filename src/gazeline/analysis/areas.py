"""Areas of interest, and the trials that they belong to."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from gazeline.analysis.trials import TIMES, label_key, label_of, refuse_other_times
from gazeline.core.arrays import Array
from gazeline.core.errors import GazelineError
from gazeline.core.picture import Size
from gazeline.core.tables import Row, Table
from gazeline.sources.stills import is_picture

BOX = ["x", "y", "width", "height"]
BOX_PX = [f"{name}_px" for name in BOX]
CHOOSERS = ["participant", "trial", "stimulus", "condition"]
MAX_AREAS = 200_000


@dataclass(frozen=True, kw_only=True)
class Area:
    """One row. In a trial, rows of one name are one area."""

    name: str
    box: tuple[float, float, float, float]
    """Left, top, width and height: in pixels or, if both sides are under 2, in fractions."""
    start_s: float = -math.inf
    end_s: float = math.inf
    """From the trial's start."""
    chosen_by: dict[str, str] = field(default_factory=dict, compare=False)
    """It belongs to the trials that have all these values."""

    @property
    def is_in_fractions(self) -> bool:
        return max(self.box[2:]) < 2

    @property
    def is_timed(self) -> bool:
        return math.isfinite(self.start_s) or math.isfinite(self.end_s)

    def box_px(self, screen_px: Size | None) -> Array:
        if not self.is_in_fractions:
            return np.array(self.box)
        if screen_px is None:
            raise GazelineError(
                f"The area {self.name} is in fractions of a screen of unknown size. Give --setup."
            )
        width, height = screen_px
        return np.multiply(self.box, (width, height, width, height))

    def is_off(self, screen_px: Size) -> bool:
        """Whether its middle lies beyond the screen."""
        box = self.box_px(screen_px)
        middle = box[:2] + box[2:] / 2
        return bool(((middle < 0) | (middle > screen_px)).any())

    def holds(self, points_px: Array, screen_px: Size | None) -> Array:
        (left, top, width, height), (x, y) = self.box_px(screen_px), points_px.T
        return (left <= x) & (x < left + width) & (top <= y) & (y < top + height)


def area_of(row: Row, box_columns: list[str], choosers: list[str]) -> Area:
    x, y, width, height = map(row.number, box_columns)
    start_s, end_s = map(row.optional, TIMES)
    area = Area(
        name=row.text("name"),
        box=(x, y, width, height),
        start_s=-math.inf if start_s is None else start_s,
        end_s=math.inf if end_s is None else end_s,
        chosen_by={column: label_of(row, column) for column in choosers if row.text(column)},
    )
    if not area.name:
        raise row.error("name has no value.")
    if min(width, height) <= 0:
        raise row.error("the width and the height must be above zero.")
    if area.is_in_fractions and max(abs(x), abs(y)) >= 2:
        raise row.error("the size is in fractions of the screen, but the place is in pixels.")
    if area.end_s <= area.start_s:
        raise row.error("end_s must come after start_s.")
    return area


def check_unused(rows: Sequence[Row], column: str) -> None:
    """It must not be one that was meant to keep areas to their own trials."""
    values: dict[str, str] = {}
    for row in rows:
        value = row.text(column)
        if is_picture(Path(value)) or values.setdefault(row.text("name"), value) != value:
            raise row.error(
                f"{column} seems to say which trials the area is for, but no trial has a {column}. "
                "Name the column as the trials do, such as stimulus, or remove it."
            )


def read_areas(path: Path, known: Collection[str], note: Callable[[str], None]) -> list[Area]:
    """`known` are the columns that the trials have. Any of them may choose an area's trials."""
    table = Table(path, ["name", *BOX_PX], ["name", *BOX])
    table.refuse_misspelt([*CHOOSERS, *known])
    refuse_other_times(table)
    box_columns = BOX_PX if set(BOX_PX) <= table.columns.keys() else BOX
    choosers = [name for name in table.columns if name in (*CHOOSERS, *known) and name != "name"]
    rows = list(table.at_most(MAX_AREAS))
    areas = [area_of(row, box_columns, choosers) for row in rows]
    for column in sorted(table.columns.keys() - {"name", *box_columns, *TIMES, *choosers}):
        check_unused(rows, column)
        note(f"{path}: the column {column} is not used, as no trial has it.")
    if unknown := {column for area in areas for column in area.chosen_by} - set(known):
        raise GazelineError(
            f"{path} places areas by their {min(unknown)}, but no trial has one. Give it in "
            "--trials, or in the markers."
        )
    boxes = [area.box for area in areas if not area.is_in_fractions]
    if boxes and all(max(x + width, y + height) <= 100 for x, y, width, height in boxes):
        raise GazelineError(
            f"The areas of {path} seem to be in per cent; give pixels or fractions."
        )
    return areas


class Areas:
    """Finds a trial's own at once, however many there are."""

    def __init__(self, areas: Iterable[Area]) -> None:
        self.rows = list(areas)
        self._numbers: dict[tuple[str, ...], dict[tuple[str, ...], list[int]]] = defaultdict(dict)
        for number, area in enumerate(self.rows):
            values = tuple(map(label_key, area.chosen_by.values()))
            self._numbers[tuple(area.chosen_by)].setdefault(values, []).append(number)

    @property
    def go_by_trial(self) -> bool:
        return any("trial" in columns for columns in self._numbers)

    def numbers_for(self, facts: Mapping[str, str]) -> list[int]:
        found = []
        for columns, by_values in self._numbers.items():
            found += by_values.get(tuple(label_key(facts.get(name, "")) for name in columns), [])
        return sorted(found)

    def of(self, facts: Mapping[str, str]) -> dict[str, list[Area]]:
        named = defaultdict(list)
        for number in self.numbers_for(facts):
            named[self.rows[number].name].append(self.rows[number])
        return named
