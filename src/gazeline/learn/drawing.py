"""A run's batches, in order. Each comes from its step's number, so a run resumes exactly."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset

from gazeline.learn import workers
from gazeline.learn.objectives import Objective

MOST_HELPERS = 8


@dataclass
class Draws(Dataset):
    objective: Objective
    size: int

    def __getitem__(self, step: int) -> Any:
        rng = np.random.default_rng([self.objective.seed, workers.rank(), step])
        return self.objective.draw(rng, self.size)


def batches(objective: Objective, size: int, steps: range) -> Iterable[Any]:
    """A GPU would wait for the patches, so beside one, other processes draw them ahead."""
    # Only forked processes share the samples without a copy.
    has_helpers = workers.best_device().type == "cuda" and sys.platform == "linux"
    return DataLoader(
        Draws(objective, size),
        batch_size=None,
        sampler=steps,
        num_workers=min(MOST_HELPERS, torch.get_num_threads()) if has_helpers else 0,
        collate_fn=lambda batch: batch,
        worker_init_fn=lambda number: cv2.setNumThreads(0),
    )
