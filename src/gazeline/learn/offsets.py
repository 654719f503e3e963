"""What a person's labels are off by, learned beside the network.

The angle between the optical and the visual axis cannot be seen, and a network that must guess it
learns faces instead of gaze.
"""

import numpy as np
import torch
from torch import Tensor, nn

from gazeline.learn.samples import Samples


class Offsets(nn.Module):
    """Each recorded eye has its own, and the rendered eyes share one."""

    def __init__(self, samples: Samples) -> None:
        super().__init__()
        is_rendered = samples.is_rendered
        kinds = np.where(is_rendered, len(samples), samples.eyes())
        self.number_of = np.unique(kinds, return_inverse=True)[1]
        self.values = nn.Parameter(torch.zeros(self.number_of.max() + 1, 2))
        # The network answers for the mean recorded eye, where there are any.
        self.anchors = slice(-1 if is_rendered.any() and not is_rendered.all() else None)

    def forward(self, numbers: Tensor) -> Tensor:
        return 0.2 * (self.values - self.values[self.anchors].mean(0))[numbers]
