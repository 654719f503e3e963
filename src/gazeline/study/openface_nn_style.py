"""A re-implementation of the OpenFace_NN baseline, from the I2DNet paper's description.

The eyes follow a dot that halts on each block. A three-layer network learns the block from the
gaze angles, and the marker sits at the centre of the block that it names.
"""

import math
from itertools import pairwise

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from gazeline.arrays import Array
from gazeline.movements.smoothing import Point
from gazeline.pointer.flow import Flow, Moment, Stage, wait
from gazeline.pointer.positioning import position
from gazeline.pointer.view import Spot, View
from gazeline.study.outside import OutsideTracker
from gazeline.study.systems import Gate, System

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


class Classifier:
    def __init__(self, angles: Array, blocks: Array, count: int) -> None:
        self._mean = angles.mean(axis=0)
        self._spread = angles.std(axis=0) + 1e-9
        self._shapes = [
            (inputs + 1, outputs) for inputs, outputs in pairwise((2, HIDDEN, HIDDEN, count))
        ]
        start = np.random.default_rng(0).normal(
            0, 0.4, sum(math.prod(shape) for shape in self._shapes)
        )
        wanted = np.eye(count)[blocks]
        self._weights = minimize(
            self._loss, start, (angles, wanted), "L-BFGS-B", True, options={"maxiter": 200}
        ).x

    def _forward(self, weights: Array, angles: Array) -> tuple[list[Array], list[Array], Array]:
        ends = np.cumsum([math.prod(shape) for shape in self._shapes])
        layers = [
            part.reshape(shape)
            for part, shape in zip(np.split(weights, ends[:-1]), self._shapes, strict=True)
        ]
        values = (angles - self._mean) / self._spread
        inputs: list[Array] = []
        for layer in layers:
            inputs.append(np.c_[np.tanh(values) if inputs else values, np.ones(len(values))])
            values = inputs[-1] @ layer
        return layers, inputs, softmax(values, axis=1)

    def _loss(self, weights: Array, angles: Array, wanted: Array) -> tuple[float, Array]:
        layers, inputs, chances = self._forward(weights, angles)
        error, slopes = (chances - wanted) / len(angles), []
        for layer, given in zip(layers[::-1], inputs[::-1], strict=True):
            slopes.append((given.T @ error).ravel())
            error = error @ layer[:-1].T * (1 - given[:, :-1] ** 2)
        loss = (
            -np.log((chances * wanted).sum(axis=1) + 1e-12).mean() + DECAY * weights @ weights / 2
        )
        return loss, np.concatenate(slopes[::-1]) + DECAY * weights

    def __call__(self, angles: Array) -> Array:
        return self._forward(self._weights, angles)[2].argmax(axis=1)


class OpenFaceNnStyle(System):
    """The angles come from `outside`, or else from Gazeline without a profile."""

    calibrates_for_each_grid = True

    def __init__(self, outside: OutsideTracker | None = None) -> None:
        self._outside = outside
        self._classifier: Classifier | None = None

    def _angles(self, moment: Moment) -> Point | None:
        return self._outside.gaze_deg() if self._outside else moment.tick.sample.gaze_rad

    def prepare(self, stage: Stage, grid: int) -> Flow[Gate]:
        stage.tracker.use(None)
        if not self._outside:
            yield from position(stage)
        self._centres = np.array([box.centre for box in stage.whole.grid(grid, grid)])
        stops, rows = self._centres[spiral(grid)], []
        start_s = (
            moment := (yield from wait(View(backdrop=True, title="Follow the dot"), 2))
        ).time_s
        while (time_s := moment.time_s - start_s) < len(stops) * (HALT_S + TRAVEL_S) - TRAVEL_S:
            if angles := self._angles(moment):
                rows.append((time_s, *angles))
            x, y = along_path(np.array(time_s), stops).tolist()
            moment = yield View(backdrop=True, target=Spot((x, y)))
        if len(rows) < 10 * len(stops):
            return 0.0, False
        times_s, gazes = np.array(rows)[:, 0], np.array(rows)[:, 1:]
        dots = along_path(times_s - latency_s(times_s, gazes, stops), stops)
        blocks = np.linalg.norm(dots[:, None] - self._centres, axis=2).argmin(axis=1)
        tested = np.random.default_rng(0).random(len(blocks)) < TESTED_SHARE
        self._classifier = Classifier(gazes[~tested], blocks[~tested], grid**2)
        percent = round(100 * float(np.mean(self._classifier(gazes[tested]) == blocks[tested])), 1)
        return percent, percent > GATE_PERCENT

    def marker(self, moment: Moment) -> Point | None:
        if not (self._classifier and (angles := self._angles(moment))):
            return None
        x, y = self._centres[self._classifier(np.array([angles]))[0]].tolist()
        return x, y
