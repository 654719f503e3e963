"""Names what a person dwells on, as a robot would need: python table_top.py 0|VIDEO [PROFILE]"""

import sys
from pathlib import Path

import gazeline
from gazeline.geometry.scene import Scene
from gazeline.movements.attention import Attention

profile = gazeline.Profile.load(sys.argv[2]) if sys.argv[2:] else None
attention = Attention(Scene.load(Path(__file__).with_suffix(".toml")))
for sample in gazeline.track(sys.argv[1], profile=profile):
    attended = attention.update(sample, profile)
    if attended.dwell:
        print(f"{sample.time_s:.1f} s: {attended.hit.name}")
