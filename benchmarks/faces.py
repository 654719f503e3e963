"""What each further face costs with `people="all"`, on one core and without decoding.

python benchmarks/faces.py
"""

import time
from statistics import median

import cv2
import numpy as np
from people import DATA

from gazeline import Tracker
from gazeline.core.arrays import Image
from gazeline.sources.open import open_source

ROUNDS = 5


def room(tile: Image, count: int) -> Image:
    """720p, with the face so many times in a row."""
    image = np.full((720, 1280, 3), 110, np.uint8)
    for place in range(count):
        image[180:540, 20 + 320 * place : 300 + 320 * place] = tile
    return image


def frame_ms(images: list[Image], count: int) -> float:
    tracker = Tracker(people="all")
    tracker.process(images[0], -1 / 30)
    start_s = time.perf_counter()
    found = [len(tracker.process_all(image, n / 30)) for n, image in enumerate(images)]
    assert median(found) == count
    return 1000 * (time.perf_counter() - start_s) / len(images)


def main() -> None:
    cv2.setNumThreads(1)
    tiles = [
        frame.picture.whole()[:, 180:460] for frame in open_source(DATA / "videos/one-face.mp4")
    ]
    rooms = {count: [room(tile, count) for tile in tiles] for count in (1, 2, 4)}
    rounds = [{n: frame_ms(images, n) for n, images in rooms.items()} for _ in range(ROUNDS)]
    print(f"1 face: {median(took[1] for took in rounds):.2f} ms a frame")
    for count in (2, 4):
        share = median((took[count] - took[1]) / (count - 1) / took[1] for took in rounds)
        print(f"{count} faces: each further one costs {share:.2f} of the first")


if __name__ == "__main__":
    main()
