"""A study's design: who meets which system when, and which blocks light up."""

import random
import re
from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta, Struct

from gazeline.core.errors import GazelineError
from gazeline.core.tables import name_key

SYSTEMS = [
    "gazeline",
    "uncalibrated",
    "mouse",
    "webgazer-style",
    "openface-nn-style",
    "openface-nn-udp",
    "udp",
]
MISS_AFTER_S = 10.0


@dataclass(frozen=True)
class Condition:
    name: str
    """As it stands in the results."""
    system: str
    grid: int


class Plan(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Kept as study.json, so that every participant gets the same study."""

    format_version: Literal[1] = 1
    systems: tuple[str, ...] = ("gazeline", "webgazer-style", "openface-nn-style")
    grids: tuple[Literal[3, 4, 5], ...] = (3,)
    trials: Annotated[int, Meta(ge=1, le=1000)] = 25
    select: Literal["key", "dwell"] = "key"
    forms: bool = True
    seed: int = 0
    dwell_s: Annotated[float, Meta(ge=0.3, le=5)] = 0.8
    smoothing_s: Annotated[float, Meta(ge=0, le=2)] = 0.5
    """Of the `gazeline` system's marker."""

    def __post_init__(self) -> None:
        for system in self.systems:
            if system not in SYSTEMS and not re.fullmatch(r"udp:\S.{0,39}", system):
                raise GazelineError(
                    f"There is no system {system}. Choose from {', '.join(SYSTEMS)}, or udp:NAME."
                )
        names = [name_key(condition.name) for condition in self.conditions(0)]
        if not names or len(set(names)) < len(names):
            raise GazelineError("Name each system and each grid once.")

    def conditions(self, participant_number: int) -> list[Condition]:
        """In this participant's order; the first participant is number 0."""
        systems = random.Random(self.seed).sample(self.systems, len(self.systems))
        orders = balanced_orders(len(systems))
        return [
            Condition(
                system.removeprefix("udp:") + f" {grid}x{grid}" * (len(self.grids) > 1),
                system,
                grid,
            )
            for system in (systems[n] for n in orders[participant_number % len(orders)])
            for grid in self.grids
        ]

    def stimuli(self, participant: str, condition: Condition) -> list[int]:
        """Blocks, from 1 by rows: all equally often as far as can be, and none twice running."""
        rng = random.Random(f"{self.seed}/{participant}/{condition.name}")
        count = condition.grid**2
        blocks: list[int] = []
        while len(blocks) < self.trials:
            batch = rng.sample(range(1, count + 1), count)
            blocks += batch[::-1] if blocks[-1:] == batch[:1] else batch
        return blocks[: self.trials]


def balanced_orders(count: int) -> list[list[int]]:
    """A Williams design: each system is in each place, and after each other, equally often."""
    first = [(place + 1) // 2 if place % 2 else -place // 2 for place in range(count)]
    orders = [[(system + shift) % count for system in first] for shift in range(count)]
    return (orders + [order[::-1] for order in orders] if count % 2 else orders) or [[]]
