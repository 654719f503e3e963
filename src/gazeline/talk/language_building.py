"""Builds a language's file, from wordfreq's list and, if there are any, messages."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from gazeline.talk.language import LanguageCode, Stored, triples_in
from gazeline.talk.text import ELISION, WORD, keys_of, words_in

LISTED_WORDS = 40_000
RAREST = 1e-8
SENTENCE_END = 0.05
"""About so many of all words are followed by one."""
LIST_CREDIT = (
    "Word frequencies: wordfreq 3, by Robyn Speer, from the sources it names; CC BY-SA 4.0."
)


def listed_words(language: LanguageCode) -> dict[str, float]:
    import wordfreq

    found = {}
    for word, frequency in wordfreq.get_frequency_dict(language).items():
        # wordfreq cuts the apostrophe off a French word that leans on the next.
        word += "'" * (language == "fr" and ELISION.fullmatch(f"{word}'") is not None)
        if WORD.fullmatch(word) and keys_of(word) and not any(map(str.isdigit, word)):
            found[word] = frequency
        if len(found) == LISTED_WORDS:
            break
    return found


def usual_spellings(sentences: Sequence[list[str]]) -> dict[str, str]:
    """A sentence's first word tells nothing of its case."""
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    for first, *others in sentences:
        seen[first.lower()][first.lower()] += 0
        for word in others:
            seen[word.lower()][word] += 1
    return {word: forms.most_common(1)[0][0] for word, forms in seen.items()}


def build(language: LanguageCode, messages: Sequence[str], credit: str = "") -> Stored:
    frequencies = listed_words(language)
    sentences = [[w for w in words_in(message, language) if keys_of(w)] for message in messages]
    sentences = [sentence for sentence in sentences if sentence]
    spellings = usual_spellings(sentences)
    if language == "en":
        spellings |= {word.lower(): word for word in ("I", "I'm", "I'll", "I've", "I'd")}
    frequencies = {"": SENTENCE_END} | frequencies
    frequencies |= {word: RAREST for word in spellings if word not in frequencies}
    numbers = {word: number for number, word in enumerate(frequencies)}
    triples = Counter(
        triple
        for sentence in sentences
        for triple in triples_in([numbers[word.lower()] for word in sentence])
    )
    return Stored(
        language=language,
        credit=f"{LIST_CREDIT} {credit}".strip(),
        words=[spellings.get(word, word) for word in frequencies],
        centibels=[round(-100 * math.log10(frequency)) for frequency in frequencies.values()],
        triples=[(*triple, count) for triple, count in sorted(triples.items())],
    )
