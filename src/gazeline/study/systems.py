"""What the study asks of a system, and the systems that need no fitting of their own."""

import numpy as np

from gazeline.core.points import Point
from gazeline.geometry.angles import direction_from_angles
from gazeline.interact.calibrating import calibrate
from gazeline.interact.flow import Flow, Moment
from gazeline.interact.positioning import position
from gazeline.interact.stage import Stage
from gazeline.interact.view import page
from gazeline.personal.profile import Profile
from gazeline.study.outside import OutsideTracker
from gazeline.tracking.tracker import Tracker

VIEWING_DISTANCE_MM = 600.0
Gate = tuple[float, bool] | None
"""A calibration's score and whether it passed; None for a system without one."""


class System:
    calibrates_for_each_grid = False
    tracker: Tracker | None = None
    """The one that it needs, if that is not the study's own."""

    def prepare(self, stage: Stage, grid: int) -> Flow[Gate]:
        yield page()
        return None

    def marker(self, moment: Moment) -> Point | None:
        raise NotImplementedError


class Calibrated(System):
    """Gazeline as the pointer uses it. A profile made here stays in memory."""

    def __init__(self, profile: Profile | None) -> None:
        self.profile = profile

    def prepare(self, stage: Stage, grid: int) -> Flow[Gate]:
        stage.tracker.use(self.profile)
        if self.profile:
            return None
        result = None
        while result is None:
            result = yield from calibrate(stage)
        self.profile = stage.tracker.profile
        return round(result.accuracy_deg, 2), True

    def marker(self, moment: Moment) -> Point | None:
        return moment.point


class Uncalibrated(System):
    """No profile and no filter: with an I2DNet model, the paper's tracker."""

    def __init__(self, tracker: Tracker) -> None:
        self.tracker = tracker

    def prepare(self, stage: Stage, grid: int) -> Flow[Gate]:
        stage.tracker.use(None)
        yield from position(stage)
        return None

    def marker(self, moment: Moment) -> Point | None:
        return moment.tick.sample.screen_px


class RealMouse(System):
    def marker(self, moment: Moment) -> Point | None:
        return moment.cursor


class Outside(System):
    """Angles are taken to start 60 cm in front of the screen's centre."""

    def __init__(self, tracker: OutsideTracker) -> None:
        self._tracker = tracker

    def prepare(self, stage: Stage, grid: int) -> Flow[Gate]:
        self._screen = screen = stage.screen
        self._eyes_mm = (
            screen.in_camera(np.array(stage.whole.centre))
            - VIEWING_DISTANCE_MM * screen.rotation[:, 2]
        )
        waiting = page("Waiting for the tracker", f"UDP port {self._tracker.port}")
        while self.marker((yield waiting)) is None:
            pass
        return None

    def marker(self, moment: Moment) -> Point | None:
        if point := self._tracker.point_px():
            return point
        angles = self._tracker.gaze_deg()
        hit = (
            self._screen.intersect(self._eyes_mm, direction_from_angles(np.radians(angles)))
            if angles
            else None
        )
        return None if hit is None else (float(hit[0]), float(hit[1]))
