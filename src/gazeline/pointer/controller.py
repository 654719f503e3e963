"""The hands-free pointer: its main loop, and what interrupts it."""

import math
from dataclasses import replace

from gazeline.api.live import Tick
from gazeline.pointer import actions, palette
from gazeline.pointer.aiming import Aimed, HeadSteering, aim, refine
from gazeline.pointer.calibrating import calibrate, recentre
from gazeline.pointer.flow import Buttons, Flow, Stage, wait
from gazeline.pointer.mouse import Mouse
from gazeline.pointer.senses import Senses
from gazeline.pointer.view import View

HAND_KEEPS_S = 3.0
IN_USE_S = 30.0
"""For this long after the menu was used, one glance opens it instead of four."""
PAUSED_INTERVAL_S = 0.25


class Controller:
    """Give it each tick; it moves the mouse and returns what to show."""

    def __init__(self, stage: Stage, mouse: Mouse) -> None:
        self.stage, self.mouse = stage, mouse
        self.paused = self.keeping = False
        self.interval_s = 0.0
        """How often it needs a frame."""
        self._senses = Senses(stage)
        self._calibrating = self._has_calibrated = False
        self._time_s, self._used_s, self._hand_s = 0.0, -math.inf, -math.inf
        self._failed_recentrings = 0
        self._flow = self._main()
        self._view = next(self._flow)

    def step(self, tick: Tick | str, switched: bool = False) -> View:
        if isinstance(tick, str):
            self._interrupt()
            return View(banner=f"{tick} Trying again.")
        moment = self._senses.take(tick, switched)
        self._time_s = tick.sample.time_s or 0.0
        if self.mouse.moved_by_hand() and not self._calibrating:
            self._hand_s = self._time_s
            self._interrupt()
        if self._time_s - self._hand_s < HAND_KEEPS_S:
            return View()
        if self._senses.signal == "asleep" and self._has_calibrated:
            self.paused = True
            self._interrupt()
        elif self._senses.signal == "pattern" and not self._calibrating:
            self._interrupt(recentring=True)
        elif self._senses.doubt and not self._calibrating:
            self._interrupt()  # a held button must not wait for a face that has gone
        if moment:
            self._view = self._flow.send(moment)
        trouble = self._senses.doubt or self.stage.tracker.trouble
        shown = trouble and not (self.paused or self._calibrating or self._view.banner)
        return replace(self._view, banner=trouble) if trouble and shown else self._view

    def close(self) -> None:
        self._flow.close()
        self.mouse.release()

    def _interrupt(self, recentring: bool = False) -> None:
        """Whatever was under way is dropped, and a single click is disarmed."""
        self.close()
        self._calibrating, self.keeping = False, self.keeping and not self.paused
        self._flow = self._main(recentring)
        self._view = next(self._flow)

    def _main(self, recentring: bool = False) -> Flow[None]:
        while not self.stage.tracker.profile:
            yield from self._adjust("recalibrate")
        self._has_calibrated = True
        if recentring:
            yield from self._adjust("recentre")
        while True:
            if self.paused:
                yield from self._rest()
            yield from self._click_on() if self.keeping else self._follow()
            keys = 1 if self._time_s - self._used_s < IN_USE_S else len(palette.KEYS)
            if (yield from palette.unlock(self.stage, keys)):
                yield from self._act((yield from palette.choose_action(self.stage, self.keeping)))
                self._used_s = self._time_s

    def _follow(self) -> Flow[None]:
        """Unarmed: the pointer follows the gaze until the tab is chosen. Only a switch clicks."""
        stage = self.stage
        tab = Buttons([palette.tab(stage, "Menu", "menu")], stage.settings.dwell_s)
        steering = HeadSteering(stage) if stage.settings.fine == "head" else None
        while not tab.update(moment := (yield View(buttons=tab.shown))):
            if point := steering.steer(moment) if steering else moment.point:
                self.mouse.move(point)
                switched = moment.pressed and stage.settings.trigger != "blink"
                if switched and (aimed := (yield from refine(stage, point))):
                    actions.click(stage, self.mouse, aimed)

    def _click_on(self) -> Flow[None]:
        tab = replace(palette.tab(self.stage, "Clicking", "left", generous=False), tone="on")
        while isinstance(aimed := (yield from aim(self.stage, self.mouse, "", [tab])), Aimed):
            actions.click(self.stage, self.mouse, aimed)
            self._used_s = self._time_s

    def _rest(self) -> Flow[None]:
        try:
            while self.paused:
                self.interval_s = PAUSED_INTERVAL_S
                tab = Buttons(
                    [palette.tab(self.stage, "Resume", "resume")], self.stage.settings.dwell_s
                )
                while not tab.update((yield View(buttons=tab.shown))):
                    self.interval_s = 0.0 if tab.under else PAUSED_INTERVAL_S
                self.interval_s = 0.0
                self.paused = not (yield from palette.unlock(self.stage, len(palette.KEYS)))
        finally:
            self.interval_s = 0.0
        self._used_s = self._time_s
        yield from wait(View(banner="Resumed."), 1)

    def _act(self, action: str | None) -> Flow[None]:
        if action in ("left", "double", "right"):
            yield from actions.click_once(self.stage, self.mouse, action)
        elif action in ("drag", "scroll"):
            yield from (actions.drag if action == "drag" else actions.scroll)(
                self.stage, self.mouse
            )
        elif action in ("recentre", "recalibrate"):
            yield from self._adjust(action)
        elif action == "settings":
            yield from palette.change_settings(self.stage)
        elif action == "keep":
            self.keeping = not self.keeping
        elif action == "pause":
            self.paused, self.keeping = True, False

    def _adjust(self, action: str) -> Flow[None]:
        self._calibrating, self.keeping = True, False
        if action == "recentre":
            self._failed_recentrings = (
                0 if (yield from recentre(self.stage)) else self._failed_recentrings + 1
            )
        # When no shift will mend it, the menu may be out of reach too, so this needs no menu.
        if action == "recalibrate" or self._failed_recentrings == 2:
            self._failed_recentrings = 0
            yield from calibrate(self.stage)
        self._calibrating = False
