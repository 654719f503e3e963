"""What the compact network learns, alone or from teachers: gaze, its error, and the lids."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import mse_loss

from gazeline.core.arrays import Array, Image
from gazeline.core.errors import GazelineError
from gazeline.learn import augment, covering
from gazeline.learn.batches import encode, encoder_inputs, tensor
from gazeline.learn.committee import Lesson, lesson_of, model_labelled_lids, standardised
from gazeline.learn.networks.base import GazeNetwork
from gazeline.learn.networks.compact import CLOSED, FEATURES, HIDDEN, OPEN, TYPICAL_ERROR_RAD
from gazeline.learn.objectives import Batch, Objective
from gazeline.learn.offsets import Offsets
from gazeline.learn.samples import Samples
from gazeline.model.manifest import Inputs
from gazeline.model.runtime import FREE_MODEL, Model

GROUP = 4
"""Rendered eyes are drawn so many looks at a time."""
HIDDEN_SHARE, SHUT_SHARE = 0.03, 0.03
BLANK_SHARE = 0.05
"""Of hidden eyes: one flat grey, which equalising leaves as it is."""
BLINKING_ABOVE, CLOSED_ABOVE = 0.1, 0.5
"""The closures from which an eye teaches no gaze, and counts as closed."""
SHUT_LIDS = (0, 1)
TYPICAL_LID_ERRORS = np.array([0.04, 0.25])
"""Of the gap and the closure; they weigh the two against the gaze."""


@dataclass(frozen=True, eq=False)
class EyeBatch:
    """The recorded eyes come first, then the rendered ones in their groups."""

    recorded_count: int
    eyes: Array
    gaze_rad: Array
    head_rad: Array
    states: Array
    lids: Array
    """Gap and closure, or NaN where they are unknown."""
    offset_numbers: Array

    @property
    def patches(self) -> dict[str, list[Image]]:
        return {"eye": list(self.eyes)}


def unshared(miss: Tensor, is_open: Tensor) -> Tensor:
    """How far each miss lies from the mean miss of its group's open eyes."""
    miss, counted = miss.view(-1, GROUP, 2), is_open.view(-1, GROUP, 1)
    shared = (miss * counted).sum(1, keepdim=True) / counted.sum(1, keepdim=True).clamp(min=1)
    return (miss - shared).norm(dim=2).flatten()


class GazeAndLids(Objective):
    def __init__(
        self,
        network: GazeNetwork,
        inputs: Inputs,
        samples: Samples,
        seed: int,
        rendered_share: float,
    ) -> None:
        super().__init__(network, inputs, samples, seed)
        if inputs.colour:
            raise GazelineError("The compact network takes grey patches only.")
        self.rendered_share = self.share_of_rendered(rendered_share)
        self.lids = samples.table["lids"].copy()
        self.offsets = Offsets(samples)

    def take_eyes(self, which: Array, rng: np.random.Generator) -> Batch:
        return self.take(which)

    def draw(self, rng: np.random.Generator, size: int) -> EyeBatch:
        group_count = math.ceil(self.rendered_share * size / GROUP)
        recorded_count = round((1 - self.rendered_share) * size)
        groups = self.groups_around(rng.choice(self.rendered, group_count), rng, GROUP)
        which = np.r_[rng.choice(self.recorded, recorded_count), groups]
        patches, gaze_rad, head_rad = self.take_eyes(which, rng)
        eyes, lids = patches["eye"], self.lids[which]
        states = np.where(self.samples.table["lids"][which, 1] > CLOSED_ABOVE, CLOSED, OPEN)
        for n, luck in enumerate(rng.random(len(which))):
            if luck < HIDDEN_SHARE:
                eyes[n], states[n] = covering.hide(eyes[n], rng), HIDDEN
            elif n < recorded_count and luck < HIDDEN_SHARE + SHUT_SHARE:
                eyes[n], states[n], lids[n] = covering.shut(eyes[n], rng), CLOSED, SHUT_LIDS
            elif n < recorded_count and luck > 1 - augment.REDIRECTED_SHARE:
                rise_rad = rng.normal(0, augment.RISE_RAD)
                eyes[n], lids[n, 0] = augment.redirect(eyes[n], rise_rad), np.nan
                gaze_rad[n, 0] += rise_rad
        eyes[recorded_count:] = [augment.roughen(eye, rng) for eye in eyes[recorded_count:]]
        is_spared = (rng.random(len(which)) < augment.SPARED_SHARE) & ~self.is_rendered[which]
        patches, gaze_rad, head_rad = augment.vary(patches, gaze_rad, head_rad, rng, is_spared)
        for blank in np.flatnonzero((states == HIDDEN) & (rng.random(len(which)) < BLANK_SHARE)):
            patches["eye"][blank][:] = rng.integers(256)
        return EyeBatch(
            recorded_count=recorded_count,
            eyes=np.array(patches["eye"]),
            gaze_rad=gaze_rad,
            head_rad=head_rad,
            states=states,
            lids=lids,
            offset_numbers=self.offsets.number_of[which],
        )

    def labels_loss(self, batch: EyeBatch, features: Tensor, recorded_weight: float = 1) -> Tensor:
        network = self.network
        assert network.absolute and network.quality and network.lids
        own_offsets = self.offsets(tensor(network, batch.offset_numbers, int))
        truth = tensor(network, batch.gaze_rad) - own_offsets
        miss, count = network.absolute(features) - truth, batch.recorded_count
        is_blinking = (batch.lids[:, 1] > BLINKING_ABOVE) & (np.arange(len(miss)) >= count)
        error, is_open = miss.norm(dim=1), tensor(network, (batch.states == OPEN) & ~is_blinking)
        # Calibration removes what a person's misses share, so the rest counts for more.
        rendered_error = 0.2 * error[count:] + unshared(miss[count:], is_open[count:])
        weighted_error = torch.cat([recorded_weight * error[:count], rendered_error])
        quality = network.quality(features)
        surprise = error.detach() / quality[:, 0] + (quality[:, 0] / TYPICAL_ERROR_RAD).log()
        gaze_loss = weighted_error / TYPICAL_ERROR_RAD + 0.3 * surprise
        chances = quality[:, 1:].gather(1, tensor(network, batch.states[:, None], int))[:, 0]
        state_loss = -(chances + 1e-9).log()
        is_known = np.isfinite(batch.lids) & (batch.states != HIDDEN)[:, None]
        lid_errors = (network.lids(features) - tensor(network, np.nan_to_num(batch.lids))).abs()
        lids_loss = (lid_errors * tensor(network, is_known / TYPICAL_LID_ERRORS)).sum(1)
        return (is_open * gaze_loss + 0.5 * state_loss + 0.5 * lids_loss).mean()

    def forward(self, batch: EyeBatch) -> Tensor:
        features = encode(self.network, self.inputs, batch.patches, batch.head_rad)
        return self.labels_loss(batch, features)


