"""How likely each word is to come next: word frequencies, pairs and triples, and the user's own."""

import gzip
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np

from gazeline.core.arrays import Array
from gazeline.talk.text import keys_of, words_in

LanguageCode = Literal["en", "de", "fr", "es"]
FOLDER = Path(__file__).with_name("languages")
EDGE = 0
"""The number of the word that stands for a sentence's start and its end."""
DISCOUNT = 0.8
LIST_WEIGHT = 4000.0
"""The word list counts as so many distinct pairs of the messages."""
OWN_WEIGHT = 3
OWN_WORDS_SHARE, OWN_WORDS_HALF = 0.3, 400
"""The most that the user's own words take of the whole; after so many, they take half of that."""


class Stored(msgspec.Struct, frozen=True, kw_only=True):
    format_version: Literal[1] = 1
    language: LanguageCode
    credit: str
    words: list[str]
    """As they are usually written. The first is empty: the edge of a sentence."""
    centibels: list[int]
    """A word's frequency in the list is 10 to the power of minus a hundredth of this."""
    triples: list[tuple[int, int, int, int]]
    """Three words' numbers, and how often they follow one another in the messages."""

    def to_bytes(self) -> bytes:
        return gzip.compress(msgspec.json.encode(self), mtime=0)


def triples_in(numbers: Sequence[int]) -> list[tuple[int, int, int]]:
    padded = [EDGE, EDGE, *numbers, EDGE]
    return list(zip(padded, padded[1:], padded[2:], strict=False))


class Language:
    """Interpolated Kneser-Ney, whose lowest order leans on the word list."""

    def __init__(self, stored: Stored) -> None:
        self.code, self.words = stored.language, list(stored.words)
        self._numbers = {word.lower(): number for number, word in enumerate(self.words)}
        listed = 10 ** (np.array(stored.centibels) / -100)
        self._alone = LIST_WEIGHT * listed / listed.sum()
        self._own = Counter[int]()
        self._after: dict[tuple[int, ...], Counter[int]] = defaultdict(Counter)
        for first, second, word, count in stored.triples:
            self._count(first, second, word, count)

    @classmethod
    def load(cls, code: LanguageCode) -> "Language":
        content = gzip.decompress((FOLDER / f"{code}.json.gz").read_bytes())
        return cls(msgspec.json.decode(content, type=Stored))

    def _count(self, first: int, second: int, word: int, count: int) -> None:
        """A shorter context counts the longer ones that a word has been seen after."""
        if word not in self._after[first, second]:
            self._alone[word] += word not in self._after[second,]
            self._after[second,][word] += 1
        self._after[first, second][word] += count

    def number_of(self, word: str) -> int | None:
        return self._numbers.get(word.lower())

    def add_word(self, word: str, keeps_capitals: bool = False) -> int | None:
        """None for one that has no letter, and so cannot be typed.

        With `keeps_capitals`, a name such as Rose stands beside the common word.
        """
        number = self._numbers.get(word, self.number_of(word))
        is_name = keeps_capitals and word != word.lower()
        if keys_of(word) and (number is None or (is_name and self.words[number] != word)):
            self._numbers[word.lower() if number is None else word] = len(self.words)
            number = len(self.words)
            self.words.append(word)
            self._alone = np.append(self._alone, 0)
        if number is not None:
            self._own[number] += 1
        return number

    def forget_word(self, word: str) -> None:
        """Undoes one `add_word`."""
        if (number := self._numbers.get(word, self.number_of(word))) is not None:
            self._own -= Counter([number])

    def learn(self, sentence: str) -> None:
        words = words_in(sentence, self.code)
        if words and self.number_of(words[0]) is not None:
            words[0] = words[0].lower()  # its capital tells nothing
        numbers = [self.add_word(word) for word in words]
        for triple in triples_in([number for number in numbers if number is not None]):
            self._count(*triple, OWN_WEIGHT)

    def next_word(self, before: Sequence[str]) -> Array:
        """The probability of each word, after the sentence's words so far."""
        chances = self._alone / self._alone.sum()
        if total := self._own.total():
            share = OWN_WORDS_SHARE * total / (total + OWN_WORDS_HALF)
            chances *= 1 - share
            chances[list(self._own)] += share / total * np.array(list(self._own.values()))
        context = (EDGE, EDGE, *map(self.number_of, before))
        for length in (1, 2):
            if seen := self._after.get(context[-length:]):  # type: ignore[arg-type]
                counts = np.array(list(seen.values()))
                chances *= DISCOUNT * len(seen) / counts.sum()
                chances[list(seen)] += (counts - DISCOUNT) / counts.sum()
        return chances
