"""What the compact network learns, alone or from teachers: gaze, its error, and the lids."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import mse_loss

from gazeline.arrays import Array, Image
from gazeline.errors import GazelineError
from gazeline.learn import augment, covering
from gazeline.learn.batches import encode, tensor
from gazeline.learn.committee import Committee
from gazeline.learn.networks.base import GazeNetwork
from gazeline.learn.networks.compact import CLOSED, FEATURES, HIDDEN, OPEN, TYPICAL_ERROR_RAD
from gazeline.learn.objectives import Batch, Objective
from gazeline.learn.samples import Samples
from gazeline.model.manifest import Inputs
from gazeline.model.runtime import Model

GROUP = 4
"""Rendered eyes are drawn so many looks at a time."""
HIDDEN_SHARE, SHUT_SHARE, REDIRECTED_SHARE = 0.03, 0.03, 0.1
BLANK_SHARE = 0.05
"""Of hidden eyes: one flat grey, which equalising leaves as it is."""
SPARED_SHARE = 0.45
"""Of recorded eyes, which have been through a poor camera already."""
RISE_RAD = np.radians(10)
BLINKING_ABOVE, CLOSED_ABOVE = 0.1, 0.5
"""The closures from which an eye teaches no gaze, and counts as closed."""
SHUT_LIDS = (0, 1)
TYPICAL_LID_ERRORS = np.array([0.04, 0.25])
"""Of the gap and the closure; they weigh the two against the gaze."""


@dataclass(frozen=True, eq=False)
class EyeBatch:
    """The recorded eyes come first, then the rendered ones in their groups."""

    recorded_count: int
    eyes: list[Image]
    gaze_rad: Array
    head_rad: Array
    states: Array
    lids: Array
    """Gap and closure, or NaN where they are unknown."""
    offset_numbers: Array


def unshared(miss: Tensor, is_open: Tensor) -> Tensor:
    """How far each miss lies from the mean miss of its group's open eyes."""
    miss, counted = miss.view(-1, GROUP, 2), is_open.view(-1, GROUP, 1)
    shared = (miss * counted).sum(1, keepdim=True) / counted.sum(1, keepdim=True).clamp(min=1)
    return (miss - shared).norm(dim=2).flatten()


