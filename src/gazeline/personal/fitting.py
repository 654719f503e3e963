"""From looks to a profile: sets aside the looks that went astray, and judges the rest."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import get_args

import numpy as np
from msgspec.structs import replace

from gazeline.core.errors import GazelineError
from gazeline.core.picture import same_shape
from gazeline.geometry.setup import Setup
from gazeline.model.reader import Reader
from gazeline.personal.correction import Correction, Method
from gazeline.personal.looks import Look, spread
from gazeline.personal.profile import MAX_LOOKS, Profile
from gazeline.personal.quality import FEWEST_TO_JUDGE, judge

ASTRAY_RAD = np.radians(6.5)
ASTRAY_MEDIANS = 3.0


def choose_method(method: str | None, reader: Reader) -> Method:
    if method is None:
        return "process" if reader.model.absolute else "grid"
    for known in get_args(Method):
        if method == known and (known != "grid" or reader.model.differential):
            return known
    raise GazelineError(
        f"There is no method {method} for this model. Choose process, offset or polynomial; "
        "grid needs a DEANet model."
    )


def astray(looks: Sequence[Look], reader: Reader) -> dict[Look, float]:
    """The looks that the others contradict, at most a third of all, with their misses."""
    found: dict[Look, float] = {}
    while len(rest := [look for look in looks if look not in found]) > max(
        FEWEST_TO_JUDGE, 2 * len(looks) / 3
    ):
        misses = np.linalg.norm(Correction(rest, "process", reader).left_out_rad(), axis=1)
        limit = max(ASTRAY_RAD, ASTRAY_MEDIANS * float(np.median(misses)))
        # Among few looks a wrong one makes its neighbours seem wrong, so they go one by one.
        worst = [n for n in np.argsort(-misses)[: 1 + len(rest) // 30] if misses[n] > limit]
        if not worst:
            break
        found |= {rest[n]: float(misses[n]) for n in worst}
    return found


def fit_profile(
    named: Mapping[Look, str],
    setup: Setup,
    reader: Reader,
    method: str | None = None,
    set_aside: Sequence[str] = (),
    lag_s: float | None = None,
) -> Profile:
    """`named` gives each look a name to report it by; `set_aside`, those already left out."""
    notes = list(set_aside)
    if not named:
        raise GazelineError(f"None of the looks can be used. {'; '.join(notes[:3])}")
    size = Counter(look.glimpses[0].frame_px for look in named).most_common(1)[0][0]
    looks = [look for look in named if same_shape(look.glimpses[0].frame_px, size)]
    notes += [f"{named[look]}: a frame of another shape" for look in named if look not in looks]
    looks = spread(looks, MAX_LOOKS)
    wrong = astray(looks, reader)
    notes += [
        f"{named[look]}: looked {np.degrees(miss):.0f}° away from the target"
        for look, miss in wrong.items()
    ]
    looks = [look for look in looks if look not in wrong]
    chosen = choose_method(method, reader)
    quality = judge(looks, Correction(looks, chosen, reader).left_out_rad(), setup.known_screen())
    quality = replace(quality, set_aside=notes, lag_s=lag_s)
    return Profile(
        looks=tuple(looks),
        setup=setup,
        method=chosen,
        mirrored=False,
        model=reader.model.identity,
        quality=quality,
    )
