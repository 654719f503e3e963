"""Turns ticks into moments: the trusted, smoothed gaze, and what the eyelids say."""

from collections import deque

from gazeline.core.points import Point
from gazeline.face.track import USER
from gazeline.interact.flow import Moment
from gazeline.interact.stage import Stage
from gazeline.personal.fit_watch import ANOTHER_FACE
from gazeline.signals.gestures import PATTERN_GAP_S, Gesture, Gestures, State
from gazeline.signals.smoothing import Smoother
from gazeline.signals.steadiness import Stay, Steadiness
from gazeline.signals.trust import Doubt, doubt_about
from gazeline.tracking.observation import Tick
from gazeline.tracking.sample import Sample

STAY_RADIUS_MM = 18.0
MOST_HELD = 10
BEFORE_BLINK_S = 0.15
HELD_FOR_SWITCH_S = 0.3
FAULT_SHOWN_AFTER_S = 1.5
FAULTS: dict[Doubt | None, str] = {
    Doubt.FROZEN: "The camera's picture is frozen.",
    Doubt.NO_FACE: "No face in view.",
    Doubt.STRANGER: f"{ANOTHER_FACE} If it is, keep looking at the tab.",
    Doubt.HIDDEN: "The eyes are covered, or out of the camera's view.",
    Doubt.UNCLEAR: "The eyes cannot be seen well. More light may help.",
}
"""The doubts that are more than a blink."""


class Senses:
    def __init__(self, stage: Stage) -> None:
        self._stage, self._gestures = stage, Gestures()
        self._smoother = Smoother.on(stage.screen)
        self._steadiness = Steadiness(stage.px(STAY_RADIUS_MM))
        self._person: int | None = None
        self._held: list[Sample] = []
        self._recent: deque[tuple[float, Point | None]] = deque(maxlen=30)
        self._faultless_s: float | None = None
        self.gesture: Gesture | None = None
        """A stranger's only gesture is the pattern, by which an unrecognised user recovers."""
        self.fault = ""
        """Why the gaze has not been acted on for a while."""

    def take(self, tick: Tick, switched: bool = False, wants_pattern: bool = True) -> Moment | None:
        """None for a frame that only repeats the last."""
        doubt = doubt_about(tick.sample, is_frozen=tick.is_frozen)
        self._note_fault(tick.time_s, doubt)
        self._gestures.pattern_gap_s = wants_pattern * PATTERN_GAP_S * self._stage.settings.pace
        self.gesture = None if tick.is_frozen else self._gestures.update(tick.sample)
        if doubt is Doubt.STRANGER and self.gesture is not Gesture.PATTERN:
            self.gesture = None
        if tick.is_frozen:
            return None
        stay = self._stay(tick.sample)
        gaze = stay.point if stay else None
        point, pressed = self._point_and_press(tick.time_s, gaze, doubt, switched)
        pressed = pressed and point is not None
        return Moment(time_s=tick.time_s, tick=tick, point=point, stay=stay, pressed=pressed)

    def _stay(self, sample: Sample) -> Stay | None:
        """Of anyone's clear gaze, since an unrecognised user needs a way back.

        Lids also fall with a look downwards. Such frames count once they prove to be no blink.
        """
        doubt = doubt_about(sample, sample.person or USER)
        if sample.person != self._person:
            self._person, self._held = sample.person, []
            self._smoother.reset()
        if doubt is Doubt.LIDS_FALLING:
            self._held = [*self._held[-MOST_HELD:], sample]
            return None
        samples, self._held, stay = [*self._held, sample], [], None
        if doubt or self._gestures.are_lids_shut or sample.screen_px is None:
            return self._steadiness.update(sample.time_s or 0.0, None)
        self._smoother.window_s = self._stage.settings.smoothing_s
        for each in samples:
            if each.screen_px and each.time_s is not None:
                smoothed = self._smoother.update(each.time_s, each.screen_px)
                stay = self._steadiness.update(each.time_s, smoothed)
        return stay

    def _note_fault(self, time_s: float, doubt: Doubt | None) -> None:
        if doubt not in FAULTS or self._faultless_s is None:
            self._faultless_s = time_s
        has_lasted = time_s - self._faultless_s > FAULT_SHOWN_AFTER_S
        self.fault = FAULTS[doubt] if doubt and has_lasted else ""

    def _point_and_press(
        self, time_s: float, gaze: Point | None, doubt: Doubt | None, switched: bool
    ) -> tuple[Point | None, bool]:
        if doubt in FAULTS or self._gestures.are_lids_shut:
            return None, False
        is_long_blink = self.gesture is Gesture.LONG_BLINK
        may_be_one = self._gestures.state is State.AFTER_LONG_BLINK
        if self._stage.settings.trigger == "blink" and (is_long_blink or may_be_one):
            return self._point_before_blink(), is_long_blink
        if doubt:
            # A switch pressed as the lids move means the point that they left.
            last_s, point = self._recent[-1] if self._recent else (time_s, None)
            is_held = switched and time_s - last_s < HELD_FOR_SWITCH_S
            return (point, True) if is_held else (None, False)
        if gaze is None:
            return None, False
        point = self._stage.on_screen(self._stage.without_drift(gaze))
        self._recent.append((time_s, point))
        return point, switched

    def _point_before_blink(self) -> Point | None:
        """The lids drag the gaze down as they close."""
        for time_s, point in reversed(self._recent):
            if 0 <= self._recent[-1][0] - BEFORE_BLINK_S - time_s < 0.5:
                return point
        return None
