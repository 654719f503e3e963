"""Typing by whole words: a short look near each letter, until the word shows under the eyes."""

import math
from collections.abc import Sequence
from dataclasses import replace

from gazeline.core.points import Point
from gazeline.interact.choosing import CLOSE, MORE, Cell, Choice, board_of, choose_on, places
from gazeline.interact.flow import Flow, Moment
from gazeline.interact.settings import USUAL_DWELL_S
from gazeline.interact.stage import Stage
from gazeline.interact.view import Button
from gazeline.talk.decoding import ALPHABET, Decoder, likeliest
from gazeline.talk.draft import Draft
from gazeline.talk.layout import Layout
from gazeline.talk.spelling import spell
from gazeline.talk.text import keys_of

SPEAK, UNDO, AGAIN, SPELL, WORD = "speak", "undo", "again", "spell", "word "
SEARCHING_S = 0.36
"""A look that ends sooner was probably in search of a key."""
SURE_DWELLS, UNSURE_DWELLS = 0.85, 1.5
"""How long a stay takes the word. If that may be wrong, there is time to read it and leave."""
STAYING_MM = 8.0
OTHER_WORD = 0.3
MOST_LOOKS = 30
HINT = "Look at each letter, and stay once your word shows. Your eyes can rest here."


def word_cell(draft: Draft, number: int) -> Cell:
    return Cell(key=f"{WORD}{number}", label=draft.written(number))


