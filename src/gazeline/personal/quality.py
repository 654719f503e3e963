"""How good a calibration is, judged by leaving each look out in turn."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from gazeline.core.arrays import Array
from gazeline.geometry.screen import Screen
from gazeline.personal.looks import Look

FEWEST_TO_JUDGE = 4
GOOD_DEG, FAIR_DEG = 2.5, 4.0
USELESS_DEG = 6.5
"""With such an error the eyes did not follow the targets, or cannot be read."""
REGIONS = [
    ["top left", "top", "top right"],
    ["left", "centre", "right"],
    ["bottom left", "bottom", "bottom right"],
]


class Quality(Struct, frozen=True):
    looks: int
    error_deg: float | None = None
    """None with too few looks to tell."""
    error_mm: float | None = None
    weakest: str | None = None
    weakest_deg: float | None = None
    set_aside: list[str] = []
    """Each look that was not used, and why."""
    lag_s: float | None = None
    """How far the eyes trailed a moving target."""
    corrected: list[str] = []
    """What was found wrong with the source, and put right."""

    @property
    def grade(self) -> str:
        if self.error_deg is None:
            return "unknown"
        return (
            "good"
            if self.error_deg <= GOOD_DEG
            else "fair"
            if self.error_deg <= FAIR_DEG
            else "poor"
        )

    def summary(self) -> str:
        lines = [f"Calibrated on {self.looks} look{'s' * (self.looks != 1)}."]
        if self.error_deg is None:
            lines.append(
                f"It takes {FEWEST_TO_JUDGE} looks to tell what error to expect; 12 are best."
            )
        else:
            lines.append(
                f"Expect an error of {self.error_deg:.1f}° ({self.error_mm:.0f} mm): "
                f"a {self.grade} fit."
            )
        if self.weakest:
            lines.append(f"Weakest part of the screen: {self.weakest}, at {self.weakest_deg:.1f}°.")
        if self.lag_s is not None:
            lines.append(f"The eyes' lag behind the target was {1000 * self.lag_s:z.0f} ms.")
        lines += self.corrected
        if self.grade == "poor":
            lines.append("More light on the face, or sitting closer, usually helps.")
        lines += [f"Set aside: {reason}" for reason in self.set_aside[:12]]
        if len(self.set_aside) > 12:
            lines.append(f"Set aside: {len(self.set_aside) - 12} more.")
        return "\n".join(lines)


def region_of(target_mm: Array, screen: Screen) -> str:
    fraction = screen.pixel_of(target_mm) / screen.size_px
    column, row = (3 * fraction).clip(0, 2).astype(int)
    return REGIONS[row][column]


def judge(looks: Sequence[Look], misses_rad: Array, screen: Screen | None) -> Quality:
    if len(looks) < FEWEST_TO_JUDGE:
        return Quality(len(looks))
    errors = np.linalg.norm(misses_rad, axis=1)
    reach_mm = [np.linalg.norm(look.target_mm - look.pose.view.centre_mm) for look in looks]
    error_deg, error_mm = float(np.degrees(errors.mean())), float(np.mean(errors * reach_mm))
    if screen is None:
        return Quality(len(looks), round(error_deg, 2), round(error_mm, 1))
    regions = np.array([region_of(look.target_mm, screen) for look in looks])
    worst, weakest = max((errors[regions == name].mean(), name) for name in set(regions.tolist()))
    return Quality(
        len(looks),
        round(error_deg, 2),
        round(error_mm, 1),
        weakest,
        round(float(np.degrees(worst)), 2),
    )
