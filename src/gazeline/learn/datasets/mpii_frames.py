"""What MPIIGaze and MPIIFaceGaze share: calibration files, the eye list, the six-point face.

The face model's figures are from Zhang, Sugano and Bulling, ETRA 2018.
"""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from gazeline.core.arrays import Array, Image
from gazeline.core.picture import Picture
from gazeline.geometry import normalise
from gazeline.geometry.camera import Camera
from gazeline.geometry.normalise import View
from gazeline.learn.datasets.reading import Options, read_mat, rows
from gazeline.learn.datasets.records import FACE, LEFT, RIGHT, Part

FRAME_SIZE_PX = (1280, 720)
EYE_LIST = Path("Evaluation Subset", "sample list for eye image")
SIX_POINTS_MM = np.array(
    [
        [-45.0968, -0.4838, 2.3970],
        [-21.3129, 0.4838, -2.3970],
        [21.3129, 0.4838, -2.3970],
        [45.0968, -0.4838, 2.3970],
        [-26.2996, 68.5950, 0],
        [26.2996, 68.5950, 0],
    ]
)
CENTRES_MM = {
    LEFT: SIX_POINTS_MM[2:4].mean(axis=0),
    RIGHT: SIX_POINTS_MM[:2].mean(axis=0),
    FACE: SIX_POINTS_MM.mean(axis=0),
}


def six_point_pose(landmarks_px: Array, camera: Camera) -> Array:
    """Rotation vector and translation, by EPnP and then refinement.

    The points are almost coplanar, so EPnP may settle on the mirror image of the pose; a second
    refinement from a frontal face guards against that.
    """
    seen = SIX_POINTS_MM, landmarks_px.reshape(6, 2).astype(float), camera.matrix, camera.distortion
    _, rotation, translation = cv2.solvePnP(*seen, flags=cv2.SOLVEPNP_EPNP)
    poses = [
        np.concatenate(cv2.solvePnPRefineLM(*seen, start, translation.copy())).ravel()
        for start in (rotation, np.zeros((3, 1)))
    ]

    def misfit(pose: Array) -> float:
        points = SIX_POINTS_MM @ cv2.Rodrigues(pose[:3])[0].T + pose[3:]
        return float(np.linalg.norm(camera.project(points) - seen[1]))

    return min(poses, key=misfit)


def eye_list(path: Path) -> dict[str, tuple[int, int]]:
    """For each listed frame, how often its left eye and its right eye are named."""
    counts = Counter((fields[0], fields[1]) for _, fields in rows(path, 2))
    return {name: (counts[name, "left"], counts[name, "right"]) for name, _ in counts}


@dataclass(frozen=True)
class Laptop:
    """One person's camera and screen."""

    camera: Camera
    screen_normal: Array
    screen_corner_mm: Array

    @classmethod
    def of(cls, person: Path) -> "Laptop":
        matrix, lens = read_mat(person / "Calibration/Camera.mat", "cameraMatrix", "distCoeffs")
        rotation, corner = read_mat(person / "Calibration/monitorPose.mat", "rvects|rvecs", "tvecs")
        normal = cv2.Rodrigues(np.asarray(rotation, float))[0][:, 2]
        return cls(Camera(FRAME_SIZE_PX, matrix, lens), normal, corner)

    def parts(
        self, image: Image, pose: Array, target_mm: Array, options: Options, face: bool
    ) -> dict[int, Part]:
        """Normalises a frame; `pose` is the head's rotation vector and translation."""
        picture = Picture.of(image)
        rotation = cv2.Rodrigues(pose[:3])[0]
        parts = {}
        for side in (LEFT, RIGHT, FACE) if face else (LEFT, RIGHT):
            view = View.at(rotation @ CENTRES_MM[side] + pose[3:], rotation)
            shape = normalise.FACE if side == FACE else options.eye
            to_screen = (self.screen_corner_mm - view.centre_mm) @ self.screen_normal
            parts[side] = Part(
                view.cut(picture, self.camera, shape, options.colour and side != FACE),
                view.gaze_at(target_mm),
                view.head(rotation),
                normalise.EYE.distance_mm / view.distance_mm,
                view.rotation @ self.screen_normal * to_screen,
            )
        return parts
