"""Talk in a closed loop with the replay user, on simulated time. A replay is no user study.

python benchmarks/talking.py MPIIFaceGaze/p00 --phrases dev.txt --model benchmarks/twin.zip --json
"""

import argparse
import json
import random
from dataclasses import replace
from pathlib import Path

from people import Person
from replay import LIFELIKE
from rig import ReplayRig, scratch_home
from talk_rig import calls, start_talk, typing


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="One person's, of MPIIFaceGaze.")
    parser.add_argument("--phrases", type=Path, help="Messages to type, one on each line.")
    parser.add_argument("--json", action="store_true", help="Print one line of JSON.")
    parser.add_argument("--model", help="By default, the installed one.")
    parser.add_argument("--messages", type=int, default=50, help="So many are drawn at random.")
    parser.add_argument("--stray-mm", type=float, default=0, help="A further error in each look.")
    parser.add_argument("--calls", type=int, default=0, help="With the gaze 10 cm off.")
    parser.add_argument("--rate", type=float, default=30, help="Frames a second.")
    parser.add_argument("--seed", type=int, default=0)
    return parser.parse_args()


def measure(options: argparse.Namespace) -> dict:
    who, habits = Person(options.folder), replace(LIFELIKE, stray_mm=options.stray_mm)
    rig = ReplayRig(who, options.model, options.rate, habits, options.seed)
    talk = start_talk(rig)
    result = rig.facts()
    if options.phrases:
        lines = options.phrases.read_text(encoding="utf-8-sig").splitlines()
        messages = [line for line in lines if any(map(str.isalnum, line))]
        drawn = random.Random(options.seed).sample(messages, min(options.messages, len(messages)))
        result |= typing(rig, talk, drawn)
    if options.calls:
        result["call_s"] = calls(rig, talk, options.calls)
    talk.close()
    return result


def main() -> None:
    options = arguments()
    with scratch_home():
        print(json.dumps(measure(options), indent=None if options.json else 2))


if __name__ == "__main__":
    main()
