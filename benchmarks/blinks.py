"""Blinks that leak into the gaze, and looks downward that are lost as blinks.

    python benchmarks/blinks.py [--model free]

A blink leaks if, near it, an `ok` frame is 5° lower than the gaze both before and after it.
"""

import argparse
import tempfile
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from people import DATA, TWIN, UNSEEN, Person, person

import gazeline
from gazeline import Sample
from gazeline.core.arrays import Image

CLIPS = {
    "small": (22, [62]),
    "studio-1": (59, [0, 33, 54]),
    "studio-2": (60, [37, 68]),
    "studio-3": (59, [53, 62, 87]),
    "studio-4": (59, [23, 42, 52, 68]),
    "studio-5": (59, [55, 65]),
}
"""An eye's width in pixels, and the frame at the bottom of each blink, model-labelled."""
RATE_HZ = 30
NEAR_S, AROUND_S, LOW_DEG = 0.2, 0.6, 5
SMALL_EYE_PX, DIM, DIM_NOISE = 20, 0.3, 1.5
CONDITIONS = {
    "as recorded": (),
    "eyes 20 px wide": ("small",),
    "dim": ("dim",),
    "15 frames a second": ("slow",),
    "all three": ("small", "dim", "slow"),
}


def write_video(path: Path, images: Iterable[Image], rate_hz: float) -> Path:
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", Fraction(rate_hz), {"preset": "veryfast"})
        for number, image in enumerate(images):
            if number == 0:
                stream.height, stream.width = image.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, format="bgr24")))
        container.mux(stream.encode())
    return path


def spoiled(name: str, faults: tuple[str, ...], folder: Path) -> Path:
    source, rng = DATA / f"blinks/{name}.mp4", np.random.default_rng(0)
    if not faults:
        return source
    with av.open(source) as container:
        images = [frame.to_ndarray(format="bgr24") for frame in container.decode(video=0)]
    step = 2 if "slow" in faults else 1
    images = images[::step]
    if "small" in faults:
        size = [
            2 * round(side * SMALL_EYE_PX / CLIPS[name][0] / 2) for side in images[0].shape[1::-1]
        ]
        images = [cv2.resize(image, size, interpolation=cv2.INTER_AREA) for image in images]
    if "dim" in faults:
        images = [
            cv2.convertScaleAbs(DIM * image + DIM_NOISE * rng.standard_normal(image.shape, "f4"))
            for image in images
        ]
    return write_video(folder / f"{name}.mp4", images, RATE_HZ / step)


def leaks(samples: list[Sample], blink_s: float) -> bool:
    seen = [sample for sample in samples if sample.status == "ok"]
    after_s = np.array([sample.time_s for sample in seen]) - blink_s
    pitch_deg = np.degrees([sample.gaze_rad[0] for sample in seen])
    sides = [(sign * after_s > NEAR_S) & (sign * after_s < AROUND_S) for sign in (-1, 1)]
    levels_deg = [np.median(pitch_deg[side]) for side in sides if side.any()]
    usual_deg = min(levels_deg, default=np.median(pitch_deg))
    return bool((pitch_deg[abs(after_s) <= NEAR_S] < usual_deg - LOW_DEG).any())


def measure_blinks(faults: tuple[str, ...], model: str | None) -> tuple[int, int, float]:
    """How many blinks leak, of how many, and the share of all frames that are `ok`."""
    leaked, is_ok = [], []
    with tempfile.TemporaryDirectory() as scratch:
        for name, (_, bottoms) in CLIPS.items():
            samples = list(gazeline.track(spoiled(name, faults, Path(scratch)), model=model))
            leaked += [leaks(samples, bottom / RATE_HZ) for bottom in bottoms]
            is_ok += [sample.status == "ok" for sample in samples]
    return sum(leaked), len(leaked), float(np.mean(is_ok))


def downward_looks_kept(who: Person, hold: int, model: str, days: int | None = None) -> float:
    """Each day's lowest looks as a video, with every still shown for `hold` frames.

    When they are held, the day's highest looks come between them: the lids fall as far as a
    screen makes them.
    """
    kept = []
    with tempfile.TemporaryDirectory() as scratch:
        for day in who.long_days()[:days]:
            downwards = day[np.argsort(who.targets_px[day, 1])]
            if hold == 1:
                frames = np.sort(downwards[-20:])
            else:
                frames = np.column_stack([downwards[:3], downwards[-3:]]).ravel()
            images = (image for frame in frames for image in [who.image(frame)] * hold)
            video = write_video(Path(scratch, "looks.mp4"), images, RATE_HZ)
            samples = gazeline.track(video, model=model)
            kept += [
                sample.status == "ok"
                for sample, frame in zip(samples, frames.repeat(hold), strict=True)
                if frame in downwards[-20:]
            ]
    return float(np.mean(kept))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    model = parser.parse_args().model
    for condition, faults in CONDITIONS.items():
        leaked, count, share = measure_blinks(faults, model)
        print(
            f"{condition:<20}{leaked} of {count} blinks leak, {share:.0%} of frames ok", flush=True
        )
    for hold in (1, 8):
        kept = [downward_looks_kept(person(name), hold, model or str(TWIN)) for name in UNSEEN]
        print(f"Downward looks of {hold} frames each: kept", *(f"{share:.1%}" for share in kept))


if __name__ == "__main__":
    main()
