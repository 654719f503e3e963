"""What the papers' networks learn. An objective draws a batch; calling it gives the loss."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from gazeline.core.arrays import Array, Image
from gazeline.learn.batches import encode, tensor
from gazeline.learn.networks.base import GazeNetwork
from gazeline.learn.networks.i2dnet import LABEL_SCALE
from gazeline.learn.samples import Samples
from gazeline.model.manifest import Inputs

PAIRS_A_PERSON = 10_000
GROUP = 8
"""DEANet's frames are drawn so many of one person at a time."""
Batch = tuple[dict[str, list[Image]], Array, Array]
"""Patches, gaze and head angles."""


class Objective(nn.Module):
    may_lack_face = False

    def __init__(self, network: GazeNetwork, inputs: Inputs, samples: Samples, seed: int) -> None:
        super().__init__()
        self.network, self.inputs, self.samples, self.seed = network, inputs, samples, seed
        self.eye_of = samples.eyes()
        in_order = np.argsort(self.eye_of, kind="stable")
        self.of_eye = np.split(in_order, np.bincount(self.eye_of).cumsum()[:-1])
        self.is_rendered = samples.is_rendered
        self.recorded = np.flatnonzero(~self.is_rendered)
        self.rendered = np.flatnonzero(self.is_rendered)

    def share_of_rendered(self, wanted: float) -> float:
        """What is wanted holds only if the samples have both kinds of eye."""
        return (
            wanted if len(self.recorded) and len(self.rendered) else float(not len(self.recorded))
        )

    def some(self, rng: np.random.Generator, count: int, rendered_share: float) -> Array:
        """Recorded samples, then rendered ones."""
        rendered = round(count * self.share_of_rendered(rendered_share))
        return np.r_[
            rng.choice(self.recorded, count - rendered), rng.choice(self.rendered, rendered)
        ]

    def groups_around(self, which: Array, rng: np.random.Generator, size: int = GROUP) -> Array:
        """For each of these samples, a group of the same person's eye."""
        groups = [rng.choice(self.of_eye[eye], size) for eye in self.eye_of[which]]
        return np.array(groups, int).ravel()

    def take(self, which: Array) -> Batch:
        chosen = self.samples[which]
        return chosen.patches(), chosen.table["gaze_rad"], chosen.table["head_rad"]

    def draw(self, rng: np.random.Generator, size: int) -> Any:
        """Uses arrays alone, since another process may call it."""
        raise NotImplementedError

    def features(self, batch: Batch) -> Tensor:
        return encode(self.network, self.inputs, batch[0], batch[2])


class SquaredError(Objective):
    """I2DNet's: the mean squared error of radians times 100, over the evaluation list."""

    def draw(self, rng: np.random.Generator, size: int) -> Batch:
        weights = self.samples.table["listed"].clip(1)
        return self.take(rng.choice(len(weights), size, p=weights / weights.sum()))

    def forward(self, batch: Batch) -> Tensor:
        assert self.network.absolute
        miss = self.network.absolute(self.features(batch)) - tensor(self.network, batch[1])
        return (LABEL_SCALE * miss).square().mean()


def misses_within_groups(network: GazeNetwork, features: Tensor, gaze_rad: Array) -> Tensor:
    """For every pair of a group, so that each frame is encoded once for all its pairs."""
    assert network.differential
    gaze, group = tensor(network, gaze_rad), torch.arange(len(features)) // GROUP
    first, second = (group[:, None] == group).fill_diagonal_(False).nonzero().T
    return network.differential(features[first], features[second]) - (gaze[first] - gaze[second])


class PaperPairs(Objective):
    """DEANet's equation 1. A batch's size counts pairs, and every person is drawn equally often."""

    def draw(self, rng: np.random.Generator, size: int) -> Batch:
        eyes = rng.integers(len(self.of_eye), size=max(1, round(size / (GROUP * (GROUP - 1)))))
        return self.take(np.concatenate([rng.choice(self.of_eye[eye], GROUP) for eye in eyes]))

    def forward(self, batch: Batch) -> Tensor:
        misses = misses_within_groups(self.network, self.features(batch), batch[1])
        return misses.square().sum(1).mean()
