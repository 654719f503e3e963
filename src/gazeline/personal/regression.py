"""The regressions behind each calibration method. They map cues to the model's residual."""

from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Protocol

import numpy as np

from gazeline.core.arrays import Array, unit


@dataclass(frozen=True)
class Cues:
    """What a correction may depend on; a row for each look or frame, angles in degrees."""

    gaze: Array
    head: Array
    disagreement: Array
    """The left eye's gaze less the right one's."""
    features: Array
    noise: Array
    """The error that the network expects of itself."""

    def __getitem__(self, which: Array | slice) -> "Cues":
        return Cues(*(values[which] for values in vars(self).values()))


@dataclass(frozen=True)
class Prior:
    """Standard deviations: of the offset in degrees, of the others for each unit of their cue."""

    offset: float = 4.0
    gain: float = 0.16
    head: float = 0.05
    disagreement: float = 0.1
    features: float = 2.0
    local: float = 1.5
    """Of what is shared only by looks whose features are alike, within `likeness`."""
    likeness: float = 0.6
    noise: float = 1.2
    noise_share: float = 0.3
    recentring: float = 6.0
    reach_deg: float = 25.0
    """Beyond the looks' own range by about this much, the correction has faded away."""


PRIOR = Prior()


class Fit(Protocol):
    @property
    def left_out(self) -> Array:
        """Each look's miss when the fit is made without it."""

    def __call__(self, cues: Cues) -> Array: ...


class Process:
    """A Gaussian process: linear in every cue, plus a local term in the network's features.

    `epochs` counts the recentrings so far at each look; each lets the offset jump.
    """

    def __init__(self, cues: Cues, residual: Array, epochs: Array, prior: Prior = PRIOR) -> None:
        self._prior = prior
        self._centre = self._linear(cues).mean(axis=0)
        self._rows = self._linear(cues) - self._centre
        self._looks = unit(cues.features + 1e-9)
        # A misplaced camera shifts every look by far more than eyes differ.
        offset = max(prior.offset, float(np.linalg.norm(np.median(residual, axis=0))))
        self._since = offset**2 + prior.recentring**2 * epochs
        angles = np.c_[cues.gaze, cues.head]
        self._low, self._high = angles.min(axis=0), angles.max(axis=0)
        covariance = self._covariance(cues) + np.minimum.outer(self._since, self._since)
        noise = prior.noise**2 + np.square(prior.noise_share * cues.noise)
        inverse = np.linalg.inv(covariance + np.diag(noise))
        misses = inverse @ residual / inverse.diagonal()[:, None]
        # Once more, trusting less the looks that the others explain badly.
        surprise = np.square(misses).mean(axis=1) * inverse.diagonal()
        noise = noise * np.maximum(1, surprise / 2) ** 2
        self._system = covariance + np.diag(noise)
        self._weights = np.linalg.solve(self._system, residual)
        self._slopes, self._offset = self._rows.T @ self._weights, self._since @ self._weights

    @property
    def left_out(self) -> Array:
        return self._weights / np.linalg.inv(self._system).diagonal()[:, None]

    def _linear(self, cues: Cues) -> Array:
        prior = self._prior
        parts = (
            prior.gain * cues.gaze,
            prior.head * cues.head,
            prior.disagreement * cues.disagreement,
            prior.features * unit(cues.features + 1e-9),
        )
        return np.concatenate(parts, axis=1)

    def _local(self, cues: Cues) -> Array:
        alike = unit(cues.features + 1e-9) @ self._looks.T
        return self._prior.local**2 * np.exp((alike - 1) / self._prior.likeness**2)

    def _covariance(self, cues: Cues) -> Array:
        return self._rows @ self._rows.T + self._local(cues)

    def __call__(self, cues: Cues) -> Array:
        linear = (self._linear(cues) - self._centre) @ self._slopes
        angles = np.concatenate([cues.gaze, cues.head], axis=1)
        outside = np.square(angles - angles.clip(self._low, self._high)).sum(axis=1, keepdims=True)
        fade = np.exp(-((outside / (1.6 * self._prior.reach_deg) ** 2) ** 2))
        return fade * (self._offset + linear + self._local(cues) @ self._weights)


class Polynomial:
    """Least squares in powers of the gaze. With too few looks for an order, it takes a lower one.

    Order 0 is a plain offset. Outside the looks' range it holds its edge value.
    """

    def __init__(self, cues: Cues, residual: Array, epochs: Array, order: int) -> None:
        while order and (order + 1) * (order + 2) / 2 >= len(residual):
            order -= 1
        self._powers = [
            list(axes)
            for n in range(order + 1)
            for axes in combinations_with_replacement((0, 1), n)
        ]
        self._low = cues.gaze.min(axis=0)
        self._high = cues.gaze.max(axis=0)
        earlier = np.unique(epochs)[:-1]
        design = np.c_[self._terms(cues), epochs[:, None] == earlier]
        ridge = 1e-3 * np.diag(np.arange(design.shape[1]) > 0)
        solver = np.linalg.solve(design.T @ design + ridge, design.T)
        weights = solver @ residual
        leverage = (design * solver.T).sum(axis=1, keepdims=True)
        self.left_out = (residual - design @ weights) / (1 - leverage).clip(1e-6)
        self._weights = weights[: len(self._powers)]

    def _terms(self, cues: Cues) -> Array:
        gaze = (cues.gaze.clip(self._low, self._high) - (self._low + self._high) / 2) / 10
        return np.stack([gaze[:, axes].prod(axis=1) for axes in self._powers], axis=1)

    def __call__(self, cues: Cues) -> Array:
        return self._terms(cues) @ self._weights


class Recentring:
    """No correction but the latest recentring's offset: DEANet's references do the rest."""

    def __init__(self, residual: Array, epochs: Array) -> None:
        latest = epochs == epochs.max()
        self._offset = np.median(residual[latest], axis=0) * (epochs.max() > 0)
        self.left_out = residual - self._offset * latest[:, None]

    def __call__(self, cues: Cues) -> Array:
        return np.tile(self._offset, (len(cues.gaze), 1))
