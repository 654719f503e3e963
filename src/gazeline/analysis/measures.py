"""Data quality and time in areas of interest."""

import logging
import math
import re
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from gazeline.core.arrays import Array
from gazeline.core.errors import GazelineError
from gazeline.core.tables import Row, Table
from gazeline.recording.recorded import STATUSES, Recording

log = logging.getLogger(__name__)
AREA_COLUMNS = ["name", "x_px", "y_px", "width_px", "height_px"]
OF_AN_EXPERIMENT = ["trial", "stimulus", "participant", "condition"]
MAX_AREAS = 1000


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


@dataclass(frozen=True)
class Area:
    name: str
    x_px: float
    y_px: float
    width_px: float
    height_px: float
    start_s: float = -math.inf
    end_s: float = math.inf

    def is_shown(self, times_s: Array) -> Array:
        """A still has no time, and is never outside."""
        return ~((times_s < self.start_s) | (times_s >= self.end_s))

    def holds(self, points_px: Array) -> Array:
        inside = points_px - (self.x_px, self.y_px)
        return np.asarray(((inside >= 0) & (inside < (self.width_px, self.height_px))).all(axis=1))


def area_of(row: Row) -> Area:
    for column in OF_AN_EXPERIMENT:
        if row.text(column):
            raise row.error(
                f"a report cannot place an area by its {column}. Give start_s and end_s instead."
            )
    x, y, width, height = map(row.number, AREA_COLUMNS[1:])
    start_s, end_s = row.optional("start_s"), row.optional("end_s")
    area = Area(
        row.text("name"),
        *(x, y, width, height),
        start_s=-math.inf if start_s is None else start_s,
        end_s=math.inf if end_s is None else end_s,
    )
    if min(width, height) <= 0:
        raise row.error("the width and the height must be above zero.")
    if max(width, height) <= 1:
        raise row.error("the area seems to be in fractions of the screen, not pixels.")
    if area.end_s <= area.start_s:
        raise row.error("end_s must come after start_s.")
    return area


def read_areas(path: Path) -> list[Area]:
    table = Table(path, AREA_COLUMNS)
    for column in table.columns.keys() - {"start_s", "end_s"}:
        if re.fullmatch(r"(start|end|onset|offset|duration|time)(_\w+)?", column):
            raise GazelineError(f"{path} has the column {column}; give times as start_s and end_s.")
    areas = [area_of(row) for row in islice(table, MAX_AREAS + 1)]
    if len(areas) > MAX_AREAS:
        raise GazelineError(f"{path} has more than the limit of {MAX_AREAS} areas.")
    if areas and all(max(a.x_px + a.width_px, a.y_px + a.height_px) <= 100 for a in areas):
        raise GazelineError(
            f"The areas of {path} seem to be in per cent of the screen, not pixels."
        )
    return areas


@dataclass(frozen=True)
class AreaTime:
    name: str
    time_s: float | None
    share: float
    fixations: int
    first_s: float | None


def time_in_areas(recording: Recording, areas: list[Area]) -> list[AreaTime]:
    """A sample lasts until the next, but not across a gap in the recording."""
    usual_s = recording.interval_s
    lasts = np.ones(len(recording.times_s))
    if usual_s:
        lasts = np.diff(recording.times_s, append=recording.times_s[-1] + usual_s)
        lasts = np.where(lasts < 3 * usual_s, lasts, usual_s)
    has_point = np.isfinite(recording.screen_px[:, 0])
    fixations = np.array(
        [(e.start_s, *e.screen_px) for e in recording.of_kind("fixation") if e.screen_px]
    ).reshape(-1, 3)
    times = []
    for area in areas:
        is_shown = area.is_shown(recording.times_s)
        if usual_s is None and math.isfinite(min(-area.start_s, area.end_s)):
            raise GazelineError(f"The area {area.name} has times, but the recording is of stills.")
        if not is_shown.any():
            log.warning("No frame falls in the time of the area %s. Is it in seconds?", area.name)
        total = lasts[is_shown & has_point].sum()
        spent = float(lasts[is_shown & area.holds(recording.screen_px)].sum())
        starts = fixations[area.is_shown(fixations[:, 0]) & area.holds(fixations[:, 1:]), 0]
        first_s = float(starts[0]) if len(starts) else None
        times.append(
            AreaTime(
                area.name, spent if usual_s else None, spent / (total or 1), len(starts), first_s
            )
        )
    return times
