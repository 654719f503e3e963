"""How often `eye_contact` is 1, with no calibration: in looks into the lens, and far below it.

python benchmarks/eye_contact.py
"""

import numpy as np
from people import DATA, TWIN, UNSEEN, Person, person

import gazeline


def contact_in_lens_faces() -> float:
    return float(np.mean([bool(s.eye_contact) for s in gazeline.track(DATA / "lens-faces")]))


def contact_in_lowest_looks(who: Person, every: int = 1) -> float:
    """At the lowest third of the screen."""
    tracker = gazeline.Tracker(model=TWIN)
    frames = np.flatnonzero(who.targets_px[:, 1] > 2 / 3 * who.screen.size_px[1])[::every]
    return float(np.mean([bool(tracker.process(who.image(n)).eye_contact) for n in frames]))


def main() -> None:
    print(f"lens-faces: {contact_in_lens_faces():.1%}")
    for name in UNSEEN:
        print(f"{name}, lowest third: {contact_in_lowest_looks(person(name)):.1%}")


if __name__ == "__main__":
    main()
