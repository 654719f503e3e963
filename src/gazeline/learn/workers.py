"""The device to train on, and the other processes of a run started by `torchrun`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import distributed


def best_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
    return torch.device("mps" if torch.backends.mps.is_available() and count() == 1 else "cpu")


def count() -> int:
    return int(os.environ.get("WORLD_SIZE", 1))


def rank() -> int:
    return int(os.environ.get("RANK", 0))


def wait_for_all() -> None:
    if distributed.is_initialized():
        distributed.barrier()


@contextmanager
def together() -> Iterator[None]:
    if count() == 1:
        yield
        return
    if (device := best_device()).type == "cuda":
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield
    finally:
        distributed.destroy_process_group()
