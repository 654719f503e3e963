"""Muon (Jordan et al., 2024): momentum, with each update made nearly orthogonal.

torch's own takes matrices only, and always works in bfloat16, which is twenty times slower on a
processor that is not built for it.
"""

from collections.abc import Iterable

import torch
from torch import Tensor
from torch.optim import Optimizer

from gazeline.learn.networks.base import has_bfloat16

NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)
ITERATIONS = 5


def orthogonalised(matrix: Tensor) -> Tensor:
    """The same singular vectors, with every singular value near one."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    linear, cubic, quintic = NEWTON_SCHULZ
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    if has_bfloat16(matrix.device.type):
        matrix = matrix.bfloat16()
    for _ in range(ITERATIONS):
        gram = matrix @ matrix.T
        polynomial = torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic)
        matrix = torch.addmm(matrix, polynomial, matrix, beta=linear)
    return matrix.float()


class Muon(Optimizer):
    def __init__(
        self, weights: Iterable[Tensor], lr: float, weight_decay: float, momentum: float
    ) -> None:
        super().__init__(weights, {"lr": lr, "weight_decay": weight_decay, "momentum": momentum})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for weight in group["params"]:
            if weight.grad is None:
                continue
            mean = self.state[weight].setdefault("momentum_buffer", torch.zeros_like(weight))
            mean.lerp_(weight.grad, 1 - group["momentum"])
            update = orthogonalised(weight.grad.lerp(mean, group["momentum"]).flatten(1))
            rows, columns = update.shape
            rate = group["lr"] * max(1, rows / columns) ** 0.5
            weight.mul_(1 - group["lr"] * group["weight_decay"])
            weight.sub_(update.reshape(weight.shape), alpha=rate)
