import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from people import TWIN

from gazeline.cli.main import EXTRAS
from gazeline.model.runtime import WEIGHTS, Model, shipped_models

ROOT = Path(__file__).parents[1]


def test_the_shipped_models_are_small_and_have_cards():
    assert shipped_models() == ["compact", "deanet-small", "free", "i2dnet-small"]
    for name in shipped_models():
        assert Model(name).path.stat().st_size < 5_000_000
        assert Model(name).manifest.licence in (WEIGHTS / f"{name}.md").read_text()
    recorded = {
        name: [who for who in Model(name).manifest.training_people if not who.startswith("r0-")]
        for name in ("compact", "free", TWIN)
    }
    assert len(recorded["compact"]) == 14
    assert set(recorded["compact"]) - set(recorded[TWIN]) == {"p00", "p01"}
    assert (recorded["free"], Model("free").manifest.licence) == ([], "MIT")


@pytest.fixture
def source():
    """The project as a clone has it: without the face networks."""
    shutil.copytree(
        ROOT / "src",
        "source/src",
        ignore=shutil.ignore_patterns("__pycache__", "*.tflite", "NOTICE"),
    )
    for name in ("pyproject.toml", "hatch_build.py", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, "source")
    return Path("source").resolve()


def build(source, **environment):
    command = [sys.executable, "-m", "pip", "wheel", "--no-deps", source]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


def test_a_built_wheel_holds_all_that_tracking_needs(source):
    assert build(source).returncode == 0
    with zipfile.ZipFile(next(Path().glob("*.whl"))) as wheel:
        wheel.extractall("site")
    assert (Path("site/gazeline/face/networks") / "NOTICE").exists()
    script = "import gazeline.cli.main as m; print(m.__file__); m.main()"
    done = subprocess.run(
        [sys.executable, "-c", script, "demo"],
        env=os.environ | {"PYTHONPATH": "site"},
        capture_output=True,
        text=True,
    )
    assert "/site/gazeline/" in done.stdout
    assert "Grace Hopper" in done.stdout


def test_the_core_loads_no_package_of_an_extra():
    modules = ["cli.main", "analysis.report", "analysis.replay", "geometry.mirror"]
    modules += ["learn.collecting", "recording.batch", "recording.bids", "serve.session_host"]
    script = (
        "".join(f"import gazeline.{name}; " for name in modules) + "import sys; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not set(loaded) & {name for names in EXTRAS.values() for name in names}


def test_a_wheel_with_the_wrong_checksum_is_refused(source):
    Path("mediapipe-0.10.21-x.whl").write_text("something else")
    assert (
        "SHA-256"
        in (done := build(source, GAZELINE_FACE_NETWORKS=str(Path.cwd()))).stderr + done.stdout
    )
