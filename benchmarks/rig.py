"""The pointer in a closed loop with a user, on simulated time, and what is measured on it."""

import math
import os
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import cycle

import numpy as np
from errands import Errand, User
from msgspec.structs import replace
from people import Person
from replay import LIFELIKE, Eyes, Habits, ReplayUser

from gazeline import Tracker
from gazeline.core.points import Point
from gazeline.desktop.mouse import Mouse, Placement
from gazeline.interact.conductor import IDLE_INTERVAL_S, Conductor
from gazeline.interact.settings import Settings
from gazeline.interact.stage import Stage
from gazeline.interact.view import Backdrop, Button, View, Zoom
from gazeline.pointer.controller import Controller
from gazeline.sources.frame import Frame
from gazeline.tracking.live import LiveTracking
from gazeline.tracking.observation import Tick

GIVES_UP_S = 60.0
COMMANDS = ["double", "right", "drag", "scroll", "pause", "recentre", "keep", "settings"]


@contextmanager
def scratch_home() -> Iterator[None]:
    """So that no settings or history go in, or stay behind."""
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["GAZELINE_HOME"] = scratch
        yield


@dataclass
class Desk:
    """A back end that only takes notes."""

    at: Point = (0, 0)
    is_awake: bool = False
    events: list[tuple] = field(default_factory=list)

    def trouble(self) -> None:
        return None

    def keep_awake(self, is_wanted: bool) -> None:
        self.is_awake = is_wanted

    def position(self) -> Point:
        return self.at

    def move(self, x: float, y: float) -> None:
        self.at = x, y

    def button(self, which: str, down: bool) -> None:
        self.events.append(("down" if down else "up", self.at))

    def click(self, which: str, count: int) -> None:
        self.events.append((which if count == 1 else "double", self.at))

    def scroll(self, steps_down: int) -> None:
        self.events.append(("scroll", steps_down))


class Rig:
    """`tick` makes the next frame's."""

    def __init__(self, eyes: Eyes, stage: Stage) -> None:
        self.eyes, self.stage, self.desk, self.view = eyes, stage, Desk(), View()
        size_px = stage.screen.size_px
        self.user = User(eyes, size_px)
        self.mouse = Mouse(self.desk, Placement((0, 0), size_px), size_px)
        self.controller: Conductor = Controller(stage, self.mouse)

    def tick(self) -> Tick | None:
        raise NotImplementedError

    def conduct(self, tick: Tick) -> View:
        return self.controller.step(tick)

    def step(self) -> View:
        if tick := self.tick():
            self.view = self.conduct(tick)
        return self.view

    def wait(self, duration_s: float) -> None:
        end_s = self.eyes.time_s + duration_s
        while self.eyes.time_s < end_s:
            self.step()

    def run(self, errand: Errand, most_s: float = GIVES_UP_S, until_event: bool = False) -> float:
        """How long it took."""
        start_s, events = self.eyes.time_s, len(self.desk.events)
        next(errand)
        try:
            while self.eyes.time_s - start_s < most_s * self.stage.settings.pace:
                errand.send(self.view)
                self.step()
                if until_event and len(self.desk.events) > events:
                    break
        except StopIteration:
            pass
        return self.eyes.time_s - start_s

    def idle(self) -> None:
        """Unarmed, with the eyes somewhere."""
        self.controller.command("resume")
        self.eyes.jump_to(self.user.anywhere())
        self.wait(1.5 * self.stage.settings.pace)

    def clicks(self, count: int, size_mm: float = 5.0) -> dict[str, float]:
        """From idle to a click, with every miss and second try on the way."""
        times_s, hits = [], 0
        for _ in range(count):
            self.idle()
            self.desk.events.clear()
            target = self.user.anywhere()
            times_s.append(self.run(self.user.click(target), until_event=True))
            if self.desk.events:
                miss_px = np.abs(np.subtract(self.desk.events[0][1], target)).max()
                hits += bool(miss_px <= self.stage.px(size_mm / 2))
        return {
            "click_s": round(float(np.mean(times_s)), 2),
            "click_95_s": round(float(np.percentile(times_s, 95)), 2),
            "hit": round(hits / count, 4),
        }

    def commands(self, count: int) -> dict[str, float]:
        """Every choice on a page counts, More and Yes too. A chime tells that one was made."""
        outcomes: list[bool] = []
        wanted, times_s, is_over = "", [], False

        def note_choice() -> None:
            nonlocal is_over
            if lit := [button.key for button in self.view.all(Button) if button.progress]:
                outcomes.append(lit[0] == self.user.meant)
                is_over = lit[0] == wanted or not outcomes[-1]

        before = self.stage.settings
        self.stage.settings, self.stage.chime = replace(before, sounds=True), note_choice
        for _, wanted in zip(range(count), cycle(COMMANDS)):
            self.idle()
            is_over = False
            times_s.append(self.run(self.user.until(lambda _: is_over, wanted, "menu")))  # noqa: B023
        self.stage.settings = before
        return {
            "wrong_command": round(outcomes.count(False) / len(outcomes), 4),
            "choices": len(outcomes),
            "command_s": round(float(np.mean(times_s)), 1),
        }

    def wander(self, looks: Iterable[tuple[Point, float]], duration_s: float) -> Counter:
        """How often the menu or a zoom came up unasked."""
        end_s, seen, was = self.eyes.time_s + duration_s, Counter(), None
        for point, rest_s in looks:
            self.eyes.jump_to(point)
            until_s = self.eyes.time_s + rest_s
            while self.eyes.time_s < until_s:
                view = self.step()
                now = "zooms" if view.find(Zoom) else "pages" if view.find(Backdrop) else None
                if now and now != was:
                    seen[now] += 1
                was = now
            if self.eyes.time_s >= end_s:
                break
        return seen


