"""The sentence that is being written, and the language that learns from it."""

from gazeline.core.arrays import Array
from gazeline.talk.language import EDGE, Language, LanguageCode
from gazeline.talk.memory import Memory
from gazeline.talk.text import ENDS, joined, starts_a_sentence, words_in

MOST_PIECES = 300


class Draft:
    def __init__(self, memory: Memory, code: LanguageCode) -> None:
        self.memory, self.language = memory, Language.load(code)
        self._just_learned: set[str] = set()
        self._finished: tuple[str, ...] = ()
        for word in memory.history.words:
            self.language.add_word(word, keeps_capitals=True)
        for language, sentence in memory.history.sentences:
            if language == code:
                self.language.learn(sentence)

    @property
    def pieces(self) -> tuple[str, ...]:
        return self.memory.history.draft

    @property
    def text(self) -> str:
        return joined(self.pieces)

    @property
    def is_full(self) -> bool:
        return len(self.pieces) >= MOST_PIECES

    def chances(self) -> Array:
        """Of each word as the next."""
        first = max((n + 1 for n, piece in enumerate(self.pieces) if piece in ENDS), default=0)
        before = words_in(" ".join(self.pieces[first:]), self.language.code)
        chances = self.language.next_word(before)
        chances[EDGE] = 0
        return chances

    def written(self, number: int) -> str:
        """The word as it would stand next."""
        word = self.language.words[number]
        return word[0].upper() + word[1:] if starts_a_sentence(self.pieces) else word

    def add(self, piece: str) -> None:
        if not self.is_full:
            self.memory.change(draft=(*self.pieces, piece), spelling="")
            self._finished = ()

    def add_spelled(self, word: str) -> None:
        self.add(word)
        is_new = word not in self.memory.history.words
        if is_new and self.language.add_word(word, keeps_capitals=True) is not None:
            self.memory.note_word(word)
            self._just_learned.add(word)

    @property
    def last_finished(self) -> str:
        return joined(self._finished)

    @property
    def can_undo(self) -> bool:
        return bool(self.pieces or self._finished)

    def undo(self) -> None:
        """With no word left, it brings back the sentence that was last finished."""
        for word in self._just_learned.intersection(self.pieces[-1:]):
            self._just_learned.remove(word)
            self.language.forget_word(word)
            self.memory.forget_word(word)
        self.memory.change(draft=self.pieces[:-1] if self.pieces else self._finished)
        self._finished = ()

    def finish(self) -> str:
        """Moves the sentence into the history, and learns it."""
        if text := self.text:
            self.language.learn(text)
            self.memory.note_sentence(self.language.code, text)
            self._finished, self._just_learned = self.pieces, set()
            self.memory.change(draft=())
        return text

    def recent(self, count: int) -> list[str]:
        latest_first = (sentence for _, sentence in reversed(self.memory.history.sentences))
        return list(dict.fromkeys(latest_first))[:count]
