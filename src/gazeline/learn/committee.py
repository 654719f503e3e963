"""Finished models that teach a new one. Trained on different data, they err differently."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gazeline.arrays import Array, Image
from gazeline.learn.samples import Samples
from gazeline.model.manifest import Inputs
from gazeline.model.runtime import FREE_MODEL, Model

EYES_TO_MEASURE_ON = 3000
LEAST_SLOPE = 0.5
FREE_VOTE = 0.5
"""The free model has seen no real eye, so its gaze counts for less than the others'."""


@dataclass(frozen=True, eq=False)
class Lesson:
    """What the teachers make of a batch, with a row for each eye."""

    gaze_rad: Array
    features: Array
    """Every teacher's, side by side, each with a mean of 0 and a spread of 1."""
    lids: Array


def unstretched_rad(model: Model, features: Array) -> Array:
    assert model.absolute
    return model.absolute(features)


@dataclass(frozen=True, eq=False)
class Habit:
    """A model's mean answer, and how far it moves for each radian of gaze, in pitch and yaw."""

    mean_rad: Array
    slopes: Array

    @classmethod
    def of(cls, model: Model, samples: Samples) -> "Habit":
        truth_rad = samples.table["gaze_rad"] - samples.table["gaze_rad"].mean(axis=0)
        features = model.encode(samples.patches(), samples.table["head_rad"])
        answers_rad = unstretched_rad(model, features)
        slopes = (answers_rad * truth_rad).sum(axis=0) / (np.square(truth_rad).sum(axis=0) + 1e-9)
        return cls(answers_rad.mean(axis=0), slopes.clip(LEAST_SLOPE, 1))


class Committee:
    """Every vote is centred on the labels and given the steepest teacher's slope.

    Otherwise the mean would pull towards the middle of the screen more than one network does.
    """

    def __init__(self, teachers: Sequence[Model], inputs: Inputs, recorded: Samples) -> None:
        """The free model joins the teachers; it alone says where the lids are."""
        self._free = Model(FREE_MODEL)
        self.teachers = [self._free, *teachers]
        some = recorded[:: max(1, len(recorded) // EYES_TO_MEASURE_ON)]
        # A teacher of another patch or kind of label still has useful features, but no vote.
        self._voters = {
            teacher: Habit.of(teacher, some)
            for teacher in self.teachers
            if teacher.manifest.labels == recorded.labels
            and teacher.manifest.inputs.eye == inputs.eye
        }
        self._mean_rad = some.table["gaze_rad"].mean(axis=0)
        self._slopes = np.max([habit.slopes for habit in self._voters.values()], axis=0)

    def lesson(self, eyes: list[Image], head_rad: Array) -> Lesson:
        features = {teacher: teacher.encode({"eye": eyes}, head_rad) for teacher in self.teachers}
        votes = [
            (unstretched_rad(teacher, features[teacher]) - habit.mean_rad) / habit.slopes
            for teacher, habit in self._voters.items()
        ]
        weights = [FREE_VOTE if teacher is self._free else 1 for teacher in self._voters]
        standard = [
            (own - own.mean(1, keepdims=True)) / (own.std(1, keepdims=True) + 1e-5)
            for own in features.values()
        ]
        assert self._free.lids
        return Lesson(
            gaze_rad=self._mean_rad + self._slopes * np.average(votes, axis=0, weights=weights),
            features=np.hstack(standard),
            lids=self._free.lids(features[self._free]),
        )
