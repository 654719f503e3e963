"""The pointer's actions, as a table, and its menu."""

from functools import partial

from gazeline.desktop.mouse import Mouse
from gazeline.interact.choosing import Cell, Pages, confirm
from gazeline.interact.conductor import Action, Activity
from gazeline.interact.flow import Flow
from gazeline.interact.stage import Stage
from gazeline.pointer.clicking import click_once, drag, keep_clicking, scroll
from gazeline.pointer.practice import practise
from gazeline.pointer.settings_page import change_settings

MENU = [
    *("double", "right", "drag", "scroll"),
    *("talk", "pause", "recentre", "keep"),
    *("settings", "practice", "recalibrate"),
]
"""The costly ones are on later pages. Each key also names an icon."""


def settings_action(stage: Stage) -> Action:
    flow = partial(change_settings, stage)
    return Action(label="Settings", flow=flow, activity=Activity.CHOOSING)


def table_of_actions(stage: Stage, mouse: Mouse) -> dict[str, Action]:
    click = partial(click_once, stage, mouse)
    return {
        "double": Action(label="Double click", flow=partial(click, "Double click", count=2)),
        "right": Action(label="Right click", flow=partial(click, "Right click", button="right")),
        "drag": Action(label="Drag", flow=partial(drag, stage, mouse)),
        "scroll": Action(label="Scroll", flow=partial(scroll, stage, mouse)),
        "keep": Action(
            label="Keep clicking",
            flow=partial(keep_clicking, stage, mouse),
            question="Click wherever you look?",
        ),
        "settings": settings_action(stage),
        "practice": Action(
            label="Practice",
            flow=partial(practise, stage),
            activity=Activity.ADJUSTING,
            question="Practise for a minute?",
        ),
    }


def choose_action(stage: Stage, actions: dict[str, Action]) -> Flow[Action | None]:
    cells = [Cell(key=key, label=actions[key].label, icon=key) for key in MENU if key in actions]
    key = yield from Pages(stage, "Menu").choose(cells, "Your eyes can rest here.")
    action = actions.get(key or "")
    if action and action.question and not (yield from confirm(stage, action.question)):
        return None
    return action
