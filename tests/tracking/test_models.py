import json
import zipfile

import numpy as np
import pytest
from helpers import hopper

from gazeline import Tracker
from gazeline.model.runtime import Model


def test_a_model_of_release_0_1_0_keeps_its_stretch_and_needs_no_lids():
    """Such a model has a quality graph but none for the lids, and its manifest has a stretch."""
    with zipfile.ZipFile(Model("compact").path) as new, zipfile.ZipFile("old.zip", "w") as old:
        manifest = json.loads(new.read("manifest.json"))
        manifest |= {"mean_gaze_rad": [-0.2, 0], "stretch": [1.25, 1.1]}
        old.writestr("manifest.json", json.dumps(manifest))
        for name in ("encoder.onnx", "absolute.onnx", "quality.onnx"):
            old.writestr(name, new.read(name))
    features = np.ones((1, 96))
    plain = Model("compact").gaze_rad(features)[0]
    assert Model("old.zip").gaze_rad(features)[0] == pytest.approx(
        [-0.2 + 1.25 * (plain[0] + 0.2), 1.1 * plain[1]]
    )
    sample = Tracker(model="old.zip").process(hopper())
    assert (sample.status, sample.left.openness > 0.5) == ("ok", True)
