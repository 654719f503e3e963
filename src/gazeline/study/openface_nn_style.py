"""A re-implementation of the OpenFace_NN baseline, from the I2DNet paper's description.

The eyes follow a dot that halts on each block. A three-layer network learns the block from the
gaze angles, and the marker sits at the centre of the block that it names.
"""

import warnings
from collections.abc import Callable

import numpy as np

from gazeline.core.arrays import Array
from gazeline.core.points import Point
from gazeline.interact.flow import Flow, Moment, wait
from gazeline.interact.positioning import position
from gazeline.interact.stage import Stage
from gazeline.interact.view import Target, page
from gazeline.study.outside import OutsideTracker
from gazeline.study.systems import Gate, System
from gazeline.tracking.tracker import Tracker

HALT_S, TRAVEL_S = 2.0, 1.0
LAGS_S = np.arange(0, 0.81, 0.02)
HIDDEN, DECAY, TESTED_SHARE = 16, 1e-3, 0.25
GATE_PERCENT = 75.0


def spiral(grid: int) -> list[int]:
    """Blocks from 0: clockwise from the top left to the centre, as in the paper's figure 4."""
    blocks, order = np.arange(grid**2).reshape(grid, grid), []
    while blocks.size:
        order += blocks[0].tolist()
        blocks = np.rot90(blocks[1:])
    return order


def along_path(times_s: Array, stops_px: Array) -> Array:
    starts_s = (HALT_S + TRAVEL_S) * np.arange(len(stops_px))
    knots_s = np.c_[starts_s, starts_s + HALT_S].ravel()
    return np.stack([np.interp(times_s, knots_s, axis.repeat(2)) for axis in stops_px.T], axis=-1)


def latency_s(times_s: Array, angles: Array, stops_px: Array) -> float:
    """The delay, of the tracker and the eyes together, at which the angles best explain the dot."""
    design = np.c_[angles, np.ones(len(angles))]

    def misfit(lag_s: float) -> float:
        path = along_path(times_s - lag_s, stops_px)
        return float(np.square(path - design @ np.linalg.lstsq(design, path)[0]).sum())

    return float(min(LAGS_S, key=misfit))


def classifier_of(angles: Array, blocks: Array) -> Callable[[Array], Array]:
    """From angles to blocks. scikit-learn is slow to load, and only this baseline needs it."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    network = MLPClassifier(
        (HIDDEN, HIDDEN), "tanh", solver="lbfgs", alpha=DECAY * len(angles), random_state=0
    )
    # The gate says whether it has learned enough.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return make_pipeline(StandardScaler(), network).fit(angles, blocks).predict


class OpenFaceNnStyle(System):
    """The angles come from `outside`, or else from Gazeline without a profile."""

    calibrates_for_each_grid = True

    def __init__(self, tracker: Tracker, outside: OutsideTracker | None = None) -> None:
        self.tracker, self._outside = tracker, outside
        self._classifier: Callable[[Array], Array] | None = None

    def _angles(self, moment: Moment) -> Point | None:
        return self._outside.gaze_deg() if self._outside else moment.tick.sample.gaze_rad

    def prepare(self, stage: Stage, grid: int) -> Flow[Gate]:
        stage.tracker.use(None)
        if not self._outside:
            yield from position(stage)
        self._centres = np.array([box.centre for box in stage.whole.grid(grid, grid)])
        stops, rows = self._centres[spiral(grid)], []
        moment = yield from wait(page("Follow the dot"), 2)
        start_s, length_s = moment.time_s, len(stops) * (HALT_S + TRAVEL_S) - TRAVEL_S
        while moment.time_s - start_s < length_s:
            time_s = moment.time_s - start_s
            if angles := self._angles(moment):
                rows.append((time_s, *angles))
            x, y = along_path(np.array(time_s), stops).tolist()
            moment = yield page().plus(Target((x, y)))
        if len(rows) < 10 * len(stops):
            return 0.0, False
        times_s, gazes = np.array(rows)[:, 0], np.array(rows)[:, 1:]
        dots = along_path(times_s - latency_s(times_s, gazes, stops), stops)
        blocks = np.linalg.norm(dots[:, None] - self._centres, axis=2).argmin(axis=1)
        tested = np.random.default_rng(0).random(len(blocks)) < TESTED_SHARE
        self._classifier = classifier_of(gazes[~tested], blocks[~tested])
        percent = round(100 * float(np.mean(self._classifier(gazes[tested]) == blocks[tested])), 1)
        return percent, percent > GATE_PERCENT

    def marker(self, moment: Moment) -> Point | None:
        if not (self._classifier and (angles := self._angles(moment))):
            return None
        x, y = self._centres[self._classifier(np.array([angles]))[0]].tolist()
        return x, y
