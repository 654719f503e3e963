"""Helps a person into the camera's view."""

import math

import cv2
import numpy as np

from gazeline.arrays import Image
from gazeline.geometry.normalise import EYE
from gazeline.picture import Picture
from gazeline.pointer.flow import Flow, Stage
from gazeline.pointer.view import View
from gazeline.sample import Status
from gazeline.tracker import Tracker

READY = "Good. Hold still."
READY_FOR_S = 1.5
GOOD_ENOUGH_AFTER_S = 15.0
"""Some people cannot move closer or turn, so advice is not a condition."""
LEAST_EYE_PX = 20
EYE_WIDTH_MM = 26
NEAREST_MM = 300
DARK_LEVEL = 35
TURNED_RAD = math.radians(28)


def advice(tracker: Tracker, status: Status) -> str:
    if tracker.latest is None:
        return "Sit in front of the camera."
    seen, reading, usable = tracker.latest
    distance_mm = seen.pose.view.distance_mm
    if np.mean([seen.cut(eye, EYE, False) for eye in range(2)]) < DARK_LEVEL:
        return "More light on the face, please."
    if EYE_WIDTH_MM * seen.camera.matrix[0, 0] / distance_mm < LEAST_EYE_PX:
        return "Come closer."
    if distance_mm < NEAREST_MM:
        return "Move back a little."
    if np.abs(reading.head_rad).max() > TURNED_RAD:
        return "Face the screen."
    if usable.any():
        return READY
    return "Show your eyes to the camera." if status == "eyes_hidden" else "Open your eyes."


def mirror_image(picture: Picture, already_mirrored: bool) -> Image:
    small = picture.whole(640)
    return small if already_mirrored else cv2.flip(small, 1)


def position(
    stage: Stage, patience_s: float = math.inf, then: str = "It starts by itself."
) -> Flow[bool]:
    """False if nobody's eyes are seen for `patience_s`."""
    moment = yield View(backdrop=True, title="Starting the camera")
    ready_s = seen_s = moment.time_s
    watched_s = 0.0
    while moment.time_s - seen_s < patience_s:
        says, picture = advice(stage.tracker, moment.tick.sample.status), moment.tick.picture
        if moment.tick.sample.status == "ok":
            watched_s = watched_s + min(moment.time_s - seen_s, 0.2)
            seen_s = moment.time_s
        if says != READY:
            ready_s = moment.time_s
        if moment.time_s - ready_s >= READY_FOR_S or watched_s > GOOD_ENOUGH_AFTER_S:
            return True
        preview = mirror_image(picture, stage.tracker.mirrored) if picture else None
        moment = yield View(backdrop=True, title=says, text=then, preview=preview)
    return False
