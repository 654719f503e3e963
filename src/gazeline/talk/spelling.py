"""Spelling in two steps: a look near a sign, then a choice among those that it may mean."""

import math
from collections.abc import Callable

from gazeline.interact.choosing import CLOSE, Cell, Choice, Pages
from gazeline.interact.flow import Flow
from gazeline.interact.stage import Stage
from gazeline.talk.layout import LETTERS, Layout

LAYERS = {
    "abc": LETTERS,
    "ABC": tuple(row.upper() for row in LETTERS),
    "123 ?!": ("1234567890", ",.?!'-:;@/", '_#$€%&*+=()"'),
    "é ü ñ": ("áàâäéèêëíîï", "óôöúùûüñçß", "œæåøãõ¿¡"),
    "É Ü Ñ": ("ÁÀÂÄÉÈÊËÍÎÏ", "ÓÔÖÚÙÛÜÑÇŒ", "<>[]{}\\|^~`"),
}
DELETE, LAYER, DONE, SIGN = "delete", "layer", "done", "sign "
OFFERED = 9
SIGN_DWELLS = 0.75
LONGEST_WORD = 100


def spell(
    stage: Stage, word: str, shown: Callable[[str], str], keep: Callable[[str], None]
) -> Flow[str]:
    """Goes on from `word`. `shown` gives the text to show for it, and `keep` gets each change."""
    layout, names, layer = Layout(stage), list(LAYERS), 0
    while True:
        following = (layer + 1) % len(names)
        cells: list[Cell | None] = [
            Cell(key=DELETE, label="Delete", icon="undo") if word else None,
            Cell(key=LAYER, label=names[following]),
            *[None] * (len(layout.top) - 3),
            Cell(key=DONE, label="Done", icon="yes"),
        ]
        choice = Choice(stage, layout.board(cells, shown(word) + "_", "Spelling: look at a sign."))
        keys, key = layout.keys(LAYERS[names[layer]]), None
        moment = yield layout.with_keys(choice.view, keys)
        layout.disregard(moment)
        look, hold_s = None, SIGN_DWELLS * stage.settings.dwell_s
        while not (key or (look := layout.look_at_keys(moment, False, hold_s))):
            moment = yield layout.with_keys(choice.view, keys)
            key = choice.update(moment)
        if key == DONE:
            return word
        if key == LAYER:
            layer = following
        elif key == DELETE:
            keep(word := word[:-1])
        elif look and (gaze := look.point):
            near = sorted(keys, key=lambda sign: math.dist(keys[sign].centre, gaze))[:OFFERED]
            key = yield from Pages(stage, "Which one?", leave="Back").choose(
                [Cell(key=SIGN + sign, label=sign) for sign in near], shown(word) + "_"
            )
            if key and key != CLOSE and len(word) < LONGEST_WORD:
                keep(word := word + key.removeprefix(SIGN))
                layer = 0 if names[layer] != "123 ?!" else layer
