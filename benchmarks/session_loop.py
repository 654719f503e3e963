"""How many frames a script's 60 Hz loop misses, with a Session and without, taking turns.

python benchmarks/session_loop.py
"""

import tempfile
import time
from contextlib import nullcontext
from pathlib import Path

import numpy as np
from people import DATA

import gazeline

FRAME_S, WORK_S, FRAMES, ROUNDS = 1 / 60, 0.008, 600, 3


def lateness_s(session: gazeline.Session | None) -> list[float]:
    """Half of each frame is spent in Python, holding its lock, as drawing would."""
    found, due_s = [], time.perf_counter()
    for number in range(FRAMES):
        busy_until_s = time.perf_counter() + WORK_S
        while time.perf_counter() < busy_until_s:
            pass
        if session and session.latest and number % 30 == 0:
            session.mark(f"frame {number}")
        due_s += FRAME_S
        found.append(time.perf_counter() - due_s)
        due_s += FRAME_S * np.ceil(max(found[-1], 0) / FRAME_S)
        time.sleep(max(0, due_s - time.perf_counter()))
    return found


def main() -> None:
    found: dict[str, list[float]] = {"without": [], "with": []}
    video = DATA / "videos/speed-720p.mp4"
    for name in [*found] * ROUNDS:
        with tempfile.TemporaryDirectory() as folder:
            record = Path(folder, "gaze.csv")
            with gazeline.Session(video, record=record) if name == "with" else nullcontext() as own:
                found[name] += lateness_s(own)
    for name, values in found.items():
        missed, slowest_ms = sum(late > 0 for late in values), 1000 * (max(values) + FRAME_S)
        print(f"{name:<8}{missed} of {len(values)} missed; the slowest took {slowest_ms:.1f} ms")


if __name__ == "__main__":
    main()
