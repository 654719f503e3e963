"""Pages of phrases: phrases.txt in the data folder, or else the language's own."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from gazeline.core.errors import GazelineError
from gazeline.core.files import data_folder, read_text, replacing
from gazeline.talk.language import LanguageCode

LONGEST_PHRASE, MOST_PHRASES = 500, 2000
UNNAMED_PAGE = "Phrases"
Phrasebook = dict[str, list[str]]


@dataclass(frozen=True)
class Basics:
    yes: str
    no: str
    call: str


BASICS: dict[LanguageCode, Basics] = {
    "en": Basics("Yes", "No", "Please come. I need help."),
    "de": Basics("Ja", "Nein", "Bitte kommen. Ich brauche Hilfe."),
    "fr": Basics("Oui", "Non", "Venez, s'il vous plaît. J'ai besoin d'aide."),
    "es": Basics("Sí", "No", "Ven, por favor. Necesito ayuda."),
}


def own_path() -> Path:
    return data_folder() / "phrases.txt"


def usual_path(language: LanguageCode) -> Path:
    return Path(__file__).with_name("phrasebooks") / f"{language}.txt"


def path_in_use(language: LanguageCode) -> Path:
    return own_path() if own_path().exists() else usual_path(language)


def parse(text: str) -> Phrasebook:
    """
    >>> parse("Hello\\n\\n [ Food ] \\n# none yet\\n[Drinks]\\n- Tea,  please\\n[drinks]\\nMilk")
    {'Phrases': ['Hello'], 'Drinks': ['Tea, please', 'Milk']}
    """
    pages: Phrasebook = {}
    title = UNNAMED_PAGE
    if "\0" in text:
        raise GazelineError("The phrases are not UTF-8 text. Save them again as UTF-8.")
    for number, raw in enumerate(unicodedata.normalize("NFC", text).splitlines(), 1):
        line = re.sub(r"^[-*•] ", "", " ".join(raw.split()))
        if len(line) > LONGEST_PHRASE:
            raise GazelineError(
                f"Line {number} of the phrases is over {LONGEST_PHRASE} characters."
            )
        if heading := re.fullmatch(r"\[ ?([^\[\]]+?) ?\]:?", line):
            title = next((t for t in pages if t.casefold() == heading[1].casefold()), heading[1])
        elif line and not line.startswith("#"):
            pages.setdefault(title, []).append(line)
    if sum(map(len, pages.values())) > MOST_PHRASES:
        raise GazelineError(f"There are more than {MOST_PHRASES} phrases.")
    return pages


def load(language: LanguageCode) -> Phrasebook:
    return parse(read_text(path_in_use(language)))


def usual(language: LanguageCode) -> Phrasebook:
    return parse(read_text(usual_path(language)))


def save(text: str) -> None:
    parse(text)
    with replacing(own_path(), private=True) as draft:
        draft.write_text(text.rstrip() + "\n", encoding="utf-8")
