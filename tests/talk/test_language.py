"""The language model and the decoder."""

import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up_user import made_up_stage

from gazeline.talk.decoding import ALPHABET, Decoder, likeliest
from gazeline.talk.language import FOLDER, Language
from gazeline.talk.language_building import build
from gazeline.talk.layout import Layout
from gazeline.talk.text import joined, keys_of, words_in


@pytest.fixture(scope="module")
def english():
    return Language.load("en")


class Typing:
    def __init__(self, language):
        layout, self.language = Layout(made_up_stage()), language
        self.places = {key: layout.in_mm(box.centre) for key, box in layout.keys().items()}
        self.decoder = Decoder(np.array([self.places[key] for key in ALPHABET]))
        self.decoder.know(language.words)

    def best(self, keys, before=(), errors=None, brief=""):
        self.decoder.start()
        for n, key in enumerate(keys):
            error = 0 if errors is None else errors[n]
            self.decoder.add(self.places[key.lower()] + error, 15, was_brief=key in brief)
        weights = self.decoder.weigh(self.language.next_word(before))
        return [self.language.words[number] for number in likeliest(weights, 2)]


def test_the_shipped_files_are_what_the_command_builds(gazeline, data):
    credit = "Messages: Vertanen and Kristensson, EMNLP 2011; CC BY 4.0."
    messages = "--messages", data / "aac-messages/train.txt", "--credit", credit
    for code, options in {"en": messages, "fr": ()}.items():
        gazeline("language", code, "-o", f"{code}.json.gz", *options)
        with (
            gzip.open(f"{code}.json.gz") as built,
            gzip.open(FOLDER / f"{code}.json.gz") as shipped,
        ):
            assert built.read() == shipped.read()


def test_kneser_ney_by_hand():
    language = Language(build("en", ["i want tea", "i want tea", "i want water"]))
    alone = language.next_word(["zzzz", "zzzz"])[language.number_of("tea")]
    after_want = (1 - 0.8) / 2 + 0.8 * 2 / 2 * alone
    after_both = (2 - 0.8) / 3 + 0.8 * 2 / 3 * after_want
    assert language.next_word(["I", "want"])[language.number_of("tea")] == pytest.approx(after_both)


@given(st.lists(st.sampled_from(["I", "want", "the", "zzzz", "Zoë", "7"]), max_size=4))
def test_the_chances_add_up_to_one(english, before):
    assert english.next_word(before).sum() == pytest.approx(1)


def test_it_learns_the_users_words_and_sentences():
    language = Language.load("en")
    language.learn("Please ask Zbigniew to come")
    typing = Typing(language)
    assert typing.best("", ["Please", "ask"])[0] == typing.best("zbig")[0] == "Zbigniew"


@pytest.mark.parametrize(
    ("keys", "before", "word"),
    [
        ("water", [], "water"),
        ("qsrwe", ["some"], "water"),  # every look is one key off
        ("helo", [], "hello"),
        ("hello", [], "hello"),
        ("dont", ["I"], "don't"),
        ("tomor", [], "tomorrow"),
        ("medcine", ["my"], "medicine"),
    ],
)
def test_known_words(english, keys, before, word):
    assert Typing(english).best(keys, before)[0] == word


def test_brief_looks_in_search_of_a_key_are_passed_over(english):
    assert Typing(english).best("pZaiMQn", ["in"], brief="ZMQ")[0] == "pain"


@pytest.mark.parametrize(
    ("code", "word"), [("de", "müde"), ("de", "schmerzen"), ("fr", "fatigué"), ("es", "mañana")]
)
def test_accents_come_from_plain_keys(code, word):
    assert word in Typing(Language.load(code)).best(keys_of(word))


def test_most_words_of_unseen_messages_are_among_the_best_two(english, data):
    typing, rng, found = Typing(english), np.random.default_rng(0), []
    for message in (data / "aac-messages/dev.txt").read_text().splitlines()[:60]:
        words = words_in(message, "en")
        for place, word in enumerate(words):
            best = typing.best(keys_of(word), words[:place], rng.normal(0, 15, (40, 2)))
            found.append(word.lower() in map(str.lower, best))
    assert np.mean(found) > 0.88


@given(
    st.lists(st.sampled_from(["l'", "eau", "qu'", "il", "aujourd'hui", "peut-être"]), max_size=6)
)
def test_french_survives_joining_and_splitting(words):
    assert words_in(joined(words), "fr") == words
