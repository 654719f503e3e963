"""A re-implementation of the WebGazer baseline, from the I2DNet paper's description.

Each eye is cut from the frame as it is, with no regard to head pose, and shrunk to 10x6 pixels.
Ridge regression maps those 120 numbers to the screen, and a Kalman filter smooths the result.
"""

import math

import cv2
import numpy as np

from gazeline.core.arrays import Array
from gazeline.core.points import Point
from gazeline.face.mesh import CORNERS
from gazeline.interact.flow import Flow, Moment, wait
from gazeline.interact.positioning import position
from gazeline.interact.stage import Stage
from gazeline.interact.view import Target, page
from gazeline.study.systems import Gate, System
from gazeline.tracking.tracker import Tracker

DOTS = [(x, y) for y in (0.08, 0.5, 0.92) for x in (0.06, 0.5, 0.94)]
CLICKS_A_DOT = 5
UNAIDED_CLICK_S = 0.9
EYE_OUTLINES = np.c_[[[385, 386, 387, 380, 374, 373], [158, 159, 160, 153, 145, 144]], CORNERS]
PATCH_PX = (10, 6)
RIDGE = 1.0
STARE_S, STARE_POINTS = 5.0, 50
GATE_PERCENT = 80.0


def kalman_filter() -> cv2.KalmanFilter:
    """Constant velocity, a step for each frame."""
    kalman = cv2.KalmanFilter(4, 2, 0, cv2.CV_64F)
    kalman.transitionMatrix = np.eye(4) + np.eye(4, k=2)
    kalman.measurementMatrix = np.eye(2, 4)
    kalman.processNoiseCov = np.kron([[1 / 4, 1 / 2], [1 / 2, 1]], np.eye(2)) / 10
    kalman.measurementNoiseCov, kalman.errorCovPost = 47 * np.eye(2), 1e6 * np.eye(4)
    return kalman


class WebGazerStyle(System):
    def __init__(self, tracker: Tracker, by_dwell: bool) -> None:
        self.tracker, self._by_dwell = tracker, by_dwell

    def _eye_pixels(self, moment: Moment) -> Array | None:
        if moment.tick.observation is None:
            return None
        seen, eyes = moment.tick.observation.sighting, []
        for outline in seen.face.mesh.points_px[EYE_OUTLINES, :2]:
            (x, y), (width, height) = outline.min(axis=0), np.ptp(outline, axis=0) / PATCH_PX
            matrix = np.array([[width, 0, x + width / 2], [0, height, y + height / 2], [0, 0, 1]])
            eyes.append(cv2.equalizeHist(seen.picture.grey(matrix, PATCH_PX)))
        return np.ravel(eyes) / 255

    def prepare(self, stage: Stage, grid: int) -> Flow[Gate]:
        self._stage = stage
        stage.tracker.use(None)
        yield from position(stage)
        how = (
            "Look at each dot until it moves on"
            if self._by_dwell
            else "Look at each dot and click or press five times"
        )
        yield from wait(page(how), 2)
        pixels, targets = [], []
        for dot in map(stage.at, DOTS):
            for click in range(CLICKS_A_DOT):
                pixels.append((yield from self._click(Target(dot, click / CLICKS_A_DOT))))
                targets.append(dot)
        self._fit(np.array(pixels), np.array(targets))
        return (yield from self._stare())

    def _click(self, spot: Target) -> Flow[Array]:
        view = page().plus(spot)
        moment = yield view
        start_s = moment.time_s
        while True:
            on_dot = moment.clicked and math.dist(moment.clicked, spot.point) < self._stage.px(12)
            unaided = self._by_dwell and moment.time_s - start_s > UNAIDED_CLICK_S
            pixels = self._eye_pixels(moment) if moment.pressed or on_dot or unaided else None
            if pixels is not None:
                return pixels
            moment = yield view

    def _fit(self, pixels: Array, targets: Array) -> None:
        self._mean = pixels.mean(axis=0)
        self._middle = targets.mean(axis=0)
        centred = pixels - self._mean
        normal = centred.T @ centred + RIDGE * np.eye(centred.shape[1])
        self._weights = np.linalg.solve(normal, centred.T @ (targets - self._middle))
        self._kalman = kalman_filter()

    def _stare(self) -> Flow[Gate]:
        """WebGazer's measure: 100% at the centre, falling to none at half the screen's height."""
        centre, points = self._stage.whole.centre, []
        view = page(text="Keep looking at the dot").plus(Target(centre))
        moment = yield view
        start_s = moment.time_s
        while moment.time_s - start_s < STARE_S:
            points.append(self.marker(moment) or (math.inf, math.inf))
            moment = yield view
        shares = [
            max(0, 1 - math.dist(point, centre) / centre[1]) for point in points[-STARE_POINTS:]
        ]
        percent = round(100 * float(np.mean(shares)), 1)
        return percent, percent >= GATE_PERCENT

    def marker(self, moment: Moment) -> Point | None:
        pixels = self._eye_pixels(moment)
        if pixels is None:
            return None
        self._kalman.predict()
        x, y = self._kalman.correct(
            (self._middle + (pixels - self._mean) @ self._weights)[:, None]
        ).ravel()[:2]
        return float(x), float(y)
