"""The pointer's actions, as a table."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial

from gazeline.desktop.mouse import Mouse
from gazeline.interact.choosing import Cell, Pages, confirm
from gazeline.interact.flow import Flow
from gazeline.interact.recovery import Recovery
from gazeline.interact.stage import Stage
from gazeline.pointer.clicking import click_once, drag, keep_clicking, scroll
from gazeline.pointer.practice import practise
from gazeline.pointer.settings_page import change_settings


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
    """None for the pause."""
    activity: Activity = Activity.POINTING
    question: str = ""
    """What the menu asks first, if a mistake would be costly."""


def table_of_actions(stage: Stage, mouse: Mouse, recovery: Recovery) -> dict[str, Action]:
    """In the menu's order, with the costly ones on later pages. Each key also names an icon."""
    click = partial(click_once, stage, mouse)
    adjust = partial(Action, activity=Activity.ADJUSTING)
    return {
        "double": Action(label="Double click", flow=partial(click, "Double click", count=2)),
        "right": Action(label="Right click", flow=partial(click, "Right click", button="right")),
        "drag": Action(label="Drag", flow=partial(drag, stage, mouse)),
        "scroll": Action(label="Scroll", flow=partial(scroll, stage, mouse)),
        "pause": Action(label="Pause"),
        "recentre": adjust(label="Recentre", flow=recovery.recentre),
        "keep": Action(
            label="Keep clicking",
            flow=partial(keep_clicking, stage, mouse),
            question="Click wherever you look?",
        ),
        "settings": Action(
            label="Settings", flow=partial(change_settings, stage), activity=Activity.CHOOSING
        ),
        "practice": adjust(
            label="Practice", flow=partial(practise, stage), question="Practise for a minute?"
        ),
        "recalibrate": adjust(
            label="Recalibrate", flow=recovery.recalibrate, question="Calibrate again?"
        ),
    }


def choose_action(stage: Stage, actions: dict[str, Action]) -> Flow[Action | None]:
    cells = [Cell(key=key, label=action.label, icon=key) for key, action in actions.items()]
    key = yield from Pages(stage, "Menu").choose(cells, "Your eyes can rest here.")
    action = actions.get(key or "")
    if action and action.question and not (yield from confirm(stage, action.question)):
        return None
    return action
