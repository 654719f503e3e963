"""Writes a trained network as a model.zip."""

import io
import warnings
import zipfile
from pathlib import Path

import msgspec
import torch
from torch import Tensor, nn

from gazeline.files import replacing
from gazeline.learn.networks.base import GazeNetwork
from gazeline.model.manifest import Inputs, Manifest


def example_inputs(inputs: Inputs) -> dict[str, Tensor]:
    def example(name: str) -> Tensor:
        if name == "head":
            return torch.zeros(2, 2)
        shape = inputs.face if inputs.face and name == "face" else inputs.eye
        return torch.zeros(2, 3 if inputs.colour else 1, *shape.size_px[::-1])

    return {name: example(name) for name in inputs.names}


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
    network.eval()
    given = example_inputs(manifest.inputs)
    features = network.encoder(*given.values())
    members = {"manifest.json": msgspec.json.format(msgspec.json.encode(manifest))}
    for name, module, inputs in (
        ("encoder", network.encoder, given),
        ("absolute", network.absolute, {"features": features}),
        ("quality", network.quality, {"features": features}),
        ("differential", network.differential, {"features": features, "reference": features + 1}),
    ):
        if module:
            members[f"{name}.onnx"] = graph(module, inputs)
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)  # undated, so that runs repeat
    path.chmod(0o644)
