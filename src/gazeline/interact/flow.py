"""Flows, which every interaction is written as.

A flow is a generator: it yields what to show, and is sent the next moment. So it reads from top
to bottom, runs as well on simulated time, and can be suspended or dropped at any point.
"""

from collections.abc import Generator
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from gazeline.core.points import Point
from gazeline.interact.view import View
from gazeline.signals.steadiness import Stay
from gazeline.tracking.observation import Tick

T = TypeVar("T")
SUSPENSION_SEEMS_S = 0.5
"""To the flow: too short to use up its patience, and too long for a dwell to outlast."""


@dataclass(frozen=True, kw_only=True)
class Moment:
    time_s: float
    """On the flow's own clock, which stands still while it is suspended."""
    tick: Tick
    point: Point | None = None
    """The smoothed gaze, held to the screen; None unless it can be trusted."""
    stay: Stay | None = None
    """Of whoever is in view, as the tracker has it: not corrected for drift, nor held."""
    pressed: bool = False
    """A switch, a key or a long blink."""
    clicked: Point | None = None
    cursor: Point | None = None
    typed: str = ""
    """These three come only from a window that takes the mouse and the keyboard."""


@dataclass(frozen=True, kw_only=True)
class Hands:
    """What a window's keyboard and mouse did since the last tick."""

    pressed: bool = False
    clicked: Point | None = None
    cursor: Point | None = None
    typed: str = ""


Flow = Generator[View, Moment, T]


class Runner(Generic[T]):
    """Steps one flow. A suspended flow keeps all that it holds, and goes on at the next step."""

    def __init__(self, flow: Flow[T]) -> None:
        self.view = View()
        self.is_finished = self.is_suspended = False
        self.result: T | None = None
        self._flow = flow
        self._stepped_s: float | None = None
        self._behind_s = 0.0
        self._send(None)

    def step(self, moment: Moment) -> View:
        if self.is_suspended:
            self._behind_s += max(self.waited_s(moment.time_s) - SUSPENSION_SEEMS_S, 0)
            moment = replace(moment, point=None, stay=None, pressed=False)
        self.is_suspended, self._stepped_s = False, moment.time_s
        if not self.is_finished:
            self._send(replace(moment, time_s=moment.time_s - self._behind_s))
        return self.view

    def suspend(self) -> None:
        self.is_suspended = True

    def waited_s(self, time_s: float) -> float:
        """Since its last step."""
        return 0.0 if self._stepped_s is None else time_s - self._stepped_s

    def close(self) -> None:
        self._flow.close()
        self.is_finished = True

    def _send(self, moment: Moment | None) -> None:
        try:
            self.view = next(self._flow) if moment is None else self._flow.send(moment)
        except StopIteration as end:
            self.result, self.is_finished = end.value, True


def wait(view: View, duration_s: float) -> Flow[Moment]:
    """Shows the view for so long, and returns the last moment."""
    moment = yield view
    start_s = moment.time_s
    while moment.time_s - start_s < duration_s:
        moment = yield view
    return moment
