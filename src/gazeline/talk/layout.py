"""The keyboard's page: buttons along the top, the sentence to rest on, and the keys below."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gazeline.core.arrays import Array
from gazeline.core.points import Point
from gazeline.interact.choosing import Board, Cell
from gazeline.interact.flow import Moment
from gazeline.interact.stage import Stage
from gazeline.interact.view import Box, Button, Caption, View

LETTERS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
ROW_OF_HEIGHT, KEYS_FROM, TOP_OF_HEIGHT, REST_AT = 0.135, 0.595, 0.19, 0.41
APART_SCATTERS, LEAST_APART_MM, MOST_BUTTONS = 3.8, 70.0, 6
ODDS = 3.0
"""Low, since a wrong word is undone by one look."""
LETTER_DWELLS, LEAST_LETTER_S = 0.26, 0.18
HIGHEST_LETTER = 0.4
PLAINLY_KEYS_FROM = 0.53
BUBBLE = (0.16, 0.1)
KEY, BEST = "key ", "best word"


class Layout:
    def __init__(self, stage: Stage) -> None:
        self._stage, (width, height) = stage, stage.screen.size_px
        apart = stage.px(max(APART_SCATTERS * stage.drift.worst_mm, LEAST_APART_MM))
        count = min(max(int(0.8 * width / apart) + 1, 3), MOST_BUTTONS)
        wide = width / (count + 0.8)
        self.top = [
            Box(place * (width - wide) / (count - 1), 0, wide, TOP_OF_HEIGHT * height)
            for place in range(count)
        ]
        self._taken: int | None = None

    def keys(self, rows: Sequence[str] = LETTERS) -> dict[str, Box]:
        """Each row is spread over the whole width, which tells its keys apart best."""
        width, height = self._stage.screen.size_px
        return {
            sign: box
            for number, row in enumerate(rows)
            for top in [(KEYS_FROM + number * ROW_OF_HEIGHT) * height]
            for sign, box in zip(
                row, Box(0, top, width, ROW_OF_HEIGHT * height).grid(len(row), 1), strict=True
            )
        }

    def in_mm(self, points: Sequence[Point] | Point) -> Array:
        return np.divide(points, self._stage.px(1))

    def board(self, cells: Sequence[Cell | None], sentence: str, hint: str) -> Board:
        width, height = self._stage.screen.size_px
        middle = width / 2, REST_AT * height
        return Board(
            buttons=tuple(c.in_box(box) for c, box in zip(cells, self.top, strict=True) if c),
            words=Caption(Box.around(middle, 0.94 * width, 0.24 * height), sentence, hint),
            rest=Box.around(middle, width, 0),
            odds=ODDS,
        )

    def with_keys(self, view: View, keys: dict[str, Box]) -> View:
        return view.plus(
            *(Button(key=KEY + sign, box=box, label=sign) for sign, box in keys.items())
        )

    def bubble(self, best: Cell, key: Box) -> Button:
        """The best word so far, on the key that the eyes are on if it is the right one.

        At the measured gaze it would be off by the error, and would draw the eyes away.
        """
        (width, height), size = self._stage.screen.size_px, self._stage.at(BUBBLE)
        box = Box.around(Box(size[0] / 2, 0, width - size[0], height).nearest(key.centre), *size)
        return Button(key=BEST, box=box, label=best.label, tone="on")

    @property
    def letter_s(self) -> float:
        return max(LETTER_DWELLS * self._stage.settings.dwell_s, LEAST_LETTER_S)

    def is_plainly_on_keys(self, gaze: Point) -> bool:
        """And not a resting gaze that has strayed."""
        return gaze[1] > PLAINLY_KEYS_FROM * self._stage.screen.size_px[1]

    def disregard(self, moment: Moment) -> None:
        """The look that is under way is not meant for a key."""
        self._taken = moment.stay.number if moment.stay else None

    def look_at_keys(self, moment: Moment, is_mid_word: bool, hold_s: float = 0.0) -> Moment | None:
        """Once for each look that stays on the keys, or click. Within a word, they reach higher."""
        stay, height = moment.stay, self._stage.screen.size_px[1]
        if moment.clicked and moment.clicked[1] > KEYS_FROM * height:
            return replace(moment, point=moment.clicked, stay=None)
        if not (moment.point and stay) or stay.number == self._taken:
            return None
        scatters, least = (1.9, 0.2) if is_mid_word else (1.3, 0.135)
        above_first_row = max(
            self._stage.px(scatters * self._stage.drift.scatter_mm) / height, least
        )
        top = max(KEYS_FROM + ROW_OF_HEIGHT / 2 - above_first_row, HIGHEST_LETTER)
        hold_s = max(hold_s, self.letter_s)
        if moment.point[1] < top * height or (stay.for_s < hold_s and not moment.pressed):
            return None
        self._taken = stay.number
        return moment
