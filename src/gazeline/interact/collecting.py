"""Many looks all over the screen, in several postures, to train on."""

import random

from gazeline.interact.calibrating import NOBODY_S
from gazeline.interact.flow import Flow, wait
from gazeline.interact.positioning import position
from gazeline.interact.stage import Stage
from gazeline.interact.targets import steady_look
from gazeline.interact.view import page
from gazeline.personal.looks import Look

NOTICE_S, POSTURE_S = 10, 3
DOTS_A_POSTURE, MOST_FAILURES = 10, 6
POSTURES = [
    "Sit as you usually do",
    "Turn your head a little to the left",
    "Turn your head a little to the right",
    "Raise your chin a little",
    "Lower your chin a little",
    "Lean back",
]


def collect(stage: Stage, notice: str, dots: int, looks: list[Look]) -> Flow[bool]:
    """Fills `looks` as it goes, so that those before an interruption are kept."""
    yield from wait(page("What is stored", f"{notice} Esc stops."), NOTICE_S * stage.settings.pace)
    failures = 0
    with stage.tracker.calibrating(meet_anew=True):
        if not (yield from position(stage, NOBODY_S)):
            return False
        for number in range(dots):
            if number % DOTS_A_POSTURE == 0:
                posture = POSTURES[number // DOTS_A_POSTURE % len(POSTURES)]
                text = f"Then look at each dot. {dots - number} are left."
                yield from wait(page(posture, text), POSTURE_S * stage.settings.pace)
            point = stage.at((random.uniform(0.03, 0.97), random.uniform(0.04, 0.96)))
            look = yield from steady_look(stage, point)
            failures = 0 if look else failures + 1
            if failures == MOST_FAILURES:
                return False
            if look:
                looks.append(look)
    return True
