"""Typing by whole words: a short look near each letter, until the word shows under the eyes."""

import math
from dataclasses import replace

from gazeline.interact.choosing import CLOSE, MORE, Board, Cell, Choice, board_of, choose_on, places
from gazeline.interact.flow import Flow, Moment
from gazeline.interact.settings import USUAL_DWELL_S
from gazeline.interact.stage import Stage
from gazeline.interact.view import Button
from gazeline.talk.draft import Draft
from gazeline.talk.layout import Layout
from gazeline.talk.spelling import spell
from gazeline.talk.word import Word

SPEAK, UNDO, AGAIN, SPELL, WORD = "speak", "undo", "again", "spell", "word "
SURE_DWELLS, UNSURE_DWELLS = 0.85, 1.5
"""How long a stay takes the word. If that may be wrong, there is time to read it and leave."""
STAYING_MM = 8.0
FULL = "The sentence is full."
HINT = "Look at each letter, and stay once your word shows. Your eyes can rest here."


def word_cell(draft: Draft, number: int) -> Cell:
    return Cell(key=f"{WORD}{number}", label=draft.written(number))


class Keyboard:
    def __init__(self, stage: Stage, draft: Draft) -> None:
        self._stage, self._draft, self._layout = stage, draft, Layout(stage)
        self._word = Word(stage, draft, self._layout)
        self._offered: list[int] = []
        self._sureness = 0.0

    def write(self) -> Flow[str]:
        """Until SPEAK, or MORE is chosen between two words. The sentence is in the draft."""
        self._layout, word = Layout(self._stage), self._word
        word.start()
        while True:
            key = yield from self._until_chosen()
            if key == MORE and word.looks:
                key = yield from self._further_words()
            if key in (SPEAK, MORE):
                return key
            if key == SPELL:
                yield from spell_into(self._stage, self._draft)
            elif key == UNDO and not word.looks:
                self._draft.undo()
            elif key.startswith(WORD):
                word.accept(int(key.removeprefix(WORD)))
            if key not in (CLOSE, AGAIN):
                word.start()

    def _top_row(self) -> list[Cell | None]:
        """Undo, words with the best one first, Speak between words, and More."""
        draft, count = self._draft, len(self._layout.top)
        is_mid_word, last = bool(self._word.looks), [Cell(key=MORE, label="More", icon=MORE)]
        if draft.pieces and not is_mid_word:
            last.insert(0, Cell(key=SPEAK, label="Speak", icon=SPEAK))
        # With few places, a second word is worth more than Undo, which More then offers.
        is_cramped = is_mid_word and count == 3
        room = count - len(last) - (0 if is_cramped else 1)
        self._offered, self._sureness = self._word.best(room)
        words = [word_cell(draft, number) for number in self._offered]
        cells = [*words, *[None] * (room - len(words))]
        if is_cramped:
            return [*reversed(cells), *last]
        undo = Cell(key=UNDO, label="Undo", icon=UNDO) if is_mid_word or draft.can_undo else None
        return [undo, *cells, *last]

    def _board(self) -> Board:
        draft = self._draft
        sentence = f"{draft.text} {'•' * len(self._word.looks)}".strip()
        hint = "" if sentence else HINT
        if draft.last_finished and not sentence:
            sentence = f"“{draft.last_finished}”"
        return self._layout.board(self._top_row(), sentence, FULL if draft.is_full else hint)

    def _until_chosen(self) -> Flow[str]:
        """Each round ends with a look at a key."""
        layout, word = self._layout, self._word
        look = word.looks[-1] if word.looks else None
        while True:
            choice = Choice(self._stage, self._board())
            shown = self._offered[:1] if word.looks else []
            bubble = None
            if shown:
                bubble = layout.bubble(word_cell(self._draft, shown[0]), word.latest_key(shown[0]))
            moment = yield layout.with_keys(choice.view, word.keys).plus(bubble)
            if not word.looks:
                layout.disregard(moment)
            counted = look
            while not (look := layout.look_at_keys(moment, bool(word.looks))):
                if counted and counted.stay and moment.stay and moment.point:
                    bubble = self._while_staying(bubble, counted, moment)
                if bubble and (bubble.progress >= 1 or moment.pressed):
                    return word_cell(self._draft, shown[0]).key
                if key := choice.update(moment):
                    return key
                moment = yield layout.with_keys(choice.view, word.keys).plus(bubble)
            word.add(look, passed_over=shown)

    def _while_staying(self, bubble: Button | None, counted: Moment, now: Moment) -> Button | None:
        """The bubble fills while the last look lasts, and goes with the least move."""
        assert counted.point and now.point and now.stay
        if not self._word.is_last_look(now):
            return None
        self._word.looks[-1] = now
        if bubble is None or math.dist(now.point, counted.point) > self._stage.px(STAYING_MM):
            return None
        if not self._layout.is_plainly_on_keys(now.point):
            return bubble
        dwells = UNSURE_DWELLS + self._sureness * (SURE_DWELLS - UNSURE_DWELLS)
        needed_s = dwells * max(self._stage.settings.dwell_s, USUAL_DWELL_S)
        return replace(bubble, progress=max(now.stay.for_s - self._layout.letter_s, 0) / needed_s)

    def _further_words(self) -> Flow[str]:
        """One page, since typing the word again is quicker than reading on."""
        stage, boxes, shown = self._stage, places(self._stage), len(self._offered)
        others = [Cell(key=AGAIN, label="Start again", icon=UNDO)]
        if len(boxes) > 4 or self._word.tries > 1:
            others.insert(0, Cell(key=SPELL, label="Spell it", icon=SPELL))
        room = len(boxes) - len(others)
        numbers, _ = self._word.best(shown + room)
        words = [word_cell(self._draft, number) for number in numbers[shown:]]
        cells = [*words, *[None] * (room - len(words)), *others]
        key = yield from choose_on(stage, board_of(stage, cells, boxes, "Is it one of these?"))
        if key == AGAIN:
            self._word.start_again(refused=numbers)
        return key or CLOSE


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
