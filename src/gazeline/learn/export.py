"""Writes a trained network as a model.zip."""

import copy
import io
import warnings
import zipfile
from pathlib import Path

import msgspec
import torch
from torch import Tensor, nn
from torch.nn.functional import pad, pixel_unshuffle

from gazeline.core.files import replacing
from gazeline.learn.networks.base import GazeNetwork, Trunk
from gazeline.model.manifest import Inputs, Manifest


def example_inputs(inputs: Inputs) -> dict[str, Tensor]:
    def example(name: str) -> Tensor:
        if name == "head":
            return torch.zeros(2, 2)
        shape = inputs.face if inputs.face and name == "face" else inputs.eye
        return torch.zeros(2, 3 if inputs.colour else 1, *shape.size_px[::-1])

    return {name: example(name) for name in inputs.names}


class Unshuffled(nn.Module):
    """A grey image's 5x5 convolution of stride 2, as a 3x3 one over its four interleaved halves.

    The result is the same, but OpenCV pads channels to eight and so wastes less on four than one.
    """

    def __init__(self, conv: nn.Conv2d) -> None:
        super().__init__()
        self.conv = nn.Conv2d(4, conv.out_channels, 3, padding=int(any(conv.padding)), bias=False)
        self.conv.weight.data = pixel_unshuffle(pad(conv.weight.data, (0, 1, 0, 1)), 2).contiguous()

    def forward(self, patch: Tensor) -> Tensor:
        return self.conv(pixel_unshuffle(patch, 2))


def for_opencv(network: GazeNetwork) -> GazeNetwork:
    network = copy.deepcopy(network).eval()
    for trunk in [module for module in network.modules() if isinstance(module, Trunk)]:
        if isinstance(trunk[0], nn.Conv2d) and trunk[0].weight.shape[1:] == (1, 5, 5):
            trunk[0] = Unshuffled(trunk[0])
    return network


def graph(module: nn.Module, given: dict[str, Tensor]) -> bytes:
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but its successor needs more packages and time.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            module,
            tuple(given.values()),
            buffer,  # type: ignore[arg-type]
            input_names=list(given),
            output_names=["output"],
            dynamic_axes={name: {0: "batch"} for name in (*given, "output")},
            opset_version=17,
            dynamo=False,
        )
    return buffer.getvalue()


@torch.no_grad()
def export(network: GazeNetwork, manifest: Manifest, path: Path) -> None:
    network = for_opencv(network)
    given = example_inputs(manifest.inputs)
    features = network.encoder(*given.values())
    members = {"manifest.json": msgspec.json.format(msgspec.json.encode(manifest))}
    for name, module, inputs in (
        ("encoder", network.encoder, given),
        ("absolute", network.absolute, {"features": features}),
        ("quality", network.quality, {"features": features}),
        ("lids", network.lids, {"features": features}),
        ("differential", network.differential, {"features": features, "reference": features + 1}),
    ):
        if module:
            members[f"{name}.onnx"] = graph(module, inputs)
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)  # undated, so that runs repeat
