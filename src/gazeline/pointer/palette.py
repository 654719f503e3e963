"""The menu's tab, the glances that open it, and its two pages of large buttons."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from gazeline.pointer import autostart
from gazeline.pointer.dwell import Dwell
from gazeline.pointer.flow import Flow, Stage, choose
from gazeline.pointer.view import Box, Button, Spot, View

KEYS = [(0.15, 0.2), (0.45, 0.85), (0.5, 0.15), (0.125, 0.83)]
KEY_REACH_MM = 40.0
GLANCE_S, WRONG_GLANCE_S = 0.3, 1.0
PAGE_PATIENCE_S = 20.0

ACTIONS = {
    "left": "Click",
    "double": "Double click",
    "right": "Right click",
    "drag": "Drag",
    "keep": "Keep clicking",
    "scroll": "Scroll",
    "pause": "Pause",
    "settings": "Settings",
    "close": "Close",
    "recentre": "Recentre",
    "recalibrate": "Recalibrate",
}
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


def tab(stage: Stage, label: str, icon: str, generous: bool = True) -> Button:
    """At the screen's edge. Unless clicks are aimed near it, it takes gaze from well around."""
    size, (width, height) = stage.settings.size, stage.screen.size_px
    x = width if stage.settings.tab_side == "right" else 0
    wide, high = stage.px(22 * size), stage.px(34 * size)
    box = Box(x - wide if x else 0, (height - high) / 2, wide, high)
    reach = Box.around(
        (x, height / 2),
        2 * wide + stage.px(36 if generous else 12),
        high + stage.px(36 if generous else 16),
    )
    return Button("tab", box, label, icon=icon, reach=reach)


def unlock(stage: Stage, count: int) -> Flow[bool]:
    """Dots to glance at in turn, so that merely looking around never reaches a click."""
    for key in map(stage.at, KEYS[-count:]):
        near = Box.around(key, *[2 * stage.px(KEY_REACH_MM)] * 2)
        dwell = Dwell[bool](GLANCE_S)
        start_s = (moment := (yield View(target=Spot(key)))).time_s
        while not (
            dwell.update(moment.time_s, (moment.point and near.holds(moment.point)) or None)
        ):
            if moment.time_s - start_s > WRONG_GLANCE_S + (1.5 if dwell.progress else 0.3):
                return False
            moment = yield View(target=Spot(key, dwell.progress))
    stage.signal()
    return True


def page(stage: Stage, cells: Sequence[tuple[str, str, str, bool]]) -> View:
    boxes = stage.whole.grid(4, 3)
    buttons = (
        Button(key, box, label, detail, key, "on" if on else "plain")
        for (key, label, detail, on), box in zip(cells, boxes, strict=False)
    )
    return View(backdrop=True, buttons=tuple(buttons))


def choose_action(stage: Stage, keeping: bool) -> Flow[str | None]:
    labels = ACTIONS | ({"keep": "Stop clicking"} if keeping else {})
    cells = [(key, label, "", keeping and key == "keep") for key, label in labels.items()]
    return (yield from choose(stage, page(stage, cells), PAGE_PATIENCE_S))


def change_settings(stage: Stage) -> Flow[None]:
    """Each choice steps a setting to its next value, and saves it."""
    key: str | None = "sounds"  # where the Settings button was
    while True:
        now = {name: getattr(stage.settings, name) for name in CHOICES}
        cells = [
            (name, label, names.get(now[name], str(now[name])), False)
            for name, (label, names) in CHOICES.items()
        ]
        cells.insert(8, ("close", "Close", "", False))
        cells.append(("login", "Start at login", "on" if autostart.is_on() else "off", False))
        key = yield from choose(stage, page(stage, cells), PAGE_PATIENCE_S, spent=key)
        if key is None or key == "close":
            return
        if key == "login":
            autostart.turn(not autostart.is_on())
            continue
        values = [value for value in CHOICES[key][1] if key != "eyes" or can_use(stage, value)]
        following = (
            values[(values.index(now[key]) + 1) % len(values)] if now[key] in values else values[0]
        )
        stage.settings = replace(stage.settings, **{key: following})
        stage.settings.save()
        stage.tracker.eyes = stage.settings.eyes


def can_use(stage: Stage, eyes: str) -> bool:
    """Choosing an eye that cannot be seen would lock the user out."""
    latest = stage.tracker.latest
    return eyes == "both" or bool(latest and latest[1].open[int(eyes == "right")] > 0.9)
