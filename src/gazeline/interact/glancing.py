"""Quick glances at small things that stand far apart."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from gazeline.core.points import Point
from gazeline.interact.flow import Flow, Moment
from gazeline.interact.stage import Stage
from gazeline.interact.view import View

REACH_SCATTERS = 2.7
"""It takes in 97% of a person's looks."""
MOST_REACH_OF_HEIGHT = 0.28
"""Any more, and looking around would pass for a glance."""
SECOND_TRY_REACHES = 1.5


def reach_px(stage: Stage) -> float:
    """How far from a thing the gaze may fall, and still be taken for a look at it."""
    own = stage.px(REACH_SCATTERS * stage.drift.scatter_mm)
    return min(own, MOST_REACH_OF_HEIGHT * min(stage.screen.size_px))


@dataclass(frozen=True)
class Glance:
    key: str | None
    """None if the eyes did something else."""
    moment: Moment


def glance(
    stage: Stage, view: View, places: Mapping[str, Point], before: Moment, hold_s: float = 0.0
) -> Flow[Glance]:
    """The very next look, in time, must be at one of the places. One near miss may try again."""
    settings, reach = stage.settings, reach_px(stage)
    hold_s = max(hold_s, settings.glance_s)
    moment, due_s = before, before.time_s + settings.reaction_s
    last_s = due_s + 2 * settings.reaction_s + hold_s
    missed: int | None = None
    while moment.time_s < min(due_s, last_s):
        seen_s = moment.time_s
        moment = yield view
        if not (moment.point and moment.stay):
            due_s += moment.time_s - seen_s  # a blink
            continue
        if before.stay and moment.stay.number == before.stay.number:
            continue
        away = {key: math.dist(place, moment.point) for key, place in places.items()}
        key = min(away, key=away.__getitem__)
        if away[key] <= reach:
            if moment.stay.for_s >= hold_s:
                return Glance(key, moment)
            due_s = max(due_s, moment.time_s + hold_s)
        elif moment.stay.for_s >= settings.glance_s and moment.stay.number != missed:
            if missed is not None or away[key] > SECOND_TRY_REACHES * reach:
                break
            missed, due_s = moment.stay.number, moment.time_s + 1.4 * settings.reaction_s
    return Glance(None, moment)
