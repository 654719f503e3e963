"""The hands-free pointer: a stack of flows, and what interrupts them."""

import math
from dataclasses import dataclass, replace

from gazeline.desktop.mouse import Mouse
from gazeline.interact.buttons import Buttons
from gazeline.interact.flow import Flow, Runner, wait
from gazeline.interact.senses import Senses
from gazeline.interact.stage import Stage
from gazeline.interact.view import Banner, View
from gazeline.pointer import palette
from gazeline.pointer.actions import STOP_CLICKING, Action, Activity, Mode, table_of_actions
from gazeline.pointer.aiming import Aimed, HeadSteering, aim, refine
from gazeline.pointer.clicking import click
from gazeline.signals.gestures import Gesture
from gazeline.sources.live import Outage
from gazeline.tracking.observation import Tick

HAND_KEEPS_S = 3.0
IN_USE_S = 30.0
"""For this long after the menu was used, one glance opens it instead of four."""
LONGEST_WAIT_S = 30.0
"""Whoever comes back later does not expect an open menu, and might choose from it by mistake."""
PAUSED_INTERVAL_S = 0.25


@dataclass(frozen=True, eq=False)
class Task:
    runner: Runner
    activity: Activity


class Controller:
    """Give it each tick; it moves the mouse and returns what to show."""

    def __init__(self, stage: Stage, mouse: Mouse, mode: Mode = Mode.FOLLOWING) -> None:
        self.stage, self.mouse, self.mode = stage, mouse, mode
        self.interval_s = 0.0
        """How often it needs a frame."""
        self._senses, self._actions = Senses(stage), table_of_actions(stage, mouse)
        self._tasks: list[Task] = []
        self._time_s, self._used_s, self._hand_s = 0.0, -math.inf, -math.inf
        self._has_profile = False
        self._top()

    def step(self, tick: Tick | Outage, switched: bool = False) -> View:
        if isinstance(tick, Outage):
            self._suspend()
            return View(Banner(f"{tick.reason} Trying again."))
        moment, self._time_s = self._senses.take(tick, switched), tick.time_s
        is_adjusting = self._top().activity is Activity.ADJUSTING
        if self.mouse.moved_by_hand() and not is_adjusting:
            self._hand_s = self._time_s
            self.close()
        if self._time_s - self._hand_s < HAND_KEEPS_S:
            return View()
        if self._senses.gesture is Gesture.ASLEEP and self._has_profile:
            self.mode = Mode.PAUSED
            self.close()
        elif self._senses.gesture is Gesture.PATTERN and not is_adjusting:
            self._suspend()
            self._begin(self._actions["recentre"])
        elif self._senses.fault and not is_adjusting and self.mode is not Mode.PAUSED:
            self._suspend()  # a held button must not wait for a face that has gone
            return View(Banner(self._senses.fault))
        if moment:
            self._top().runner.step(moment)
        return self._view()

    def close(self) -> None:
        """Drops whatever is under way."""
        while self._tasks:
            self._tasks.pop().runner.close()
        self.mouse.release()

    def _suspend(self) -> None:
        for task in self._tasks:
            if task.activity is Activity.POINTING:
                task.runner.close()
            task.runner.suspend()

    def _top(self) -> Task:
        """The flow whose turn it is. With none left, the mode's own begins."""
        for task in self._tasks:
            if task.runner.is_suspended and task.runner.waited_s(self._time_s) > LONGEST_WAIT_S:
                task.runner.close()
        self._tasks = [task for task in self._tasks if not task.runner.is_finished]
        if not self._tasks:
            self._has_profile = self.stage.tracker.profile is not None
            if self._has_profile:
                self._push(self._between_actions(), Activity.POINTING)
            else:
                self._begin(self._actions["recalibrate"])
        return self._tasks[-1]

    def _view(self) -> View:
        task, trouble = self._top(), self.stage.tracker.trouble
        is_quiet = self.mode is Mode.PAUSED or task.activity is Activity.ADJUSTING
        if trouble and not is_quiet and not task.runner.view.find(Banner):
            return task.runner.view.plus(Banner(trouble))
        return task.runner.view

    def _push(self, flow: Flow[object], activity: Activity) -> None:
        self._tasks.append(Task(Runner(flow), activity))

    def _begin(self, action: Action) -> None:
        if action.activity is Activity.ADJUSTING and self.mode is Mode.CLICKING:
            self.mode = Mode.FOLLOWING
        self.mode = action.mode or self.mode
        if action.flow:
            self._push(self._as_use(action.flow()), action.activity)

    def _as_use(self, flow: Flow[object]) -> Flow[None]:
        yield from flow
        self._used_s = self._time_s

    def _between_actions(self) -> Flow[None]:
        """Ends once the menu has been opened."""
        if self.mode is Mode.PAUSED:
            yield from self._rest()
        while True:
            if self.mode is Mode.CLICKING:
                yield from self._click_on()
            else:
                yield from self._follow()
            keys = 1 if self._time_s - self._used_s < IN_USE_S else len(palette.KEYS)
            if (yield from palette.unlock(self.stage, keys)):
                self._push(self._as_use(self._menu()), Activity.CHOOSING)
                return

    def _menu(self) -> Flow[None]:
        actions = self._actions | ({"keep": STOP_CLICKING} if self.mode is Mode.CLICKING else {})
        cells = [
            palette.Cell(key=key, label=action.label, is_on=action is STOP_CLICKING)
            for key, action in actions.items()
        ]
        key = yield from palette.choose_cell(self.stage, cells)
        if key:
            self._begin(actions[key])

    def _follow(self) -> Flow[None]:
        """Unarmed: the pointer follows the gaze until the tab is chosen. Only a switch clicks."""
        stage = self.stage
        tab = Buttons([palette.tab(stage, "Menu", "menu")], stage.settings.dwell_s)
        steering = HeadSteering(stage) if stage.settings.fine == "head" else None
        while True:
            moment = yield View(*tab.shown)
            if tab.update(moment):
                return
            point = steering.steer(moment) if steering else moment.point
            if point is None:
                continue
            self.mouse.move(point)
            if moment.pressed and stage.settings.trigger != "blink":
                aimed = yield from refine(stage, moment, point)
                if aimed:
                    click(stage, self.mouse, aimed)

    def _click_on(self) -> Flow[None]:
        tab = replace(palette.tab(self.stage, "Clicking", "left", generous=False), tone="on")
        while True:
            aimed = yield from aim(self.stage, self.mouse, "", [tab])
            if not isinstance(aimed, Aimed):
                return
            click(self.stage, self.mouse, aimed)
            self._used_s = self._time_s

    def _rest(self) -> Flow[None]:
        resume = palette.tab(self.stage, "Resume", "resume")
        try:
            while self.mode is Mode.PAUSED:
                tab = Buttons([resume], self.stage.settings.dwell_s)
                self.interval_s = PAUSED_INTERVAL_S
                while not tab.update((yield View(*tab.shown))):
                    self.interval_s = 0.0 if tab.under else PAUSED_INTERVAL_S
                self.interval_s = 0.0
                if (yield from palette.unlock(self.stage, len(palette.KEYS))):
                    self.mode = Mode.FOLLOWING
        finally:
            self.interval_s = 0.0
        self._used_s = self._time_s
        yield from wait(View(Banner("Resumed.")), 1)
