"""One continuous zoom, steered by the eyes as they follow the target.

The gaze's error is the same on the screen at any magnification, so on the desktop it shrinks.
"""

import math
from collections import deque
from dataclasses import replace

from gazeline.core.points import Point
from gazeline.interact.flow import Flow
from gazeline.interact.gate import is_near
from gazeline.interact.stage import Stage
from gazeline.interact.view import Box, Button, View, Zoom
from gazeline.signals.dwell import Dwell

# How it grows.
FINEST_MM = 0.75
"""The scatter that is left on the desktop in the end; a 5 mm target is six of them wide."""
OVERSHOOT = 1.1
GROWTH_PER_S = 2.1
"""Of the magnification's logarithm."""
ROOM_MM = 65.0
"""Between readings it grows until the scatter of the last would be this large on the screen."""
WARY_STEP = 2.0
"""It grows only by so much after a reading that is in doubt."""
SHOWN_WITHOUT_PICTURE = 1.3

# Where it carries the target.
GLIDE_MM, GLIDE_S = 55.0, 0.22
"""The target is carried at least so far, so that a mere stare is not taken for following it."""
INSIDE_MM = 85.0
NEAR_EDGE_SCATTERS, FROM_EDGE_MM, MOST_FROM_EDGE = 3.0, 135.0, 0.63
EARLY_FACTOR = 4.0
"""Past it, the desktop's edge no longer needs that room."""
BEYOND_DESKTOP_MM = 45.0
"""The widest margin that is ever shown around the desktop."""

# How the eyes are read.
EYES_LAG_S = 0.1
MOVED_MM, STILL_S = 10.0, 0.9
"""A reading is taken after such a move, or after so long without one."""
GLIDING_S = 0.12
"""Readings so close together are of eyes that still trail the target."""
AGREES_MM = 70.0
RIM_SCATTERS, MOST_RIM_MM = 2.6, 42.0

# When it gives up.
LEFT_BEHIND_MM, VOID_MM = 30.0, 28.0
"""A still gaze so far from the aim, or any so far beyond the desktop, is not following."""
PATIENCE_S, UNSEEN_S = 8.0, 1.5
CANCEL_MM = (26.0, 30.0)


def inner_box(stage: Stage) -> Box:
    """Places with room all round."""
    (width, height), inside = stage.screen.size_px, stage.px(INSIDE_MM)
    room = max(width - 2 * inside, 0.4 * width), max(height - 2 * inside, 0)
    return Box.around(stage.whole.centre, *room)


def goal_for(stage: Stage, start: Point) -> Point:
    """Where on the screen the target is carried to."""
    width, height = stage.screen.size_px
    x = start[0] + math.copysign(stage.px(GLIDE_MM), width / 2 - start[0])
    goal = list(inner_box(stage).nearest((x, start[1])))
    # A gaze falls short of an edge, so what lies between the two needs more room.
    near, far = stage.px(NEAR_EDGE_SCATTERS * stage.drift.scatter_mm), stage.px(FROM_EDGE_MM)
    for n, side in enumerate((width, height)):
        if start[n] < near:
            goal[n] = min(far, MOST_FROM_EDGE * side)
        elif start[n] > side - near:
            goal[n] = side - min(far, MOST_FROM_EDGE * side)
    return goal[0], goal[1]


