"""Turns ticks into moments: the trusted, smoothed gaze, and what the eyelids say."""

from collections import deque

from gazeline.core.points import Point
from gazeline.interact.flow import Moment
from gazeline.interact.stage import Stage
from gazeline.personal.fit_watch import ANOTHER_FACE
from gazeline.signals.gestures import Gesture, Gestures, State
from gazeline.signals.smoothing import Smoother
from gazeline.signals.trust import Doubt, doubt_about
from gazeline.tracking.observation import Tick

BEFORE_BLINK_S = 0.15
HELD_FOR_SWITCH_S = 0.3
FAULT_SHOWN_AFTER_S = 1.5
FAULTS = {
    Doubt.FROZEN: "The camera's picture is frozen.",
    Doubt.NO_FACE: "No face in view.",
    Doubt.STRANGER: f"{ANOTHER_FACE} If it is: three slow blinks.",
    Doubt.HIDDEN: "The eyes are covered, or out of the camera's view.",
    Doubt.UNCLEAR: "The eyes cannot be seen well. More light may help.",
}
"""The doubts that are more than a blink."""


class Senses:
    def __init__(self, stage: Stage) -> None:
        self._stage, self._gestures = stage, Gestures()
        self._smoother = Smoother.on(stage.screen)
        self._recent: deque[tuple[float, Point | None]] = deque(maxlen=30)
        self._faultless_s: float | None = None
        self.gesture: Gesture | None = None
        """A stranger's only gesture is the pattern, by which an unrecognised user recovers."""
        self.fault = ""
        """Why the gaze has not been acted on for a while."""

    def take(self, tick: Tick, switched: bool = False) -> Moment | None:
        """None for a frame that only repeats the last."""
        doubt = doubt_about(tick.sample, is_frozen=tick.is_frozen)
        self._note_fault(tick.time_s, doubt)
        self.gesture = None if tick.is_frozen else self._gestures.update(tick.sample)
        if doubt is Doubt.STRANGER and self.gesture is not Gesture.PATTERN:
            self.gesture = None
        if tick.is_frozen:
            return None
        point, pressed = self._point_and_press(tick, doubt, switched)
        return Moment(time_s=tick.time_s, tick=tick, point=point, pressed=bool(point) and pressed)

    def _note_fault(self, time_s: float, doubt: Doubt | None) -> None:
        if doubt not in FAULTS or self._faultless_s is None:
            self._faultless_s = time_s
        has_lasted = time_s - self._faultless_s > FAULT_SHOWN_AFTER_S
        self.fault = FAULTS[doubt] if doubt and has_lasted else ""

    def _point_and_press(
        self, tick: Tick, doubt: Doubt | None, switched: bool
    ) -> tuple[Point | None, bool]:
        settings, screen_px = self._stage.settings, tick.sample.screen_px
        if doubt in FAULTS or self._gestures.are_lids_shut:
            return None, False
        is_long_blink = self.gesture is Gesture.LONG_BLINK
        may_be_one = self._gestures.state is State.AFTER_LONG_BLINK
        if settings.trigger == "blink" and (is_long_blink or may_be_one):
            return self._point_before_blink(), is_long_blink
        if doubt:
            # A switch pressed as the lids move means the point that they left.
            last_s, point = self._recent[-1] if self._recent else (tick.time_s, None)
            is_held = switched and tick.time_s - last_s < HELD_FOR_SWITCH_S
            return (point, True) if is_held else (None, False)
        if screen_px is None:
            return None, False
        self._smoother.window_s = settings.smoothing_s
        point = self._stage.on_screen(self._smoother.update(tick.time_s, screen_px))
        self._recent.append((tick.time_s, point))
        return point, switched

    def _point_before_blink(self) -> Point | None:
        """The lids drag the gaze down as they close."""
        for time_s, point in reversed(self._recent):
            if 0 <= self._recent[-1][0] - BEFORE_BLINK_S - time_s < 0.5:
                return point
        return None
