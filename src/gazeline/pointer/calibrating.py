"""Calibration and recentring that need no hands. A failed try leaves the old profile as it was."""

import math
import random

import numpy as np

from gazeline.geometry.screen import GRID
from gazeline.personal.fit_watch import SMALL_SHIFT_DEG
from gazeline.personal.fitting import astray, fit_profile
from gazeline.personal.looks import Look
from gazeline.personal.profile import Profile
from gazeline.pointer.checking import Check, check, measure
from gazeline.pointer.flow import Flow, Stage, wait
from gazeline.pointer.positioning import position
from gazeline.pointer.targets import looks_at, pursuit, steady_look
from gazeline.pointer.view import View

FEWEST_LOOKS = 8
USABLE_DEG = 5.0
USELESS_DEG = 6.5
"""With such an error the menu is out of reach, so keeping the profile would strand the user."""
NOBODY_S = 30.0
RESULT_SHOWN_S = 4.0
WINDING_GRID = [GRID[n] for n in (0, 1, 2, 3, 7, 6, 5, 4, 8, 9, 10, 11)]
CONFIRMING_POINTS = [(0.2, 0.3), (0.8, 0.3), (0.2, 0.7), (0.8, 0.7)]


def grid_looks(stage: Stage) -> Flow[list[Look]]:
    """Points at which the eyes plainly looked elsewhere get a second showing."""
    looks = yield from looks_at(stage, [stage.at(point) for point in WINDING_GRID])
    wrong = astray(list(looks.values()), stage.tracker.reader) if looks else {}
    looks |= yield from looks_at(
        stage, [point for point, look in looks.items() if look in wrong], 1
    )
    return list(looks.values())


def calibrate(stage: Stage, method: str | None = None, moving: bool = False) -> Flow[Check | None]:
    """The check of the new profile, or None if there is none to keep."""
    tracker, before = stage.tracker, stage.tracker.profile
    kept = False

    def fit(looks: list[Look], lag_s: float | None) -> Profile:
        named = {look: f"look {number}" for number, look in enumerate(looks, 1)}
        return fit_profile(
            named, tracker.setup, tracker.reader, method, tracker.mirrored, lag_s=lag_s
        )

    try:
        tracker.use(None)
        tracker.gathering = True
        if not (yield from position(stage, NOBODY_S if before else math.inf)):
            return None
        yield from wait(
            View(backdrop=True, title="Follow the dot" if moving else "Look at each dot"), 2
        )
        looks, lag_s = (
            (yield from pursuit(stage)) if moving else ((yield from grid_looks(stage)), None)
        )
        result = None
        if len(looks) >= FEWEST_LOOKS:
            tracker.use(fit(looks, lag_s))
            result = yield from check(stage)
        if result is None or result.accuracy_deg > USELESS_DEG:
            yield from wait(
                View(backdrop=True, title="The eyes could not be followed"), RESULT_SHOWN_S
            )
            return None
        if before and result.accuracy_deg > USABLE_DEG:
            tracker.use(before)
            if (
                measure(stage, [point for point, _ in result.misses], result.looks).accuracy_deg
                < result.accuracy_deg
            ):
                yield from wait(
                    result.view("The earlier calibration is better, so it stays."), RESULT_SHOWN_S
                )
                return None
        made = fit(looks + result.looks, lag_s)  # once scored, the check's looks may help too
        tracker.use(made)
        stage.keep(made, True)
        kept = True
        text = (
            "That is poor. More light, or sitting closer, may help."
            if result.accuracy_deg > USABLE_DEG
            else "Saved."
        )
        yield from wait(result.view(text), RESULT_SHOWN_S)
        return result
    finally:
        if not kept:
            tracker.use(before)


def recentre(stage: Stage) -> Flow[bool]:
    """One look at the centre, kept only if a look at a fresh target shows the same shift."""
    tracker, centre = stage.tracker, stage.at((0.5, 0.5))
    assert tracker.correction
    first = yield from steady_look(tracker, centre, "Look at the dot")
    for point in map(stage.at, random.sample(CONFIRMING_POINTS, 2)) if first else ():
        second = yield from steady_look(tracker, point)
        if not (first and second):
            break
        apart = tracker.correction.miss_rad(first) - tracker.correction.miss_rad(second)
        if np.degrees(np.linalg.norm(apart)) < SMALL_SHIFT_DEG:
            tracker.recentre_on(first, second)
            assert tracker.profile
            stage.keep(tracker.profile, False)
            yield from wait(View(banner="Recentred."), 1)
            return True
    yield from wait(View(banner="That was not confirmed, so nothing has changed."), 2)
    return False
