"""The hands-free pointer: a stack of flows, and what interrupts them."""

import math
from dataclasses import dataclass
from typing import Literal

from gazeline.core.points import Point
from gazeline.desktop.mouse import Mouse
from gazeline.interact.calibrating import calibrate
from gazeline.interact.flow import Flow, Moment, Runner, wait
from gazeline.interact.recovery import Recovery
from gazeline.interact.senses import Senses
from gazeline.interact.stage import Stage
from gazeline.interact.view import Banner, Tab, View
from gazeline.pointer import gate
from gazeline.pointer.actions import Action, Activity, choose_action, table_of_actions
from gazeline.pointer.aiming import HeadSteering, refine
from gazeline.pointer.clicking import click, click_once
from gazeline.pointer.practice import practise, suit_pace
from gazeline.signals.gestures import Gesture
from gazeline.sources.live import Outage
from gazeline.tracking.observation import Tick

Command = Literal["pause", "resume", "recentre", "recalibrate", "practice"]
HAND_KEEPS_S = 3.0
PARKED_S = 60.0
"""After a click the pointer stays put, or it would open the neighbours of a menu that is open."""
LONGEST_WAIT_S = 30.0
"""Whoever comes back later does not expect an open menu, and might choose from it by mistake."""
PAUSED_INTERVAL_S = 0.25
AWAKE_EVERY_S = 20.0
TROUBLE_SHOWN_S = 8.0
WHAT_TO_DO = "To put it right, keep looking at the tab."


@dataclass(frozen=True, eq=False)
class Task:
    runner: Runner
    activity: Activity


