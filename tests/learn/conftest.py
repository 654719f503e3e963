import numpy as np
import pytest


@pytest.fixture(scope="session")
def few_faces(data, tmp_path_factory):
    """MPIIFaceGaze, cut down to 40 frames of each person."""
    folder = tmp_path_factory.mktemp("faces")
    for who in ("p00", "p01"):
        source = data / "MPIIFaceGaze" / who
        (folder / who).mkdir()
        for entry in (*source.glob("day*"), source / "Calibration"):
            (folder / who / entry.name).symlink_to(entry)
        lines = (source / f"{who}.txt").read_text().splitlines()[::15][:40]
        (folder / who / f"{who}.txt").write_text("\n".join(lines))
    return folder


@pytest.fixture(scope="session")
def few_eyes(data, tmp_path_factory):
    """mpiigaze-eyes, cut down to 120 eyes of three people."""
    folder = tmp_path_factory.mktemp("mpiigaze-eyes")
    for who in ("p04", "p10", "p14"):
        np.savez(
            folder / f"{who}.npz",
            **{
                key: values[:120]
                for key, values in np.load(data / f"mpiigaze-eyes/{who}.npz").items()
            },
        )
    return folder


@pytest.fixture(scope="session")
def rendered(data, tmp_path_factory):
    """Thirty rendered people, with 16 looks each."""
    from gazeline.learn.rendering.dataset import render_people

    folder = tmp_path_factory.mktemp("rendered")
    render_people(data / "eye-model", folder, 30, looks=16, seed=7, cores=1)
    return folder
