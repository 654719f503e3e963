"""Finished networks that teach a new one. Trained on different data, they err differently."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import layer_norm

from gazeline.core.arrays import Array
from gazeline.learn.evaluation.estimators import Estimator
from gazeline.learn.networks.base import GazeNetwork, Trunk
from gazeline.learn.samples import Samples
from gazeline.model.runtime import FREE_MODEL, Model


@dataclass(frozen=True, eq=False)
class Lesson:
    """What the teachers make of a batch, with a row for each eye."""

    gaze_rad: Tensor
    """Their mean."""
    features: Tensor
    """Every teacher's, side by side, each with a mean of 0 and a spread of 1."""


def as_teacher(network: GazeNetwork) -> GazeNetwork:
    for module in network.modules():
        if isinstance(module, Trunk):
            module.is_teaching = True
    return network.eval()


def standardised(features: Tensor) -> Tensor:
    return layer_norm(features, features.shape[1:])


@torch.no_grad()
def lesson_of(teachers: Sequence[GazeNetwork], given: Sequence[Tensor]) -> Lesson:
    votes, seen = [], []
    for teacher in teachers:
        assert teacher.absolute
        features = teacher.encoder(*given)
        votes.append(teacher.absolute(features))
        seen.append(standardised(features))
    return Lesson(gaze_rad=torch.stack(votes).mean(0), features=torch.cat(seen, 1))


def model_labelled_lids(recorded: Samples) -> Array:
    """Recorded eyes have no lid labels, so the free model gives the gap and the closure."""
    free = Model(FREE_MODEL)
    assert free.lids
    return free.lids(Estimator.exported(free).features(recorded, None))
