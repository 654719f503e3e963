"""A minute's practice of a click, the pause and recovery. It never touches the real pointer."""

import math
from collections.abc import Callable
from dataclasses import replace

from gazeline.interact import gate
from gazeline.interact.choosing import Cell, Pages
from gazeline.interact.flow import Flow, Moment, Runner, wait
from gazeline.interact.glancing import reach_px
from gazeline.interact.recovery import Recovery
from gazeline.interact.stage import Stage
from gazeline.interact.view import Backdrop, Box, Button, Caption, Ring, Tab, View, Zoom, page
from gazeline.pointer.aiming import aim

LESSON_S, PRAISE_S = 30.0, 1.5
STAR_AT, STAR_MM = (0.62, 0.74), 10.0


class Practice:
    def __init__(self, stage: Stage) -> None:
        self._stage, self._recovery = stage, Recovery(stage)
        self._gate = gate.Gate(stage, self._recovery)
        side = stage.px(STAR_MM)
        self.star = Button(key="star", box=Box.around(stage.at(STAR_AT), side, side), icon="star")
        self._hint = ""

    def lesson(self, title: str, steps: Callable[[], Flow[str]], *scene: Button) -> Flow[None]:
        """Shows the steps on a backdrop, with their hints. It moves on if they take too long."""
        stage, runner = self._stage, Runner(steps())
        where = Box.around(stage.at((0.5, 0.3)), *stage.at((0.62, 0.24)))
        moment = yield page()
        end_s = moment.time_s + LESSON_S * stage.settings.pace
        while moment.time_s < end_s and not runner.is_finished:
            view, behind = runner.view, page().plus(*scene)
            if view.find(Zoom):
                view = View(
                    *(replace(t, of=behind) if isinstance(t, Zoom) else t for t in view.things)
                )
            elif not view.find(Backdrop):
                view = behind.plus(
                    Caption(where, title, self._hint) if self._hint else None, *view.things
                )
            moment = yield view
            runner.step(moment)
        if runner.result:
            yield from wait(page(runner.result), PRAISE_S * stage.settings.pace)

    def _through(self, tab: Tab, keys: dict[Button, bool], wanted: str) -> Flow[None]:
        while True:
            side = self._stage.settings.tab_side
            self._hint = f"Look at the tab on the {side}, then at the dot, then at {wanted}."
            at_tab = yield from gate.dwell_on(self._stage, tab)
            if (yield from self._gate.open(tab, at_tab.moment, keys)):
                return

    def click(self) -> Flow[str]:
        stage = self._stage
        keys = {key: guarded for key, guarded in gate.idle_keys(stage).items() if key.key == "left"}
        while True:
            if stage.settings.trigger != "switch":
                yield from self._through(gate.tab(stage, "Menu"), keys, "Click")
            self._hint = {
                "dwell": "Now look at the star, and follow it.",
                "blink": "Now look at the star, and blink slowly.",
                "switch": "Look at the star, and press the switch.",
            }[stage.settings.trigger]
            aimed = yield from aim(stage, gate.tab(stage, "Click", is_on=True))
            if aimed and math.dist(aimed.point, self.star.box.centre) < self._tolerance():
                yield from wait(View(Ring(aimed.point, 1)), 0.5)
                return "That was a click."

    def _tolerance(self) -> float:
        stage = self._stage
        return reach_px(stage) if stage.settings.fine == "off" else stage.px(STAR_MM)

    def pause(self) -> Flow[str]:
        stage = self._stage
        keys = {key: guarded for key, guarded in gate.idle_keys(stage).items() if key.key == "menu"}
        pause, menu = Cell(key="pause", label="Pause", icon="pause"), Pages(stage, "Choose Pause")
        key = None
        while key != pause.key:
            yield from self._through(gate.tab(stage, "Menu"), keys, "Menu")
            key = yield from menu.choose([pause], "In the real menu, it may be on a later page.")
        yield from self._through(gate.tab(stage, "Paused"), gate.paused_keys(stage), "Resume")
        return "You paused, and came back."

    def recover(self) -> Flow[str]:
        stage, tab = self._stage, gate.tab(self._stage, "Menu")
        while True:
            self._hint = "If the tab ever stops working, keep looking at it. Try that now."
            moment: Moment = yield View(tab)
            while not self._recovery.is_needed(moment, tab.box.centre):
                moment = yield View(tab)
            self._hint = ""
            if (yield from self._recovery.offer(moment)):
                return "Two more dots would now put the gaze right."
            self._recovery = Recovery(stage)


def practise(stage: Stage) -> Flow[None]:
    practice = Practice(stage)
    yield from practice.lesson("1 of 3: click the star", practice.click, practice.star)
    yield from practice.lesson("2 of 3: pause, and come back", practice.pause)
    yield from practice.lesson("3 of 3: when the gaze is off", practice.recover)