class Approach:
    """Each move of the eyes is a reading of where the target is, and the zoom turns to it."""

    def __init__(self, stage: Stage, start: Point, time_s: float) -> None:
        self.zoom = Zoom(centre=start, at=start, factor=1.0)
        self.has_arrived = self._has_read = self._has_followed = False
        self._strikes, self._unseen_s = 0, 0.0
        self._stage, self._pace = stage, stage.settings.pace
        self._scatter_mm = stage.drift.scatter_mm
        self._needed = self._scatter_mm / FINEST_MM
        self._step = max(ROOM_MM / self._scatter_mm, 3.0)
        self._limit = self._step
        self._past: deque[tuple[float, Zoom]] = deque([(time_s, self.zoom)])
        self._read_s, self._read = time_s, start
        self.goal = goal_for(stage, start)
        self._later_goal = self.goal[0], inner_box(stage).nearest(self.goal)[1]

    @property
    def is_ignored(self) -> bool:
        """One strike is forgiven: the growth can undo the glide, and a look can stray."""
        return self._strikes > 1 or (self._has_read and not self._has_followed)

    def wait(self, step_s: float) -> None:
        """A blink is no stare."""
        self._unseen_s += step_s

    def read(self, time_s: float, gaze: Point) -> None:
        px = self._stage.px
        has_moved = math.dist(gaze, self._read) > px(MOVED_MM)
        if not has_moved and time_s - self._read_s - self._unseen_s < STILL_S * self._pace:
            return
        is_gliding = time_s - self._read_s < GLIDING_S
        self._read_s, self._read, self._has_read = time_s, gaze, True
        self._unseen_s, seen = 0.0, self._past[0][1]
        aim = self._stage.held_to_screen(seen.behind(gaze))
        apart_mm = math.dist(aim, self.zoom.centre) * seen.factor / px(1)
        self._has_followed |= has_moved
        beyond_desktop = max(abs(seen.shown(aim)[n] - gaze[n]) for n in range(2))
        is_in_the_void = beyond_desktop > px(VOID_MM)
        if not is_gliding:
            self._strikes += is_in_the_void or (not has_moved and apart_mm > LEFT_BEHIND_MM)
        is_at_rim = self._is_at_rim(gaze, seen)
        agrees = apart_mm < AGREES_MM
        is_settled = agrees and not (is_at_rim or is_gliding or is_in_the_void)
        self.has_arrived = is_settled and seen.factor >= self._needed
        self._limit = seen.factor * (self._step if agrees and not is_at_rim else WARY_STEP)
        self.zoom = replace(self.zoom, centre=aim, at=self.zoom.shown(aim))

    def _is_at_rim(self, gaze: Point, zoom: Zoom) -> bool:
        """Such a gaze may be after a target that has left the screen, so the zoom waits for it."""
        rim = self._stage.px(min(RIM_SCATTERS * self._scatter_mm, MOST_RIM_MM))
        size = self._stage.screen.size_px
        first, last = zoom.shown((0, 0)), zoom.shown(size)
        return any(
            (gaze[n] < rim and first[n] < 0) or (gaze[n] > size[n] - rim and last[n] > size[n])
            for n in range(2)
        )

    def advance(self, time_s: float, step_s: float) -> None:
        zoom, step_s = self.zoom, step_s / self._pace
        limit = min(max(self._limit, zoom.factor), OVERSHOOT * self._needed)
        factor = min(zoom.factor * math.exp(GROWTH_PER_S * step_s), limit)
        share = 1 - math.exp(-step_s / GLIDE_S)
        wanted = self.goal if factor < EARLY_FACTOR else self._later_goal
        margin, at = self._stage.px(BEYOND_DESKTOP_MM), []
        for n, side in enumerate(self._stage.screen.size_px):
            # Near an edge the desktop keeps most of the screen.
            goal = min(wanted[n], margin + zoom.centre[n] * factor)
            goal = max(goal, side - margin - (side - zoom.centre[n]) * factor)
            at.append(zoom.at[n] + share * (goal - zoom.at[n]))
        self.zoom = replace(zoom, at=(at[0], at[1]), factor=factor)
        self._past.append((time_s, self.zoom))
        while len(self._past) > 1 and self._past[1][0] <= time_s - EYES_LAG_S:
            self._past.popleft()


def cancel_button(stage: Stage, start: Point, goal: Point) -> Button:
    """On the side farther from the target's path."""
    width, height = stage.screen.size_px
    wide, high = (stage.px(side * stage.settings.size) for side in CANCEL_MM)
    box = Box(0 if start[0] + goal[0] > width else width - wide, (height - high) / 2, wide, high)
    return Button(key="cancel", box=box, label="Cancel", icon="close")


def zoom_in(stage: Stage, start: Point, start_s: float) -> Flow[Point | None]:
    """None if the eyes choose Cancel, look away, close, or do not follow."""
    approach, pace = Approach(stage, start, start_s), stage.settings.pace
    cancel = cancel_button(stage, start, approach.goal)
    cancelling = Dwell[bool](stage.settings.dwell_s)
    last_s = seen_s = start_s
    while last_s - start_s < PATIENCE_S * pace and last_s - seen_s < UNSEEN_S * pace:
        moment = yield View(approach.zoom, replace(cancel, progress=cancelling.progress))
        step_s, last_s = min(moment.time_s - last_s, 0.2), moment.time_s
        gaze = moment.point
        is_on_cancel = is_near(stage, cancel.box.centre, moment)
        if cancelling.update(last_s, True if is_on_cancel else None):
            return None
        seen_s = last_s if gaze else seen_s
        is_blind = approach.zoom.factor > SHOWN_WITHOUT_PICTURE and not stage.has_desktop()
        if is_on_cancel or is_blind:
            continue
        if gaze:
            approach.read(last_s, gaze)
        else:
            approach.wait(step_s)
        if approach.is_ignored:
            return None
        if approach.has_arrived:
            return approach.zoom.centre
        approach.advance(last_s, step_s)
    return None
