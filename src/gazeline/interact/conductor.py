"""What every hands-free application shares: a stack of flows, and what interrupts them."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Literal

from gazeline.interact import gate
from gazeline.interact.calibrating import calibrate
from gazeline.interact.flow import Flow, Hands, Moment, Runner, wait
from gazeline.interact.recovery import Recovery
from gazeline.interact.senses import Senses
from gazeline.interact.stage import Stage
from gazeline.interact.view import Backdrop, Banner, View, page
from gazeline.signals.gestures import Gesture
from gazeline.sources.live import Outage
from gazeline.tracking.observation import Tick

Command = Literal["pause", "resume", "recentre", "recalibrate", "practice", "talk"]
LONGEST_WAIT_S = 30.0
"""Whoever comes back later does not expect an open menu, and might choose from it by mistake."""
PAUSED_INTERVAL_S = 0.25
IDLE_INTERVAL_S = 0.055
"""While the eyes only read or watch, every second frame of thirty will do."""
IN_HAND_S = 10.0
AWAKE_EVERY_S = 20.0
NO_HANDS = Hands()


class Activity(Enum):
    """What kind of flow it is, which decides what an interruption does to it."""

    POINTING = auto()
    """It works the mouse, so any interruption drops it."""
    CHOOSING = auto()
    """It waits a while for a face or a camera that has gone."""
    ADJUSTING = auto()
    """It copes with a lost face itself, and waits a while for a camera."""


@dataclass(frozen=True, kw_only=True)
class Action:
    label: str
    flow: Callable[[], Flow[object]] | None = None
    """None for the pause."""
    activity: Activity = Activity.POINTING
    question: str = ""
    """What a menu asks first, if a mistake would be costly."""
    is_idle: bool = False


@dataclass(frozen=True, eq=False)
class Task:
    runner: Runner
    activity: Activity
    is_idle: bool = False
    """Whether nothing is armed, so that a stare may be a plea for recovery."""


class Conductor:
    """Give it each tick; it returns what to show. An application adds what it does at `home`."""

    def __init__(self, stage: Stage) -> None:
        self.stage, self.is_paused = stage, False
        self.interval_s = 0.0
        """How often it needs a frame."""
        self.keep_awake: Callable[[bool], None] = lambda is_wanted: None
        self.recovery = Recovery(stage)
        self.gate = gate.Gate(stage, self.recovery)
        adjusting = Activity.ADJUSTING
        self.actions = {
            "pause": Action(label="Pause"),
            "recentre": Action(label="Recentre", flow=self.recovery.recentre, activity=adjusting),
            "recalibrate": Action(
                label="Recalibrate",
                flow=self.recovery.recalibrate,
                activity=adjusting,
                question="Calibrate again?",
            ),
        }
        self.time_s, self.hand_moves = 0.0, 0
        self._senses = Senses(stage)
        self._tasks: list[Task] = []
        self._offering: Task | None = None
        self._has_profile = stage.tracker.profile is not None
        self._had_guest = self._has_seen_eyes = False
        self._woken_s = self._clicked_s = -math.inf

    def home(self) -> None:
        """Pushes the flow that runs when there is no other."""
        raise NotImplementedError

    def after_first_calibration(self) -> None:
        """It may begin an action."""

    @property
    def covers_the_screen(self) -> bool:
        """Whether it would even when left alone, so that a carer's window could not be seen."""
        self.top()
        return not self._has_profile

    def command(self, command: Command) -> None:
        """From a carer. It cuts short whatever is under way."""
        self.close()
        if command in ("pause", "resume", "talk") or self.stage.tracker.profile is None:
            self.is_paused = command == "pause"
        if command in self.actions and self.stage.tracker.profile:
            self.begin(self.actions[command])

    def step(self, tick: Tick | Outage, switched: bool = False, hands: Hands = NO_HANDS) -> View:
        if isinstance(tick, Outage):
            self.keep_awake(False)
            reason, tick = f"{tick.reason} Trying again.", Tick.blank(time.perf_counter())
            if not self._is_in_hand(tick, hands):
                return self.held_up(reason)
            moment = None
        else:
            moment = self.sense(tick, switched)
        if not self._is_in_hand(tick, hands):
            return self.act(moment)
        moment = moment or Moment(time_s=tick.time_s, tick=tick)
        self.top().runner.step(replace(moment, clicked=hands.clicked))
        return self.top().runner.view

    def _is_in_hand(self, tick: Tick, hands: Hands) -> bool:
        """Pages that a hand is working go on, with or without a face or a camera."""
        self._clicked_s = tick.time_s if hands.clicked else self._clicked_s
        return tick.time_s - self._clicked_s < IN_HAND_S

    def sense(self, tick: Tick, switched: bool) -> Moment | None:
        self.time_s = tick.time_s
        self._has_seen_eyes |= tick.sample.status == "ok" and not tick.is_frozen
        if self.time_s - self._woken_s >= AWAKE_EVERY_S:
            self.keep_awake(self._has_seen_eyes)
            self._woken_s, self._has_seen_eyes = self.time_s, False
        if self.stage.tracker.has_guest != self._had_guest:
            self._had_guest = self.stage.tracker.has_guest
            self.stage.forget_drift()
        task = self.top()
        blinks_click = self.stage.settings.trigger == "blink" and not task.is_idle
        moment = self._senses.take(tick, switched, wants_pattern=not blinks_click)
        if switched and task is self._offering:  # the stare was an aim
            self.close()
        return moment

    def act(self, moment: Moment | None) -> View:
        task, gesture, fault = self.top(), self._senses.gesture, self._senses.fault
        is_adjusting = task.activity is Activity.ADJUSTING
        if gesture is Gesture.ASLEEP and self._has_profile:
            self.command("pause")
        elif gesture is Gesture.PATTERN and not is_adjusting:
            self.suspend()
            self.begin(self.actions["recentre"])
        elif moment and task.is_idle and self._is_lost(moment, task):
            self.suspend()
            self._offering = self.push(self._recover(moment), Activity.ADJUSTING)
        elif fault and not (is_adjusting or self.is_paused):
            return self.held_up(fault).plus(gate.tab(self.stage, "Recentre"))
        if moment:
            self.top().runner.step(moment)
        task = self.top()
        is_over_a_page = task is self._offering and self._page_beneath() is not None
        return page().plus(*task.runner.view.things) if is_over_a_page else task.runner.view

    def held_up(self, reason: str) -> View:
        """Nothing stays armed meanwhile. A page stays in view, as it may hold a sentence."""
        self.suspend()
        self.top()
        return (self._page_beneath() or View()).plus(Banner(reason))

    def _page_beneath(self) -> View | None:
        views = [task.runner.view for task in self._tasks if task.activity is Activity.CHOOSING]
        return next((view for view in views if view.find(Backdrop)), None)

    def close(self) -> None:
        """Drops whatever is under way."""
        while self._tasks:
            self._tasks.pop().runner.close()

    def suspend(self) -> None:
        for task in self._tasks:
            if task.activity is Activity.POINTING:
                task.runner.close()
            task.runner.suspend()

    def top(self) -> Task:
        """The flow whose turn it is."""
        for task in self._tasks:
            if task.runner.is_suspended and task.runner.waited_s(self.time_s) > LONGEST_WAIT_S:
                task.runner.close()
        self._tasks = [task for task in self._tasks if not task.runner.is_finished]
        if not self._tasks:
            self._has_profile = self.stage.tracker.profile is not None
            if not self._has_profile:
                self.push(self._first_run(), Activity.ADJUSTING)
            elif self.is_paused:
                self.push(self._rest(), Activity.POINTING, is_idle=True)
            else:
                self.home()
        return self._tasks[-1]

    def push(self, flow: Flow[object], activity: Activity, is_idle: bool = False) -> Task:
        self._tasks.append(task := Task(Runner(flow), activity, is_idle))
        return task

    def begin(self, action: Action) -> None:
        if action.flow:
            self.push(action.flow(), action.activity, action.is_idle)
        else:
            self.is_paused = True

    def _is_lost(self, moment: Moment, task: Task) -> bool:
        """Eyes that are paused, or that rest on a page, stare for no reason."""
        is_resting = self.is_paused or task.activity is Activity.CHOOSING
        place = gate.tab(self.stage, "").box.centre
        return self.recovery.is_needed(moment, place, patience=3 if is_resting else 1)

    def _recover(self, moment: Moment) -> Flow[None]:
        self.interval_s = IDLE_INTERVAL_S  # most offers go to someone who is watching something
        try:
            is_taken = yield from self.recovery.offer(moment)
        finally:
            self.interval_s = 0.0
        if is_taken:
            yield from self.recovery.recentre()

    def _first_run(self) -> Flow[None]:
        while self.is_paused:
            yield View(Banner("Paused."))
        if (yield from calibrate(self.stage)):
            self._has_profile = True
            self.after_first_calibration()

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
        if (yield from self.gate.open(tab, seen.moment, gate.paused_keys(stage))):
            self.is_paused = False
            yield from wait(View(Banner("Resumed.")), 1)
