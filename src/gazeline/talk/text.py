"""Words out of sentences, and sentences out of words."""

import re
import unicodedata
from collections.abc import Sequence

WORD = re.compile(r"[^\W_]+(?:['-][^\W_]+)*'?")
ELISION = re.compile(r"\b(qu|jusqu|lorsqu|puisqu|[cdjlmnst])'", re.IGNORECASE)
"""French words that lean on the next one."""
ENDS, HANGS_ON, OPENS = ".!?", ",.!?:;)%", "¿¡("
PLAIN = str.maketrans({"ß": "ss", "œ": "oe", "æ": "ae", "ø": "o"})


def keys_of(word: str) -> str:
    """The keys that are looked at for a word: no accents, and a double letter once.

    >>> keys_of("Café"), keys_of("I'll"), keys_of("Straße")
    ('cafe', 'il', 'strase')
    """
    letters = unicodedata.normalize("NFD", word.lower().translate(PLAIN))
    return re.sub(r"(.)\1+", r"\1", re.sub("[^a-z]", "", letters))


def words_in(sentence: str, language: str) -> list[str]:
    """
    >>> words_in("J'ai soif, s'il te plaît!", "fr")
    ["J'", 'ai', 'soif', "s'", 'il', 'te', 'plaît']
    """
    sentence = unicodedata.normalize("NFC", sentence).replace(
        "\N{RIGHT SINGLE QUOTATION MARK}", "'"
    )
    return WORD.findall(ELISION.sub(r"\1' ", sentence) if language == "fr" else sentence)


def starts_a_sentence(pieces: Sequence[str]) -> bool:
    return not pieces or pieces[-1][-1] in ENDS + "¿¡"


def joined(pieces: Sequence[str]) -> str:
    """
    >>> joined(["J'", "ai", "soif", ",", "merci", "!"])
    "J'ai soif, merci!"
    """
    text = ""
    for before, piece in zip(["(", *pieces], pieces, strict=False):
        is_tight = set(piece) <= set(HANGS_ON) or before[-1] in OPENS or ELISION.fullmatch(before)
        text += piece if is_tight else f" {piece}"
    return text
