"""Samples as a network's input, and a network's answers to them."""

from collections.abc import Callable, Iterator

import cv2
import numpy as np
import torch
from torch import Tensor

from gazeline.core.arrays import Array, Image
from gazeline.core.picture import Size
from gazeline.learn.networks.base import GazeNetwork
from gazeline.learn.samples import Samples
from gazeline.model.inputs import prepared
from gazeline.model.manifest import Inputs

CHUNK = 64


def device_of(network: GazeNetwork) -> torch.device:
    return next(network.parameters()).device


def tensor(network: GazeNetwork, values: Array, kind: type = np.float32) -> Tensor:
    device, plain = device_of(network), torch.from_numpy(np.ascontiguousarray(values, kind))
    # CUDA takes its own copy at once, so the program need not wait for the GPU's queue.
    return plain.to(device, non_blocking=device.type == "cuda")


def encoder_inputs(
    network: GazeNetwork, inputs: Inputs, patches: dict[str, list[Image]], head_rad: Array
) -> list[Tensor]:
    return [tensor(network, values) for values in prepared(inputs, patches, head_rad)]


def encode(
    network: GazeNetwork, inputs: Inputs, patches: dict[str, list[Image]], head_rad: Array
) -> Tensor:
    return network.encoder(*encoder_inputs(network, inputs, patches, head_rad))


def blurred(patch: Image, size: Size) -> Image:
    """Shrunk to `size` and enlarged again, as in section 4.5 of the DEANet paper."""
    small = cv2.resize(patch, size, interpolation=cv2.INTER_AREA)
    return cv2.resize(small, (patch.shape[1], patch.shape[0]))


def chunks(
    samples: Samples, eye_size: Size | None
) -> Iterator[tuple[dict[str, list[Image]], Array]]:
    """Patches and head angles, a few at a time."""
    for start in range(0, len(samples), CHUNK):
        chunk = samples[start : start + CHUNK]
        patches = chunk.patches()
        if eye_size:
            for name in patches.keys() - {"face"}:
                patches[name] = [blurred(patch, eye_size) for patch in patches[name]]
        yield patches, chunk.table["head_rad"]


@torch.no_grad()
def features_of(
    network: GazeNetwork, inputs: Inputs, samples: Samples, eye_size: Size | None = None
) -> Array:
    network.eval()
    found = [encode(network, inputs, *chunk).cpu() for chunk in chunks(samples, eye_size)]
    return torch.cat(found).numpy()


def on_arrays(network: GazeNetwork, head: torch.nn.Module) -> Callable[..., Array]:
    """One of the network's heads, as a function of arrays."""

    @torch.no_grad()
    def run(*features: Array) -> Array:
        return head(*(tensor(network, part) for part in features)).cpu().numpy()

    return run
