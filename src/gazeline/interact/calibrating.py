"""Calibration and recentring that need no hands. A failed try leaves the old profile as it was."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace
from statistics import median

import numpy as np
from msgspec.structs import replace as changed

from gazeline.face.track import USER
from gazeline.geometry.screen import WINDING_GRID
from gazeline.interact.checking import Check, check, measure
from gazeline.interact.choosing import confirm
from gazeline.interact.flow import Flow, wait
from gazeline.interact.positioning import position
from gazeline.interact.settings import DWELLS_S
from gazeline.interact.stage import Stage
from gazeline.interact.targets import looks_at, pursuit, steady_look
from gazeline.interact.view import Banner, View, page
from gazeline.personal.correction import Correction
from gazeline.personal.fit_watch import SMALL_SHIFT_DEG
from gazeline.personal.fitting import astray
from gazeline.personal.looks import Look
from gazeline.personal.plausibility import is_mirrored
from gazeline.personal.profile import Profile
from gazeline.personal.quality import USELESS_DEG

FEWEST_LOOKS = 8
USABLE_DEG = 5.0
NOBODY_S = 30.0
RESULT_SHOWN_S = 4.0
CONFIRMING_POINTS = [(0.2, 0.3), (0.8, 0.3), (0.2, 0.7), (0.8, 0.7)]
REACTION_MARGIN = 1.4
"""Of the slowest reactions over the usual one."""
ADVICE = "More light, or sitting closer, may help."
FOR_A_GUEST = "This holds until the person who calibrated is back, and is not saved."


def grid_looks(stage: Stage) -> Flow[list[Look]]:
    """Points at which the eyes plainly looked elsewhere get a second showing."""
    looks = yield from looks_at(stage, [stage.at(point) for point in WINDING_GRID])
    wrong = astray(list(looks.values()), stage.tracker.reader) if looks else {}
    again = [point for point, look in looks.items() if look in wrong]
    looks |= yield from looks_at(stage, again, rounds=1)
    return list(looks.values())


def of_one_face(looks: Sequence[Look]) -> list[Look]:
    """The user's, if most are theirs, or else the rest."""
    users = [look for look in looks if look.person == USER]
    return users if 2 * len(users) > len(looks) else [look for look in looks if look not in users]


def gather(stage: Stage, moving: bool) -> Flow[tuple[list[Look], float | None]]:
    yield from wait(
        page("Follow the dot" if moving else "Look at each dot"), 2 * stage.settings.pace
    )
    if moving:
        return (yield from pursuit(stage))
    return (yield from grid_looks(stage)), None


def calibrate(stage: Stage, method: str | None = None, moving: bool = False) -> Flow[Check | None]:
    """The check of the new profile, or None if there is none to keep. A weak one is offered again.

    Where there is a profile, only its owner's face replaces it. Another's is a guest's.
    """
    kept = result = yield from calibrate_once(stage, method, moving)
    while result and (result.weak_mm or result.accuracy_deg > USABLE_DEG):
        if not (yield from confirm(stage, "Calibrate again?", ADVICE)):
            break
        result = yield from calibrate_once(stage, method, moving)
        kept = result or kept
    return kept


