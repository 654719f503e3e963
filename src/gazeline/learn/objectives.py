"""What each kind of network is asked to learn. Calling one draws a batch and gives its loss."""

from functools import cache

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm, mse_loss

from gazeline.arrays import Array, Image
from gazeline.errors import GazelineError
from gazeline.geometry.angles import MIRROR
from gazeline.learn import augment
from gazeline.learn.batches import encode, tensor
from gazeline.learn.networks.base import GazeNetwork, channels_last
from gazeline.learn.networks.compact import (
    CLOSED,
    FEATURES,
    HIDDEN,
    OPEN,
    TYPICAL_ERROR_RAD,
    WIDE,
    compact,
)
from gazeline.learn.networks.i2dnet import LABEL_SCALE
from gazeline.learn.render import random_pose, render_eye
from gazeline.learn.samples import Samples
from gazeline.model.manifest import Inputs

PAIRS_A_PERSON = 10_000
DRAWN_EYES = 3000
REDIRECTED, RISE_RAD = 0.25, np.radians(10)
Batch = tuple[dict[str, list[Image]], Array, Array]
"""Patches, gaze and head angles."""


class Objective(nn.Module):
    def __init__(self, network: GazeNetwork, inputs: Inputs, samples: Samples, seed: int) -> None:
        super().__init__()
        self.network, self.inputs, self.samples, self.seed = network, inputs, samples, seed
        self.eye_of = samples.eyes()
        self.of_eye = [np.flatnonzero(self.eye_of == eye) for eye in range(self.eye_of.max() + 1)]

    def take(self, which: Array) -> Batch:
        chosen = self.samples[which]
        return chosen.patches(), chosen.table["gaze_rad"], chosen.table["head_rad"]

    def features(self, batch: Batch) -> Tensor:
        return encode(self.network, self.inputs, batch[0], batch[2])


class SquaredError(Objective):
    """I2DNet's: the mean squared error of radians times 100, over the evaluation list."""

    def draw(self, rng: np.random.Generator, size: int) -> Batch:
        weights = self.samples.table["listed"].clip(1)
        return self.take(rng.choice(len(weights), size, p=weights / weights.sum()))

    def forward(self, rng: np.random.Generator, size: int) -> Tensor:
        assert self.network.absolute
        batch = self.draw(rng, size)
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

    def forward(self, rng: np.random.Generator, size: int) -> Tensor:
        assert self.network.differential
        eyes = rng.integers(len(self.of_eye), size=size)
        count = PAIRS_A_PERSON * len(self.samples.people) // len(self.of_eye)
        pairs = np.array(
            [
                np.random.default_rng([self.seed, eye, pair]).choice(self.of_eye[eye], 2)
                for eye, pair in zip(eyes, rng.integers(count, size=size), strict=True)
            ]
        )
        batch = self.take(pairs.T.ravel())
        features = self.features(batch)
        gaze = tensor(self.network, batch[1])
        predicted = self.network.differential(features[:size], features[size:])
        return (predicted - (gaze[:size] - gaze[size:])).square().sum(1).mean()


