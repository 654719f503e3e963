"""I2DNet (Murthy, Brahmbhatt, Arjun and Biswas, J. Eye Movement Research 14(4), 2021).

A reconstruction: the paper gives its layers only in a figure that was not at hand. The widths
meet its 87 million parameters and the 32 thousand that concatenation adds; the stem and the
dilation rates follow its ancestor, Chen and Shi's Dilated-Net.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from gazeline.learn.networks.base import GazeNetwork, Scale, Trunk, convolution

LABEL_SCALE = 100  # the paper regresses radians times this
Rates = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Widths:
    stride: int
    face_shrink: int
    """The face gives only the head pose, which needs few pixels."""
    stem: tuple[int, int]
    dilated: tuple[int, ...]
    face_rates: Rates
    eye_rates: Rates
    face: int
    eye: int
    head: int
    dropout: float
    output_rad: float


FULL = Widths(
    stride=1,
    face_shrink=1,
    stem=(64, 128),
    dilated=(64, 96, 128, 144),
    face_rates=((2, 2), (3, 3), (5, 5), (11, 11)),
    eye_rates=((2, 2), (3, 3), (4, 5), (5, 11)),
    face=128,
    eye=128,
    head=256,
    dropout=0.2,
    output_rad=1 / LABEL_SCALE,
)
SMALL = Widths(
    stride=2,
    face_shrink=5,
    stem=(16, 32),
    dilated=(32, 32, 40, 48),
    face_rates=((1, 1), (1, 1), (2, 2), (2, 2)),
    eye_rates=((1, 1), (2, 2), (2, 3), (3, 3)),
    face=16,
    eye=64,
    head=128,
    dropout=0,
    output_rad=0.1,
)


def dilated_block(widths: Widths, rates: Rates) -> nn.Module:
    layers = convolution(widths.stem[1], widths.dilated[0], size=1)
    before = (widths.dilated[0], *widths.dilated)
    for inputs, outputs, rate in zip(before, widths.dilated, rates, strict=False):
        layers += convolution(inputs, outputs, rate=rate)
    return nn.Sequential(*layers, nn.Flatten())


def dense(inputs: int, outputs: int, dropout: float) -> nn.Module:
    return nn.Sequential(
        nn.Dropout(dropout), nn.Linear(inputs, outputs), nn.BatchNorm1d(outputs), nn.ReLU()
    )


class Encoder(nn.Module):
    def __init__(self, widths: Widths, concatenate: bool) -> None:
        super().__init__()
        first, second = widths.stem
        # Faces and eyes share the stem but not their statistics, so it has no batch norm.
        stem = nn.Sequential(
            *(nn.Conv2d(1, first, 3, widths.stride, 1), nn.ReLU()),
            *(nn.Conv2d(first, first, 3, 1, 1), nn.ReLU(), nn.MaxPool2d(2)),
            *(nn.Conv2d(first, second, 3, 1, 1), nn.ReLU()),
            *(nn.Conv2d(second, second, 3, 1, 1), nn.ReLU()),
        )
        self.face_maps = Trunk(
            nn.AvgPool2d(widths.face_shrink), stem, dilated_block(widths, widths.face_rates)
        )
        self.eye_maps = Trunk(stem, dilated_block(widths, widths.eye_rates))
        self.concatenate = concatenate
        per_pixel = widths.dilated[-1] / (2 * widths.stride) ** 2
        self.face = dense(
            int((120 / widths.face_shrink) ** 2 * per_pixel), widths.face, widths.dropout
        )
        # Shared, these would make the difference cancel the gaze that both eyes have.
        self.left = dense(int(36 * 60 * per_pixel), widths.eye, widths.dropout)
        self.right = dense(int(36 * 60 * per_pixel), widths.eye, widths.dropout)
        joined = widths.face + widths.eye * (2 if concatenate else 1)
        self.mix = nn.Sequential(nn.Linear(joined, widths.head), nn.ReLU())

    def forward(self, left: Tensor, right: Tensor, face: Tensor) -> Tensor:
        left = self.left(self.eye_maps(left))
        right = self.right(self.eye_maps(right))
        eyes = [left, right] if self.concatenate else [(left - right).abs()]
        return self.mix(torch.cat([self.face(self.face_maps(face)), *eyes], 1))


def i2dnet(widths: Widths, concatenate: bool) -> GazeNetwork:
    absolute = nn.Sequential(nn.Linear(widths.head, 2), Scale(widths.output_rad))
    return GazeNetwork(Encoder(widths, concatenate), absolute)
