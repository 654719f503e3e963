"""Accuracy under hard conditions, made from real frames so that their labels stay true.

    python benchmarks/conditions.py

Each sitting is calibrated on 12 looks and scored on its other frames, all under one condition.
"""

import argparse
import io
from collections.abc import Callable

import av
import cv2
import numpy as np
from people import TWIN, UNSEEN, Person, person

from gazeline import Setup, Tracker
from gazeline.core.arrays import Array, Image
from gazeline.geometry.camera import Camera
from gazeline.geometry.screen import Screen
from gazeline.geometry.setup import CameraSetup, ScreenSetup
from gazeline.personal.correction import blend
from gazeline.personal.looks import spread

rng = np.random.default_rng(0)


def shrunk(frames: int) -> Callable[[Image, Array], Image]:
    """To where an eye is 15 to 20 px wide, then the last frame of a clip in H.264's defaults."""

    def shrink(image: Image, marks: Array) -> Image:
        small = cv2.resize(image, (448, 252), interpolation=cv2.INTER_AREA)
        buffer = io.BytesIO()
        with av.open(buffer, "w", "mp4") as container:
            stream = container.add_stream("libx264", 30, width=448, height=252)
            for _ in range(frames):
                container.mux(stream.encode(av.VideoFrame.from_ndarray(small, format="bgr24")))
            container.mux(stream.encode())
        with av.open(io.BytesIO(buffer.getvalue())) as container:
            return list(container.decode(video=0))[-1].to_ndarray(format="bgr24")

    return shrink


def with_noise(levels: Array, sigma: float) -> Image:
    return (
        (levels + sigma * rng.standard_normal(levels.shape, np.float32))
        .clip(0, 255)
        .astype(np.uint8)
    )


def back_lit(image: Image, marks: Array) -> Image:
    """A bright surround, for which the camera underexposes the face, and glare over it."""
    face = np.zeros(image.shape[:2], np.float32)
    span = int(np.ptp(marks[:4, 0]))
    cv2.ellipse(
        face,
        marks.mean(axis=0).astype(int).tolist(),
        (int(0.8 * span), int(1.2 * span)),
        0,
        0,
        360,
        1,
        -1,
    )
    face = cv2.blur(face, (15, 15))[..., None]
    return with_noise(face * (0.3 * image + 30) + (1 - face) * 250, 1.5)


def covered(image: Image, marks: Array) -> Image:
    centre = marks[2:4].mean(axis=0).astype(int).tolist()
    width = np.linalg.norm(marks[3] - marks[2])
    return cv2.ellipse(
        image, centre, (int(width), int(0.8 * width)), 0, 0, 360, (205, 215, 225), -1
    )


def masked(image: Image, marks: Array) -> Image:
    eyes, across = marks[:4].mean(axis=0), marks[3] - marks[0]
    down = marks[4:].mean(axis=0) - eyes
    outline = [
        eyes + x * across + y * down
        for x, y in ((0, 0.3), (0.7, 0.45), (0.6, 1.3), (0, 1.75), (-0.6, 1.3), (-0.7, 0.45))
    ]
    return cv2.fillPoly(image, [np.array(outline, np.int32)], (225, 195, 150))


def rolled(degrees: float) -> Callable[[Image, Array], Image]:
    def roll(image: Image, marks: Array) -> Image:
        matrix = cv2.getRotationMatrix2D((639.5, 359.5), degrees, 1)
        matrix[1, 2] += 280
        return cv2.warpAffine(image, matrix, (1280, 1280), flags=cv2.INTER_CUBIC)

    return roll


CONDITIONS = {
    "clean": lambda image, marks: image,
    "shrunk, clip": shrunk(8),
    "shrunk, 1 frame": shrunk(1),  # with no later frames to serve, it gets far fewer bits
    "dim": lambda image, marks: with_noise(0.2 * image, 1.5),
    "noisy": lambda image, marks: with_noise(image, 12),
    "back-lit": back_lit,
    "blurred": lambda image, marks: cv2.GaussianBlur(image, (0, 0), 2.5),
    "rolled 30°": rolled(30),
    "rolled 90°": rolled(90),
    "one eye covered": covered,
    "masked": masked,
}


def setup_for(who: Person, condition: str) -> tuple[Setup, Array]:
    """A rolled picture is that of a rolled camera. Also gives its rotation from the level one."""
    if not condition.startswith("rolled"):
        return who.setup, np.eye(3)
    turn = cv2.Rodrigues(np.radians([0, 0, -float(condition[7:-1])]))[0]
    level = who.setup.known_screen()
    matrix = Camera.typical((1280, 720)).matrix
    matrix[1, 2] += 280
    screen = Screen(
        level.size_px, level.size_mm, turn @ level.rotation, turn @ level.translation_mm
    )
    return Setup(ScreenSetup.of(screen), CameraSetup.of(Camera((1280, 1280), matrix))), turn


def measure(who: Person, condition: str, sittings: int, model: str) -> dict[str, float]:
    setup, turn = setup_for(who, condition)
    tracker = Tracker(setup, model=model)
    errors = []
    confidences = []
    raw = []
    truth = []

    def image(frame: int) -> Image:
        return CONDITIONS[condition](who.image(frame), who.landmarks_px[frame])

    for day in spread(who.long_days(), sittings):
        looks = who.on_grid(day)
        who.calibrate(tracker, {frame: image(frame) for frame in looks})
        for frame in spread(np.setdiff1d(day, looks), 40):
            tick = tracker.observe(image(frame))
            sample = tick.sample
            errors.append(who.error_deg(frame, sample.screen_px))
            confidences.append(sample.confidence)
            if sample.status == "ok":
                seen, reading = tick.observation.sighting, tick.observation.reading
                raw.append(blend(reading.gaze_rad, reading.error_rad, tick.observation.usable))
                truth.append(
                    seen.pose.view.gaze_at(turn @ who.screen.in_camera(who.targets_px[frame]))
                )
    surer = np.greater(confidences, np.median(confidences))
    pitch, yaw = (np.polyfit(np.array(truth)[:, n], np.array(raw)[:, n], 1)[0] for n in range(2))
    return {
        "error": np.mean(errors),
        "answered": len(raw) / len(errors),
        "pitch slope": pitch,
        "yaw slope": yaw,
        "surer half": np.mean(errors, where=surer),
        "other half": np.mean(errors, where=~surer),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sittings", type=int, default=6)
    parser.add_argument("--model", default=str(TWIN))
    parser.add_argument("--only", action="append", choices=CONDITIONS)
    options = parser.parse_args()
    cv2.setNumThreads(1)
    for condition in options.only or CONDITIONS:
        each = [
            measure(person(name), condition, options.sittings, options.model) for name in UNSEEN
        ]
        figures = (
            f"{key} {np.mean([one[key] for one in each]):.2f} "
            f"({each[0][key]:.2f}/{each[1][key]:.2f})"
            for key in each[0]
        )
        print(f"{condition:<16}", *figures, sep="  ", flush=True)


if __name__ == "__main__":
    main()
