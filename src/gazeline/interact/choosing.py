"""Pages of buttons, sized from the person's own error and chosen by likelihood."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from gazeline.core.points import Point
from gazeline.interact.buttons import button_at
from gazeline.interact.flow import Flow, Moment
from gazeline.interact.stage import Stage
from gazeline.interact.view import Box, Button, Caption, Tone, View, page
from gazeline.signals.dwell import Dwell
from gazeline.signals.steadiness import LONGEST_BLINK_S, Stay

APART_SCATTERS, LEAST_APART_MM = 6.4, 85.0
"""Between the middles of neighbouring buttons."""
ROWS_APART_SCATTERS = 4.2
MOST_COLUMNS = 5
ROW_OF_HEIGHT = 0.22
ODDS = 200.0
"""Against each other reading of a look. They are so high since errors have long tails."""
ASKED_AFTER_DWELLS = 2.0
READING_WORD_S = 0.2
PATIENCE_S = 20.0
MORE, CLOSE = "more", "close"


@dataclass(frozen=True, kw_only=True)
class Cell:
    key: str
    label: str
    detail: str = ""
    icon: str = ""
    tone: Tone = "plain"

    def in_box(self, box: Box) -> Button:
        return Button(box=box, **vars(self))


@dataclass(frozen=True, kw_only=True)
class Board:
    """Buttons, and words on which the eyes can rest."""

    buttons: tuple[Button, ...]
    words: Caption
    rest: Box
    """Where a resting gaze is expected."""
    odds: float = ODDS


def sides(stage: Stage) -> list[Box]:
    width, height = stage.screen.size_px
    wide, high = 0.22 * width, 0.36 * height
    return [Box(x, (height - high) / 2, wide, high) for x in (0, width - wide)]


def places(stage: Stage) -> list[Box]:
    """A row along the top and one along the bottom; for the largest errors, one on either side."""
    width, height = stage.screen.size_px
    if stage.px(ROWS_APART_SCATTERS * stage.drift.worst_mm) > (1 - ROW_OF_HEIGHT) * height:
        return sides(stage)
    apart = stage.px(max(APART_SCATTERS * stage.drift.worst_mm, LEAST_APART_MM))
    # The outer buttons hug the corners, which sets every pair a little farther apart.
    columns = min(max(int(0.75 * width / apart) + 1, 2), MOST_COLUMNS)
    wide, high = width / (columns + 1), ROW_OF_HEIGHT * height
    return [
        Box(column * (width - wide) / (columns - 1), top, wide, high)
        for top in (0, height - high)
        for column in range(columns)
    ]


def board_of(
    stage: Stage, cells: Sequence[Cell | None], boxes: Sequence[Box], title: str, text: str = ""
) -> Board:
    width, height = stage.screen.size_px
    middle, is_sideways = stage.whole.centre, len(boxes) == 2
    words_size = (0.44 * width, 0.36 * height) if is_sideways else (0.8 * width, 0.26 * height)
    rest_size = (0, height) if is_sideways else (width, 0)
    return Board(
        buttons=tuple(c.in_box(box) for c, box in zip(cells, boxes, strict=True) if c),
        words=Caption(Box.around(middle, *words_size), title, text),
        rest=Box.around(middle, *rest_size),
    )


def in_pages(
    cells: Sequence[Cell], room: int, leave: Cell, is_leave_fixed: bool = True
) -> list[list[Cell | None]]:
    """More has the last place of every page. The way out is beside it, or comes last of all."""
    if len(cells) < room:
        return [[*cells, *[None] * (room - len(cells) - 1), leave]]
    more = Cell(key=MORE, label="More", icon=MORE)
    fixed, listed = (
        ([leave, more], cells) if room > 4 and is_leave_fixed else ([more], [*cells, leave])
    )
    free = room - len(fixed)
    parts = [listed[first : first + free] for first in range(0, len(listed), free)]
    return [[*part, *[None] * (free - len(part)), *fixed] for part in parts]


def likeliest(board: Board, point: Point, scatter_px: float) -> tuple[Button, ...]:
    """One button if the gaze is surely on it, none for a rest, or else the two in question.

    A button comes twice if the doubt is between it and a rest.
    """

    def log_likelihood(distance: float) -> float:
        return -((distance / scatter_px) ** 2) / 2

    scores = {b: log_likelihood(math.dist(point, b.box.centre)) for b in board.buttons}
    best, *others = sorted(scores, key=scores.__getitem__, reverse=True)
    over_rest = scores[best] - log_likelihood(math.dist(point, board.rest.nearest(point)))
    # Where a place is empty, the nearest button may still be far away.
    is_far = math.dist(point, best.box.nearest(point)) > 2.5 * scatter_px
    if over_rest <= 0 or is_far:
        return ()
    if others and scores[best] - scores[others[0]] < math.log(board.odds):
        return tuple(sorted((best, others[0]), key=lambda button: button.box.centre))
    # With a large error those odds are out of reach, so the button itself is enough.
    is_on_it = best.box.holds(point)
    return (best,) if over_rest > math.log(board.odds) or is_on_it else (best, best)


class Choice:
    """A dwell among a board's buttons. Nothing counts until the gaze has moved."""

    def __init__(self, stage: Stage, board: Board) -> None:
        self._stage, self._board = stage, board
        dwell_s = stage.settings.dwell_s
        self._sure = Dwell[tuple[Button, ...]](dwell_s, grace_s=LONGEST_BLINK_S)
        self._unsure = Dwell[tuple[Button, ...]](ASKED_AFTER_DWELLS * dwell_s)
        self._first: Stay | None = None
        self._under: tuple[Button, ...] = ()
        self.in_doubt: tuple[Button, ...] = ()
        """The two buttons between which the gaze has stayed for too long."""

    @property
    def view(self) -> View:
        progress = self._sure.progress if self._under == self._sure.thing else 0
        buttons = (
            replace(button, progress=progress, is_lit=True) if button in self._under else button
            for button in self._board.buttons
        )
        return page().plus(self._board.words, *buttons)

    def update(self, moment: Moment) -> str | None:
        stage, stay, under = self._stage, moment.stay, None
        if clicked := button_at(self._board.buttons, moment.clicked):
            return clicked.key
        self._first = self._first or stay
        if moment.point and stay and self._first and stay.number != self._first.number:
            under = likeliest(self._board, moment.point, stage.px(stage.drift.scatter_mm))
        self._under = under or ()
        is_sure = len(self._under) == 1
        if is_sure:  # a long label is not chosen by being read
            to_read_s = READING_WORD_S * min(max(len(self._under[0].label.split()) - 2, 0), 6)
            self._sure.duration_s = stage.settings.dwell_s + to_read_s
        elsewhere = None if under is None or self._under[:1] == self._sure.thing else ()
        has_dwelt = self._sure.update(moment.time_s, under if is_sure else elsewhere)
        has_lingered = self._unsure.update(moment.time_s, None if is_sure else under)
        self.in_doubt = self._under if has_lingered else ()
        if not (is_sure and (has_dwelt or moment.pressed)):
            return None
        stage.confirm(self._under[0].box.centre, moment)
        stage.signal()
        return self._under[0].key


