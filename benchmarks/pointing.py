"""The pointer in a closed loop with the replay user, on simulated time. A replay is no user study.

python benchmarks/pointing.py MPIIFaceGaze/p00 --model benchmarks/twin.zip --json
"""

import argparse
import json
from pathlib import Path

from people import Person, person
from replay import LIFELIKE, SLOW, ReplayUser
from rig import ReplayRig, scratch_home
from talk_rig import start_talk


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="One person's, of MPIIFaceGaze.")
    parser.add_argument("--json", action="store_true", help="Print one line of JSON.")
    parser.add_argument("--model", help="By default, the installed one.")
    parser.add_argument("--clicks", type=int, default=100)
    parser.add_argument("--commands", type=int, default=64)
    parser.add_argument("--minutes", type=float, default=0, help="Of reading and looking around.")
    parser.add_argument("--carer", help="Whose face comes by in that time, such as p01.")
    parser.add_argument("--slow", action="store_true", help="Reactions of 1.3 s, a dwell of 2.2 s.")
    parser.add_argument("--small", action="store_true", help="Shrink the frames to 640x360.")
    parser.add_argument("--rate", type=float, default=30, help="Frames a second.")
    parser.add_argument("--seed", type=int, default=0)
    return parser.parse_args()


def measure(options: argparse.Namespace) -> dict:
    who, frame_px = Person(options.folder), (640, 360) if options.small else None
    habits, dwell_s = (SLOW, 2.2) if options.slow else (LIFELIKE, 0.8)
    rig = ReplayRig(who, options.model, options.rate, habits, options.seed, frame_px, dwell_s)
    result = rig.facts() | {
        "first_run_s": round(rig.first_run_s),
        "calibrated_mm": rig.stage.tracker.profile.quality.error_mm,
    }
    if options.clicks:
        result |= rig.clicks(options.clicks)
    if options.commands:
        result |= rig.commands(options.commands)
    if options.minutes:
        carer = options.carer and ReplayUser(person(options.carer), frame_px=frame_px)
        begun, talk = [], start_talk(rig, is_alone=False)
        talk.call.begin = lambda: begun.append(rig.eyes.time_s)
        result["unasked"] = rig.unarmed_day(60 * options.minutes, carer) | {"calls": len(begun)}
    return result


def main() -> None:
    options = arguments()
    with scratch_home():
        print(json.dumps(measure(options), indent=None if options.json else 2))


if __name__ == "__main__":
    main()
