"""The pages on which each dwell steps a setting on. Nothing changes until it is confirmed."""

from typing import Any

from msgspec.structs import replace

from gazeline.desktop import autostart
from gazeline.interact.choosing import CLOSE, Cell, Pages, confirm
from gazeline.interact.flow import Flow
from gazeline.interact.settings import NAMED_CHOICES, ON_OFF
from gazeline.interact.stage import Stage
from gazeline.interact.view import page
from gazeline.tracking.observation import Observation

LOGIN = "login"
CHOICES: dict[str, tuple[str, dict[Any, str]]] = {
    **NAMED_CHOICES,
    LOGIN: ("Start at login", ON_OFF),
}


def values_of(stage: Stage) -> dict[str, Any]:
    saved = {key: getattr(stage.settings, key) for key in CHOICES if key != LOGIN}
    return saved | {LOGIN: autostart.is_on()}


def apply(stage: Stage, changes: dict[str, Any]) -> None:
    if LOGIN in changes:
        autostart.turn(changes[LOGIN], stage.command)
    stage.change(replace(stage.settings, **{k: v for k, v in changes.items() if k != LOGIN}))


def cell(key: str, value: object) -> Cell:
    label, names = CHOICES[key]
    return Cell(key=key, label=label, detail=names.get(value, str(value)))


def can_use(eyes: str, observation: Observation | None) -> bool:
    """Choosing an eye that cannot be seen would lock the user out."""
    if eyes == "both":
        return True
    return observation is not None and observation.reading.open[int(eyes == "right")] > 0.9


def next_value(key: str, now: object, observation: Observation | None) -> object:
    values = [value for value in CHOICES[key][1] if key != "eyes" or can_use(value, observation)]
    place = values.index(now) + 1 if now in values else 0
    return values[place % len(values)]


def change_settings(stage: Stage) -> Flow[None]:
    before, pages = values_of(stage), Pages(stage, "Settings", leave="Done")
    draft, observation = dict(before), (yield page()).tick.observation
    while True:
        cells = [cell(key, value) for key, value in draft.items()]
        key = yield from pages.choose(
            cells, "Your eyes can rest here. Each look steps a setting on."
        )
        if key is None:
            return
        if key == CLOSE:
            break
        draft[key] = next_value(key, draft[key], observation)
    changes = {key: value for key, value in draft.items() if value != before[key]}
    told = ", ".join(f"{CHOICES[key][0]}: {cell(key, v).detail}" for key, v in changes.items())
    if changes and (yield from confirm(stage, "Save these changes?", told)):
        apply(stage, changes)
