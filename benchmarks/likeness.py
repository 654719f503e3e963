"""How often the likeness takes one person for another, or fails to know them again.

python benchmarks/likeness.py
"""

from itertools import pairwise

import cv2
import numpy as np
from people import DATA, UNSEEN, person

from gazeline import Tracker
from gazeline.core.arrays import Image

AWAY_S = 3.0


def as_720p(square: Image) -> Image:
    return cv2.copyMakeBorder(cv2.resize(square, (720, 720)), 0, 0, 280, 280, cv2.BORDER_REPLICATE)


def keeps_the_number(first: Image, second: Image) -> bool:
    """With no profile: one picture, a while of nobody, and then the other."""
    tracker = Tracker()
    for time_s, image in ((0, first), (0.1, first), (0.2, 0 * first)):
        tracker.process(image, time_s)
    return tracker.process(second, AWAY_S).person == 0


def main() -> None:
    strangers = [cv2.imread(str(path)) for path in sorted((DATA / "lens-faces").glob("*.jpg"))]
    taken = np.mean([keeps_the_number(*pair) for pair in pairwise(strangers)])
    print(f"lens-faces: the next person keeps the last one's number in {taken:.0%}")
    for who in map(person, UNSEEN):
        tracker, day = Tracker(who.setup), who.long_days()[0]
        who.calibrate(tracker, {frame: who.image(frame) for frame in who.on_grid(day)})
        other_days = np.setdiff1d(np.arange(len(who.files)), day)[::10]
        known = np.mean([tracker.process(who.image(n)).person == 0 for n in other_days])
        taken = np.mean([tracker.process(as_720p(image)).person == 0 for image in strangers])
        print(f"{who.name}: known in {known:.0%} of stills; {taken:.0%} of strangers pass as them")


if __name__ == "__main__":
    main()
