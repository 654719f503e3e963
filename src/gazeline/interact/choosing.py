"""Pages of buttons, sized from the person's own error and chosen by likelihood."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from gazeline.core.points import Point
from gazeline.interact.flow import Flow
from gazeline.interact.stage import Stage
from gazeline.interact.view import Box, Button, Caption, View, page
from gazeline.signals.dwell import Dwell
from gazeline.signals.steadiness import LONGEST_BLINK_S

APART_SCATTERS, LEAST_APART_MM = 5.6, 85.0
"""Between the middles of neighbouring buttons."""
MOST_COLUMNS = 5
ROW_OF_HEIGHT = 0.22
ODDS = 200.0
"""Against each other reading of a look. They are so high since errors have long tails."""
ASKED_AFTER_DWELLS = 2.0
PATIENCE_S = 20.0
MORE, CLOSE = "more", "close"


@dataclass(frozen=True, kw_only=True)
class Cell:
    key: str
    label: str
    detail: str = ""
    icon: str = ""

    def in_box(self, box: Box) -> Button:
        return Button(key=self.key, box=box, label=self.label, detail=self.detail, icon=self.icon)


@dataclass(frozen=True, kw_only=True)
class Board:
    """Buttons, and words on which the eyes can rest."""

    buttons: tuple[Button, ...]
    words: Caption
    rest: Box
    """Where a resting gaze is expected."""


def places(stage: Stage) -> list[Box]:
    """A row along the top and one along the bottom."""
    width, height = stage.screen.size_px
    apart = stage.px(max(APART_SCATTERS * stage.drift.worst_mm, LEAST_APART_MM))
    # The outer buttons hug the corners, which sets every pair a little farther apart.
    columns = min(max(int(0.75 * width / apart) + 1, 2), MOST_COLUMNS)
    wide, high = width / (columns + 1), ROW_OF_HEIGHT * height
    return [
        Box(column * (width - wide) / (columns - 1), top, wide, high)
        for top in (0, height - high)
        for column in range(columns)
    ]


def in_rows(
    stage: Stage, cells: Sequence[Cell | None], boxes: Sequence[Box], title: str, text: str = ""
) -> Board:
    width, height = stage.screen.size_px
    middle = stage.whole.centre
    return Board(
        buttons=tuple(c.in_box(box) for c, box in zip(cells, boxes, strict=True) if c),
        words=Caption(Box.around(middle, 0.6 * width, 0.24 * height), title, text),
        rest=Box.around(middle, width, 0),
    )


def either_side(stage: Stage, left: Cell, right: Cell, question: str, text: str = "") -> Board:
    width, height = stage.screen.size_px
    wide, high = 0.22 * width, 0.36 * height
    top = (height - high) / 2
    return Board(
        buttons=(
            left.in_box(Box(0, top, wide, high)),
            right.in_box(Box(width - wide, top, wide, high)),
        ),
        words=Caption(Box.around(stage.whole.centre, 0.44 * width, high), question, text),
        rest=Box.around(stage.whole.centre, 0, height),
    )


def in_pages(cells: Sequence[Cell], room: int, leave: Cell) -> list[list[Cell | None]]:
    """More has the last place of every page. The way out is beside it, if there is room."""
    if len(cells) < room:
        return [[*cells, *[None] * (room - len(cells) - 1), leave]]
    more = Cell(key=MORE, label="More", icon=MORE)
    fixed, listed = ([leave, more], cells) if room > 4 else ([more], [*cells, leave])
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
    best, second = sorted(scores, key=scores.__getitem__, reverse=True)[:2]
    over_rest = scores[best] - log_likelihood(math.dist(point, board.rest.nearest(point)))
    # Where a place is empty, the nearest button may still be far away.
    is_far = math.dist(point, best.box.nearest(point)) > 2.5 * scatter_px
    if over_rest <= 0 or is_far:
        return ()
    if scores[best] - scores[second] < math.log(ODDS):
        return tuple(sorted((best, second), key=lambda button: button.box.centre))
    # With a large error those odds are out of reach, so the button itself is enough.
    is_on_it = best.box.holds(point)
    return (best,) if over_rest > math.log(ODDS) or is_on_it else (best, best)


def choose_on(
    stage: Stage, board: Board, patience_s: float = PATIENCE_S, may_ask: bool = True
) -> Flow[str | None]:
    """None if nothing is chosen in time. Nothing counts until the gaze has moved."""
    settings = stage.settings
    sure = Dwell[tuple[Button, ...]](settings.dwell_s, grace_s=LONGEST_BLINK_S)
    unsure = Dwell[tuple[Button, ...]](ASKED_AFTER_DWELLS * settings.dwell_s)
    moment = yield shown(board, (), 0)
    end_s, first = moment.time_s + patience_s * settings.pace, moment.stay
    while moment.time_s < end_s:
        first, under = first or moment.stay, None
        if moment.point and moment.stay and first and moment.stay.number != first.number:
            under = likeliest(board, moment.point, stage.px(stage.drift.scatter_mm))
        is_sure = under is not None and len(under) == 1
        has_dwelt = sure.update(moment.time_s, under if is_sure else None)
        if under and is_sure and (has_dwelt or moment.pressed):
            stage.confirm(under[0].box.centre, moment)
            stage.signal()
            return under[0].key
        if unsure.update(moment.time_s, None if is_sure else under) and under and may_ask:
            key = yield from ask_between(stage, *under)
            if key:
                return key
            return (yield from choose_on(stage, board, patience_s, may_ask=False))
        moment = yield shown(board, under or (), sure.progress if under == sure.thing else 0)
    return None


def shown(board: Board, under: tuple[Button, ...], progress: float) -> View:
    lit = (replace(b, progress=progress, is_lit=True) if b in under else b for b in board.buttons)
    return page().plus(board.words, *lit)


def ask_between(stage: Stage, first: Button, second: Button) -> Flow[str | None]:
    left, right = (
        Cell(key=b.key, label=b.label, detail=b.detail, icon=b.icon) for b in (first, second)
    )
    if first == second:
        right = Cell(key="", label="Back", icon=CLOSE)
    board = either_side(stage, left, right, "Which one?")
    return choose_on(stage, board, PATIENCE_S / 3, may_ask=False)


def confirm(stage: Stage, question: str, text: str = "") -> Flow[bool | None]:
    """None if there is no answer."""
    yes, no = Cell(key="yes", label="Yes", icon="yes"), Cell(key="no", label="No", icon=CLOSE)
    board = either_side(stage, yes, no, question, text)
    key = yield from choose_on(stage, board, PATIENCE_S / 2, may_ask=False)
    return None if key is None else key == "yes"


class Pages:
    """Cells, on as many pages as the person's error calls for. It remembers the open page."""

    def __init__(self, stage: Stage, title: str, leave: str = "Close") -> None:
        self._stage, self._title, self._number = stage, title, 0
        self._boxes = places(stage)
        self._leave = Cell(key=CLOSE, label=leave, icon=CLOSE)

    def choose(self, cells: Sequence[Cell], text: str = "") -> Flow[str | None]:
        """CLOSE for the way out; None if nothing is chosen in time."""
        pages = in_pages(cells, len(self._boxes), self._leave)
        while True:
            self._number %= len(pages)
            count = f" {self._number + 1} of {len(pages)}" if len(pages) > 1 else ""
            board = in_rows(
                self._stage, pages[self._number], self._boxes, self._title + count, text
            )
            key = yield from choose_on(self._stage, board)
            if key != MORE:
                return key
            self._number += 1