class GroupPairs(Objective):
    """Every pair within groups of one person's eye: seven pairs for each patch encoded.

    The error is not squared, as datasets hold patches that miss the eye.
    """

    GROUP = 8

    def forward(self, rng: np.random.Generator, size: int) -> Tensor:
        assert self.network.differential
        eyes = rng.choice(self.eye_of, max(1, size // self.GROUP))
        which = np.concatenate([rng.choice(self.of_eye[eye], self.GROUP) for eye in eyes])
        batch = augment.vary(*self.take(which), rng)
        features = self.features(batch)
        gaze = tensor(self.network, batch[1])
        group = torch.arange(len(which)) // self.GROUP
        first, second = (group[:, None] == group).fill_diagonal_(False).nonzero().T
        predicted = self.network.differential(features[first], features[second])
        return (predicted - (gaze[first] - gaze[second])).norm(dim=1).mean() / TYPICAL_ERROR_RAD


@cache
def drawn_eye(number: int) -> tuple[Image, Array, Array, int]:
    rng = np.random.default_rng(number)
    gaze, head = random_pose(rng)
    state = CLOSED if number % 2 else OPEN
    return render_eye(rng, gaze, head, closed=state == CLOSED), gaze, head, state


class GazeAndQuality(Objective):
    """Gaze, its likely error, and whether the eye is open at all.

    Each eye of each person has a learned offset: the angle between the optical and the visual
    axis cannot be seen, and a network that must guess it learns faces instead of gaze.

    A wider teacher learns from the same batches, and the network also imitates its answers and
    features, which are less noisy than the labels.
    """

    def __init__(self, network: GazeNetwork, inputs: Inputs, samples: Samples, seed: int) -> None:
        super().__init__(network, inputs, samples, seed)
        if inputs.colour:
            raise GazelineError("The compact network takes grey patches only.")
        self.offsets = nn.Parameter(torch.zeros(len(self.of_eye), 2))
        self.teacher = channels_last(compact(inputs.colour, inputs.head_pose, WIDE))
        self.as_teacher = nn.Linear(FEATURES, FEATURES)

    def draw(self, rng: np.random.Generator, which: Array) -> tuple[Batch, Array, Array]:
        """Also each eye's state, and whether it was recorded and not drawn."""
        size = len(which)
        patches, gaze, head = self.take(which)
        eyes = patches["eye"]
        states, recorded = np.full(size, OPEN), np.ones((size, 1))
        for n, luck in enumerate(rng.random(size)):
            if luck < 0.02:
                eyes[n], states[n] = augment.shut(eyes[n], rng), CLOSED
            elif luck < 0.04:
                eyes[n], states[n] = augment.hide(eyes[n], rng), HIDDEN
            elif luck < 0.08:
                eyes[n], gaze[n], head[n], states[n] = drawn_eye(int(rng.integers(DRAWN_EYES)))
                recorded[n] = 0
            elif luck < 0.08 + REDIRECTED:
                rise = rng.normal(0, RISE_RAD)
                eyes[n] = augment.redirect(eyes[n], rise)
                gaze[n, 0] += rise
        return augment.vary(patches, gaze, head, rng), states, recorded

    def forward(self, rng: np.random.Generator, size: int) -> Tensor:
        which = rng.integers(len(self.samples), size=size)
        batch, states, recorded = self.draw(rng, which)
        offsets = 0.2 * (self.offsets - self.offsets.mean(0))[self.eye_of[which]]
        truth = tensor(self.network, batch[1]) - offsets * tensor(self.network, recorded)
        is_open = tensor(self.network, states == OPEN)

        def learn(network: GazeNetwork) -> tuple[Tensor, Tensor, Tensor]:
            assert network.absolute and network.quality
            features = encode(network, self.inputs, batch[0], batch[2])
            gaze, quality = network.absolute(features), network.quality(features)
            error = (gaze - truth).norm(dim=1)
            surprise = error.detach() / quality[:, 0] + (quality[:, 0] / TYPICAL_ERROR_RAD).log()
            state_loss = -(quality[np.arange(size), 1 + states] + 1e-9).log()
            loss = is_open * (error / TYPICAL_ERROR_RAD + 0.3 * surprise) + 0.5 * state_loss
            return features, gaze, loss.mean()

        features, gaze, loss = learn(self.network)
        teacher_features, teacher_gaze, teacher_loss = learn(self.teacher)
        apart = is_open * (gaze - teacher_gaze.detach()).norm(dim=1) / TYPICAL_ERROR_RAD
        unlike = mse_loss(
            self.as_teacher(features), layer_norm(teacher_features.detach(), [FEATURES])
        )
        return loss + teacher_loss + apart.mean() + 2 * unlike
