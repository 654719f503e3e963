"""Names for the kinds of array that cross module boundaries. A name's suffix gives the unit."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
"""Numbers of a shape that has no name here."""

Angles = NDArray[Any]
"""(..., 2): pitch and yaw."""

Vectors = NDArray[Any]
"""(..., 3): x, y and z."""

Rotation = NDArray[Any]
"""(..., 3, 3), named by its two frames, as in `camera_from_head`."""

EachEye = NDArray[Any]
"""(2, ...): the left eye's value, then the right eye's."""

Image = NDArray[Any]
"""8-bit pixels: (rows, columns) for grey, and (rows, columns, 3) in BGR order for colour."""


def unit(vectors: Array) -> Array:
    """The vectors along the last axis, scaled to length one."""
    return vectors / np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))
