"""Helps a person into the camera's view."""

import math

import numpy as np

from gazeline.core.arrays import Image
from gazeline.core.picture import Picture
from gazeline.geometry.normalise import EYE
from gazeline.interact.flow import Flow
from gazeline.interact.senses import FAULTS
from gazeline.interact.stage import Stage
from gazeline.interact.view import Preview, View, page
from gazeline.signals.trust import doubt_about
from gazeline.sources.live import Outage
from gazeline.tracking.observation import Observation, Tick
from gazeline.tracking.tracker import Tracker

READY = "Good. Hold still."
READY_FOR_S = 1.5
GOOD_ENOUGH_AFTER_S = 15.0
"""Some people cannot move closer or turn, so advice is not a condition."""
LEAST_EYE_PX = 20
EYE_WIDTH_MM = 26
NEAREST_MM = 300
DARK_LEVEL = 35
TURNED_RAD = math.radians(28)


def advice(observation: Observation | None) -> str:
    if observation is None:
        return "Sit in front of the camera."
    seen, status = observation.sighting, observation.sample.status
    distance_mm = seen.pose.view.distance_mm
    if np.mean([seen.cut(eye, EYE, False) for eye in range(2)]) < DARK_LEVEL:
        return "More light on the face, please."
    if EYE_WIDTH_MM * seen.camera.matrix[0, 0] / distance_mm < LEAST_EYE_PX:
        return "Come closer."
    if distance_mm < NEAREST_MM:
        return "Move back a little."
    if np.abs(observation.reading.head_rad).max() > TURNED_RAD:
        return "Face the screen."
    if status == "ok":
        return READY
    return "Show your eyes to the camera." if status == "eyes_hidden" else "Open your eyes."


def what_is_seen(tick: Tick, tracker: Tracker) -> str:
    """For someone who helps."""
    if fault := FAULTS.get(doubt_about(tick.sample, is_frozen=tick.is_frozen)):
        return fault
    if (says := advice(tick.observation)) != READY:
        return says
    if tracker.profile is None:
        return "Yes, the eyes are clear. Next, calibrate."
    error_mm = tracker.profile.quality.error_mm
    accuracy = f" Calibrated to about {error_mm / 10:.1f}\N{NO-BREAK SPACE}cm." if error_mm else ""
    return tracker.trouble or f"Yes, the eyes are clear.{accuracy}"


def mirror_image(upright: Picture) -> Image:
    return upright.mirrored().whole(640)


def waiting_for_camera(outage: Outage) -> View:
    return page("Waiting for the camera", f"{outage.reason} Esc gives up.")


def position(
    stage: Stage, patience_s: float = math.inf, then: str = "It starts by itself."
) -> Flow[bool]:
    """False if nobody's eyes are seen for `patience_s`."""
    moment = yield page("Starting the camera")
    ready_s = seen_s = moment.time_s
    watched_s = 0.0
    while moment.time_s - seen_s < patience_s:
        says, picture = advice(moment.tick.observation), moment.tick.picture
        if moment.tick.sample.status == "ok":
            watched_s = watched_s + min(moment.time_s - seen_s, 0.2)
            seen_s = moment.time_s
        if says != READY:
            ready_s = moment.time_s
        if moment.time_s - ready_s >= READY_FOR_S or watched_s > GOOD_ENOUGH_AFTER_S:
            return True
        preview = Preview(mirror_image(stage.tracker.upright(picture))) if picture else None
        moment = yield page(says, then).plus(preview)
    return False
