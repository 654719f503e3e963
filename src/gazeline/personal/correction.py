"""Corrects the network's angles, in the normalised space, from a person's looks.

The geometry before and after stays exact, so the correction holds when the head moves.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Literal

import numpy as np

from gazeline.core.arrays import Array
from gazeline.face.pose import HeadPose
from gazeline.model.reader import Reader, Reading
from gazeline.model.references import differences, from_nearest, nearest_to_grid
from gazeline.personal.looks import Look
from gazeline.personal.regression import Cues, Fit, Polynomial, Process, Recentring

Method = Literal["process", "offset", "polynomial", "grid"]
ALONE = np.eye(2, dtype=bool)


def blend(gaze_rad: Array, error_rad: Array, usable: Array) -> Array:
    """The usable eyes' mean, leaning to the one that the network is surer of."""
    weights = (usable / error_rad**2)[..., None]
    return (weights * gaze_rad).sum(axis=-2) / weights.sum(axis=-2)


def cues_of(readings: Sequence[Reading], usable: Array) -> Cues:
    gaze = np.degrees([r.gaze_rad for r in readings])
    error = np.degrees([r.error_rad for r in readings])
    return Cues(
        blend(gaze, error, usable),
        np.degrees([reading.head_rad for reading in readings]),
        (gaze[:, 0] - gaze[:, 1]) * usable.all(),
        np.array([reading.features[usable].ravel() for reading in readings]),
        error[:, usable].min(axis=1),
    )


class ReferenceGrid:
    """DEANet's inference. The references are encoded once, when the profile is read."""

    def __init__(self, looks: Sequence[Look], reader: Reader) -> None:
        self._reader, self._references = reader, []
        for eye in range(2):
            able = [look for look in looks if look.usable[eye]] or looks
            chosen = [able[n] for n in nearest_to_grid(np.array([look.truth_rad for look in able]))]
            labels = [reader.to_labels(look.target_mm, look.pose)[eye] for look in chosen]
            features = [look.reading.features[eye] for look in chosen]
            self._references.append((chosen, np.array(features), np.array(labels)))

    def fill(self, reading: Reading, pose: HeadPose, without: Look | None = None) -> Reading:
        assert self._reader.model.differential
        labels = []
        for eye, (looks, features, gaze) in enumerate(self._references):
            keep = [look is not without or len(looks) == 1 for look in looks]
            apart = differences(
                self._reader.model.differential, reading.features[eye, None], features[keep]
            )
            labels.append(from_nearest(apart, gaze[keep])[0])
        return replace(reading, gaze_rad=self._reader.from_labels(np.array(labels), pose))


class Correction:
    """A fit for both eyes together and for each alone, so that either can fail."""

    def __init__(self, looks: Sequence[Look], method: Method, reader: Reader) -> None:
        self._looks, self._method = list(looks), method
        self._readings = [look.reading for look in looks]
        self._usable = np.array([look.usable for look in looks])
        self._grid = None
        if not reader.model.absolute:
            self._grid = ReferenceGrid(looks, reader)
            self._readings = [self._grid.fill(look.reading, look.pose, look) for look in looks]
            self._method = "grid" if method == "process" else method
        elif method == "grid":  # made for DEANet, and now opened with another kind of model
            self._method = "process"
        self._epochs = np.cumsum([look.kind == "recentre" for look in looks])
        self._fits: dict[bytes, tuple[Fit, Array]] = {}

    def _fit(self, usable: Array) -> tuple[Fit, Array]:
        """The fit for these eyes, and which looks it was made from."""
        if usable.tobytes() not in self._fits:
            which = np.flatnonzero(self._usable[:, usable].all(axis=1))
            cues = cues_of([self._readings[n] for n in which], usable)
            residual = np.degrees([self._looks[n].truth_rad for n in which]) - cues.gaze
            epochs = self._epochs[which]
            fit: Fit
            if self._method == "process":
                fit = Process(cues, residual, epochs)
            elif self._method == "grid":
                fit = Recentring(residual, epochs)
            else:
                fit = Polynomial(cues, residual, epochs, 3 if self._method == "polynomial" else 0)
            self._fits[usable.tobytes()] = fit, which
        return self._fits[usable.tobytes()]

    @cached_property
    def _calibrated(self) -> Array:
        """Which eyes were seen in a fair share of the looks."""
        seen, together = self._usable.sum(axis=0), self._usable.all(axis=1).sum()
        return np.array([True, True]) if 2 * together > seen.max() else ALONE[seen.argmax()]

    def _corrected(self, reading: Reading, usable: Array) -> Array:
        cues = cues_of([reading], usable)
        known = (self._calibrated | ~usable).all()
        return np.radians(cues.gaze[0] + (self._fit(usable)[0](cues)[0] if known else 0))

    def apply(self, reading: Reading, pose: HeadPose, usable: Array) -> tuple[Array, Array]:
        """The gaze, and each eye's own."""
        if self._grid:
            reading = self._grid.fill(reading, pose)
        each = np.array([self._corrected(reading, alone) for alone in ALONE])
        if (usable & self._calibrated).any():
            usable = usable & self._calibrated
        return self._corrected(reading, usable) if usable.all() else each[usable][0], each

    def miss_rad(self, look: Look) -> Array:
        """How far the target of a new look lies from the corrected gaze."""
        return look.truth_rad - self.apply(look.reading, look.pose, look.usable)[0]

    def left_out_rad(self) -> Array:
        """The same for each of the fit's own looks, as if it had not been among them."""
        fit, which = self._fit(self._calibrated)
        misses = np.full((len(self._looks), 2), np.nan)
        misses[which] = np.radians(fit.left_out)
        for n in np.setdiff1d(np.arange(len(misses)), which):
            misses[n] = self.miss_rad(self._looks[n])
        return misses