class GazeAndLids(Objective):
    """Each recorded eye has a learned offset, and the rendered eyes share one.

    The angle between the optical and the visual axis cannot be seen, and a network that must
    guess it learns faces instead of gaze.
    """

    RENDERED_SHARE = 0.5

    def __init__(self, network: GazeNetwork, inputs: Inputs, samples: Samples, seed: int) -> None:
        super().__init__(network, inputs, samples, seed)
        if inputs.colour:
            raise GazelineError("The compact network takes grey patches only.")
        self.is_rendered = samples.is_rendered
        self.recorded = np.flatnonzero(~self.is_rendered)
        self.rendered = np.flatnonzero(self.is_rendered)
        kinds = np.where(self.is_rendered, len(samples), self.eye_of)
        self.offset_of = np.unique(kinds, return_inverse=True)[1]
        self.offsets = nn.Parameter(torch.zeros(self.offset_of.max() + 1, 2))
        # The network answers for the mean recorded eye, where there are any.
        self.anchors = np.unique(self.offset_of[self.recorded]) if len(self.recorded) else [0]

    def take_eyes(self, which: Array, rng: np.random.Generator) -> Batch:
        return self.take(which)

    def draw(self, rng: np.random.Generator, size: int) -> EyeBatch:
        if len(self.recorded) and len(self.rendered):
            rendered_share = self.RENDERED_SHARE
        else:
            rendered_share = 1 if len(self.rendered) else 0
        group_count = math.ceil(rendered_share * size / GROUP)
        recorded_count = round((1 - rendered_share) * size)
        rendered_eyes = self.eye_of[rng.choice(self.rendered, group_count)]
        groups = [rng.choice(self.of_eye[eye], GROUP) for eye in rendered_eyes]
        which = np.concatenate([rng.choice(self.recorded, recorded_count), *groups])
        patches, gaze_rad, head_rad = self.take_eyes(which, rng)
        eyes, lids = patches["eye"], self.samples.table["lids"][which]
        states = np.where(lids[:, 1] > CLOSED_ABOVE, CLOSED, OPEN)
        for n, luck in enumerate(rng.random(len(which))):
            if luck < HIDDEN_SHARE:
                eyes[n], states[n] = covering.hide(eyes[n], rng), HIDDEN
            elif n < recorded_count and luck < HIDDEN_SHARE + SHUT_SHARE:
                eyes[n], states[n], lids[n] = covering.shut(eyes[n], rng), CLOSED, SHUT_LIDS
            elif n < recorded_count and luck > 1 - REDIRECTED_SHARE:
                rise_rad = rng.normal(0, RISE_RAD)
                eyes[n] = augment.redirect(eyes[n], rise_rad)
                gaze_rad[n, 0] += rise_rad
        eyes[recorded_count:] = [augment.roughen(eye, rng) for eye in eyes[recorded_count:]]
        is_spared = rng.random(len(which)) < SPARED_SHARE * (np.arange(len(which)) < recorded_count)
        patches, gaze_rad, head_rad = augment.vary(patches, gaze_rad, head_rad, rng, is_spared)
        for blank in np.flatnonzero((states == HIDDEN) & (rng.random(len(which)) < BLANK_SHARE)):
            patches["eye"][blank][:] = rng.integers(256)
        return EyeBatch(
            recorded_count=recorded_count,
            eyes=patches["eye"],
            gaze_rad=gaze_rad,
            head_rad=head_rad,
            states=states,
            lids=lids,
            offset_numbers=self.offset_of[which],
        )

    def labels_loss(self, batch: EyeBatch, features: Tensor, recorded_weight: float = 1) -> Tensor:
        network = self.network
        assert network.absolute and network.quality and network.lids
        offsets = 0.2 * (self.offsets - self.offsets[self.anchors].mean(0))
        truth = tensor(network, batch.gaze_rad) - offsets[batch.offset_numbers]
        miss, count = network.absolute(features) - truth, batch.recorded_count
        is_blinking = (batch.lids[:, 1] > BLINKING_ABOVE) & (np.arange(len(miss)) >= count)
        error, is_open = miss.norm(dim=1), tensor(network, (batch.states == OPEN) & ~is_blinking)
        # Calibration removes what a person's misses share, so the rest counts for more.
        rendered_error = 0.35 * error[count:] + 0.85 * unshared(miss[count:], is_open[count:])
        weighted_error = torch.cat([recorded_weight * error[:count], rendered_error])
        quality = network.quality(features)
        surprise = error.detach() / quality[:, 0] + (quality[:, 0] / TYPICAL_ERROR_RAD).log()
        gaze_loss = weighted_error / TYPICAL_ERROR_RAD + 0.3 * surprise
        state_loss = -(quality[np.arange(len(error)), 1 + batch.states] + 1e-9).log()
        is_known = np.isfinite(batch.lids) & (batch.states != HIDDEN)[:, None]
        lid_errors = (network.lids(features) - tensor(network, np.nan_to_num(batch.lids))).abs()
        lids_loss = (lid_errors * tensor(network, is_known / TYPICAL_LID_ERRORS)).sum(1)
        return (is_open * gaze_loss + 0.5 * state_loss + 0.5 * lids_loss).mean()

    def forward(self, rng: np.random.Generator, size: int) -> Tensor:
        batch = self.draw(rng, size)
        features = encode(self.network, self.inputs, {"eye": batch.eyes}, batch.head_rad)
        return self.labels_loss(batch, features)


class Student(GazeAndLids):
    """On recorded eyes it also imitates a committee, whose mean is less noisy than the labels.

    The committee says where those eyes' lids are, too. Rendered eyes have exact labels.
    """

    RENDERED_SHARE = 0.375

    def __init__(
        self,
        network: GazeNetwork,
        inputs: Inputs,
        samples: Samples,
        seed: int,
        teachers: Sequence[Model],
    ) -> None:
        super().__init__(network, inputs, samples, seed)
        self.committee = Committee(teachers, inputs, samples[self.recorded])
        self.as_teachers = nn.Linear(FEATURES, FEATURES * len(self.committee.teachers))

    def take_eyes(self, which: Array, rng: np.random.Generator) -> Batch:
        """The teachers know the recorded eyes by heart; blends of two show how they generalise."""
        patches, gaze_rad, head_rad = self.take(which)
        recorded = slice(np.count_nonzero(~self.is_rendered[which]))
        patches["eye"][recorded], gaze_rad[recorded], head_rad[recorded] = augment.blend_alike(
            patches["eye"][recorded], gaze_rad[recorded], head_rad[recorded], rng
        )
        return patches, gaze_rad, head_rad

    def forward(self, rng: np.random.Generator, size: int) -> Tensor:
        network, batch = self.network, self.draw(rng, size)
        assert network.absolute
        recorded = slice(batch.recorded_count)
        lesson = self.committee.lesson(batch.eyes[recorded], batch.head_rad[recorded])
        is_open = batch.states[recorded] == OPEN
        batch.lids[recorded][is_open] = lesson.lids[is_open]
        features = encode(network, self.inputs, {"eye": batch.eyes}, batch.head_rad)
        apart = network.absolute(features[recorded]) - tensor(network, lesson.gaze_rad)
        gaze_loss = (tensor(network, is_open) * apart.norm(dim=1)).sum() / size / TYPICAL_ERROR_RAD
        unlike = mse_loss(self.as_teachers(features[recorded]), tensor(network, lesson.features))
        return self.labels_loss(batch, features, recorded_weight=0.2) + 2 * gaze_loss + 2 * unlike
