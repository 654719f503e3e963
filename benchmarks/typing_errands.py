"""How the replay user types. It knows only what is drawn, reads each word that is offered, and
corrects its mistakes."""

import math
import re
from contextlib import suppress

from errands import Errand, User

from gazeline.core.points import Point
from gazeline.interact.view import Button, Caption, Tab, Target, View
from gazeline.talk.layout import BEST, KEY
from gazeline.talk.phrases import BASICS
from gazeline.talk.spelling import LAYERS
from gazeline.talk.text import keys_of

READS_S = 0.1
"""For each button, on top of the reaction that takes the eyes to the next."""
LETTER_NOTICED_S = 0.3
"""After the time that a letter should take, it gives that letter one more look."""
READS_BEST_S = 0.15
"""Whenever the word that is shown under its eyes has changed."""
CALL = BASICS["en"].call
TRIES = 3
PIECE = re.compile(r"[^\W_]+(?:['-][^\W_]+)*'?|[^\s•]")


class PageChanged(Exception):
    """What the user was doing no longer applies."""


def pieces_of(text: str) -> list[str]:
    return PIECE.findall(text.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))


def without_ending(text: str) -> str:
    return " ".join(text.lower().split()).rstrip(".!? ")


class Writer:
    def __init__(self, user: User) -> None:
        self.user, self.eyes, self.view = user, user.eyes, View()
        self._failed: dict[int, int] = {}
        self._last: list[str] = []

    @property
    def words(self) -> Caption | None:
        return self.view.find(Caption)

    @property
    def buttons(self) -> list[Button]:
        return [b for b in self.view.all(Button) if not b.key.startswith((KEY, BEST))]

    @property
    def keys(self) -> dict[str, Point]:
        return {b.label: b.box.centre for b in self.view.all(Button) if b.key.startswith(KEY)}

    def _page(self) -> tuple:
        words = self.words
        return words and (words.title, words.text), [button.label for button in self.buttons]

    def _kind(self) -> tuple:
        """As `_page`, but a stray letter does not change it."""
        if not self.keys:
            return self._page()
        title = self.words.title
        return "" if title.startswith("“") else title.strip("• "), True

    def _frame(self, kind: tuple) -> Errand:
        self.view = yield
        if self._kind() != kind:
            raise PageChanged

    def _look(self, point: Point, stay_s: float = 0.0) -> Errand:
        kind = self._kind()
        if point != self.eyes.at:
            self.eyes.look_at(point, object())
            while self.eyes.due_s is not None:
                yield from self._frame(kind)
        end_s = self.eyes.time_s + stay_s
        while self.eyes.time_s < end_s:
            yield from self._frame(kind)

    def _choose(self, button: Button, is_stale: bool = False) -> Errand:
        """Until the page changes. Eyes that were there before the page must leave first."""
        page = self._page()
        if is_stale:
            yield from self._look(self.words.box.centre)
        yield from self._look(button.box.centre)
        while self._page() == page:
            is_lit = any(b.key == button.key and b.progress for b in self.buttons)
            self.user.look_again_unless(is_lit, button.box.centre)
            self.view = yield

    def _press(self, *labels: str) -> Errand:
        """A button whose place it knows; failing that, More."""
        by_label = {button.label: button for button in self.buttons}
        button = next((by_label[one] for one in (*labels, "More", "Back") if one in by_label), None)
        if button:
            yield from self._choose(button, is_stale=button.box.centre == self.eyes.at)
        else:
            self.view = yield

    def _read_for(self, label: str, from_second: bool | None = None) -> Errand:
        """Reads what is offered, and chooses the label if it is there. True if it was."""
        start = self.eyes.at
        offered = [button for button in self.buttons if not button.icon]
        offered.sort(key=lambda button: button.box.centre != start)
        if from_second is not None:  # it has read the best, whose place it knows
            best_box = self.buttons[1].box
            offered.sort(key=lambda button: (button.box == best_box) == from_second)
        for place, button in enumerate(offered):
            yield from self._look(button.box.centre, READS_S)
            now = next((b for b in self.buttons if b.box == button.box), button)
            if now.label.lower() == label.lower():
                yield from self._choose(now, is_stale=place == 0 and now.box.centre == start)
                return True
        return False

    def _type(self, word: str) -> Errand:
        """Stops, and gives True, once the word shows under its eyes."""
        kind, wait_s, shown = self._kind(), LETTER_NOTICED_S + 0.25 * self.user.pace, ""
        for key in keys_of(word):
            dots = self.words.title.count("•")
            is_beside = math.dist(self.eyes.at, self.keys[key]) < self.user.screen.width / 6
            for _ in range(1 if is_beside else 2):
                self.eyes.at = (-1, -1)
                yield from self._look(self.keys[key])
                end_s = self.eyes.time_s + wait_s
                while self.eyes.time_s < end_s and self.words.title.count("•") == dots:
                    yield from self._frame(kind)
                if self.words.title.count("•") != dots:
                    break
            best = next((b.label for b in self.view.all(Button) if b.key == BEST), shown)
            if best != shown:
                yield from self._look(self.eyes.at, READS_BEST_S)
            if (shown := best).lower() == word:
                return True
        return False

    def _word(self, word: str) -> Errand:
        if "•" in self.words.title:
            yield from self._press("Undo")
            return
        is_up_there = any(button.box.holds(self.eyes.at) for button in self.buttons)
        if is_up_there and (yield from self._read_for(word)):
            return
        if is_best := (yield from self._type(word)):
            yield from self._stay_on_bubble()
        if not (yield from self._read_for(word, from_second=not is_best)):
            yield from self._press("More")

    def _stay_on_bubble(self) -> Errand:
        """For as long as it fills."""
        kind = self._kind()
        while any(b.key == BEST and b.progress for b in self.view.all(Button)):
            yield from self._frame(kind)

    def _spell(self, piece: str) -> Errand:
        shown = self.words.title if self.keys else self.words.text
        so_far = re.split(r"\s", shown.removesuffix("_"))[-1].lower()
        sign = piece[len(so_far) :][:1] if piece.startswith(so_far) else None
        if not self.keys:
            if not (sign and (yield from self._read_for(sign))):
                is_first_page = " 1 of" in self.words.title
                yield from self._press("More" if sign and is_first_page else "Back")
        elif sign is None:
            yield from self._press("Delete")
        elif sign == "":
            yield from self._press("Done")
        elif sign in self.keys:
            self.eyes.at = (-1, -1)
            yield from self._look(self.keys[sign], 1.0 * self.user.pace)
        else:
            yield from self._press(*LAYERS)

    def write(self, message: str) -> Errand:
        """From any of Talk's pages, until the message has been spoken."""
        typable = "".join(sign for rows in LAYERS.values() for sign in "".join(rows))
        wanted = [p for p in pieces_of(without_ending(message)) if set(p) <= set(typable)]
        written: list[str] = []
        self._failed, self.view, has_begun = {}, (yield), False
        while True:
            is_spoken = self.words is not None and self.words.title.startswith("“")
            if self.keys and not self.words.title.endswith("_"):
                written = pieces_of(self.words.title.strip("“”"))
            if is_spoken and has_begun and written == wanted:
                return
            has_begun |= not is_spoken
            with suppress(PageChanged):
                if is_spoken and has_begun and written == wanted[: len(written)] == self._last:
                    yield from self._press("Undo")  # too soon, so it takes that back
                else:
                    self._last = written = [] if is_spoken else written
                    yield from self._next_step(wanted, written)

    def _next_step(self, wanted: list[str], written: list[str]) -> Errand:
        is_right = written == wanted[: len(written)]
        piece = wanted[len(written)] if is_right and written != wanted else None
        is_spelled = piece and (not keys_of(piece) or self._failed.get(len(written), 0) >= TRIES)
        words = self.words
        if words and words.title.startswith("Calling"):
            self.user.dwell(self.buttons[0].box.centre if self.buttons else self.eyes.at, "cancel")
            self.view = yield
        elif words is None or self.view.find(Tab) or self.view.find(Target) or words.title == CALL:
            self.user.work_towards(self.view, "resume", "close")
            self.view = yield
        elif (words.title if self.keys else words.text).endswith("_"):
            yield from self._spell(piece or "")
        elif self.keys and not is_right:
            yield from self._look(words.box.centre, READS_S)
            yield from self._press("Undo")
        elif self.keys and piece and keys_of(piece) and not is_spelled:
            yield from self._word(piece)
        elif self.keys and "•" in words.title and not is_spelled:
            yield from self._press("Undo")
        elif self.keys:
            yield from self._press("More" if piece else "Speak")
        elif words.title.startswith("Is it one"):
            yield from self._further_words(piece, len(written))
        else:
            labels = (
                ["Speak"] * (written == wanted)
                + [piece] * bool(piece)
                + ["Spell"] * bool(is_spelled)
            )
            if words.title.startswith("Keyboard") and not (is_spelled or written == wanted):
                labels = ["Back"]
            yield from self._press(*labels, "Keyboard", "No" if "?" in words.title else "More")

    def _further_words(self, piece: str | None, place: int) -> Errand:
        """If the word is not there, it types it again, and in the end spells it."""
        if piece and (yield from self._read_for(piece)):
            return
        self._failed[place] = self._failed.get(place, 0) + 1
        yield from self._press(
            "Spell it" if piece and self._failed[place] >= TRIES else "Start again", "Start again"
        )