class ReplayRig(Rig):
    """A replay user who has been through the first run. The tracker sees only its pixels."""

    def __init__(
        self,
        person: Person,
        model: object = None,
        rate_hz: float = 30,
        habits: Habits = LIFELIKE,
        seed: int = 0,
        frame_px: tuple[int, int] | None = None,
        dwell_s: float = Settings().dwell_s,
    ) -> None:
        eyes = ReplayUser(person, rate_hz, seed, habits, frame_px)
        super().__init__(eyes, Stage(Tracker(person.setup, model=model), Settings(dwell_s=dwell_s)))
        self.live, self.in_view = LiveTracking(self.stage.tracker, eyes), eyes
        self.frozen: Frame | None = None
        self.first_run_s = 0.0
        self.step()
        while self.stage.tracker.profile is None or self.view.find(Backdrop):
            self.first_run_s += self.run(self.user.first_run(), most_s=600)
            if self.first_run_s > 900:
                raise SystemExit(f"{person.name} could not be calibrated.")

    def facts(self) -> dict:
        """A figure for someone whom the model has learned from flatters it."""
        name, model = self.eyes.person.name, self.stage.tracker.model
        is_seen = name in model.manifest.training_people
        return {"person": name, "model": model.name, "trained_on_them": is_seen}

    def tick(self) -> Tick | None:
        frame = self.eyes.frame()
        self.live.interval_s = min(self.controller.interval_s, IDLE_INTERVAL_S)
        if self.in_view is not self.eyes:
            frame = self.in_view.frame(frame.time_s)
        return self.live.step(Frame((self.frozen or frame).picture, frame.time_s))

    def unarmed_day(self, duration_s: float, carer: ReplayUser | None) -> dict[str, int]:
        """Reading and looking around, with a doze, a carer and a frozen camera every five minutes.

        Each doze's pause is ended at once, so that the time is spent awake.
        """
        self.idle()
        self.desk.events.clear()
        settings, seen, user = self.stage.settings, Counter(pages=0, zooms=0), self.user
        for _ in range(math.ceil(duration_s / 300)):
            seen.update(self.wander(user.reading(), 130))
            seen.update(self.wander(user.looking_around(), 120))
            self.eyes.is_dozing = True
            self.wait(self.eyes.rng.uniform(3, 25))
            self.eyes.is_dozing = False
            if self.controller.is_paused:
                self.controller.command("resume")
            if carer:
                self.in_view = carer
                for _ in range(20):
                    carer.jump_to(user.anywhere())
                    self.wait(carer.rng.uniform(0.3, 2.5))
                self.in_view = self.eyes
            self.frozen = self.eyes.frame()
            self.wait(10)
            self.frozen = None
        changed = int(self.stage.settings != settings)
        return {"events": len(self.desk.events), "changed_settings": changed, **seen}
