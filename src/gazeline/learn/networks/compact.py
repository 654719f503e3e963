"""Gazeline's own network: one eye and the head pose, in well under a millisecond."""

import torch
from torch import Tensor, nn

from gazeline.learn.networks.base import GazeNetwork, Scale, Trunk, convolution

FEATURES = 96
TYPICAL_ERROR_RAD = 0.06
OPEN, CLOSED, HIDDEN = range(3)
NARROW = (16, 32, 48, 64)
WIDE = (32, 32, 64, 128)


class Encoder(nn.Module):
    def __init__(self, channels: int, head_pose: bool, widths: tuple[int, ...]) -> None:
        super().__init__()
        stem, fine, middle, coarse = widths
        self.eye = Trunk(
            *convolution(channels, stem, size=5, stride=2, padded=False),
            *convolution(stem, fine),
            *convolution(fine, middle, stride=2),
            *convolution(middle, middle),
            *convolution(middle, coarse, stride=2),
            *convolution(coarse, coarse),  # 4 x 7
            nn.Flatten(),
            nn.Linear(coarse * 4 * 7, 128),
        )
        self.head = nn.Sequential(Scale(3), nn.Linear(2, 128)) if head_pose else nn.Identity()
        self.mix = nn.Sequential(
            nn.BatchNorm1d(128), nn.SiLU(), nn.Linear(128, FEATURES), nn.SiLU()
        )

    def forward(self, eye: Tensor, head: Tensor | None = None) -> Tensor:
        seen = self.eye(eye)
        return self.mix(seen if head is None else seen + self.head(head))


class Quality(nn.Module):
    """The error to expect, in radians, then the chances of open, closed and hidden."""

    def __init__(self) -> None:
        super().__init__()
        last = nn.Linear(32, 4)
        last.bias.data[1 + OPEN] += 3  # most eyes are open, and a barely trained model must track
        self.logits = nn.Sequential(nn.Linear(FEATURES, 32), nn.SiLU(), last)

    def forward(self, features: Tensor) -> Tensor:
        logits = self.logits(features)
        return torch.cat([TYPICAL_ERROR_RAD * logits[:, :1].exp(), logits[:, 1:].softmax(1)], 1)


def compact(colour: bool, head_pose: bool, widths: tuple[int, ...] = NARROW) -> GazeNetwork:
    absolute = nn.Sequential(nn.Linear(FEATURES, 2), Scale(0.2))
    encoder = Encoder(3 if colour else 1, head_pose, widths)
    gap_and_closure = nn.Sequential(
        nn.Linear(FEATURES, 32), nn.SiLU(), nn.Linear(32, 2), Scale(0.3)
    )
    return GazeNetwork(encoder, absolute, quality=Quality(), lids=gap_and_closure)
