"""Turns samples into moments, and decides which gaze may be acted on."""

from collections import deque

from gazeline.api.live import Tick
from gazeline.face.follow import USER
from gazeline.movements.smoothing import Point, Smoother
from gazeline.pointer.blinks import Blinks, Signal
from gazeline.pointer.flow import Moment, Stage

JUMP_MM = 14.0
LEAST_CONFIDENCE = 0.3
BEFORE_BLINK_S = 0.15
HELD_FOR_SWITCH_S = 0.3
DOUBT_SHOWN_AFTER_S = 1.5
FROZEN = "The camera's picture is frozen."
NO_FACE = "No face in view."
STRANGER = "This does not look like the person who calibrated. If it is: three slow blinks."
HIDDEN = "The eyes are covered, or out of the camera's view."
UNCLEAR = "The eyes cannot be seen well. More light may help."


class Senses:
    def __init__(self, stage: Stage) -> None:
        self._stage, self._blinks = stage, Blinks()
        self._smoother = Smoother(stage.px(JUMP_MM))
        self._recent: deque[tuple[float, Point | None]] = deque(maxlen=30)
        self._trusted_s: float | None = None
        self.signal: Signal | None = None
        self.doubt = ""
        """Why the gaze has not been acted on for a while."""

    def take(self, tick: Tick, switched: bool = False) -> Moment | None:
        """None for a frame that only repeats the last."""
        sample, settings = tick.sample, self._stage.settings
        time_s = sample.time_s or 0.0
        reason = self._reason_to_doubt(tick)
        if not reason or self._trusted_s is None:
            self._trusted_s = time_s
        self.doubt = reason if time_s - self._trusted_s > DOUBT_SHOWN_AFTER_S else ""
        if tick.repeated:
            self.signal = None
            return None
        # Only shut lids count as a signal: with its edges, a natural blink could seem a long one.
        is_edge = sample.status == "eyes_closed" and sample.lids_moving
        self.signal = self._blinks.update(time_s, "ok" if is_edge else sample.status)
        if reason or self._blinks.lids_moving or not (sample.screen_px or is_edge):
            return Moment(time_s, tick)
        if settings.trigger == "blink" and (self._blinks.busy or self.signal == "long blink"):
            # The lids drag the gaze down as they close, so the point is taken from just before.
            last_s = self._recent[-1][0] if self._recent else time_s
            before = [
                point for at_s, point in self._recent if 0 <= last_s - BEFORE_BLINK_S - at_s < 0.5
            ]
            return Moment(
                time_s,
                tick,
                before[-1] if before else None,
                bool(before) and self.signal == "long blink",
            )
        if sample.lids_moving or not sample.screen_px:
            # A switch pressed as the lids move means the point that they left.
            last_s, point = self._recent[-1] if self._recent else (time_s, None)
            if switched and point and time_s - last_s < HELD_FOR_SWITCH_S:
                return Moment(time_s, tick, point, True)
            return Moment(time_s, tick)
        self._smoother.window_s = settings.smoothing_s
        point = self._stage.on_screen(self._smoother.update(time_s, sample.screen_px))
        self._recent.append((time_s, point))
        return Moment(time_s, tick, point, switched and point is not None)

    def _reason_to_doubt(self, tick: Tick) -> str:
        sample = tick.sample
        if tick.repeated:
            return FROZEN
        if sample.person is None:
            return NO_FACE
        if sample.person != USER:
            return STRANGER
        if sample.status == "eyes_hidden":
            return HIDDEN
        return UNCLEAR if sample.status == "ok" and sample.confidence < LEAST_CONFIDENCE else ""
