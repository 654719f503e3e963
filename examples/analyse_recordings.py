"""A folder of videos to CSVs, reports, OpenFace files and a BIDS dataset.

python analyse_recordings.py VIDEOS setup.toml OUT
"""

import subprocess
import sys
from pathlib import Path


def gazeline(*words: object) -> None:
    subprocess.run([sys.executable, "-m", "gazeline", *map(str, words)], check=True)


videos, setup, out = map(Path, sys.argv[1:])
gazeline("track", *sorted(videos.glob("*.mp4")), "--setup", setup, "-o", out / "gaze", "--jobs", 2)
for number, recording in enumerate(sorted(out.glob("gaze/*.csv")), 1):
    gazeline("report", recording, "-o", out / f"{recording.stem}.html")
    gazeline("export", recording, "--to", "openface", "-o", out / f"{recording.stem}-openface.csv")
    gazeline("export", recording, "--to", "bids", "-o", out / "bids", "--subject", f"{number:02}")