def choose_on(
    stage: Stage, board: Board, patience_s: float = PATIENCE_S, may_ask: bool = True
) -> Flow[str | None]:
    """None if nothing is chosen in time."""
    choice = Choice(stage, board)
    moment = yield choice.view
    end_s = moment.time_s + patience_s * stage.settings.pace
    while moment.time_s < end_s:
        if (key := choice.update(moment)) is not None:
            return key
        if choice.in_doubt and may_ask:
            if key := (yield from ask_between(stage, *choice.in_doubt)):
                return key
            choice = Choice(stage, board)
        moment = yield choice.view
    return None


def ask_between(stage: Stage, first: Button, second: Button) -> Flow[str | None]:
    left, right = (
        Cell(key=b.key, label=b.label, detail=b.detail, icon=b.icon) for b in (first, second)
    )
    if first == second:
        right = Cell(key="", label="Back", icon=CLOSE)
    board = board_of(stage, [left, right], sides(stage), "Which one?")
    return choose_on(stage, board, PATIENCE_S / 3, may_ask=False)


def confirm(stage: Stage, question: str, text: str = "") -> Flow[bool | None]:
    """None if there is no answer."""
    yes, no = Cell(key="yes", label="Yes", icon="yes"), Cell(key="no", label="No", icon=CLOSE)
    board = board_of(stage, [yes, no], sides(stage), question, text)
    key = yield from choose_on(stage, board, PATIENCE_S / 2, may_ask=False)
    return None if key is None else key == "yes"


class Pages:
    """Cells, on as many pages as the person's error calls for. It remembers the open page."""

    def __init__(
        self, stage: Stage, title: str, leave: str = "Close", is_leave_fixed: bool = True
    ) -> None:
        self._is_leave_fixed = is_leave_fixed
        self._stage, self._title, self._number = stage, title, 0
        self._boxes = places(stage)
        self._leave = Cell(key=CLOSE, label=leave, icon=CLOSE)

    def choose(self, cells: Sequence[Cell], text: str = "") -> Flow[str | None]:
        """CLOSE for the way out; None if nothing is chosen in time."""
        pages = in_pages(cells, len(self._boxes), self._leave, self._is_leave_fixed)
        while True:
            self._number %= len(pages)
            count = f" {self._number + 1} of {len(pages)}" if len(pages) > 1 else ""
            board = board_of(
                self._stage, pages[self._number], self._boxes, self._title + count, text
            )
            key = yield from choose_on(self._stage, board)
            if key != MORE:
                return key
            self._number += 1
