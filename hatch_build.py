"""Build hook: puts Google's face networks (Apache-2.0) into the wheel.

They come from Google's own mediapipe wheel, which is unpacked and never installed. To build
offline, name a folder that holds that wheel in GAZELINE_FACE_NETWORKS.
"""

import hashlib
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

WHEEL_SHA256 = "05dc4a9e593655a79558d05d6227d31018c2537a4bd3362b51e230cf22aecfe3"
DOWNLOAD = (
    "download --quiet --no-deps --only-binary=:all: --platform manylinux_2_28_x86_64"
    " --python-version 3.11 mediapipe==0.10.21"
)
MEMBERS = [
    "mediapipe/modules/face_detection/face_detection_short_range.tflite",
    "mediapipe/modules/face_detection/face_detection_full_range_sparse.tflite",
    "mediapipe/modules/face_landmark/face_landmark.tflite",
    "mediapipe-0.10.21.dist-info/LICENSE",
]
NOTICE = "These networks are Google's, unchanged, from MediaPipe 0.10.21, under LICENSE.\n"


def unpack(folder: Path, target: Path) -> None:
    for wheel in folder.glob("mediapipe-*.whl"):
        if hashlib.sha256(wheel.read_bytes()).hexdigest() == WHEEL_SHA256:
            target.mkdir(exist_ok=True)
            with zipfile.ZipFile(wheel) as archive:
                for member in MEMBERS:
                    (target / Path(member).name).write_bytes(archive.read(member))
            (target / "NOTICE").write_text(NOTICE)
            return
    raise RuntimeError(f"{folder} holds no mediapipe wheel with SHA-256 {WHEEL_SHA256}")


class FaceNetworks(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        target = Path(self.root, "src", "gazeline", "face", "networks")
        if (target / "NOTICE").exists():
            return
        if folder := os.environ.get("GAZELINE_FACE_NETWORKS"):
            unpack(Path(folder), target)
            return
        with tempfile.TemporaryDirectory() as scratch:
            subprocess.run(
                [sys.executable, "-m", "pip", *DOWNLOAD.split(), "--dest", scratch], check=True
            )
            unpack(Path(scratch), target)
