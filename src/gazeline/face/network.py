"""Runs one of Google's face networks on a square region of a picture."""

import math
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter

from gazeline.core.arrays import Array, Image

FOLDER = Path(__file__).with_name("networks")
SILENCING = threading.Lock()
"""Standard error is the whole process's, so a second thread would restore the null device."""


@dataclass(frozen=True)
class Region:
    """A square of the picture, turned clockwise by `angle_rad`."""

    x_px: float
    y_px: float
    side_px: float
    angle_rad: float = 0.0

    def picture_from_crop(self, crop_px: int, mirrored: bool = False) -> Array:
        step, middle = self.side_px / crop_px, (crop_px - 1) / 2
        cos, sin = step * math.cos(self.angle_rad), step * math.sin(self.angle_rad)
        a, c = (-cos, -sin) if mirrored else (cos, sin)
        x, y = self.x_px - middle * (a - sin), self.y_px - middle * (c + cos)
        return np.array([[a, -sin, x], [c, cos, y], [0, 0, 1]])

    def distance_to(self, other: "Region") -> float:
        """How far apart they are in place and size, in sides."""
        apart = math.hypot(self.x_px - other.x_px, self.y_px - other.y_px)
        return apart / self.side_px + abs(math.log(other.side_px / self.side_px))


def slope(start: Array, end: Array) -> float:
    return math.atan2(end[1] - start[1], end[0] - start[0])


@contextmanager
def silenced() -> Iterator[None]:
    """LiteRT announces its CPU delegate on standard error, and has no switch for that."""
    with SILENCING, Path(os.devnull).open("w") as nowhere:
        saved = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(saved, 2)
            os.close(saved)


class Network:
    def __init__(self, name: str, black: float = 0.0) -> None:
        """`black` is the input value of a black pixel; white is 1."""
        with silenced():
            # On Windows, LiteRT cannot open a path that has an accent.
            content = (FOLDER / f"{name}.tflite").read_bytes()
            self._interpreter = Interpreter(model_content=content, num_threads=1)
            self._interpreter.allocate_tensors()
        (given,) = self._interpreter.get_input_details()
        self.side_px = int(given["shape"][1])
        self._input = self._interpreter.tensor(given["index"])
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]
        self._black = black

    def run(self, crop: Image) -> list[Array]:
        rgb = cv2.cvtColor(crop, cv2.COLOR_BGR2RGB)
        scale = (1 - self._black) / 255
        cv2.addWeighted(rgb, scale, rgb, 0, self._black, self._input()[0], cv2.CV_32F)
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index) for index in self._outputs]
