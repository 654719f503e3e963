"""Shows targets, and gathers the looks at them."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from gazeline.core.arrays import Array
from gazeline.core.points import Point
from gazeline.interact.flow import Flow
from gazeline.interact.stage import Stage
from gazeline.interact.view import Target, page
from gazeline.personal import timing
from gazeline.personal.looks import MAX_GLIMPSES, Glimpse, Look, spread
from gazeline.tracking.sample import Sample

REACTION_S, SLOWEST_REACTION_S = 0.8, 2.0
STEADY_S, GIVE_UP_S = 0.9, 5.0
STEADY_RAD = math.radians(2.5)
FEWEST_FRAMES = 4
ROUNDS = 3
PURSUIT_S = 30.0
PURSUIT_STEP_S = 0.06


class Start:
    """Where the gaze was when a dot appeared."""

    def __init__(self) -> None:
        self.has_moved = False
        self._gaze_rad: tuple[float, float] | None = None

    def is_left(self, sample: Sample) -> bool:
        """True once, as the gaze sets out."""
        if self.has_moved or sample.gaze_rad is None or sample.lids_moving:
            return False
        self._gaze_rad = self._gaze_rad or sample.gaze_rad
        self.has_moved = math.dist(self._gaze_rad, sample.gaze_rad) > STEADY_RAD
        return self.has_moved


def steady_look(stage: Stage, point: Point, text: str = "") -> Flow[Look | None]:
    """The target stays until the gaze has been steady on it; None if that does not happen."""
    frames: deque[tuple[float, Glimpse, Array]] = deque()
    moment = yield page(text=text).plus(Target(point))
    start_s, pace, start = moment.time_s, stage.settings.pace, Start()
    while (waited_s := moment.time_s - start_s) < GIVE_UP_S * pace:
        if start.is_left(moment.tick.sample):
            stage.reactions_s.append(waited_s)
        # Eyes that have not moved may be on the dot already, or may be slow.
        is_due = waited_s >= (REACTION_S if start.has_moved else SLOWEST_REACTION_S) * pace
        seen = moment.tick.glimpse() if is_due else None
        if seen:
            if frames and not is_alike(seen, frames[0][1]):
                frames.clear()
            frames.append((moment.time_s, seen, np.array(moment.tick.sample.gaze_rad)))
            while drifting([gaze for _, _, gaze in frames]):
                frames.popleft()
        steady_s = frames[-1][0] - frames[0][0] if frames else 0
        if steady_s >= STEADY_S and len(frames) >= FEWEST_FRAMES:
            glimpses = spread([seen for _, seen, _ in frames], MAX_GLIMPSES)
            return stage.tracker.look_at(point, *glimpses)
        moment = yield page(text=text).plus(Target(point, steady_s / STEADY_S))
    return None


def is_alike(first: Glimpse, second: Glimpse) -> bool:
    """A look is one person's, with the same eyes throughout."""
    return first.person == second.person and bool((first.usable == second.usable).all())


def drifting(gazes_rad: Sequence[Array]) -> bool:
    """Whether the start and the end differ, beyond what a noisy camera explains."""
    if len(gazes_rad) < FEWEST_FRAMES:
        return False
    third = max(2, len(gazes_rad) // 3)
    noise = np.median(np.linalg.norm(np.diff(gazes_rad, axis=0), axis=1))
    apart = np.linalg.norm(np.mean(gazes_rad[:third], axis=0) - np.mean(gazes_rad[-third:], axis=0))
    return bool(apart > max(STEADY_RAD, noise))


def looks_at(
    stage: Stage, points: Sequence[Point], rounds: int = ROUNDS
) -> Flow[dict[Point, Look]]:
    """Points that fail are shown again at the end. It stops after four failures in a row."""
    looks: dict[Point, Look] = {}
    failures = 0
    for _ in range(rounds):
        for point in [point for point in points if point not in looks]:
            look = yield from steady_look(stage, point)
            failures = 0 if look else failures + 1
            if look:
                looks[point] = look
                stage.signal()
            if failures == 4:
                return looks
    return looks


def pursuit_path(time_s: float) -> Point:
    """A Lissajous figure from the centre, slow enough for the eyes to follow smoothly."""
    turn = math.tau * time_s / PURSUIT_S
    return 0.5 + 0.43 * math.sin(2 * turn), 0.5 + 0.41 * math.sin(3 * turn)


def pursuit(stage: Stage) -> Flow[tuple[list[Look], float | None]]:
    """Looks at a moving target, and the eyes' lag behind it."""
    rows: list[tuple[float, ...]] = []
    glimpses: list[Glimpse] = []
    moment = yield page().plus(Target(stage.at(pursuit_path(0))))
    start_s, due_s = moment.time_s + 1, 0.0
    while moment.time_s - start_s < PURSUIT_S:
        time_s, sample = moment.time_s - start_s, moment.tick.sample
        seen = moment.tick.glimpse() if time_s >= due_s else None
        if seen and sample.origin_mm and sample.gaze_rad:
            rows.append((time_s, *sample.origin_mm, *sample.gaze_rad))
            glimpses.append(seen)
            due_s = time_s + PURSUIT_STEP_S
        moment = yield page().plus(Target(stage.at(pursuit_path(max(time_s, 0)))))
    if not rows:
        return [], None
    values = np.array(rows)
    listed_s = np.arange(0, PURSUIT_S, 0.05)
    trace = timing.Trace(values[:, 0], values[:, 1:4], values[:, 4:])
    path_mm = stage.screen.in_camera(np.array([stage.at(pursuit_path(t)) for t in listed_s]))
    aligned = timing.align(trace, listed_s, path_mm)
    targets_mm, lag_s = aligned.targets_mm, aligned.lag_s
    chosen = timing.frames_of_looks(trace, targets_mm)
    numbered = dict(enumerate(glimpses))
    return [timing.look_of(frames, numbered, targets_mm) for frames in chosen], lag_s