def calibrate_once(stage: Stage, method: str | None, moving: bool) -> Flow[Check | None]:
    tracker, before, earlier = stage.tracker, stage.tracker.profile, stage.tracker.correction
    setup, lag_s, result = tracker.setup_for_calibration, None, None

    def fit(looks: Sequence[Look]) -> Profile:
        named = {look: f"look {number}" for number, look in enumerate(looks, 1)}
        return tracker.profile_from(named, method, lag_s=lag_s)

    stage.reactions_s.clear()
    is_comparable = before is not None and tracker.setup == setup
    with tracker.calibrating(meet_anew=before is None):
        if not (yield from position(stage, NOBODY_S if before else math.inf)):
            return None
        looks, lag_s = yield from gather(stage, moving)
        if before is None and is_mirrored(looks):
            tracker.mirrored = not tracker.mirrored
            yield from wait(page("Once more", "The camera's picture was a mirror image."), 3)
            looks, lag_s = yield from gather(stage, moving)
        if len(looks) >= FEWEST_LOOKS:
            trial = fit(looks)
            correction = Correction(trial.looks, trial.method, tracker.reader)
            result = yield from check(stage, correction)
            if result and result.weak_mm and result.accuracy_deg <= USELESS_DEG:
                result = yield from look_again(stage, correction, result)
        if result is None or result.accuracy_deg > USELESS_DEG:
            yield from wait(page("The eyes could not be followed"), RESULT_SHOWN_S)
            return None
        if earlier and is_comparable and is_outdone(result, earlier, stage):
            view = result.view("The earlier calibration is better, so it stays.")
            yield from wait(view, RESULT_SHOWN_S)
            return None
    looks += result.looks.values()  # once scored, the check's looks may help too
    if before is None:
        tracker.use(fit(looks))
    else:
        own = of_one_face(looks)
        tracker.use_for(own[-1].person, fit(own))
    stage.forget_drift()
    stage.keep_profile(is_new=True)
    if stage.may_suit_pace and not tracker.has_guest:
        suit_pace(stage)
    view = result.view(closing_words(result, tracker.has_guest))
    yield from wait(view, RESULT_SHOWN_S * stage.settings.pace)
    return result


def suit_pace(stage: Stage) -> None:
    """Lengthens the dwell for someone whose eyes were slow to reach the dots."""
    needed_s = REACTION_MARGIN * median(stage.reactions_s or [0])
    if needed_s > stage.settings.reaction_s:
        paced = [changed(stage.settings, dwell_s=dwell_s) for dwell_s in DWELLS_S]
        fitting = next((one for one in paced if one.reaction_s >= needed_s), paced[-1])
        if fitting.dwell_s > stage.settings.dwell_s:
            stage.change(fitting)


def look_again(stage: Stage, correction: Correction, result: Check) -> Flow[Check]:
    """A weak point may have been a lapse of attention. The accuracy stays that of the first try."""
    again = yield from looks_at(stage, list(result.weak_mm), rounds=1)
    second = measure(correction, stage.screen, result.looks | again)
    first = result.accuracy
    kept = changed(second.accuracy, accuracy_deg=first.accuracy_deg, accuracy_mm=first.accuracy_mm)
    return replace(second, accuracy=kept)


def is_outdone(result: Check, earlier: Correction, stage: Stage) -> bool:
    """Whether a poor new calibration does worse on its own check than the one before."""
    if result.accuracy_deg <= USABLE_DEG:
        return False
    return measure(earlier, stage.screen, result.looks).accuracy_deg < result.accuracy_deg


def closing_words(result: Check, is_guest: bool) -> str:
    if result.accuracy_deg > USABLE_DEG:
        return "That is poor."
    if result.weak_mm:
        return "Part of the screen will be hard to use."
    return FOR_A_GUEST if is_guest else "Saved."


def recentre(stage: Stage) -> Flow[bool]:
    """One look at the centre, kept only if a look at a fresh target shows the same shift."""
    tracker, correction = stage.tracker, stage.tracker.correction
    assert correction
    first = yield from steady_look(stage, stage.at((0.5, 0.5)), "Look at the dot")
    for fraction in random.sample(CONFIRMING_POINTS, 2) if first else ():
        second = yield from steady_look(stage, stage.at(fraction))
        if not (first and second and first.person == second.person):
            break
        apart_rad = correction.miss_rad(first) - correction.miss_rad(second)
        if np.degrees(np.linalg.norm(apart_rad)) < SMALL_SHIFT_DEG:
            tracker.recentre_on(first, second)
            stage.forget_drift()
            stage.keep_profile()
            if tracker.has_guest:
                yield from wait(View(Banner(f"Recentred. {FOR_A_GUEST}")), 3)
            else:
                yield from wait(View(Banner("Recentred.")), 1)
            return True
    yield from wait(View(Banner("That was not confirmed, so nothing has changed.")), 2)
    return False
