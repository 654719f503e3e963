"""A trained network as functions of arrays, whether it is in torch or exported."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from gazeline.core.arrays import Array
from gazeline.core.picture import Size
from gazeline.learn.batches import chunks, features_of, on_arrays
from gazeline.learn.networks.base import GazeNetwork
from gazeline.learn.samples import Samples
from gazeline.model.manifest import Inputs
from gazeline.model.runtime import Model

Head = Callable[..., Array]


@dataclass(frozen=True)
class Estimator:
    features: Callable[[Samples, Size | None], Array]
    absolute: Head | None
    differential: Head | None
    quality: Head | None

    @classmethod
    def in_torch(cls, network: GazeNetwork, inputs: Inputs) -> "Estimator":
        heads = network.absolute, network.differential, network.quality
        return cls(
            partial(features_of, network, inputs),
            *(on_arrays(network, head) if head else None for head in heads),
        )

    @classmethod
    def exported(cls, model: Model) -> "Estimator":
        def features(samples: Samples, eye_size: Size | None) -> Array:
            return np.concatenate([model.encode(*chunk) for chunk in chunks(samples, eye_size)])

        return cls(features, model.absolute and model.gaze_rad, model.differential, model.quality)
