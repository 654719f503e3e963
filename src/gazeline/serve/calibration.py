"""A calibration or a check that a client drives: `begin`, `show` for each target, then `finish`.

The client's thread gives the commands and keeps time. The tracking thread adds the frames, and
alone changes the tracker.
"""

import logging
import math
import threading
from contextlib import ExitStack
from dataclasses import dataclass, field, replace

import numpy as np

from gazeline.core.errors import GazelineError
from gazeline.core.points import Point
from gazeline.face.track import USER
from gazeline.model.reader import Reader
from gazeline.model.runtime import Model
from gazeline.personal.accuracy import CHECK_REACH, Accuracy, accuracy_of
from gazeline.personal.correction import Correction
from gazeline.personal.looks import Glimpse, Look, spread, steadiest
from gazeline.personal.plausibility import fault_of
from gazeline.personal.profile import Profile
from gazeline.tracking.observation import Tick
from gazeline.tracking.tracker import Tracker

log = logging.getLogger(__name__)
MAX_FRAMES_A_TARGET = 120


@dataclass(kw_only=True)
class Target:
    point_px: Point
    from_s: float
    until_s: float
    glimpses: list[Glimpse] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Outcome:
    profile: Profile | None = None
    """None if it failed, and nothing has changed."""
    reason: str = ""
    """Why it failed."""
    estimates_px: list[Point | None] = field(default_factory=list)
    """For each target, where a fit to the others puts the gaze."""
    error_px: float = 0.0


class Calibration:
    def __init__(self, tracker: Tracker) -> None:
        self._tracker, self._lock = tracker, threading.Lock()
        self._setup = tracker.setup_for_calibration
        self._targets: list[Target] | None = None
        self._gathering: ExitStack | None = None
        self._made: Profile | None = None
        self._is_check = False

    def begin(self, is_check: bool = False) -> None:
        """The largest face in view is calibrated, and becomes the user. A check is the user's."""
        with self._lock:
            self._targets, self._is_check = [], is_check

    def show(self, point_px: Point, from_s: float, until_s: float) -> None:
        """The eyes are on the point between these times of `time.perf_counter()`."""
        with self._lock:
            if self._targets is None:
                raise GazelineError("No calibration has begun.")
            self._targets.append(Target(point_px=point_px, from_s=from_s, until_s=until_s))

    def cancel(self) -> None:
        with self._lock:
            self._targets = None

    def finish(self, worst_deg: float = math.inf) -> Outcome:
        """Fits on the caller's thread. The tracker takes the profile after its next frame."""
        with self._lock:
            run = self._targets
            targets = [replace(target, glimpses=list(target.glimpses)) for target in run or []]
        outcome = self._fit(targets, worst_deg)
        with self._lock:
            if self._targets is run:  # neither cancelled nor begun again meanwhile
                self._targets, self._made = None, outcome.profile
        return outcome

    def measure(self) -> Accuracy | None:
        """Ends a check. None if the user's eyes were seen at half of the points or fewer."""
        with self._lock:
            targets, self._targets = self._targets or [], None
            profile, screen = self._tracker.profile, self._tracker.screen
        looks = []
        for target in targets:
            if own := [seen for seen in target.glimpses if seen.person == USER]:
                looks.append(self._tracker.look_at(target.point_px, *steadiest(own, CHECK_REACH)))
        if profile is None or 2 * len(looks) <= len(targets):
            return None
        correction = Correction(profile.looks, profile.method, self._own_reader())
        return accuracy_of(correction, screen, looks)

    def see(self, tick: Tick) -> Profile | None:
        """On the tracking thread. Gives a new profile, once, as the tracker takes it."""
        with self._lock:
            made, self._made = self._made, None
            is_calibrating = self._targets is not None and not self._is_check
            if self._gathering and (made or not is_calibrating):
                self._gathering.close()
                self._gathering = None
            if made:
                self._tracker.use(made)
            if is_calibrating and self._gathering is None:
                self._gathering = ExitStack()
                self._gathering.enter_context(self._tracker.calibrating(meet_anew=True))
            elif self._targets:
                self._gather(self._targets, tick)
        return made

    def _gather(self, targets: list[Target], tick: Tick) -> None:
        for target in targets:
            has_room = len(target.glimpses) < MAX_FRAMES_A_TARGET
            if target.from_s <= tick.time_s < target.until_s and has_room:
                target.glimpses += filter(None, [tick.glimpse()])

    def _own_reader(self) -> Reader:
        """The tracker's is in use."""
        return Reader(Model(self._tracker.model.path))

    def _fit(self, targets: list[Target], worst_deg: float) -> Outcome:
        screen = self._setup.known_screen()
        assert screen
        reader = self._own_reader()
        looks = {
            Look(steadiest(spread(t.glimpses, 30)), screen.in_camera(np.array(t.point_px))): number
            for number, t in enumerate(targets)
            if t.glimpses
        }
        estimates_px: list[Point | None] = [None] * len(targets)
        try:
            if 2 * len(looks) <= len(targets):
                raise GazelineError("the eyes were seen at too few points.")
            if fault := fault_of(list(looks), screen):
                raise GazelineError(fault)
            named = {look: f"point {number + 1}" for look, number in looks.items()}
            profile = self._tracker.profile_from(named, reader=reader)
            if (error_deg := profile.quality.error_deg or 0) > worst_deg:
                raise GazelineError(f"the eyes missed the dots by {error_deg:.0f}°.")
        except GazelineError as error:
            log.warning("The calibration failed, and nothing changed: %s", error)
            return Outcome(reason=str(error), estimates_px=estimates_px)
        misses_rad = Correction(profile.looks, profile.method, reader).left_out_rad()
        for look, miss_rad in zip(profile.looks, misses_rad, strict=True):
            estimates_px[looks[look]] = look.landing_px(miss_rad, screen)
        errors_px = [
            math.dist(estimate, target.point_px)
            for estimate, target in zip(estimates_px, targets, strict=True)
            if estimate
        ]
        log.info("%s", profile.quality.summary())
        error_px = float(np.mean(errors_px or [0]))
        return Outcome(profile=profile, estimates_px=estimates_px, error_px=error_px)
