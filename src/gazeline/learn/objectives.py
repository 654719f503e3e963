"""What the papers' networks learn. An objective draws a batch; calling it gives the loss."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from gazeline.core.arrays import Array, Image
from gazeline.geometry.angles import MIRROR
from gazeline.learn import augment
from gazeline.learn.batches import encode, tensor
from gazeline.learn.networks.base import GazeNetwork
from gazeline.learn.networks.compact import TYPICAL_ERROR_RAD
from gazeline.learn.networks.i2dnet import LABEL_SCALE
from gazeline.learn.samples import Samples
from gazeline.model.manifest import Inputs

PAIRS_A_PERSON = 10_000
Batch = tuple[dict[str, list[Image]], Array, Array]
"""Patches, gaze and head angles."""


class Objective(nn.Module):
    def __init__(self, network: GazeNetwork, inputs: Inputs, samples: Samples, seed: int) -> None:
        super().__init__()
        self.network, self.inputs, self.samples, self.seed = network, inputs, samples, seed
        self.eye_of = samples.eyes()
        in_order = np.argsort(self.eye_of, kind="stable")
        self.of_eye = np.split(in_order, np.bincount(self.eye_of).cumsum()[:-1])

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


class VariedSquaredError(SquaredError):
    """The same on varied and mirrored frames, since a small network meets little data."""

    def draw(self, rng: np.random.Generator, size: int) -> Batch:
        patches, gaze, head = super().draw(rng, size)
        for n in np.flatnonzero(rng.random(size) < 0.5):
            left, right, face = (patches[name][n][:, ::-1] for name in ("right", "left", "face"))
            patches["left"][n], patches["right"][n], patches["face"][n] = left, right, face
            gaze[n] *= MIRROR
        return augment.vary(patches, gaze, head, rng)


class PaperPairs(Objective):
    """DEANet's equation 1, over 10,000 fixed random pairs of each person."""

    def draw(self, rng: np.random.Generator, size: int) -> Batch:
        """The first of every pair, then the second."""
        eyes = rng.integers(len(self.of_eye), size=size)
        count = PAIRS_A_PERSON * len(self.samples.people) // len(self.of_eye)
        pairs = np.array(
            [
                np.random.default_rng([self.seed, eye, pair]).choice(self.of_eye[eye], 2)
                for eye, pair in zip(eyes, rng.integers(count, size=size), strict=True)
            ]
        )
        return self.take(pairs.T.ravel())

    def forward(self, batch: Batch) -> Tensor:
        assert self.network.differential
        features = self.features(batch)
        size = len(features) // 2
        gaze = tensor(self.network, batch[1])
        predicted = self.network.differential(features[:size], features[size:])
        return (predicted - (gaze[:size] - gaze[size:])).square().sum(1).mean()


class GroupPairs(Objective):
    """Every pair within groups of one person's eye: seven pairs for each patch encoded.

    The error is not squared, as datasets hold patches that miss the eye.
    """

    GROUP = 8

    def draw(self, rng: np.random.Generator, size: int) -> Batch:
        eyes = rng.choice(self.eye_of, max(1, size // self.GROUP))
        which = np.concatenate([rng.choice(self.of_eye[eye], self.GROUP) for eye in eyes])
        return augment.vary(*self.take(which), rng)

    def forward(self, batch: Batch) -> Tensor:
        assert self.network.differential
        features = self.features(batch)
        gaze = tensor(self.network, batch[1])
        group = torch.arange(len(gaze)) // self.GROUP
        first, second = (group[:, None] == group).fill_diagonal_(False).nonzero().T
        predicted = self.network.differential(features[first], features[second])
        return (predicted - (gaze[first] - gaze[second])).norm(dim=1).mean() / TYPICAL_ERROR_RAD
