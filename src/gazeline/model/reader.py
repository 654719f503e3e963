"""From a head pose and its patches to each eye's gaze, for any form of model."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from gazeline.core.arrays import Angles, Array, EachEye, Image
from gazeline.face.pose import HeadPose
from gazeline.geometry.angles import (
    MIRROR,
    angles_from_direction,
    direction_from_angles,
    head_angles,
    scale_depth,
)
from gazeline.geometry.normalise import PatchShape, View
from gazeline.model.runtime import FREE_MODEL, Model

LEFT, RIGHT, FACE = 0, 1, 2
AS_LEFT_EYES = np.array([[1, 1], MIRROR])

Cut = Callable[[int, PatchShape, bool], Image]
"""Gives the unequalised patch of LEFT, RIGHT or FACE, in a shape, in colour or not."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Reading:
    """The rows are the left eye and the right; a model that sees both at once gives them alike."""

    features: EachEye
    gaze_rad: EachEye
    """As seen from between the eyes, in the pose's `view`.

    DEANet has none until it has references; the free model's serves to gather those.
    """
    head_rad: Angles
    error_rad: EachEye
    """The error to expect without calibration."""
    open: EachEye
    closed: EachEye
    """The chances; what is left is that something hides the eye."""
    lids: EachEye
    """The gap, as a share of the eye's width, and the closure."""


class Reader:
    def __init__(self, model: Model) -> None:
        self.model = model
        self._form = model.manifest.inputs.form
        # The papers' networks answer for any patch, so the free one says if there is an eye.
        self._judge = None if model.quality and model.lids else Reader(Model(FREE_MODEL))

    def read(self, pose: HeadPose, cut: Cut, features: EachEye | None = None) -> Reading:
        """`features` spare the encoder, if this model has given them before."""
        if features is None:
            features = self.encode(pose, cut)
        gaze_rad = None
        if self.model.absolute:
            gaze_rad = self.from_labels(self.model.gaze_rad(features), pose)
        if self._judge:
            judged = replace(self._judge.read(pose, cut), features=features)
            if self.model.quality:
                judged = replace(judged, error_rad=self.model.quality(features)[:, 0])
            return judged if gaze_rad is None else replace(judged, gaze_rad=gaze_rad)
        assert self.model.quality and self.model.lids and gaze_rad is not None
        error, is_open, closed, _ = self.model.quality(features).T
        return Reading(
            features=features,
            gaze_rad=gaze_rad,
            head_rad=pose.view.head(pose.rotation),
            error_rad=error,
            open=is_open,
            closed=closed,
            lids=self.model.lids(features),
        )

    def encode(self, pose: HeadPose, cut: Cut) -> Array:
        inputs = self.model.manifest.inputs
        left, right = (cut(side, inputs.eye, inputs.colour) for side in (LEFT, RIGHT))
        heads = head_angles(np.array([view.rotation for view in self._views(pose)]) @ pose.rotation)
        if self._form == "one_eye":
            return self.model.encode({"eye": [left, cv2.flip(right, 1)]}, heads * AS_LEFT_EYES)
        patches = {"left": [left], "right": [right]}
        if inputs.face:
            patches["face"] = [cut(FACE, inputs.face, False)]
        return self.model.encode(patches, heads[:1]).repeat(2, axis=0)

    def from_labels(self, labels_rad: Array, pose: HeadPose) -> Array:
        """The model's answers as gazes from between the eyes.

        Each eye's ray is followed as far as the camera is, which is about where a screen is.
        Without that, losing one eye would move the gaze by three degrees.
        """
        views, kind = self._views(pose), self.model.manifest.labels
        angles = labels_rad * AS_LEFT_EYES if self._form == "one_eye" else labels_rad
        if kind == "2014":
            angles = scale_depth(angles, 1 / self._scales(views))
        reach = direction_from_angles(angles) * pose.view.distance_mm
        points = [
            view.centre_mm + (pose.rotation @ ray if kind == "head" else ray @ view.rotation)
            for view, ray in zip(views, reach, strict=True)
        ]
        return pose.view.gaze_at(np.array(points))

    def to_labels(self, target_mm: Array, pose: HeadPose) -> Array:
        """What the model should answer for a look at the target."""
        views, kind = self._views(pose), self.model.manifest.labels
        angles = np.array([view.gaze_at(target_mm) for view in views])
        if kind == "head":
            rays = np.array([target_mm - view.centre_mm for view in views])
            angles = angles_from_direction(rays @ pose.rotation)
        elif kind == "2014":
            angles = scale_depth(angles, self._scales(views))
        return angles * AS_LEFT_EYES if self._form == "one_eye" else angles

    def _views(self, pose: HeadPose) -> tuple[View, View]:
        if self._form == "one_eye":
            return pose.eye_views
        view = pose.face_view if self._form == "face" else pose.eye_views[LEFT]
        return view, view

    def _scales(self, views: tuple[View, View]) -> Array:
        """Datasets scale their 2014 labels to 600 mm, whatever the patch."""
        return np.array([600 / view.distance_mm for view in views])
