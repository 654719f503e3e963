"""Choosing among buttons by dwell or by mouse, wherever the point falls."""

import math
from collections.abc import Sequence
from dataclasses import replace

from gazeline.core.points import Point
from gazeline.interact.flow import Flow, Moment
from gazeline.interact.stage import Stage
from gazeline.interact.view import Button, View
from gazeline.signals.dwell import Dwell

SETTLE_S = 0.4
"""The eyes take so long to react to what has just appeared."""


def button_at(buttons: Sequence[Button], point: Point | None) -> Button | None:
    return next((b for b in buttons if point and b.box.holds(point)), None)


class Buttons:
    """Dwell on a set of buttons; a press or a click chooses at once."""

    def __init__(self, buttons: Sequence[Button], dwell_s: float, spent: str | None = None) -> None:
        self._buttons = buttons
        self._dwell = Dwell[str](dwell_s, spent=spent)
        self.under: Button | None = None

    @property
    def shown(self) -> tuple[Button, ...]:
        dwell = self._dwell
        return tuple(
            replace(b, progress=dwell.progress) if b.key == dwell.thing else b
            for b in self._buttons
        )

    def update(self, moment: Moment) -> str | None:
        if clicked := button_at(self._buttons, moment.clicked):
            return clicked.key
        self.under = button_at(self._buttons, moment.point)
        key = self.under.key if self.under else ""
        fired = self._dwell.update(moment.time_s, key if moment.point else None)
        return key if key and (fired or moment.pressed) else None


def choose(
    stage: Stage,
    behind: View,
    buttons: Sequence[Button],
    patience_s: float = math.inf,
    spent: str | None = None,
) -> Flow[str | None]:
    """The key of the button that is chosen; None if that takes too long."""
    menu = Buttons(buttons, stage.settings.dwell_s, spent)
    moment = yield behind.plus(*buttons)
    start_s = moment.time_s
    while moment.time_s - start_s < patience_s:
        is_ready = moment.time_s - start_s > SETTLE_S * stage.settings.pace or moment.clicked
        key = menu.update(moment) if is_ready else None
        if key:
            stage.signal()
            return key
        moment = yield behind.plus(*menu.shown)
    return None
