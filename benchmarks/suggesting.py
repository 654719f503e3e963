"""Talk's time for each letter, against a frame's, and the memory that its language adds.

python benchmarks/suggesting.py aac-messages/dev.txt
"""

import json
import sys
import time
import tracemalloc
from pathlib import Path

import numpy as np
from rig import scratch_home

from gazeline import Setup, Tracker
from gazeline.geometry.setup import ScreenSetup
from gazeline.interact.stage import Stage
from gazeline.talk.decoding import ALPHABET, Decoder, likeliest
from gazeline.talk.draft import Draft
from gazeline.talk.layout import Layout
from gazeline.talk.memory import MOST_SENTENCES, History, Memory
from gazeline.talk.text import keys_of, words_in

FRAME_MS = 1000 / 30


def measure(messages: list[str], history: int) -> dict[str, float]:
    layout = Layout(Stage(Tracker(Setup(ScreenSetup((1280, 800), (286, 179))))))
    places = {key: layout.in_mm(box.centre) for key, box in layout.keys().items()}
    memory = Memory()
    memory.history = History(
        sentences=tuple(("en", messages[n % len(messages)]) for n in range(history))
    )

    def load() -> tuple[Draft, Decoder]:
        draft, decoder = Draft(memory, "en"), Decoder(np.array([places[key] for key in ALPHABET]))
        decoder.know(draft.language.words)
        return draft, decoder

    start_s = time.perf_counter()
    draft, decoder = load()
    load_s, times_ms = time.perf_counter() - start_s, []
    for message in messages[:100]:
        words = words_in(message, "en")
        for place, word in enumerate(words):
            start_s = time.perf_counter()  # a word's first letter also bears what comes before it
            decoder.know(draft.language.words)
            chances = draft.language.next_word(words[:place])
            for count, key in enumerate(keys_of(word)):
                if count:
                    decoder.amend(places[keys_of(word)[count - 1]], 15, was_brief=False)
                decoder.add(places[key], 15)
                likeliest(decoder.weigh(chances), 2)
                times_ms.append(1000 * (time.perf_counter() - start_s))
                start_s = time.perf_counter()
    tracemalloc.start()
    load()
    peak_mb = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    return {
        "sentences_of_history": history,
        "frames_median": round(float(np.median(times_ms)) / FRAME_MS, 2),
        "frames_99": round(float(np.percentile(times_ms, 99)) / FRAME_MS, 2),
        "load_s": round(load_s, 2),
        "peak_mb": round(peak_mb),
    }


if __name__ == "__main__":
    with scratch_home():
        for count in (0, MOST_SENTENCES):
            print(json.dumps(measure(Path(sys.argv[1]).read_text().splitlines(), count)))
