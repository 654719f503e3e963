"""The word that is being typed: its looks, and what they may mean."""

import math

from gazeline.core.arrays import Array
from gazeline.interact.flow import Moment
from gazeline.interact.stage import Stage
from gazeline.interact.view import Box
from gazeline.talk.decoding import ALPHABET, Decoder, likeliest
from gazeline.talk.draft import Draft
from gazeline.talk.layout import Layout
from gazeline.talk.text import keys_of

SEARCHING_S = 0.36
"""A look that ends sooner was probably in search of a key."""
OTHER_WORD = 0.3
"""The odds that a second try is at another word than the first."""
PLAINLY_SCATTERS = 3.5
MOST_LOOKS = 30


class Word:
    def __init__(self, stage: Stage, draft: Draft, layout: Layout) -> None:
        self._stage, self._draft, self._in_mm = stage, draft, layout.in_mm
        self.keys = layout.keys()
        self._decoder = Decoder(self._in_mm([self.keys[key].centre for key in ALPHABET]))
        self.start()

    def start(self, chances: Array | None = None, tries: int = 1) -> None:
        self._decoder.know(self._draft.language.words)
        self._chances = self._draft.chances() if chances is None else chances
        self.looks: list[Moment] = []
        self.tries = tries

    def start_again(self, refused: list[int]) -> None:
        """It is probably the same word, so the first try's looks still tell something."""
        hinted = self._decoder.weigh(self._chances)
        hinted[refused] = 0
        chances = OTHER_WORD * self._chances / self._chances.sum() + hinted / hinted.sum()
        chances[refused] *= OTHER_WORD
        self.start(chances, self.tries + 1)

    def best(self, count: int) -> tuple[list[int], float]:
        """The likeliest words' numbers, and the probability of the first."""
        weights = self._decoder.weigh(self._chances)
        return likeliest(weights, count), float(weights.max() / weights.sum())

    def latest_key(self, number: int) -> Box:
        return self.keys[self._decoder.latest_key(number)]

    def is_last_look(self, moment: Moment) -> bool:
        last = self.looks[-1].stay if self.looks else None
        return bool(last and moment.stay and moment.stay.number == last.number)

    def add(self, look: Moment, passed_over: list[int]) -> None:
        """By now it is known how long the look before lasted, and where it settled."""
        if look.point is None or len(self.looks) == MOST_LOOKS:
            return
        scatter_mm = self._stage.drift.scatter_mm
        if self.looks and (last := self.looks[-1]).stay and last.point:
            was_brief = last.stay.for_s < SEARCHING_S * self._stage.settings.pace
            self._decoder.amend(self._in_mm(last.point), scatter_mm, was_brief)
        self._decoder.pass_over(passed_over)
        self._decoder.add(self._in_mm(look.point), scatter_mm)
        self.looks.append(look)

    def accept(self, number: int) -> None:
        """It recalibrates too, if each look is plainly that of its letter."""
        targets = [self.keys[key].centre for key in keys_of(self._draft.language.words[number])]
        pairs = list(zip(targets, self.looks, strict=False))
        reach = self._stage.px(PLAINLY_SCATTERS * self._stage.drift.scatter_mm)
        is_near = [look.point and math.dist(target, look.point) < reach for target, look in pairs]
        if len(pairs) == len(self.looks) and all(is_near):
            for target, look in pairs:
                self._stage.confirm(target, look)
        self._draft.add(self._draft.written(number))
