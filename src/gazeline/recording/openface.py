"""OpenFace 2's gaze and pose columns, with its axes and signs."""

import csv
import math
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from gazeline.core.arrays import Array
from gazeline.core.files import replacing
from gazeline.geometry.angles import direction_from_angles, rotation_facing
from gazeline.tracking.sample import Eye, Sample

COLUMNS = [
    *("frame", "face_id", "timestamp", "confidence", "success"),
    *(f"gaze_{eye}_{axis}" for eye in (0, 1) for axis in "xyz"),
    *("gaze_angle_x", "gaze_angle_y"),
    *(f"pose_{kind}{axis}" for kind in "TR" for axis in "xyz"),
]


def euler_xyz(head_rad: tuple[float, float, float]) -> tuple[float, float, float]:
    """The angles for which Rx·Ry·Rz is the head's rotation."""
    rotation = (
        rotation_facing(np.array(head_rad[:2]))
        @ cv2.Rodrigues(np.array([0, 0, head_rad[2]], float))[0]
    )
    return (
        math.atan2(-rotation[1, 2], rotation[2, 2]),
        math.asin(np.clip(rotation[0, 2], -1, 1)),
        math.atan2(-rotation[0, 1], rotation[0, 0]),
    )


def row_of(sample: Sample) -> list[object]:
    """Without a gaze, success is 0 and the gaze columns are zero, as OpenFace has it."""
    gaze = [0.0] * 8
    if direction := sample.direction:

        def of(eye: Eye | None) -> Array:
            return (
                direction_from_angles(np.array(eye.gaze_rad))
                if eye and eye.gaze_rad
                else np.array(direction)
            )

        x, y, z = direction
        gaze = [*of(sample.right), *of(sample.left), math.atan2(x, -z), math.atan2(y, -z)]
    pose = (
        [*sample.origin_mm, *euler_xyz(sample.head_rad)]
        if sample.origin_mm and sample.head_rad
        else [0.0] * 6
    )
    start = (
        sample.frame + 1,
        sample.person or 0,
        f"{sample.time_s or 0:.3f}",
        f"{np.nan_to_num(sample.confidence, nan=1):.2f}",
    )
    return [*start, int(direction is not None), *(f"{value:z.6f}" for value in gaze + pose)]


def export_openface(samples: Iterable[Sample], path: Path) -> None:
    with replacing(path) as draft, draft.open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(COLUMNS)
        writer.writerows(map(row_of, samples))
