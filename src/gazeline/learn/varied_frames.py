"""What the small forms of the papers' networks learn: varied frames, by an unsquared error.

The error is not squared, as datasets hold patches that miss the eye.
"""

from dataclasses import dataclass

import numpy as np
from torch import Tensor

from gazeline.core.arrays import Array, Image
from gazeline.geometry.angles import MIRROR
from gazeline.learn import augment, covering
from gazeline.learn.batches import tensor
from gazeline.learn.networks.base import GazeNetwork
from gazeline.learn.networks.compact import TYPICAL_ERROR_RAD
from gazeline.learn.objectives import GROUP, Batch, Objective, misses_within_groups
from gazeline.learn.offsets import Offsets
from gazeline.learn.samples import Samples
from gazeline.model.inputs import NO_FACE_GREY
from gazeline.model.manifest import Inputs

RENDERED_SHARE = 0.3
LOST_EYE_SHARE = 0.08
NO_FACE_SHARE = 0.25
OTHER_SIDE = {"left": "right", "right": "left", "face": "face", "eye": "eye"}


def lose(eye: Image, rng: np.random.Generator) -> Image:
    """Behind something, or in a wink."""
    if eye.ndim == 3:
        return np.dstack([lose(np.ascontiguousarray(eye[..., 1]), rng)] * 3)
    return covering.hide(eye, rng) if rng.random() < 0.6 else covering.shut(eye, rng)


def varied(samples: Samples, is_mirrored: Array, rng: np.random.Generator) -> Batch:
    given, is_rendered = samples.patches(), samples.is_rendered
    flips = np.where(is_mirrored[:, None], MIRROR, 1)
    gaze_rad, head_rad = samples.table["gaze_rad"] * flips, samples.table["head_rad"] * flips
    patches = {
        name: [
            np.ascontiguousarray(given[OTHER_SIDE[name]][n][:, ::-1]) if flip else given[name][n]
            for n, flip in enumerate(is_mirrored)
        ]
        for name in given
    }
    eyes = [images for name, images in patches.items() if name != "face"]
    for n, luck in enumerate(rng.random(len(samples))):
        if is_rendered[n]:
            for eye in eyes:
                eye[n] = augment.roughen(eye[n], rng)
        elif luck < augment.REDIRECTED_SHARE:
            rise_rad = rng.normal(0, augment.RISE_RAD)
            gaze_rad[n, 0] += rise_rad
            for eye in eyes:
                eye[n] = augment.redirect(eye[n], rise_rad)
        if len(eyes) == 2 and rng.random() < LOST_EYE_SHARE:
            lost = eyes[rng.integers(2)]
            lost[n] = lose(lost[n], rng)
    is_spared = (rng.random(len(samples)) < augment.SPARED_SHARE) & ~is_rendered
    patches, gaze_rad, head_rad = augment.vary(patches, gaze_rad, head_rad, rng, is_spared)
    for face in patches.get("face", []):
        if rng.random() < NO_FACE_SHARE:
            face[:] = NO_FACE_GREY
    return patches, gaze_rad, head_rad


class VariedPairs(Objective):
    """DEANet's: every pair within groups of one person's frames."""

    def draw(self, rng: np.random.Generator, size: int) -> Batch:
        count = max(1, size // GROUP)
        which = self.groups_around(self.some(rng, count, RENDERED_SHARE), rng)
        # A lone eye always looks like a left one.
        is_mirrored = (rng.random(count) < 0.5) & (self.samples.form != "one_eye")
        return varied(self.samples[which], is_mirrored.repeat(GROUP), rng)

    def forward(self, batch: Batch) -> Tensor:
        misses = misses_within_groups(self.network, self.features(batch), batch[1])
        return misses.norm(dim=1).mean() / TYPICAL_ERROR_RAD


@dataclass(frozen=True, eq=False)
class Frames:
    batch: Batch
    offset_numbers: Array
    is_mirrored: Array


class VariedGaze(Objective):
    """I2DNet's: the gaze itself."""

    may_lack_face = True

    def __init__(self, network: GazeNetwork, inputs: Inputs, samples: Samples, seed: int) -> None:
        super().__init__(network, inputs, samples, seed)
        self.offsets = Offsets(samples)

    def draw(self, rng: np.random.Generator, size: int) -> Frames:
        which, is_mirrored = self.some(rng, size, RENDERED_SHARE), rng.random(size) < 0.5
        batch = varied(self.samples[which], is_mirrored, rng)
        return Frames(batch, self.offsets.number_of[which], is_mirrored)

    def forward(self, frames: Frames) -> Tensor:
        network = self.network
        assert network.absolute
        flips = tensor(network, np.where(frames.is_mirrored[:, None], MIRROR, 1))
        offsets = flips * self.offsets(tensor(network, frames.offset_numbers, int))
        truth = tensor(network, frames.batch[1]) - offsets
        miss = network.absolute(self.features(frames.batch)) - truth
        return miss.norm(dim=1).mean() / TYPICAL_ERROR_RAD
