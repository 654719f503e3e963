"""The replay user's habits without its pixels: each look lands with a made-up error."""

from collections import deque
from pathlib import Path

import numpy as np
from helpers import looking_at, tick_of
from replay import LIFELIKE, RETRY_S, Eyes
from rig import Rig

from gazeline import Tracker
from gazeline.interact.drift import RAYLEIGH_MEAN, Drift
from gazeline.interact.settings import Settings
from gazeline.interact.stage import Stage

PROFILE = Path(__file__).parent / "fixtures/version-1.profile"


class MadeUpEyes(Eyes):
    def __init__(self, scatter_mm, habits, seed, rate_hz):
        super().__init__(1280 / 286.5, rate_hz, habits, seed)
        self.scatter_mm, self.seen = scatter_mm, np.array([640.0, 400.0])

    def land(self, point):
        heavy_tailed = self.rng.normal(0, 0.87, 2) / np.sqrt(self.rng.chisquare(8) / 8)
        self.seen = point + heavy_tailed * self.scatter_mm * self.px_per_mm


class PursuingEyes(MadeUpEyes):
    """As live eyes do: they glide after a moving target, and keep their error as they go."""

    LAG_S = 0.2

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self._trail, self._error = deque(), np.zeros(2)

    def land(self, point):
        super().land(point)
        self._error = self.seen - self._wanted

    def look_at(self, point, why=None, retry_s=RETRY_S):
        if why != "aim" or why != self._why or self.due_s is not None:
            self._trail.clear()
            return super().look_at(point, why, retry_s)
        self._trail.append((self.time_s, point))
        while self._trail[0][0] <= self.time_s - self.LAG_S:
            self.seen = self._trail.popleft()[1] + self._error


def made_up_stage(scatter_mm=15, **settings):
    stage = Stage(Tracker(profile=PROFILE), Settings(**settings))
    stage._drift = Drift(scatter_mm * RAYLEIGH_MEAN)
    return stage


class MadeUpRig(Rig):
    def __init__(
        self, scatter_mm=15, habits=LIFELIKE, seed=0, rate_hz=30, kind=MadeUpEyes, **settings
    ):
        eyes = kind(scatter_mm, habits, seed, rate_hz)
        super().__init__(eyes, made_up_stage(scatter_mm, **settings))

    def tick(self):
        is_blinking = self.eyes.advance()
        jitter = self.eyes.rng.normal(0, 8, 2)
        point = None if is_blinking else tuple((self.eyes.seen + jitter).tolist())
        return tick_of(looking_at(self.eyes.time_s, point))
