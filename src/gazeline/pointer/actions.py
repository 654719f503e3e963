"""The menu's actions, as a table."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial

from gazeline.desktop.mouse import Mouse
from gazeline.interact.calibrating import calibrate, recentre
from gazeline.interact.flow import Flow
from gazeline.interact.stage import Stage
from gazeline.pointer.clicking import click_once, drag, scroll
from gazeline.pointer.settings_page import change_settings

FAILURES_BEFORE_CALIBRATING = 2


class Mode(Enum):
    """What the pointer does between actions."""

    FOLLOWING = auto()
    CLICKING = auto()
    PAUSED = auto()


class Activity(Enum):
    """What kind of flow it is, which decides what an interruption does to it."""

    POINTING = auto()
    """It works the mouse, so any interruption drops it."""
    CHOOSING = auto()
    """It waits a while for a face or a camera that has gone."""
    ADJUSTING = auto()
    """It copes with a lost face itself, and waits a while for a camera."""


@dataclass(frozen=True, kw_only=True)
class Action:
    label: str
    flow: Callable[[], Flow[object]] | None = None
    activity: Activity = Activity.POINTING
    mode: Mode | None = None
    """The one that it changes to."""


class Recovery:
    def __init__(self, stage: Stage) -> None:
        self._stage, self._failures = stage, 0

    def recentre(self) -> Flow[None]:
        """When no shift will mend it, the menu may be out of reach too, so this needs no menu."""
        is_mended = yield from recentre(self._stage)
        self._failures = 0 if is_mended else self._failures + 1
        if self._failures == FAILURES_BEFORE_CALIBRATING:
            yield from self.recalibrate()

    def recalibrate(self) -> Flow[None]:
        self._failures = 0
        yield from calibrate(self._stage)


def table_of_actions(stage: Stage, mouse: Mouse) -> dict[str, Action]:
    """In the menu's order. Each key also names an icon."""
    click, recovery = partial(click_once, stage, mouse), Recovery(stage)
    adjust = partial(Action, activity=Activity.ADJUSTING)
    return {
        "left": Action(label="Click", flow=click),
        "double": Action(label="Double click", flow=partial(click, "Double click", count=2)),
        "right": Action(label="Right click", flow=partial(click, "Right click", button="right")),
        "drag": Action(label="Drag", flow=partial(drag, stage, mouse)),
        "keep": Action(label="Keep clicking", mode=Mode.CLICKING),
        "scroll": Action(label="Scroll", flow=partial(scroll, stage, mouse)),
        "pause": Action(label="Pause", mode=Mode.PAUSED),
        "settings": Action(
            label="Settings", flow=partial(change_settings, stage), activity=Activity.CHOOSING
        ),
        "close": Action(label="Close"),
        "recentre": adjust(label="Recentre", flow=recovery.recentre),
        "recalibrate": adjust(label="Recalibrate", flow=recovery.recalibrate),
    }


STOP_CLICKING = Action(label="Stop clicking", mode=Mode.FOLLOWING)