class Keyboard:
    def __init__(self, stage: Stage, draft: Draft) -> None:
        self._stage, self._draft, self._layout = stage, draft, Layout(stage)
        self._keys = self._layout.keys()
        self._decoder = Decoder(self._layout.in_mm([self._keys[key].centre for key in ALPHABET]))
        self._decoder.know(draft.language.words)
        self._moments: list[Moment] = []
        self._counted_at: Point = (0, 0)
        self._sureness = 0.0
        self._offered: list[int] = []

    def write(self) -> Flow[str]:
        """Until SPEAK, or MORE is chosen between two words. The sentence is in the draft."""
        self._layout = Layout(self._stage)
        self._start_word()
        while True:
            key = yield from self._until_chosen()
            if key == MORE and self._moments:
                key = yield from self._further_words()
            if key in (SPEAK, MORE):
                return key
            if key == SPELL:
                yield from spell_into(self._stage, self._draft)
            elif key == UNDO and not self._moments:
                self._draft.undo()
            elif key.startswith(WORD):
                self._accept(int(key.removeprefix(WORD)))
            if key not in (CLOSE, AGAIN):
                self._start_word()

    def _start_word(self) -> None:
        self._decoder.know(self._draft.language.words)
        self._moments, self._chances = [], self._draft.chances()
        self._tries = 1

    def _top_row(self) -> list[Cell | None]:
        """Undo, words with the best one first, Speak between words, and More."""
        draft, places = self._draft, len(self._layout.top)
        is_mid_word, last = bool(self._moments), [Cell(key=MORE, label="More", icon=MORE)]
        if draft.pieces and not is_mid_word:
            last.insert(0, Cell(key=SPEAK, label="Speak", icon=SPEAK))
        # With few places, a second word is worth more than Undo, which More then offers.
        is_cramped = is_mid_word and places == 3
        room = places - len(last) - (not is_cramped)
        weights = self._decoder.weigh(self._chances)
        self._offered, self._sureness = (
            likeliest(weights, room),
            float(weights.max() / weights.sum()),
        )
        words = [word_cell(draft, number) for number in self._offered]
        cells = [*words, *[None] * (room - len(words))]
        if is_cramped:
            return [*reversed(cells), *last]
        undo = Cell(key=UNDO, label="Undo", icon=UNDO) if is_mid_word or draft.can_undo else None
        return [undo, *cells, *last]

    def _until_chosen(self) -> Flow[str]:
        stage, layout, draft = self._stage, self._layout, self._draft
        while True:
            cells = self._top_row()
            sentence = f"{draft.text} {'•' * len(self._moments)}".strip()
            hint = "The sentence is full." if draft.is_full else "" if sentence else HINT
            if draft.last_finished and not sentence:
                sentence = f"“{draft.last_finished}”"
            choice = Choice(stage, layout.board(cells, sentence, hint))
            best = cells[1] if self._moments else None
            bubble = None
            if best:
                bubble = layout.bubble(best, self._keys[self._decoder.latest_key(self._offered[0])])
            moment = yield layout.with_keys(choice.view, self._keys).plus(bubble)
            if not self._moments:
                layout.disregard(moment)
            while not (look := layout.look_at_keys(moment, bool(self._moments))):
                bubble = self._follow_last_look(moment, bubble)
                if best and bubble and (bubble.progress >= 1 or moment.pressed):
                    return best.key
                if key := choice.update(moment):
                    return key
                moment = yield layout.with_keys(choice.view, self._keys).plus(bubble)
            if len(self._moments) < MOST_LOOKS:
                self._add_look(look)

    def _follow_last_look(self, moment: Moment, bubble: Button | None) -> Button | None:
        """The bubble fills while that look lasts, and goes when it ends."""
        last = self._moments[-1].stay if self._moments else None
        if not (moment.stay and moment.point and last):
            return bubble
        if moment.stay.number != last.number:
            return None
        self._moments[-1], settings = moment, self._stage.settings
        if math.dist(moment.point, self._counted_at) > self._stage.px(STAYING_MM):
            return None  # perhaps for the next key
        if bubble and self._layout.is_plainly_on_keys(moment.point):
            held_s = max(moment.stay.for_s - self._layout.letter_s, 0)
            dwells = UNSURE_DWELLS + self._sureness * (SURE_DWELLS - UNSURE_DWELLS)
            return replace(
                bubble, progress=held_s / (dwells * max(settings.dwell_s, USUAL_DWELL_S))
            )
        return bubble

    def _add_look(self, moment: Moment) -> None:
        """By now it is known how long the one before lasted, and where it settled."""
        scatter_mm = self._stage.drift.scatter_mm
        if self._moments and (last := self._moments[-1]).stay and last.point:
            was_brief = last.stay.for_s < SEARCHING_S * self._stage.settings.pace
            self._decoder.amend(self._layout.in_mm(last.point), scatter_mm, was_brief)
        self._decoder.pass_over(self._offered[:1] if self._moments else [])
        if moment.point:
            self._decoder.add(self._layout.in_mm(moment.point), scatter_mm)
            self._moments.append(moment)
            self._counted_at = moment.point

    def _further_words(self) -> Flow[str]:
        """One page, since typing the word again is quicker than reading on."""
        boxes, shown = places(self._stage), len(self._offered)
        others = [Cell(key=AGAIN, label="Start again", icon=UNDO)]
        if len(boxes) > 4 or self._tries > 1:
            others.insert(0, Cell(key=SPELL, label="Spell it", icon=SPELL))
        room = len(boxes) - len(others)
        numbers = likeliest(self._decoder.weigh(self._chances), shown + room)
        words = [word_cell(self._draft, number) for number in numbers[shown:]]
        cells = [*words, *[None] * (room - len(words)), *others]
        key = yield from choose_on(
            self._stage, board_of(self._stage, cells, boxes, "Is it one of these?")
        )
        if key == AGAIN:
            self._try_again(refused=numbers)
        return key or CLOSE

    def _try_again(self, refused: list[int]) -> None:
        """It is probably the same word, so the first try's looks still tell something."""
        hinted = self._decoder.weigh(self._chances)
        hinted[refused] = 0
        chances = OTHER_WORD * self._chances / self._chances.sum() + hinted / hinted.sum()
        chances[refused] *= OTHER_WORD
        tries = self._tries + 1
        self._start_word()
        self._chances, self._tries = chances, tries

    def _accept(self, number: int) -> None:
        self._recalibrate(keys_of(self._draft.language.words[number]), self._moments)
        self._draft.add(self._draft.written(number))

    def _recalibrate(self, keys: str, moments: Sequence[Moment]) -> None:
        """Only if each look is plainly that of its letter."""
        targets = [self._keys[key].centre for key in keys[: len(moments)]]
        reach = self._stage.px(3.5 * self._stage.drift.scatter_mm)
        pairs = list(zip(targets, moments, strict=False))
        if len(pairs) == len(moments) and all(
            moment.point and math.dist(target, moment.point) < reach for target, moment in pairs
        ):
            for target, moment in pairs:
                self._stage.confirm(target, moment)


def spell_into(stage: Stage, draft: Draft) -> Flow[None]:
    memory = draft.memory
    word = yield from spell(
        stage,
        memory.history.spelling,
        lambda word: f"{draft.text} {word}".lstrip(),
        lambda word: memory.change(spelling=word),
    )
    if word.strip():
        draft.add_spelled(word.strip())
