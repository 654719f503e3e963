"""From patches to what an encoder takes. Training, evaluation and tracking all go through here."""

from collections.abc import Mapping, Sequence

import numpy as np

from gazeline.core.arrays import Angles, Array, Image
from gazeline.geometry.normalise import equalise
from gazeline.model.manifest import Inputs

NO_FACE_GREY = 128
"""A face that is not at hand is given as this one flat grey."""


def as_blob(patches: Sequence[Image]) -> Array:
    """Batch, channel, row, column, from 0 to 255."""
    stack = np.array(patches, np.float32)
    return stack[:, None] if stack.ndim == 3 else np.ascontiguousarray(stack.transpose(0, 3, 1, 2))


def prepared(
    inputs: Inputs, patches: Mapping[str, Sequence[Image]], head_rad: Angles
) -> list[Array]:
    """The encoder's inputs in order, from a batch of patches under their names."""
    if inputs.contrast == "equalised":
        patches = {name: [equalise(patch) for patch in some] for name, some in patches.items()}
    return [head_rad if name == "head" else as_blob(patches[name]) for name in inputs.names]
