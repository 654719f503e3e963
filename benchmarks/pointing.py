"""The pointer in a closed loop with the replay user, on simulated time.

python benchmarks/pointing.py
"""

import argparse
import json
import time
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from people import TWIN, UNSEEN, person
from replay import ReplayUser

from gazeline import Tracker
from gazeline.core.points import Point
from gazeline.desktop.mouse import Mouse, Placement
from gazeline.interact.senses import Senses
from gazeline.interact.settings import Settings
from gazeline.interact.stage import Stage
from gazeline.interact.view import Backdrop, View
from gazeline.pointer import clicking
from gazeline.pointer.controller import Controller
from gazeline.tracking.live import LiveTracking

FIRST_TRY_S = 2.4


@dataclass
class Desk:
    """A back end that only takes notes."""

    at: Point = (0, 0)
    events: list[tuple] = field(default_factory=list)

    def position(self) -> Point:
        return self.at

    def move(self, x: float, y: float) -> None:
        self.at = x, y

    def button(self, which: str, down: bool) -> None:
        self.events.append(("down" if down else "up", self.at))

    def click(self, which: str, count: int) -> None:
        self.events.append((which if count == 1 else "double", self.at))

    def scroll(self, steps_down: int) -> None:
        self.events.append(("scroll", steps_down))


class Rig:
    """A replay user who has been through the first run's calibration."""

    def __init__(self, name: str, rate_hz: float = 15, reserved: Iterable[int] = ()) -> None:
        self.user = ReplayUser(person(name), rate_hz)
        self.user.reserved.update(reserved)
        self.desk = Desk()
        self.stage = Stage(Tracker(self.user.person.setup, model=TWIN), Settings(learn=False))
        size_px = self.stage.screen.size_px
        self.mouse = Mouse(self.desk, Placement((0, 0), size_px), size_px)
        self.live = LiveTracking(self.stage.tracker, self.user)
        self.controller = Controller(self.stage, self.mouse)
        self.delays_s = []
        self.user.calibrating = True
        while (view := self.step()).find(Backdrop):
            self.user.choose(view, "")
        self.user.calibrating, self.calibration_s = False, self.user.time_s

    def step(self) -> View:
        frame = self.user.frame()
        start_s = time.perf_counter()
        tick = self.live.step(frame)
        view = self.controller.step(tick) if tick else View()
        self.delays_s.append(time.perf_counter() - start_s)
        return view

    def click(self, still: int, size_mm: float, first_try: bool) -> tuple[str, float]:
        """Arms one click, and aims at a square around the still's true target."""
        user = self.user
        target = tuple(self.user.person.targets_px[still])
        senses = Senses(self.stage)
        flow = clicking.click_once(self.stage, self.mouse)
        view, start_s = next(flow), user.time_s
        self.desk.events.clear()
        user.look_at(target, "aim", still=still)
        try:
            while not (first_try and user.time_s - start_s > FIRST_TRY_S):
                if (tick := self.live.step(user.frame())) and (moment := senses.take(tick)):
                    view = flow.send(moment)
                user.aim_at(view, target)
        except StopIteration:
            if self.desk.events:
                miss_mm = np.abs(np.subtract(self.desk.events[0][1], target)).max() / self.stage.px(
                    1
                )
                return "hit" if miss_mm <= size_mm / 2 else "wrong", user.time_s - start_s
        return "timeout", user.time_s - start_s

    def trials(self, count: int, fine: str, size_mm: float) -> dict[str, float]:
        self.stage.settings = Settings(fine=fine, learn=False)
        rng = np.random.default_rng(1)
        outcomes = []
        targets_px = self.user.person.targets_px
        for _ in range(count):
            free = self.user.free_stills()
            still = int(rng.choice(free))
            # It starts, as after the menu, with the eyes somewhere else.
            away = free[
                np.linalg.norm(targets_px[free] - targets_px[still], axis=1) > self.stage.px(80)
            ]
            self.user.look_at(tuple(targets_px[rng.choice(away)]), "away")
            for _ in range(round(0.35 * self.user.rate_hz)):
                self.live.step(self.user.frame())
            outcomes.append(self.click(still, size_mm, first_try=fine == "off"))
        kinds = [kind for kind, _ in outcomes]
        hit_s = [took for kind, took in outcomes if kind == "hit"]
        return {
            **{kind: kinds.count(kind) / count for kind in ("hit", "wrong", "timeout")},
            "hit_s": round(float(np.mean(hit_s)), 1),
        }

    def look_around(self, duration_s: float) -> int:
        """Clicks while the eyes wander, resting from 0.3 to 2.5 s in each place."""
        rng = np.random.default_rng(2)
        end_s = self.user.time_s + duration_s
        self.stage.settings = Settings()
        self.desk.events.clear()
        while self.user.time_s < end_s:
            self.user.show(int(rng.choice(self.user.free_stills())))
            for _ in range(round(rng.uniform(0.3, 2.5) * self.user.rate_hz)):
                self.step()
        return len(self.desk.events)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=150)
    parser.add_argument("--calibrations", type=int, default=3)
    parser.add_argument("--minutes", type=float, default=10)
    options = parser.parse_args()
    for name in UNSEEN:
        # Hits depend on the luck of one calibration, so there are several, on different stills.
        reserved: set[int] = set()
        direct = []
        for _ in range(options.calibrations):
            rig = Rig(name, reserved=reserved)
            reserved = rig.user.reserved
            direct.append(rig.trials(options.trials, "off", 60))
        result = {
            "person": name,
            "first_run_s": round(rig.calibration_s),
            "6 cm, directly": direct,
            "1 cm, with zoom": rig.trials(options.trials, "zoom", 10),
            "clicks_while_looking_around": rig.look_around(60 * options.minutes),
            "delay_95_ms": round(1000 * float(np.percentile(rig.delays_s, 95)), 1),
        }
        print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
