"""A calibration that a client drives. The server keeps time; the tracking thread adds frames."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gazeline.errors import GazelineError
from gazeline.model.reader import Reader
from gazeline.model.runtime import Model
from gazeline.personal.correction import Correction
from gazeline.personal.fitting import fit_profile
from gazeline.personal.looks import Glimpse, Look, spread, steadiest
from gazeline.personal.profile import Profile
from gazeline.tracker import Tracker

log = logging.getLogger(__name__)
Fraction = tuple[float, float]
DEFAULT_POINTS = [(0.5, 0.5), (0.85, 0.15), (0.85, 0.85), (0.15, 0.85), (0.15, 0.15)]
MAX_POINTS = 50
MAX_FRAMES_A_POINT = 120


@dataclass
class Plan:
    """What clients have asked for."""

    points: list[Fraction] = field(default_factory=lambda: list(DEFAULT_POINTS))
    delay_s: float = 0.5
    timeout_s: float = 1.25


@dataclass(frozen=True)
class Outcome:
    profile: Profile | None
    estimates: list[Fraction | None]
    """For each point, where a fit to the other points puts the gaze."""
    error_px: float


class Run:
    """PsychoPy draws on its own timer, so each point gets exactly the delay and the timeout."""

    def __init__(self, plan: Plan) -> None:
        self.points = list(plan.points)
        self.start_s = time.perf_counter()
        self.delay_s, self.period_s = plan.delay_s, plan.delay_s + plan.timeout_s
        self._glimpses: list[list[Glimpse]] = [[] for _ in self.points]

    def see(self, time_s: float, glimpse: Callable[[], Glimpse | None]) -> None:
        point, into_s = divmod(time_s - self.start_s, self.period_s)
        if 0 <= point < len(self.points) and into_s >= self.delay_s:
            kept = self._glimpses[int(point)]
            if len(kept) < MAX_FRAMES_A_POINT and (seen := glimpse()):
                kept.append(seen)

    def outcome(self, tracker: Tracker) -> Outcome:
        """Runs beside the tracking, so it opens the model anew."""
        screen = tracker.screen
        reader = Reader(Model(tracker.model.path))
        assert screen
        looks = {
            number: Look(
                steadiest(spread(seen, 30)), screen.in_camera(np.multiply(point, screen.size_px))
            )
            for number, (point, seen) in enumerate(zip(self.points, self._glimpses, strict=True))
            if seen
        }
        estimates: list[Fraction | None] = [None] * len(self.points)
        try:
            if 2 * len(looks) <= len(self.points):
                raise GazelineError("the eyes were seen at too few points.")
            named = {look: f"point {number + 1}" for number, look in looks.items()}
            profile = fit_profile(named, tracker.setup, reader, mirrored=tracker.mirrored)
        except GazelineError as error:
            log.warning("The calibration failed, and nothing changed: %s", error)
            return Outcome(None, estimates, 0.0)
        errors_px: list[Any] = []
        misses = Correction(profile.looks, profile.method, reader).left_out_rad()
        for look, miss in zip(profile.looks, misses, strict=True):
            number = next(n for n, listed in looks.items() if listed.target_mm is look.target_mm)
            view = look.pose.view
            point = screen.intersect(view.centre_mm, view.direction(look.truth_rad - miss))
            if point is not None:
                estimates[number] = tuple((point / screen.size_px).tolist())
                errors_px.append(
                    np.linalg.norm(point - np.multiply(self.points[number], screen.size_px))
                )
        log.info("%s", profile.quality.summary())
        return Outcome(profile, estimates, float(np.mean(errors_px or [0])))
