"""The page on which each dwell steps a setting on."""

from typing import Any

from msgspec.structs import replace

from gazeline.desktop import autostart
from gazeline.interact.flow import Flow
from gazeline.interact.stage import Stage
from gazeline.interact.view import page
from gazeline.pointer.palette import Cell, buttons_of, choose_cell
from gazeline.tracking.observation import Observation

CLOSE_PLACE = 8
"""As on the menu."""
CHOICES: dict[str, tuple[str, dict[Any, str]]] = {
    "dwell_s": (
        "Dwell time",
        {0.5: "0.5 s", 0.8: "0.8 s", 1.2: "1.2 s", 1.6: "1.6 s", 2.2: "2.2 s"},
    ),
    "trigger": ("Click by", {"dwell": "dwell", "blink": "long blink", "switch": "switch"}),
    "fine": ("Fine aim", {"zoom": "zoom", "head": "head turns", "off": "off"}),
    "smoothing_s": ("Smoothing", {0.2: "light", 0.5: "medium", 1.0: "heavy"}),
    "size": ("Size", {1.0: "normal", 1.3: "large", 1.6: "largest"}),
    "eyes": ("Eyes", {"both": "both", "left": "left", "right": "right"}),
    "tab_side": ("Menu side", {"right": "right", "left": "left"}),
    "sounds": ("Sounds", {False: "off", True: "on"}),
    "learn": ("Learning", {True: "on", False: "off"}),
}


def cells(stage: Stage) -> list[Cell]:
    found = []
    for key, (label, names) in CHOICES.items():
        value = getattr(stage.settings, key)
        found.append(Cell(key=key, label=label, detail=names.get(value, str(value))))
    found.insert(CLOSE_PLACE, Cell(key="close", label="Close"))
    detail = "on" if autostart.is_on() else "off"
    return [*found, Cell(key="login", label="Start at login", detail=detail)]


def can_use(eyes: str, observation: Observation | None) -> bool:
    """Choosing an eye that cannot be seen would lock the user out."""
    if eyes == "both":
        return True
    return observation is not None and observation.reading.open[int(eyes == "right")] > 0.9


def step_on(stage: Stage, key: str, observation: Observation | None) -> None:
    values = [value for value in CHOICES[key][1] if key != "eyes" or can_use(value, observation)]
    now = getattr(stage.settings, key)
    place = values.index(now) + 1 if now in values else 0
    stage.settings = replace(stage.settings, **{key: values[place % len(values)]})
    stage.settings.save()
    stage.tracker.eyes = stage.settings.eyes


def change_settings(stage: Stage) -> Flow[None]:
    key: str | None = "sounds"  # where the Settings button was
    while True:
        key = yield from choose_cell(stage, cells(stage), spent=key)
        if key is None or key == "close":
            return
        if key == "login":
            autostart.turn(not autostart.is_on())
        else:
            moment = yield page().plus(*buttons_of(stage, cells(stage)))
            step_on(stage, key, moment.tick.observation)
