"""Opens a model.zip and runs its graphs with OpenCV."""

import hashlib
import os
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import cv2
import msgspec
import numpy as np

from gazeline.core.arrays import Array, Image
from gazeline.core.errors import GazelineError
from gazeline.core.files import ARCHIVE_ERRORS, require_file
from gazeline.model.inputs import prepared
from gazeline.model.manifest import FORMAT_VERSION, Manifest

WEIGHTS = Path(__file__).with_name("weights")
DEFAULT_MODEL = "compact"
FREE_MODEL = "free"
"""Trained on rendered eyes alone, so that any use is allowed."""
MAX_MODEL_BYTES = 600_000_000
MAX_PATCH_PX = 1024


def shipped_models() -> list[str]:
    return sorted(path.stem for path in WEIGHTS.glob("*.zip"))


class Graph:
    def __init__(self, onnx: bytes, input_names: Sequence[str]) -> None:
        self._net = cv2.dnn.readNetFromONNX(np.frombuffer(onnx, np.uint8))
        self._names = input_names

    def __call__(self, *inputs: Array) -> Array:
        for name, values in zip(self._names, inputs, strict=True):
            self._net.setInput(np.ascontiguousarray(values, np.float32), name)
        return self._net.forward()


class Model:
    """A trained network. A head that it lacks is None."""

    def __init__(self, source: str | Path | None = None) -> None:
        """`source` is a file or a shipped model's name; by default GAZELINE_MODEL, or compact."""
        source = source or os.environ.get("GAZELINE_MODEL") or DEFAULT_MODEL
        self.path = WEIGHTS / f"{source}.zip" if str(source) in shipped_models() else Path(source)
        self.name = str(source) if self.path.parent == WEIGHTS else self.path.name
        if not self.path.exists():
            raise GazelineError(
                f"There is no model {source}. Name a model.zip, or one of: "
                f"{', '.join(shipped_models())}."
            )
        require_file(self.path, MAX_MODEL_BYTES)
        try:
            with zipfile.ZipFile(self.path) as archive:
                self._open(archive)
        except msgspec.ValidationError as error:
            raise GazelineError(
                f"{self.path} is damaged, or from a newer Gazeline: {str(error).replace('$.', '')}"
            ) from None
        except (*ARCHIVE_ERRORS, cv2.error):
            raise GazelineError(f"{self.path} is not a Gazeline model, or it is damaged.") from None

    def encode(self, patches: Mapping[str, Sequence[Image]], head_rad: Array) -> Array:
        """Features, from a batch of patches under the names of the encoder's inputs."""
        return self.encoder(*prepared(self.manifest.inputs, patches, head_rad))

    def gaze_rad(self, features: Array) -> Array:
        """The absolute head's answer, as tracking and evaluation both take it."""
        assert self.absolute
        mean_rad = self.manifest.mean_gaze_rad
        return mean_rad + (self.absolute(features) - mean_rad) * self.manifest.stretch

    def _open(self, archive: zipfile.ZipFile) -> None:
        if sum(member.file_size for member in archive.infolist()) > MAX_MODEL_BYTES:
            raise GazelineError(f"{self.path} unpacks to more than the limit of 600 MB.")
        text = archive.read("manifest.json")
        if msgspec.json.decode(text, type=dict)["format_version"] != FORMAT_VERSION:
            raise GazelineError(f"{self.path} was made by a newer Gazeline. Please upgrade.")
        self.manifest = msgspec.json.decode(text, type=Manifest)
        checksums = repr([member.CRC for member in archive.infolist()])
        self.identity = hashlib.sha256(text + checksums.encode()).hexdigest()[:16]

        def head(name: str, *inputs: str) -> Graph | None:
            return Graph(archive.read(name), inputs) if name in archive.namelist() else None

        self.encoder = Graph(archive.read("encoder.onnx"), self.manifest.inputs.names)
        self.absolute = head("absolute.onnx", "features")
        self.quality = head("quality.onnx", "features")
        self.lids = head("lids.onnx", "features")
        self.differential = head("differential.onnx", "features", "reference")
        if not (self.absolute or self.differential):
            raise KeyError("absolute.onnx")
        self.feature_count = self._try_out()

    def _try_out(self) -> int:
        """Runs each graph once, so that a wrong one shows now. Returns the number of features."""
        inputs = self.manifest.inputs
        if (inputs.form == "face") != (inputs.face is not None):
            raise ValueError("face")
        count, patches = 2 if inputs.form == "one_eye" else 1, {}
        for name in set(inputs.names) - {"head"}:
            size_px = (inputs.face if inputs.face and name == "face" else inputs.eye).size_px
            if not 0 < min(size_px) <= max(size_px) <= MAX_PATCH_PX:
                raise ValueError(name)
            channels = (3,) if inputs.colour and name != "face" else ()
            patches[name] = [np.full((*size_px[::-1], *channels), 128, np.uint8)] * count
        features = self.encode(patches, np.zeros((count, 2)))
        answers = [(features, features.shape[-1])]
        for graph, width in ((self.absolute, 2), (self.quality, 4), (self.lids, 2)):
            answers += [(graph(features), width)] if graph else []
        answers += [(self.differential(features, features), 2)] if self.differential else []
        if any(one.shape != (count, width) or not np.isfinite(one).all() for one, width in answers):
            raise ValueError("answers")
        return features.shape[-1]
