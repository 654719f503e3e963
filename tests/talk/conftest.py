import shutil
from pathlib import Path

import pytest
from helpers import write

TO_FILE = """pcm.!default {{ type plug slave {{ pcm "kept" format S16_LE rate 22050 channels 1 }} }}
pcm.kept {{ type file slave.pcm "null" file "| cat >> {}" format raw }}
"""


@pytest.fixture
def loudspeaker(monkeypatch):
    """A file that gets all that ALSA would play."""
    if not (shutil.which("espeak-ng") and shutil.which("aplay")):
        pytest.skip("needs espeak-ng and aplay")
    played = Path("played.raw").resolve()
    monkeypatch.setenv("HOME", str(Path.cwd()))
    monkeypatch.setenv("PULSE_SERVER", "unix:none")
    write(".asoundrc", TO_FILE.format(played))
    return played
