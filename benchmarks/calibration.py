"""Error against the number of looks, each method, wrong looks, and objects in a room.

    python benchmarks/calibration.py docs/images/looks.png

Every day with 50 frames or more is a sitting: calibrated on some frames, scored on the others.
"""

import sys
import time
from collections.abc import Callable

import cv2
import numpy as np
from people import TWIN, UNSEEN, Person, person

from gazeline import Tracker
from gazeline.core import pages
from gazeline.core.arrays import Array
from gazeline.geometry.scene import Box, Scene
from gazeline.interact.view import Box as Area
from gazeline.personal.correction import Correction, blend
from gazeline.personal.fitting import fit_profile
from gazeline.personal.looks import Look, spread
from gazeline.personal.profile import MAX_LOOKS

COUNTS = [0, 1, 2, 3, 5, 8, 12, 20, 30]
OBJECT_MM = (60, 60, 60)
Choice = Callable[[Array, np.random.Generator], list[int]]


class Sittings:
    """A person's frames, read by the network once."""

    def __init__(self, who: Person) -> None:
        self.who = who
        self.tracker = Tracker(who.setup, model=TWIN)
        frames = np.concatenate(who.long_days()).tolist()
        looks = {frame: who.look_in(self.tracker, frame) for frame in frames}
        self.looks = {frame: look for frame, look in looks.items() if look}
        self.days = [np.intersect1d(day, list(self.looks)) for day in who.long_days()]

    def rays(
        self, choose: Choice, method: str = "process", wrong: int = 0, repeats: int = 1
    ) -> list[tuple[int, Array, Array]]:
        rng = np.random.default_rng(0)
        reader = self.tracker.reader
        found = []
        for day in self.days * repeats:
            chosen = choose(day, rng)
            looks = [self.looks[frame] for frame in chosen]
            for n in rng.choice(len(looks), wrong, replace=False) if wrong else ():
                other = looks[(n + rng.integers(1, len(looks))) % len(looks)]
                looks[n] = Look(looks[n].glimpses, other.target_mm)
            profile = looks and fit_profile(
                dict.fromkeys(looks, ""), self.who.setup, reader, method
            )
            correction = profile and Correction(profile.looks, profile.method, reader)
            for frame in spread(np.setdiff1d(day, chosen), 50):
                look = self.looks[frame]
                plain = blend(look.reading.gaze_rad, look.reading.error_rad, look.usable)
                gaze = (
                    correction.apply(look.reading, look.pose, look.usable)[0]
                    if correction
                    else plain
                )
                found.append((frame, look.pose.view.centre_mm, look.pose.view.direction(gaze)))
        return found

    def error_deg(self, *how: object, **options: object) -> float:
        screen = self.tracker.screen
        return np.mean(
            [
                self.who.error_deg(frame, screen.intersect(*ray))
                for frame, *ray in self.rays(*how, **options)
            ]
        )

    def on_grid(self, day: Array, rng: np.random.Generator) -> list[int]:
        return self.who.on_grid(day)

    def objects_named(self) -> tuple[float, float]:
        """Six cubes in the screen's plane. Of the frames on a cube, then of all frames."""
        screen = self.tracker.screen
        centres = np.array([area.centre for area in Area(0, 0, *screen.size_px).grid(3, 2)])
        scene = Scene(
            box=tuple(
                Box(str(n), tuple(screen.in_camera(c)), OBJECT_MM) for n, c in enumerate(centres)
            )
        )
        on_cube, right = [], []
        for frame, origin, direction in self.rays(self.on_grid):
            apart_mm = np.abs(centres - self.who.targets_px[frame]) / screen.px_per_mm
            nearest = np.linalg.norm(apart_mm, axis=1).argmin()
            hit = scene.looked_at(origin, direction, 2)
            on_cube.append(apart_mm[nearest].max() <= OBJECT_MM[0] / 2)
            right.append(hit is not None and hit.name == str(nearest))
        return np.mean(right, where=on_cube), np.mean(right)

    def learning_ms(self) -> float:
        """Adding a click to a full profile, and the next frame's refit."""
        tracker = self.tracker
        frames = spread(list(self.looks), MAX_LOOKS)
        tracker.use(
            fit_profile({self.looks[n]: "" for n in frames}, self.who.setup, tracker.reader)
        )
        took_s = []
        for frame in frames[:30]:
            look, start_s = self.looks[frame], time.perf_counter()
            tracker.learn(self.who.targets_px[frame], *look.glimpses)
            tracker.correction.apply(look.reading, look.pose, look.usable)
            took_s.append(time.perf_counter() - start_s)
        return 1000 * np.median(took_s)


def main() -> None:
    cv2.setNumThreads(1)
    drawing = pages.figure(6.4, 3.4)
    axes = drawing.add_subplot(
        xlabel="Looks, at random places", ylabel="Mean error (°)", xticks=COUNTS
    )
    for name, colour in zip(UNSEEN, pages.COLOURS, strict=False):
        own = Sittings(person(name))
        curve = [
            own.error_deg(lambda day, rng, n=n: rng.permutation(day)[:n].tolist(), repeats=5)
            for n in COUNTS
        ]
        axes.plot(COUNTS, curve, "o-", color=colour, label=name)
        methods = {
            method: round(float(own.error_deg(own.on_grid, method)), 2)
            for method in ("process", "offset", "polynomial")
        }
        print(
            name,
            "by looks",
            np.round(curve, 2),
            methods,
            f"2 of 12 wrong {own.error_deg(own.on_grid, wrong=2, repeats=3):.2f}",
        )
        print(
            name,
            "objects named {:.1%} ({:.1%} of all frames)".format(*own.objects_named()),
            f"learning {own.learning_ms():.0f} ms",
            flush=True,
        )
    axes.set_ylim(0)
    axes.legend(frameon=False)
    axes.spines[["top", "right"]].set_visible(False)
    drawing.savefig(sys.argv[1], dpi=100)


if __name__ == "__main__":
    main()
