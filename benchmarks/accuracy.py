"""The error on the screen, from raw frames of two people, under four ways of calibrating.

python benchmarks/accuracy.py [--model free] [--peers PEER_PYTHON]
"""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from people import TWIN, UNSEEN, Person, person

from gazeline import Tracker
from gazeline.core.arrays import Array
from gazeline.personal.correction import Correction, blend
from gazeline.personal.fitting import fit_profile
from gazeline.personal.looks import spread

CLICKS, FRAMES_OF_OTHER_DAYS = 300, 80
PENALTIES = (0.1, 1, 10, 100)
Split = tuple[list[int], list[int]]
"""The frames to calibrate on, and those to score."""
Points = Callable[[list[int], list[int]], list]
"""From a split to a point in pixels, or None, for each scored frame."""


def splits(who: Person) -> dict[str, list[Split]]:
    every, days = np.arange(len(who.files)), who.long_days()
    sittings = [(who.on_grid(day), day) for day in days]
    return {
        "none": [([], every.tolist())],
        "sitting": [(looks, np.setdiff1d(day, looks).tolist()) for looks, day in sittings],
        "once": [
            (looks, spread(np.setdiff1d(every, day)[turn::12].tolist(), FRAMES_OF_OTHER_DAYS))
            for turn, (looks, day) in enumerate(sittings)
        ],
        "clicks": [
            (every[day[0] - CLICKS : day[0]].tolist(), day.tolist())
            for day in days
            if day[0] >= CLICKS
        ],
    }


class Gazeline:
    """Reads each frame once, as a still."""

    def __init__(self, who: Person, model: str) -> None:
        self.who, self.tracker = who, Tracker(who.setup, model=model)
        looks = {frame: who.look_in(self.tracker, frame) for frame in range(len(who.files))}
        self.looks = {frame: look for frame, look in looks.items() if look}

    def points(self, calibration: list[int], scored: list[int]) -> list:
        reader, correction = self.tracker.reader, None
        if named := {self.looks[frame]: "" for frame in calibration if frame in self.looks}:
            profile = fit_profile(named, self.who.setup, reader)
            correction = Correction(profile.looks, profile.method, reader)

        def point(frame: int) -> Array | None:
            look = self.looks[frame]
            if correction:
                gaze_rad = correction.apply(look.reading, look.pose, look.usable)[0]
            else:
                gaze_rad = blend(look.reading.gaze_rad, look.reading.error_rad, look.usable)
            view = look.pose.view
            return self.tracker.screen.intersect(view.centre_mm, view.direction(gaze_rad))

        return [point(frame) if frame in self.looks else None for frame in scored]


class Peer:
    """Both peers map their features to the screen by ridge regression; EyeTrax scales them."""

    def __init__(self, who: Person, name: str, python: str) -> None:
        self.who, self.scales = who, name == "eyetrax"
        with tempfile.TemporaryDirectory() as scratch:
            pictures, output = Path(scratch, "pictures.txt"), Path(scratch, "features.json")
            pictures.write_text("\n".join(str(who.folder / file) for file in who.files))
            command = [python, Path(__file__).with_name("peers.py"), "features", name]
            subprocess.run([*command, pictures, output], check=True, capture_output=True)
            self.features = json.loads(output.read_text())

    def points(self, calibration: list[int], scored: list[int], penalty: float) -> list:
        calibration = [frame for frame in calibration if self.features[frame]]
        features = np.array([self.features[frame] for frame in calibration])
        centre, scale = features.mean(axis=0), features.std(axis=0) + 1e-12 if self.scales else 1
        rows, targets_px = (features - centre) / scale, self.who.targets_px[calibration]
        middle_px = targets_px.mean(axis=0)
        system = rows @ rows.T + penalty * np.eye(len(rows))
        weights = rows.T @ np.linalg.solve(system, targets_px - middle_px)
        found = [self.features[frame] for frame in scored]
        return [own and middle_px + (own - centre) / scale @ weights for own in found]


def score(who: Person, points: Points, some_splits: list[Split]) -> Array:
    """Means of the error in degrees and millimetres, and the share of frames answered."""
    rows = [
        (who.error_deg(frame, point), who.error_mm(frame, point), point is not None)
        for calibration, scored in some_splits
        for frame, point in zip(scored, points(calibration, scored), strict=True)
    ]
    return np.mean(rows, axis=0)


def report(name: str, protocol: str, each: list[Array]) -> None:
    degrees, millimetres, answered = np.mean(each, axis=0)
    apart = " / ".join(f"{own[0]:.2f}" for own in each)
    figures = f"{degrees:.2f}° ({apart})  {millimetres:.0f} mm  answered {answered:.1%}"
    print(f"{name:<14}{protocol:<9}{figures}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=str(TWIN))
    parser.add_argument("--peers", help="The Python that has the peers installed.")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    people = [person(name) for name in UNSEEN]
    ours = [Gazeline(who, options.model) for who in people]
    for protocol in splits(people[0]):
        each = [score(own.who, own.points, splits(own.who)[protocol]) for own in ours]
        report("gazeline", protocol, each)
    for name in ("gazefollower", "eyetrax") if options.peers else ():
        peers = [Peer(who, name, options.peers) for who in people]
        for protocol in ("sitting", "once", "clicks"):
            report(name, protocol, [with_best_penalty(peer, protocol) for peer in peers])


def with_best_penalty(peer: Peer, protocol: str) -> Array:
    """Chosen on the scored frames, which favours the peer."""
    some_splits = splits(peer.who)[protocol]
    tries = [score(peer.who, partial(peer.points, penalty=one), some_splits) for one in PENALTIES]
    return min(tries, key=lambda figures: figures[0])


if __name__ == "__main__":
    main()
