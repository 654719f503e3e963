"""The looks that lead from idling to an action: the tab, a dot, and a key.

Each is at another edge and must come in time, so that reading and looking around never pass.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace

from gazeline.core.points import Point
from gazeline.interact.flow import Flow, Moment
from gazeline.interact.glancing import Glance, glance, reach_px
from gazeline.interact.recovery import FARTHEST_OFF_MM, Recovery
from gazeline.interact.stage import Stage
from gazeline.interact.view import Box, Button, Tab, Target, View

TAB_MM, KEY_MM = (7.0, 36.0), (30.0, 20.0)
DOT_FROM_TOP_MM = 8.0
READING_HOP_REACHES = 1.7
"""Eyes that creep up on the tab are reading, and must stay longer."""
DOT_CAPTION = "Look here"


def tab(stage: Stage, label: str, is_on: bool = False) -> Tab:
    width, height = stage.screen.size_px
    wide, high = (stage.px(side * stage.settings.size) for side in TAB_MM)
    x = width - wide if stage.settings.tab_side == "right" else 0
    return Tab(box=Box(x, (height - high) / 2, wide, high), label=label, is_on=is_on)


def key(stage: Stage, name: str, label: str, edge: str) -> Button:
    """In the middle of the top, the bottom, or the `far` edge from the tab."""
    width, height = stage.screen.size_px
    wide, high = (stage.px(side * stage.settings.size) for side in KEY_MM)
    far_x = 0 if stage.settings.tab_side == "right" else width - wide
    corners = {
        "top": ((width - wide) / 2, 0),
        "bottom": ((width - wide) / 2, height - high),
        "far": (far_x, (height - high) / 2),
    }
    return Button(key=name, box=Box(*corners[edge], wide, high), label=label, icon=name)


def idle_keys(stage: Stage) -> dict[Button, bool]:
    """Following the zoom guards a click by dwell. Without it, that takes one more dot."""
    is_unguarded = stage.settings.trigger == "dwell" and stage.settings.fine != "zoom"
    return {
        key(stage, "left", "Click", "far"): is_unguarded,
        key(stage, "menu", "Menu", "bottom"): True,
    }


def paused_keys(stage: Stage) -> dict[Button, bool]:
    return {key(stage, "resume", "Resume", "bottom"): True}


def is_near(stage: Stage, place: Point, moment: Moment, reaches: float = 1.0) -> bool:
    return moment.point is not None and math.dist(place, moment.point) <= reaches * reach_px(stage)


def dwell_on(
    stage: Stage,
    shown: Tab,
    until_s: float = math.inf,
    meanwhile: Callable[[Moment], bool] = lambda moment: False,
) -> Flow[Glance]:
    """Until a fresh look rests on the tab, the time is up, or `meanwhile` says True."""
    moment = yield View(shown)
    settings, first = stage.settings, moment.stay
    while True:
        progress, stay = 0.0, moment.stay
        if stay and is_near(stage, shown.box.centre, moment):
            is_fresh = first is None or stay.number != first.number
            is_from_afar = stay.hop > READING_HOP_REACHES * reach_px(stage)
            hold_s = settings.glance_s if is_from_afar else 2 * settings.short_dwell_s
            progress = is_fresh * stay.for_s / hold_s
        if progress >= 1 and not moment.pressed:
            return Glance("tab", moment)
        if meanwhile(moment) or moment.time_s >= until_s:
            return Glance(None, moment)
        moment = yield View(replace(shown, progress=progress))


class Gate:
    def __init__(self, stage: Stage, recovery: Recovery) -> None:
        self._stage, self._recovery = stage, recovery

    def open(self, shown: Tab, at_tab: Moment, keys: Mapping[Button, bool]) -> Flow[str | None]:
        """Goes on from a look at the tab. A key that is given with True takes one more dot."""
        stage = self._stage
        looks = [(shown.box.centre, at_tab)]
        dot = stage.whole.centre[0], stage.px(DOT_FROM_TOP_MM * stage.settings.size)
        if not (yield from self._step(View(Target(dot, caption=DOT_CAPTION)), {"dot": dot}, looks)):
            return None
        name = yield from self._step(View(*keys), {b.key: b.box.centre for b in keys}, looks)
        if name is None:
            return None
        if any(is_guarded for button, is_guarded in keys.items() if button.key == name):
            dot = stage.whole.centre  # every page has its place to rest there
            last = View(Target(dot, caption=DOT_CAPTION))
            if not (yield from self._step(last, {"dot": dot}, looks)):
                return None
        for place, moment in looks:
            stage.confirm(place, moment)
        self._recovery.note_success()
        stage.signal()
        return name

    def _step(
        self, view: View, places: dict[str, Point], looks: list[tuple[Point, Moment]]
    ) -> Flow[str | None]:
        left, before = looks[-1]
        seen = yield from glance(self._stage, view, places, before)
        if seen.key:
            looks.append((places[seen.key], seen.moment))
        elif stay := seen.moment.stay:
            nearest = min(math.dist(stay.point, place) for place in places.values())
            has_set_out = math.dist(stay.point, left) > 2 * reach_px(self._stage)
            if has_set_out and nearest < self._stage.px(FARTHEST_OFF_MM):
                self._recovery.note_miss(seen.moment.tick.time_s)
        return seen.key
