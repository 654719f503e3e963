"""Names for the kinds of array that cross module boundaries."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
"""Numbers; the parameter's name gives the unit."""

Image = NDArray[Any]
"""8-bit pixels: rows by columns for grey, with a third axis in BGR order for colour."""


def unit(vectors: Array) -> Array:
    """The vectors along the last axis, scaled to length one."""
    return vectors / np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))