class WithLabelledLids(GazeAndLids):
    """The free model labels the recorded eyes' lids."""

    def __init__(self, *given: Any, **named: Any) -> None:
        super().__init__(*given, **named)
        self.lids[self.recorded] = model_labelled_lids(self.samples[self.recorded])


class Student(WithLabelledLids):
    """On recorded eyes it also imitates a committee, whose mean is less noisy than the labels."""

    def __init__(
        self,
        network: GazeNetwork,
        inputs: Inputs,
        samples: Samples,
        seed: int,
        rendered_share: float,
        teachers: Sequence[GazeNetwork],
    ) -> None:
        super().__init__(network, inputs, samples, seed, rendered_share)
        self.teachers = teachers  # as a plain list, they are neither trained nor saved
        self.as_teachers = nn.Linear(FEATURES, FEATURES * len(teachers))

    def take_eyes(self, which: Array, rng: np.random.Generator) -> Batch:
        """The teachers know the recorded eyes by heart; blends of two show how they generalise."""
        patches, gaze_rad, head_rad = self.take(which)
        recorded = slice(np.count_nonzero(~self.is_rendered[which]))
        patches["eye"][recorded], gaze_rad[recorded], head_rad[recorded] = augment.blend_alike(
            patches["eye"][recorded], gaze_rad[recorded], head_rad[recorded], rng
        )
        return patches, gaze_rad, head_rad

    def lesson(self, batch: EyeBatch, given: list[Tensor]) -> Lesson:
        """On the batch's recorded eyes, which are `given` as the encoder takes them."""
        return lesson_of(self.teachers, given)

    def forward(self, batch: EyeBatch) -> Tensor:
        network, recorded = self.network, slice(batch.recorded_count)
        assert network.absolute
        given = encoder_inputs(network, self.inputs, batch.patches, batch.head_rad)
        lesson = self.lesson(batch, [part[recorded] for part in given])
        features = network.encoder(*given)
        apart = (network.absolute(features[recorded]) - lesson.gaze_rad).norm(dim=1)
        is_open = tensor(network, batch.states[recorded] == OPEN)
        gaze_loss = (is_open * apart).sum() / len(features) / TYPICAL_ERROR_RAD
        unlike = mse_loss(self.as_teachers(features[recorded]), lesson.features)
        return self.labels_loss(batch, features, recorded_weight=0.1) + 2 * gaze_loss + 2 * unlike


class SecondOpinion(Student):
    """The free model joins the teachers. It has seen no recorded eye, so it errs in other ways.

    It helps most on the patches that the tracker cuts, which are sharper than a dataset's.
    """

    FREE_SHARE = 0.27
    FREE_GAIN = np.array([1.25, 1.1])
    """It reads that much less of a movement in pitch and yaw than the others do."""

    def __init__(self, *given: Any, **named: Any) -> None:
        super().__init__(*given, **named)
        self.free = Model(FREE_MODEL)
        self.as_teachers = nn.Linear(FEATURES, FEATURES * (len(self.teachers) + 1))

    def lesson(self, batch: EyeBatch, given: list[Tensor]) -> Lesson:
        first, recorded = super().lesson(batch, given), slice(batch.recorded_count)
        features = self.free.encode({"eye": list(batch.eyes[recorded])}, batch.head_rad[recorded])
        answers_rad = self.free.gaze_rad(features)
        mean_rad = answers_rad.mean(axis=0)
        gaze_rad = tensor(self.network, mean_rad + self.FREE_GAIN * (answers_rad - mean_rad))
        return Lesson(
            gaze_rad=first.gaze_rad.lerp(gaze_rad, self.FREE_SHARE),
            features=torch.cat([first.features, standardised(tensor(self.network, features))], 1),
        )
