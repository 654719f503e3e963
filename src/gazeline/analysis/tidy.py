"""The tables for R and pandas. Each row starts with its participant and trial."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from gazeline.analysis.measures import Measures
from gazeline.analysis.results import Results, TrialResult
from gazeline.core.files import replacing
from gazeline.core.tables import as_text

COLUMNS = {
    "trial_areas.csv": ["area", "dwell_s", "first_fixation_s", "visits", "fixations", "share"],
    "fixations.csv": ["fixation", "start_s", "duration_s", "x_px", "y_px", "area"],
    "timecourse.csv": ["area", "time_s", "dwell_s", "valid_s", "share"],
    "quality.csv": ["valid", "excluded", "error_deg", "length_s"],
}
Rows = Iterable[Sequence[object]]


def rounded(value: float | None, digits: int = 4) -> float | None:
    return None if value is None else round(float(value), digits)


def area_rows(measures: Measures) -> Rows:
    for name, looks in measures.looks.items():
        times_s = rounded(looks.dwell_s.sum()), rounded(looks.first_fixation_s)
        yield as_text(name), *times_s, looks.visits, looks.is_fixated.sum(), rounded(looks.share)


def fixation_rows(measures: Measures, on_screen: bool) -> Rows:
    """Where areas overlap, a fixation is given the first."""
    fixations = measures.gaze.fixations
    names = np.full(len(fixations), "", object)
    for name, looks in reversed(measures.looks.items()):
        names[looks.is_fixated] = as_text(name)
    for n, (start_s, end_s, x, y) in enumerate(fixations.tolist()):
        place = (round(x, 1), round(y, 1)) if on_screen else (None, None)
        yield n + 1, round(start_s, 4), round(end_s - start_s, 4), *place, names[n]


def bin_rows(measures: Measures, bin_s: float) -> Rows:
    for name, looks in measures.looks.items():
        shares = looks.dwell_s / looks.valid_s.clip(1e-12)
        values = np.c_[bin_s * np.arange(len(shares)), looks.dwell_s, looks.valid_s, shares]
        area = as_text(name)
        for time_s, dwell_s, valid_s, share in values.round(4).tolist():
            yield area, time_s, dwell_s, valid_s, share if valid_s else None


def quality_row(result: TrialResult) -> Sequence[object]:
    length_s = rounded(result.measures.length_s if result.measures else None)
    return rounded(result.valid), as_text(result.excluded), rounded(result.error_deg, 2), length_s


def one_line(text: str) -> str:
    """`csv` would not quote a lone carriage return."""
    return as_text(text).replace("\r", "\n")


class Tables:
    def __init__(self, writers: dict[str, Any], conditions: list[str], bin_s: float) -> None:
        self._writers, self._conditions, self._bin_s = writers, conditions, bin_s
        taken = {"participant", "trial", *(name for own in COLUMNS.values() for name in own)}
        carried = [f"trial_{name}" if name in taken else as_text(name) for name in conditions]
        for name, columns in COLUMNS.items():
            writers[name].writerow(["participant", "trial", *columns, *carried])

    def add(self, results: Results) -> None:
        on_screen = bool(results.recording and results.recording.has_points)
        for result in results.trials:
            rows: dict[str, Rows] = {"quality.csv": [quality_row(result)]}
            if result.measures and not result.excluded:
                rows["trial_areas.csv"] = area_rows(result.measures)
                rows["fixations.csv"] = fixation_rows(result.measures, on_screen)
                rows["timecourse.csv"] = bin_rows(result.measures, self._bin_s)
            start = one_line(results.name), one_line(result.trial.name)
            end = [one_line(result.trial.facts.get(name, "")) for name in self._conditions]
            for name, own in rows.items():
                self._writers[name].writerows((*start, *row, *end) for row in own)


@contextmanager
def tables_in(folder: Path, conditions: list[str], bin_s: float) -> Iterator[Tables]:
    """They take their places together, once all are whole."""
    with ExitStack() as stack:
        writers = {}
        for name in COLUMNS:
            draft = stack.enter_context(replacing(folder / name))
            file = draft.open("w", encoding="utf-8", errors="backslashreplace", newline="")
            writers[name] = csv.writer(stack.enter_context(file), lineterminator="\n")
        yield Tables(writers, conditions, bin_s)
