"""Gazeline's own network: one eye and the head pose, in well under a millisecond."""

import torch
from torch import Tensor, nn

from gazeline.learn.networks.base import GazeNetwork, Scale, Trunk, convolution

FEATURES = 96
TYPICAL_ERROR_RAD = 0.06
OPEN, CLOSED, HIDDEN = range(3)
LAST_MAP = 4 * 7
"""The rows and columns that three strides leave of a patch."""


def small_trunk(channels: int) -> Trunk:
    return Trunk(
        *convolution(channels, 16, size=5, stride=2, padded=False),
        *convolution(16, 32),
        *convolution(32, 48, stride=2),
        *convolution(48, 48),
        *convolution(48, 64, stride=2),
        *convolution(64, 64),
        nn.Flatten(),
        nn.Linear(64 * LAST_MAP, 128),
    )


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.change = nn.Sequential(*convolution(width, width), *convolution(width, width)[:-1])

    def forward(self, maps: Tensor) -> Tensor:
        return (maps + self.change(maps)).relu()


def large_trunk(channels: int) -> Trunk:
    """For teachers, which never track: it takes twelve times the arithmetic."""
    return Trunk(
        *convolution(channels, 64, size=5, stride=2, padded=False),
        Residual(64),
        *convolution(64, 128, stride=2),
        Residual(128),
        *convolution(128, 256, stride=2),
        Residual(256),
        *convolution(256, 64, size=1),
        nn.Flatten(),
        nn.Linear(64 * LAST_MAP, 128),
    )


class Encoder(nn.Module):
    def __init__(self, trunk: Trunk, head_pose: bool) -> None:
        super().__init__()
        self.eye = trunk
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


def compact(colour: bool, head_pose: bool, is_large: bool = False) -> GazeNetwork:
    absolute = nn.Sequential(nn.Linear(FEATURES, 2), Scale(0.2))
    trunk = large_trunk if is_large else small_trunk
    encoder = Encoder(trunk(3 if colour else 1), head_pose)
    gap_and_closure = nn.Sequential(
        nn.Linear(FEATURES, 32), nn.SiLU(), nn.Linear(32, 2), Scale(0.3)
    )
    return GazeNetwork(encoder, absolute, quality=Quality(), lids=gap_and_closure)
