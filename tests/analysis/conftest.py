from pathlib import Path

import pytest
from helpers import SETUP, looking_at, write

from gazeline import Setup
from gazeline.personal.quality import Quality
from gazeline.recording.provenance import Provenance, recording_to


@pytest.fixture
def record():
    """From stretches of so many frames on a point, ten frames a second. None is a closure."""

    def made(name, stretches, error_deg=1.5, rate_hz=10, **facts):
        setup = Setup.load(write("setup.toml", SETUP))
        known = Provenance(setup=setup, model="m", calibration=Quality(12, error_deg), **facts)
        points = [point for count, point in stretches for _ in range(count)]
        with recording_to(Path(f"{name}.csv"), known) as writer:
            for frame, point in enumerate(points):
                if point != "dropped":
                    writer.write(looking_at(frame / rate_hz, point))
        return Path(f"{name}.csv")

    return made
