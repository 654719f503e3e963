"""The form that every network has, and the layers that they share."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn


class GazeNetwork(nn.Module):
    """An encoder and its heads, each exported as one graph."""

    def __init__(
        self,
        encoder: nn.Module,
        absolute: nn.Module | None = None,
        differential: nn.Module | None = None,
        quality: nn.Module | None = None,
        lids: nn.Module | None = None,
    ) -> None:
        super().__init__()
        self.encoder = encoder
        self.absolute = absolute
        self.differential = differential
        self.quality = quality
        self.lids = lids


def channels_last(network: GazeNetwork) -> GazeNetwork:
    return network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]


@dataclass(eq=False)
class Scale(nn.Module):
    factor: float

    def __post_init__(self) -> None:
        super().__init__()

    def forward(self, values: Tensor) -> Tensor:
        return values * self.factor


class Trunk(nn.Sequential):
    """Convolutions over grey levels, trained in bfloat16 where the processor is built for it."""

    is_teaching = False
    """A teacher needs speed more than it needs the last digits."""

    def forward(self, patch: Tensor) -> Tensor:
        # oneDNN's bfloat16 kernels give NaN gradients for wide dilations on some processors.
        dilated = any(getattr(layer, "dilation", 1) not in (1, (1, 1)) for layer in self.modules())
        is_safe = not (dilated and patch.device.type == "cpu")
        with halved(patch, is_safe and (self.training or self.is_teaching)):
            return super().forward(patch * (1 / 64) - 2).float()


def halved(patch: Tensor, is_wanted: bool) -> torch.autocast:
    device = patch.device.type
    return torch.autocast(device, torch.bfloat16, is_wanted and has_bfloat16(device))


def has_bfloat16(device: str) -> bool:
    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def convolution(
    inputs: int,
    outputs: int,
    size: int = 3,
    stride: int = 1,
    rate: tuple[int, int] = (1, 1),
    padded: bool = True,
) -> list[nn.Module]:
    padding = (rate[0] * (size // 2), rate[1] * (size // 2)) if padded else (0, 0)
    layer = nn.Conv2d(inputs, outputs, size, stride, padding, rate, bias=False)
    return [layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]
