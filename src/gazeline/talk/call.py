"""The call for help. It stands above every other flow, so no pause or fault holds it up."""

import logging
import math
import subprocess
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from gazeline.core.files import data_folder
from gazeline.interact import gate
from gazeline.interact.flow import Flow, Hands, Moment, Runner
from gazeline.interact.glancing import glance
from gazeline.interact.recovery import Recovery
from gazeline.interact.senses import Senses
from gazeline.interact.stage import Stage
from gazeline.interact.view import Backdrop, Banner, Box, Button, Caption, View
from gazeline.signals.swinging import Swinging
from gazeline.sources.live import Outage
from gazeline.talk.outlets import Outlets
from gazeline.talk.phrases import BASICS
from gazeline.talk.settings import TalkSettings
from gazeline.tracking.observation import Tick

log = logging.getLogger(__name__)
COUNTDOWN_S, TO_CONFIRM_S = 3.0, 1.5
SPOKEN_EVERY_S = 6.0
RESUMED_WITHIN_S = 120.0
SOUNDING = "sounding"


def under_way_path() -> Path:
    """It outlives a crash, so that the call does."""
    return data_folder() / "calling"


class Call:
    def __init__(
        self, stage: Stage, outlets: Outlets, settings: Callable[[], TalkSettings]
    ) -> None:
        self._stage, self._outlets, self._settings = stage, outlets, settings
        self._swinging, self._senses = Swinging(), Senses(stage)
        self._runner: Runner[None] | None = None
        self.is_sounding = False
        path = under_way_path()
        if path.exists() and time.time() - path.stat().st_mtime < RESUMED_WITHIN_S:
            has_sounded = path.read_text() == SOUNDING
            self._runner = Runner(self._sound(runs_command=False) if has_sounded else self._call())

    @property
    def wants_every_frame(self) -> bool:
        return self.is_under_way or self._swinging.count >= 2

    def begin(self) -> None:
        self._runner = self._runner or Runner(self._call())

    def end(self) -> None:
        self.interrupt()
        under_way_path().unlink(missing_ok=True)

    def interrupt(self) -> None:
        """The call goes on at the next start."""
        if self._runner:
            self._runner.close()
        self._runner = None

    @property
    def is_under_way(self) -> bool:
        return self._runner is not None

    def step(self, tick: Tick | Outage, hands: Hands) -> View | None:
        """None while there is no call."""
        if isinstance(tick, Outage):
            tick = Tick.blank(time.perf_counter())
        is_watching = self._settings().call_gesture and not tick.is_frozen
        if is_watching and self._swinging.update(tick.sample, self._stage.settings.pace):
            self.begin()
        if self._runner is None:
            return None
        moment = self._senses.take(tick) or Moment(time_s=tick.time_s, tick=tick)
        view = self._runner.step(replace(moment, clicked=hands.clicked))
        if self._runner.is_finished:
            self.end()
        return view

    def _call(self) -> Flow[None]:
        self._note_under_way()
        if (yield from self._count_down()):
            yield from self._sound()

    def _count_down(self) -> Flow[bool]:
        """False if it is cancelled."""
        stage, cancelling = self._stage, Runner(self._cancel())
        moment = yield View(Backdrop())
        end_s = moment.time_s + COUNTDOWN_S * stage.settings.pace
        is_extended = False
        button = Button(key="end", box=self._middle(0.72, 0.4), label="Click here to cancel")
        while moment.time_s < end_s:
            if not is_extended and any(b.key == "yes" for b in cancelling.view.all(Button)):
                is_extended, end_s = True, end_s + TO_CONFIRM_S * stage.settings.pace
            title = f"Calling for help in {math.ceil(end_s - moment.time_s)}"
            things = Caption(self._middle(0.42), title), button, *cancelling.view.things
            moment = yield View(Backdrop(), *things)
            cancelling.step(moment)
            if cancelling.is_finished or (moment.clicked and button.box.holds(moment.clicked)):
                return False
        return True

    def _cancel(self) -> Flow[None]:
        """Two looks at opposite edges, since one might be made by a gaze that is merely off."""
        stage = self._stage
        first = gate.key(stage, "close", "Cancel", "top")
        second = gate.key(stage, "yes", "Yes, cancel", "bottom")
        hold_s = 2 * stage.settings.short_dwell_s
        while True:
            moment = yield View(first)
            if (
                moment.stay
                and moment.stay.for_s >= hold_s
                and gate.is_near(stage, first.box.centre, moment)
            ):
                seen = yield from glance(
                    stage, View(second), {"yes": second.box.centre}, moment, hold_s
                )
                if seen.key:
                    return

    def _sound(self, runs_command: bool = True) -> Flow[None]:
        outlets, words = self._outlets, BASICS[self._settings().language].call
        button = Button(key="end", box=self._middle(0.72, 0.4), label="Click here to end the call")
        ending, spoken_s = Runner(self._ended_by_gaze()), -math.inf
        try:
            self.is_sounding = True
            outlets.alarm.start()
            failure = self._run_command() if runs_command else None
            while not ending.is_finished:
                trouble = " ".join(filter(None, [outlets.alarm.trouble, failure]))
                things = Caption(self._middle(0.36), words), button, *ending.view.things
                moment = yield View(
                    Backdrop(is_alarm=True), *things, Banner(trouble) if trouble else None
                )
                if moment.clicked and button.box.holds(moment.clicked):
                    break
                if moment.time_s - spoken_s >= SPOKEN_EVERY_S:
                    spoken_s = moment.time_s
                    outlets.voice.say(words)
                    self._note_under_way()
                ending.step(moment)
        finally:
            self.is_sounding = False
            outlets.alarm.stop()

    def _ended_by_gaze(self) -> Flow[None]:
        stage = self._stage
        tab, opener = gate.tab(stage, "End the call"), gate.Gate(stage, Recovery(stage))
        while True:
            at_tab = yield from gate.dwell_on(stage, tab)
            if (
                yield from opener.open(
                    tab, at_tab.moment, {gate.key(stage, "close", "End", "far"): True}
                )
            ):
                return

    def _middle(self, down: float, width: float = 0.8) -> Box:
        return Box.around(self._stage.at((0.5, down)), *self._stage.at((width, 0.22)))

    def _note_under_way(self) -> None:
        try:
            under_way_path().parent.mkdir(parents=True, exist_ok=True)
            under_way_path().write_text(SOUNDING if self.is_sounding else "")
        except OSError as error:  # the call goes on
            log.warning("%s: %s", under_way_path(), error.strerror)

    def _run_command(self) -> str | None:
        """Why it could not be run."""
        command = self._settings().call_command
        try:
            if command:
                subprocess.Popen(command, stdin=subprocess.DEVNULL)
        except (OSError, ValueError) as error:
            log.warning("The call's command failed: %s", error)
            return "The carer's command could not be run."
        return None