class Controller:
    """Give it each tick; it moves the mouse and returns what to show."""

    def __init__(self, stage: Stage, mouse: Mouse) -> None:
        self.stage, self.mouse, self.is_paused = stage, mouse, False
        self.interval_s = 0.0
        """How often it needs a frame."""
        self.hand_moves = 0
        """How often someone has moved the real mouse."""
        self._woken_s, self._has_seen_eyes = -math.inf, False
        self._senses, self._recovery = Senses(stage), Recovery(stage)
        self._gate = gate.Gate(stage, self._recovery)
        self._actions = table_of_actions(stage, mouse, self._recovery)
        self._tasks: list[Task] = []
        self._idling: Task | None = None
        self._offering: Task | None = None
        self._time_s, self._used_s, self._hand_s = 0.0, -math.inf, -math.inf
        self._untroubled_s, self._had_guest = math.inf, False
        self._has_profile = False
        """The tracker's own is hidden during a calibration."""
        self._top()

    @property
    def is_adjusting(self) -> bool:
        return self._top().activity is Activity.ADJUSTING

    @property
    def is_starting(self) -> bool:
        """Whether there is no profile yet."""
        self._top()
        return not self._has_profile

    def command(self, command: Command) -> None:
        """From a carer. It cuts short whatever is under way."""
        self.close()
        self.is_paused = command == "pause"
        self._hand_s = self._used_s = -math.inf
        if command not in ("pause", "resume") and self.stage.tracker.profile:
            self._begin(self._actions[command])

    def step(self, tick: Tick | Outage, switched: bool = False) -> View:
        by_hand = self.mouse.moved_by_hand()
        self.hand_moves += by_hand
        if isinstance(tick, Outage):
            self._suspend()
            self.mouse.backend.keep_awake(False)
            return View(Banner(f"{tick.reason} Trying again."))
        self._time_s = tick.time_s
        self._keep_awake(tick)
        if trouble := self.mouse.backend.trouble():
            self._suspend()
            return View(Banner(trouble))
        if self.stage.tracker.has_guest != self._had_guest:
            self._had_guest = self.stage.tracker.has_guest
            self.stage.forget_drift()
        moment, is_adjusting = self._senses.take(tick, switched), self.is_adjusting
        if by_hand and not is_adjusting:
            self._hand_s = self._time_s
            self.close()
        if self._time_s - self._hand_s < HAND_KEEPS_S:
            return View()
        if switched and self._top() is self._offering:  # the stare was an aim
            self.close()
        if self._senses.gesture is Gesture.ASLEEP and self._has_profile:
            self.command("pause")
        elif self._senses.gesture is Gesture.PATTERN and not is_adjusting:
            self._suspend()
            self._begin(self._actions["recentre"])
        elif moment and self._top() is self._idling and self._is_lost(moment):
            self._suspend()
            self._push(self._recover(moment), Activity.ADJUSTING)
            self._offering = self._tasks[-1]
        elif self._senses.fault and not is_adjusting and not self.is_paused:
            self._suspend()  # nothing stays armed for a face that has gone
            return View(Banner(self._senses.fault), gate.tab(self.stage, "Menu"))
        if moment:
            self._top().runner.step(moment)
        return self._view()

    def close(self) -> None:
        """Drops whatever is under way."""
        while self._tasks:
            self._tasks.pop().runner.close()
        self.mouse.release()

    def _keep_awake(self, tick: Tick) -> None:
        self._has_seen_eyes |= tick.sample.status == "ok" and not tick.is_frozen
        if self._time_s - self._woken_s >= AWAKE_EVERY_S:
            self.mouse.backend.keep_awake(self._has_seen_eyes)
            self._woken_s, self._has_seen_eyes = self._time_s, False

    def _is_lost(self, moment: Moment) -> bool:
        return self._recovery.is_needed(moment, gate.tab(self.stage, "").box.centre)

    def _suspend(self) -> None:
        for task in self._tasks:
            if task.activity is Activity.POINTING:
                task.runner.close()
            task.runner.suspend()

    def _top(self) -> Task:
        """The flow whose turn it is. With none left, the pointer idles."""
        for task in self._tasks:
            if task.runner.is_suspended and task.runner.waited_s(self._time_s) > LONGEST_WAIT_S:
                task.runner.close()
        self._tasks = [task for task in self._tasks if not task.runner.is_finished]
        if not self._tasks:
            self._has_profile = self.stage.tracker.profile is not None
            if self._has_profile:
                self._push(self._rest() if self.is_paused else self._idle(), Activity.POINTING)
                self._idling = self._tasks[-1]
            else:
                self._push(self._first_run(), Activity.ADJUSTING)
        return self._tasks[-1]

    def _view(self) -> View:
        task, trouble = self._top(), self.stage.tracker.trouble
        self._untroubled_s = min(self._untroubled_s, self._time_s) if trouble else self._time_s
        is_news = self._time_s - self._untroubled_s < TROUBLE_SHOWN_S * self.stage.settings.pace
        is_quiet = task is self._idling and not self.is_paused and task.runner.view.find(Tab)
        if trouble and is_news and is_quiet:
            return task.runner.view.plus(Banner(f"{trouble} {WHAT_TO_DO}"))
        return task.runner.view

    def _push(self, flow: Flow[object], activity: Activity) -> None:
        self._tasks.append(Task(Runner(flow), activity))

    def _begin(self, action: Action) -> None:
        if action.flow is None:
            self.is_paused = True
        elif action.activity is Activity.POINTING:
            self._push(self._as_use(action.flow()), action.activity)
        else:
            self._push(action.flow(), action.activity)

    def _as_use(self, flow: Flow[object]) -> Flow[None]:
        try:
            yield from flow
        finally:
            self._used_s = self._time_s

    def _first_run(self) -> Flow[None]:
        if (yield from calibrate(self.stage)):
            suit_pace(self.stage)
            self._has_profile = True
            yield from practise(self.stage)

    def _recover(self, moment: Moment) -> Flow[None]:
        if (yield from self._recovery.offer(moment)):
            yield from self._recovery.recentre()

    def _idle(self) -> Flow[None]:
        """Unarmed, until the gate opens or a switch is pressed."""
        stage, tab = self.stage, gate.tab(self.stage, "Menu")
        steering = HeadSteering(stage) if stage.settings.fine == "head" else None
        point = None

        def follow(moment: Moment) -> bool:
            nonlocal point
            point = steering.steer(moment) if steering else moment.point
            is_parked = self._time_s - self._used_s < PARKED_S * stage.settings.pace
            is_steered = steering is not None and stage.settings.trigger == "switch"
            if point and (is_steered or (stage.settings.follow and not is_parked)):
                self.mouse.move(point)
            return bool(point) and moment.pressed and stage.settings.trigger != "blink"

        seen = yield from gate.dwell_on(stage, tab, meanwhile=follow)
        if seen.key is None and point:
            self._push(self._as_use(self._click_at(seen.moment, point)), Activity.POINTING)
            return
        key = yield from self._gate.open(tab, seen.moment, gate.idle_keys(stage))
        if key == "left":
            self._push(self._as_use(click_once(stage, self.mouse)), Activity.POINTING)
        elif key == "menu":
            self._push(self._menu(), Activity.CHOOSING)

    def _click_at(self, moment: Moment, point: Point) -> Flow[None]:
        if aimed := (yield from refine(self.stage, moment, point, self.stage.settings.fine)):
            yield from click(self.stage, self.mouse, aimed)

    def _menu(self) -> Flow[None]:
        if action := (yield from choose_action(self.stage, self._actions)):
            self._begin(action)

    def _rest(self) -> Flow[None]:
        stage, tab = self.stage, gate.tab(self.stage, "Paused")

        def doze(moment: Moment) -> bool:
            is_near = gate.is_near(stage, tab.box.centre, moment, reaches=1.5)
            self.interval_s = 0.0 if is_near else PAUSED_INTERVAL_S
            return False

        try:
            seen = yield from gate.dwell_on(stage, tab, meanwhile=doze)
        finally:
            self.interval_s = 0.0
        if (yield from self._gate.open(tab, seen.moment, gate.paused_keys(stage))):
            self.is_paused = False
            yield from wait(View(Banner("Resumed.")), 1)
