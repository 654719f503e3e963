"""The hands-free pointer: what it does while idle, and how it gives way to a hand."""

import math
from dataclasses import replace
from functools import partial

from gazeline.core.points import Point
from gazeline.desktop.mouse import Mouse
from gazeline.interact import gate
from gazeline.interact.conductor import (
    IDLE_INTERVAL_S,
    NO_HANDS,
    Action,
    Activity,
    Command,
    Conductor,
)
from gazeline.interact.flow import Flow, Hands, Moment
from gazeline.interact.stage import Stage
from gazeline.interact.view import Banner, Tab, View
from gazeline.pointer.actions import choose_action, table_of_actions
from gazeline.pointer.aiming import HeadSteering, refine
from gazeline.pointer.clicking import click, click_once
from gazeline.sources.live import Outage
from gazeline.tracking.observation import Tick

HAND_KEEPS_S = 3.0
PARKED_S = 60.0
"""After a click the pointer stays put, or it would open the neighbours of a menu that is open."""
TROUBLE_SHOWN_S = 8.0
WHAT_TO_DO = "To put it right, keep looking at the tab."


class Controller(Conductor):
    def __init__(self, stage: Stage, mouse: Mouse) -> None:
        super().__init__(stage)
        self.mouse, self.keep_awake = mouse, mouse.backend.keep_awake
        self.actions |= table_of_actions(stage, mouse)
        self._used_s = self._hand_s = -math.inf
        self._untroubled_s = math.inf

    def home(self) -> None:
        self.push(self._idle(), Activity.POINTING, is_idle=True)

    def after_first_calibration(self) -> None:
        self.begin(self.actions["practice"])

    def command(self, command: Command) -> None:
        super().command(command)
        self._hand_s = self._used_s = -math.inf

    def begin(self, action: Action) -> None:
        if action.flow and action.activity is Activity.POINTING:
            self.push(self._as_use(action.flow()), action.activity)
        else:
            super().begin(action)

    def close(self) -> None:
        super().close()
        self.mouse.release()

    def step(self, tick: Tick | Outage, switched: bool = False, hands: Hands = NO_HANDS) -> View:
        by_hand = self.mouse.moved_by_hand()
        self.hand_moves += by_hand
        if isinstance(tick, Outage):
            return super().step(tick)
        moment = self.sense(tick, switched)
        if trouble := self.mouse.backend.trouble():
            return self.held_up(trouble)
        task = self.top()
        if by_hand and task.activity is not Activity.ADJUSTING:
            self._hand_s = self.time_s
            self.close()
        if self.time_s - self._hand_s < HAND_KEEPS_S:
            return View()
        is_by_tab = moment and gate.is_near(self.stage, gate.tab(self.stage, "").box.centre, moment)
        if switched and is_by_tab and task.is_idle and task.activity is Activity.POINTING:
            self.close()  # the look was an aim, though it has set off the gate
        return self._with_trouble(self.act(moment))

    def _with_trouble(self, view: View) -> View:
        trouble = self.stage.tracker.trouble
        self._untroubled_s = min(self._untroubled_s, self.time_s) if trouble else self.time_s
        is_news = self.time_s - self._untroubled_s < TROUBLE_SHOWN_S * self.stage.settings.pace
        is_quiet = (
            self.top().is_idle and view.find(Tab) and not (self.is_paused or view.find(Banner))
        )
        return (
            view.plus(Banner(f"{trouble} {WHAT_TO_DO}"))
            if trouble and is_news and is_quiet
            else view
        )

    def _as_use(self, flow: Flow[object]) -> Flow[None]:
        try:
            yield from flow
        finally:
            self._used_s = self.time_s

    def _idle(self) -> Flow[None]:
        """Unarmed, until the gate opens or a switch is pressed."""
        stage, tab = self.stage, gate.tab(self.stage, "Menu")
        steering = HeadSteering(stage) if stage.settings.fine == "head" else None
        point = None

        def follow(moment: Moment) -> bool:
            nonlocal point
            point = steering.steer(moment) if steering else moment.point
            is_parked = self.time_s - self._used_s < PARKED_S * stage.settings.pace
            is_steered = steering is not None and stage.settings.trigger == "switch"
            if point and (is_steered or (stage.settings.follow and not is_parked)):
                self.mouse.move(point)
            # The smoothed point comes a frame late, so the frame's own is asked too.
            own = moment.tick.sample.screen_px
            unsmoothed = replace(moment, point=own and stage.held_to_screen(own))
            is_near = any(gate.is_near(stage, tab.box.centre, m, 1.5) for m in (moment, unsmoothed))
            is_aiming = is_near or steering is not None or stage.settings.trigger == "switch"
            self.interval_s = 0.0 if is_aiming else IDLE_INTERVAL_S
            return bool(point) and moment.pressed and stage.settings.trigger != "blink"

        try:
            seen = yield from gate.dwell_on(stage, tab, meanwhile=follow)
        finally:
            self.interval_s = 0.0
        if seen.key is None and point:
            self.begin(Action(label="Click", flow=partial(self._click_at, seen.moment, point)))
            return
        key = yield from self.gate.open(tab, seen.moment, gate.idle_keys(stage))
        if key == "left":
            self.begin(Action(label="Click", flow=partial(click_once, stage, self.mouse)))
        elif key == "menu":
            self.push(self._menu(), Activity.CHOOSING)

    def _click_at(self, moment: Moment, point: Point) -> Flow[None]:
        if aimed := (yield from refine(self.stage, moment, point, self.stage.settings.fine)):
            yield from click(self.stage, self.mouse, aimed)

    def _menu(self) -> Flow[None]:
        if action := (yield from choose_action(self.stage, self.actions)):
            self.begin(action)
