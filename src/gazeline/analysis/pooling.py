"""What the page shows, added up as each participant's results come, so memory stays flat."""

from collections import defaultdict
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np

from gazeline.analysis.areas import Area
from gazeline.analysis.data_quality import DataQuality
from gazeline.analysis.experiment import Experiment
from gazeline.analysis.measures import Looks, Measures
from gazeline.analysis.results import Results, TrialResult
from gazeline.analysis.trials import label_key
from gazeline.core.arrays import Array
from gazeline.core.picture import Size
from gazeline.personal.profile import UNCALIBRATED_ERROR_DEG

HEAT_BINS = 160
ANGLES_DEG = np.array([[-45, -35], [45, 35]])
"""The field that stands in for a screen where none is known."""
MOST_GROUPS, MOST_LEVELS, MOST_LINES, MOST_BOXES = 100, 8, 7, 60
ERRORS_ACROSS = 2
"""An area narrower than so many errors loses much of the gaze that is aimed at its middle."""


@dataclass
class AreaTotals:
    trials: int = 0
    dwell_s: float = 0.0
    valid_s: float = 0.0
    fixations: int = 0
    firsts_s: list[float] = field(default_factory=list)

    def add(self, looks: Looks) -> None:
        self.trials += 1
        self.dwell_s += looks.dwell_s.sum()
        self.valid_s += looks.valid_s.sum()
        self.fixations += looks.is_fixated.sum()
        if looks.first_fixation_s is not None:
            self.firsts_s.append(looks.first_fixation_s)


@dataclass(kw_only=True)
class Group:
    """The trials that showed one stimulus."""

    title: str
    stimulus: str
    corners: Array
    """Top left and bottom right of what is drawn, for its first participant."""
    screen_px: Size | None
    on_screen: bool
    scan_path: Array
    """The fixations of its first trial."""
    heat_s: Array = field(default_factory=lambda: np.zeros((HEAT_BINS, HEAT_BINS), np.float32))
    valid_s: float = 0.0
    trials: int = 0
    boxes: dict[Area, None] = field(default_factory=dict)
    totals: dict[str, AreaTotals] = field(default_factory=lambda: defaultdict(AreaTotals))

    def add(self, result: TrialResult, measures: Measures, corners: Array) -> None:
        gaze = measures.gaze
        cells = np.floor((gaze.points - corners[0]) / (corners[1] - corners[0]) * HEAT_BINS)
        is_inside = ((cells >= 0) & (cells < HEAT_BINS)).all(axis=1)
        columns, rows = cells[is_inside].astype(int).T
        np.add.at(self.heat_s, (rows, columns), (gaze.ends_s - gaze.starts_s)[is_inside])
        self.valid_s += measures.valid * measures.length_s
        self.trials += 1
        for name, looks in measures.looks.items():
            self.totals[name].add(looks)
            self.boxes |= dict.fromkeys(result.areas[name][: max(0, MOST_BOXES - len(self.boxes))])


@dataclass(frozen=True, kw_only=True)
class Summary:
    """Of one participant."""

    name: str
    trials: int
    kept: int
    valid: float
    error_deg: float | None
    quality: DataQuality | None
    reasons: list[str]


def corners_of(results: Results) -> Array:
    assert results.recording
    if not results.recording.has_points:
        return ANGLES_DEG
    if results.screen_px:
        return np.array([(0, 0), results.screen_px])
    # The screen is unknown, so show where the points are.
    return np.array([(0, 0), np.nanpercentile(results.recording.screen_px, 99, 0).clip(100) * 1.1])


def conditions_to_chart(experiment: Experiment) -> list[str]:
    """A column with many values, such as a reaction time, is no condition."""
    levels = defaultdict(set)
    for _, trial in experiment.each_trial():
        for column, value in trial.facts.items():
            levels[column].add(label_key(value))
    return [
        name for name, own in levels.items() if name != "stimulus" and 1 < len(own) <= MOST_LEVELS
    ]


class Pool:
    def __init__(self, experiment: Experiment) -> None:
        self._by_trial = experiment.areas.go_by_trial
        self._conditions = conditions_to_chart(experiment)
        self._spellings: dict[tuple[str, str], str] = {}
        self.groups: dict[str, Group] = {}
        self.is_short_of_groups = False
        self.courses: dict[str, dict[str, Array]] = defaultdict(dict)
        """For each condition and area: dwell and valid time, in each bin."""
        self.summaries: list[Summary] = []
        self.too_small: dict[str, set[str]] = defaultdict(set)
        """For each such area, the participants for whose error it is."""
        self.off_screen: dict[str, Size] = {}
        self.screens_px: set[Size] = set()

    def add(self, results: Results) -> None:
        errors_deg = [one.error_deg for one in results.trials if one.error_deg is not None]
        kept = results.kept()
        self.summaries.append(
            Summary(
                name=results.name,
                trials=sum(bool(one.trial.name) for one in results.trials),
                kept=len(kept),
                valid=fmean(one.valid for one in results.trials),
                error_deg=fmean(errors_deg) if errors_deg else None,
                quality=results.quality,
                reasons=list(dict.fromkeys(one.excluded for one in results.trials if one.excluded)),
            )
        )
        if not kept:
            return
        corners, px_a_degree = corners_of(results), results.px_a_degree
        self.screens_px |= {results.screen_px} if results.screen_px else set()
        for result, measures in kept:
            if group := self._group_for(results, result, measures, corners):
                group.add(result, measures, corners)
            self._add_course(result, measures)
            error_deg = result.error_deg or UNCALIBRATED_ERROR_DEG
            least_px = ERRORS_ACROSS * error_deg * (px_a_degree or 0)
            for name, rows in result.areas.items():
                if max(row.box_px(results.screen_px)[2:].min() for row in rows) < least_px:
                    self.too_small[name].add(results.name)
                if results.screen_px and all(row.is_off(results.screen_px) for row in rows):
                    self.off_screen[name] = results.screen_px

    def _group_for(
        self, results: Results, result: TrialResult, measures: Measures, corners: Array
    ) -> Group | None:
        trial = result.trial
        title = trial.stimulus or (f"Trial {trial.name}" if self._by_trial else "")
        key = label_key(trial.stimulus or (trial.name if self._by_trial else ""))
        if key not in self.groups and len(self.groups) == MOST_GROUPS:
            self.is_short_of_groups = True
        elif key not in self.groups:
            self.groups[key] = Group(
                title=title,
                stimulus=trial.stimulus,
                corners=corners,
                screen_px=results.screen_px,
                on_screen=corners is not ANGLES_DEG,
                scan_path=measures.gaze.fixations,
            )
        return self.groups.get(key)

    def _add_course(self, result: TrialResult, measures: Measures) -> None:
        titles = []
        for column in self._conditions:
            value = result.trial.facts.get(column, "")
            titles.append(
                self._spellings.setdefault((column, label_key(value)), f"{column}: {value}")
            )
        for course in (self.courses[title] for title in titles or ["All trials"]):
            for name, looks in measures.looks.items():
                if name in course or len(course) < MOST_LINES:
                    sums, count = course.get(name, np.zeros((2, 0))), len(looks.dwell_s)
                    if sums.shape[1] < count:
                        sums = np.pad(sums, ((0, 0), (0, count - sums.shape[1])))
                    sums[:, :count] += looks.dwell_s, looks.valid_s
                    course[name] = sums
