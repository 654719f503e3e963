"""Which word was meant, from where the gaze fell for each of its letters.

A hidden Markov model for every word at once. Its state is how many of the word's keys have been
looked at. A look may also repeat a key, skip one, or belong to none.
"""

from collections.abc import Sequence

import numpy as np

from gazeline.core.arrays import Array
from gazeline.talk.text import keys_of

ALPHABET = "abcdefghijklmnopqrstuvwxyz"
NO_KEY = len(ALPHABET)
LONGEST = 12
"""The rest of a longer word is completed."""
REPEATED, STRAY, SKIPPED = 0.06, 0.04, 0.04
BRIEF_STRAY = 1.5
MERGED = 0.25
"""Looks at two neighbouring keys can pass for one."""
UNFINISHED = 0.7
"""Against a word that has been typed to its end."""
PASSED_OVER = 0.05
TAILS = 8.0
"""The degrees of freedom of the gaze's error, as Student's t."""


class Decoder:
    """`places_mm` has the middle of each key, in the order of ALPHABET."""

    def __init__(self, places_mm: Array) -> None:
        self._places_mm = places_mm
        self._keys = np.empty((LONGEST + 1, 0), np.uint8)
        self._skips = np.empty((LONGEST + 1, 0), np.float32)
        self._is_end = self._is_inside = self._skips
        self._unfinished = np.empty(0)
        self._states = np.empty((LONGEST + 1, 0), np.float32)
        self._before, self._looks = self._states, 0

    def know(self, words: Sequence[str]) -> None:
        """The whole vocabulary, which only ever grows. It forgets the looks."""
        if new := words[self._keys.shape[1] :]:
            self._add([keys_of(word)[:LONGEST] for word in new])
        self.start()

    def _add(self, new: Sequence[str]) -> None:
        text = "".join(f"{{{keys}".ljust(LONGEST + 1, "{") for keys in new)  # the sign after z
        keys = (np.frombuffer(text.encode(), np.uint8) - ord("a")).reshape(-1, LONGEST + 1).T
        places = np.vstack([self._places_mm, [1e4, 0]]).astype(np.float32)
        apart = np.linalg.norm(places[:, None] - places, axis=2)
        nearest = np.sort(apart[:NO_KEY, :NO_KEY], axis=1)[:, 1].max()
        skip = np.where(apart < 1.4 * nearest, MERGED, SKIPPED).astype(np.float32)
        skip[:, NO_KEY] = 0
        skips = np.zeros(keys.shape, np.float32)
        skips[1:] = skip[keys[:-1], keys[1:]]
        self._keys, self._skips = np.hstack([self._keys, keys]), np.hstack([self._skips, skips])
        left = (self._keys != NO_KEY).sum(axis=0) - np.arange(LONGEST + 1)[:, None]
        self._is_end = (left == 0).astype(np.float32)
        self._is_inside = (left > 0).astype(np.float32)

    def start(self) -> None:
        self._looks = 0
        self._states = np.zeros(self._keys.shape, np.float32)
        self._states[0] = 1
        self._unfinished = np.full(self._keys.shape[1], UNFINISHED)

    def likelihoods(self, look_mm: Array, scatter_mm: float) -> Array:
        """Of the look, for each key; they add up to one."""
        squared = np.square(self._places_mm - look_mm).sum(axis=1) / (0.85 * scatter_mm) ** 2
        each = (1 + squared / TAILS) ** -(TAILS / 2 + 1)
        return each / each.sum()

    def amend(self, look_mm: Array, scatter_mm: float, was_brief: bool) -> None:
        """Replaces the last look."""
        self._states, self._looks = self._before, self._looks - 1
        self.add(look_mm, scatter_mm, was_brief)

    def add(self, look_mm: Array, scatter_mm: float, was_brief: bool = False) -> None:
        self._before, self._looks = self._states.copy(), self._looks + 1
        by_key = np.append(self.likelihoods(look_mm, scatter_mm), 0).astype(np.float32)
        # No word can have come further than this.
        rows = min(2 * self._looks + 1, LONGEST + 1)
        states, fits = self._states[:rows], by_key[self._keys[:rows]]
        ready = states.copy()
        ready[1:] += states[:-1] * self._skips[1:rows]
        states *= REPEATED * fits + np.float32((BRIEF_STRAY if was_brief else STRAY) / NO_KEY)
        states[1:] += ready[:-1] * fits[1:]
        states /= states.max()

    def pass_over(self, numbers: Sequence[int]) -> None:
        """These were offered, and the typing went on. Typed to their end, they still count."""
        self._unfinished[list(numbers)] = PASSED_OVER * UNFINISHED

    def weigh(self, chances: Array) -> Array:
        """In proportion to how likely each word is now, from how likely it was beforehand."""
        if not self._looks:
            return chances
        states = self._states[1:] + self._states[:-1] * self._skips[1:] * self._is_end[1:]
        finished = np.einsum("kw,kw->w", states, self._is_end[1:])
        begun = np.einsum("kw,kw->w", states, self._is_inside[1:])
        return chances * (finished + self._unfinished * begun)

    def latest_key(self, number: int) -> str:
        """The one that the last look was at, if this is the word."""
        return ALPHABET[self._keys[1 + int(self._states[1:, number].argmax()), number]]


def likeliest(weights: Array, count: int) -> list[int]:
    """The words' numbers."""
    some = np.argpartition(-weights, count)[:count]
    return [int(number) for number in some[np.argsort(-weights[some])] if weights[number] > 0]
