"""What the replay user does with the pointer. It knows only what is drawn.

An errand is a generator that is sent each view, and moves the eyes.
"""

import math
from collections.abc import Callable, Generator, Iterator
from itertools import count

from replay import Eyes

from gazeline.core.points import Point
from gazeline.interact.recovery import OFFER
from gazeline.interact.view import (
    Backdrop,
    Banner,
    Box,
    Button,
    Caption,
    Ring,
    Tab,
    Target,
    View,
    Zoom,
)

Errand = Generator[None, View, object]
NOTICES_S = 0.5
"""So long after the eyes have landed, the user sees that nothing is happening."""
READS_PAGE_S = 0.6
TRIES_BEFORE_STARING, STARES_S = 3, 12.0


class User:
    def __init__(self, eyes: Eyes, screen_px: tuple[int, int]) -> None:
        self.eyes, self.screen = eyes, Box(0, 0, *screen_px)
        self.meant: str | None = None
        """The button that it is trying for, on a page."""
        self.pace = 1.0
        self._tries = 0
        self._zoom: Zoom | None = None
        self._page: tuple[object, float] = None, 0.0

    def dwell(self, point: Point, why: object, progress: float = 0.0) -> None:
        """Looks afresh if nothing shows that the look has been seen."""
        self.eyes.look_at(point, why, retry_s=math.inf)
        self.look_again_unless(bool(progress), point)

    def look_again_unless(self, is_seen: bool, point: Point) -> None:
        eyes = self.eyes
        if is_seen:
            eyes.landed_s = eyes.time_s
        elif eyes.due_s is None and eyes.time_s - eyes.landed_s > self._notices_s:
            self._tries += 1
            eyes.look_again(point)

    @property
    def _notices_s(self) -> float:
        return max(NOTICES_S, self.eyes.habits.reaction_s[0])

    def work_towards(self, view: View, *keys: str) -> None:
        """One step through tabs, dots and pages, to the first of the buttons that is shown."""
        buttons = {button.key: button for button in view.all(Button)}
        wanted = next((buttons[key] for key in keys if key in buttons), None)
        self.meant = None
        if dot := view.find(Target):
            self._tries = 0
            if view.find(Backdrop) and not dot.caption:  # a calibration's, which waits its time
                self.eyes.look_at(dot.point, dot.point, retry_s=math.inf)
            elif dot.caption == OFFER and self.eyes.offset_mm == (0, 0) and "offer" not in keys:
                self.dwell((self.screen.width, self.screen.centre[1]), "tab")
            else:
                self.dwell(dot.point, dot.point, dot.progress)
        elif (
            (words := view.find(Caption)) and buttons and view.find(Backdrop) and not view.find(Tab)
        ):
            ways_on = (buttons[key] for key in ("more", "no", "", "close") if key in buttons)
            self._choose(words, wanted or next(ways_on, None), tuple(buttons.values()))
        elif wanted:
            self.dwell(wanted.box.centre, wanted.key)
        elif tab := view.find(Tab):
            is_staring = self._tries >= TRIES_BEFORE_STARING  # as the practice taught
            if is_staring and not view.find(Banner):
                self.eyes.look_at(tab.box.centre, "tab", retry_s=STARES_S)
            else:
                self.dwell(tab.box.centre, "tab", tab.progress)

    def _choose(self, words: Caption, button: Button | None, all_: tuple[Button, ...]) -> None:
        """It reads each new page first."""
        page = words.title, tuple((b.key, b.detail) for b in all_)
        if page != self._page[0]:
            self._page = page, self.eyes.time_s
        is_reading = (
            self.eyes.time_s - self._page[1] < self.eyes.habits.reaction_s[1] + READS_PAGE_S
        )
        if len(all_) > 2 and is_reading:
            self.eyes.look_at(words.box.centre, page)
        elif button:
            self.meant = button.key
            self.dwell(button.box.centre, (page, button.key), button.is_lit)

    def aim_at(self, view: View, target: Point) -> None:
        """At the target or, in a zoom, at its image; at Cancel if it is far out of sight."""
        zoom = view.find(Zoom)
        if zoom is None:
            ring = view.find(Ring)
            self.dwell(target, "aim", ring.progress if ring else 0)
            return
        shown = zoom.shown(target)
        nearest = self.screen.nearest(shown)
        if math.dist(shown, nearest) > self.screen.height:
            cancel = view.find(Button)
            self.dwell(cancel.box.centre, "cancel", cancel.progress)
        else:
            self.dwell(nearest, "aim", progress=zoom != self._zoom)
        self._zoom = zoom

    def click(self, target: Point, *keys: str) -> Errand:
        """Gives the time of the ring that shows the click. The keys lead to another action."""
        self._tries = 0
        view = yield
        while not has_clicked(view):
            if is_armed(view):
                self.aim_at(view, target)
            else:
                self.work_towards(view, *keys or ["left"])
            view = yield
        clicked_s = self.eyes.time_s
        while has_clicked(view):
            view = yield
        return clicked_s

    def until(self, is_done: Callable[[View], object], *keys: str) -> Errand:
        self._tries = 0
        while not is_done(view := (yield)):
            self.work_towards(view, *keys)

    def first_run(self) -> Errand:
        """The calibration and the practice."""
        star = None
        while (view := (yield)).find(Backdrop) or view.find(Zoom):
            words = view.find(Caption)
            star = next((b for b in view.all(Button) if b.key == "star"), star)
            self.eyes.calibrating = star is None
            if star and is_armed(view):
                self.aim_at(view, star.box.centre)
            elif words and "keep looking" in words.text:
                self.dwell(view.find(Tab).box.centre, "tab", progress=1)
            else:
                self.work_towards(view, "left", "menu", "pause", "resume", "no", "offer")
        self.eyes.calibrating = False

    def anywhere(self) -> Point:
        return tuple(self.eyes.rng.uniform(0, (self.screen.width, self.screen.height)))

    def looking_around(self) -> Iterator[tuple[Point, float]]:
        """Places, and how long the eyes rest on each."""
        while True:
            yield self.anywhere(), self.eyes.rng.uniform(0.3, 2.5)

    def reading(self) -> Iterator[tuple[Point, float]]:
        """Lines from edge to edge, with steps back, and a pause for thought now and then."""
        rng, mm = self.eyes.rng, self.eyes.px_per_mm
        for line in count():
            x, y = 8 * mm, (10 + 9 * line) * mm % self.screen.height
            while x < self.screen.width - 4 * mm:
                is_thinking = rng.random() < 0.02
                yield (x, y), rng.uniform(0.5, 3) if is_thinking else rng.uniform(0.18, 0.35)
                x = max(x + mm * rng.uniform(12, 28) * (-1 if rng.random() < 0.12 else 1), 0)


def is_armed(view: View) -> bool:
    tab = view.find(Tab)
    return bool(view.find(Zoom) or (tab and tab.is_on))


def has_clicked(view: View) -> bool:
    ring = view.find(Ring)
    return bool(ring and ring.progress >= 1)
