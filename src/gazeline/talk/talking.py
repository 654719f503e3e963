"""Talk's pages: home, phrases, what to do with a sentence, and keys for other programs."""

import logging
from collections.abc import Callable, Sequence
from typing import cast, get_args

from gazeline.core.errors import GazelineError
from gazeline.desktop.typist import KeyName
from gazeline.desktop.voice import remove_stray_speech
from gazeline.interact.choosing import CLOSE, Cell, Pages, confirm
from gazeline.interact.flow import Flow, wait
from gazeline.interact.stage import Stage
from gazeline.interact.view import Banner, Box, Caption, Tone, View, page
from gazeline.talk import phrases
from gazeline.talk.call import Call
from gazeline.talk.draft import Draft
from gazeline.talk.keyboard import SPEAK, SPELL, Keyboard, spell_into
from gazeline.talk.memory import Memory
from gazeline.talk.outlets import Outlets
from gazeline.talk.settings import TalkSettings
from gazeline.talk.spelling import spell

log = logging.getLogger(__name__)
SHOWN_S, UNSPOKEN_SHOWN_S, LETTER_READ_S = 1.5, 4.0, 0.06
SEEN_ARRIVING_S = 1.5
RECENT = 9
SIGNS = ["?", ",", ".", "!"]
TONES: dict[str, Tone] = {"yes": "on", "call": "alarm"}
KEY_LABELS = {"esc": "Esc", "left": "Left arrow", "right": "Right arrow"}
KEY_LABELS |= {"up": "Up arrow", "down": "Down arrow"}


def cell(key: str, label: str) -> Cell:
    return Cell(key=key, label=label, icon=key, tone=TONES.get(key, "plain"))


def hidden(secret: str) -> str:
    return "Private: " + "•" * len(secret)


class Talk:
    def __init__(self, stage: Stage, outlets: Outlets) -> None:
        self._stage, self.outlets, self.memory = stage, outlets, Memory()
        self._writing: tuple[Draft, Keyboard] | None = None
        self._said = ""
        self.settings = TalkSettings()
        self._trouble = ""
        self.reload()
        remove_stray_speech()
        self.call = Call(stage, outlets, lambda: self.settings)

    def reload(self) -> None:
        """A faulty file must not cost the user their voice."""
        try:
            settings, self._trouble = TalkSettings.load(), ""
        except GazelineError as error:
            settings, self._trouble = self.settings, f"{error}. It is not in use."
            log.warning("%s", self._trouble)
        self._writing = self._writing if settings.language == self.settings.language else None
        self.settings = settings
        self.outlets.voice.choose(settings.language, settings.voice, settings.rate_wpm)

    def erase(self) -> None:
        self.memory.erase()
        self._writing, self._said = None, ""

    def close(self) -> None:
        self.call.interrupt()
        self.memory.flush()
        self.outlets.close()

    @property
    def draft(self) -> Draft:
        return self._loaded()[0]

    def _loaded(self) -> tuple[Draft, Keyboard]:
        """Only once it is needed, so that a pointer's user does not pay for it."""
        if self._writing is None:
            draft = Draft(self.memory, self.settings.language)
            self._writing = draft, Keyboard(self._stage, draft)
        return self._writing

    def home(self, others: Sequence[Cell], leave: str) -> Flow[str]:
        """Until CLOSE, or the key of one of the `others`, is chosen."""
        basics = phrases.BASICS[self.settings.language]
        self.outlets.voice.warm_up()
        own: dict[str, Callable[[], Flow[object]]] = {
            "yes": lambda: self.say(basics.yes),
            "no": lambda: self.say(basics.no),
            "keyboard": self.write,
            "recent": lambda: self._phrase_from("Said before", self.draft.recent(RECENT)),
            "keys": self._press_keys,
            "private": self._in_private,
            "erase": self._ask_to_erase,
        }
        while True:
            book, note = self._phrasebook()
            books = [Cell(key=f"page {title}", label=title) for title in book]
            cells = [cell("yes", basics.yes), cell("no", basics.no), cell("call", "Call for help")]
            cells += [*books[:1], cell("keyboard", "Keyboard"), *books[1:]]
            cells += [cell("recent", "Said before"), *others, cell("keys", "Keys")]
            cells += [cell("private", "Private"), cell("erase", "Erase history")]
            pages = Pages(self._stage, "Talk", leave, is_leave_fixed=False)
            key = yield from pages.choose(cells, self._trouble or note or self._said)
            if key is None:  # back to the first page, where Yes and the call are
                continue
            if key in own:
                yield from own[key]()
            elif key == "call":
                self.call.begin()
            elif key.startswith("page "):
                title = key.removeprefix("page ")
                yield from self._phrase_from(title, book[title])
            else:
                return key

    def _phrasebook(self) -> tuple[phrases.Phrasebook, str]:
        """Read afresh each time, so a carer's changes show at once. Also what is wrong, if any."""
        try:
            return phrases.load(self.settings.language), ""
        except (GazelineError, OSError) as error:
            return phrases.usual(self.settings.language), str(error)

    def _phrase_from(self, title: str, texts: Sequence[str]) -> Flow[None]:
        cells = [Cell(key=str(number), label=text) for number, text in enumerate(texts)]
        key = yield from Pages(self._stage, title, "Back").choose(cells)
        if key and key != CLOSE:
            yield from self.say(texts[int(key)])

    def say(self, text: str, shown_s: float = SHOWN_S) -> Flow[None]:
        """It is shown too; without a voice, for long enough to be read."""
        stage, voice = self._stage, self.outlets.voice
        voice.say(text)
        self._said = text
        large = page().plus(
            Caption(Box.around(stage.whole.centre, *stage.at((0.94, 0.7))), text, is_large=True)
        )
        if shown_s:
            yield from wait(large, shown_s)
        if voice.trouble:
            yield from wait(
                large.plus(Banner(voice.trouble)), UNSPOKEN_SHOWN_S + LETTER_READ_S * len(text)
            )

    def write(self) -> Flow[None]:
        """Until the user goes back home. An unfinished sentence waits for them."""
        draft, keyboard = self._loaded()
        if self.memory.history.spelling:
            yield from spell_into(self._stage, draft)
        while True:
            key: str | None = yield from keyboard.write()
            if key != SPEAK:
                key = yield from self._what_next(draft)
            if key == "home":
                return
            if key == SPEAK:
                yield from self.say(draft.finish(), shown_s=0)  # the keyboard shows it
            elif key == SPELL:
                yield from spell_into(self._stage, draft)
            elif key == "send" and (yield from self._send(f"{draft.text} ")):
                draft.finish()
            elif key == "keys":
                yield from self._press_keys()
            elif key == "call":
                self.call.begin()
            elif key == "clear" and (
                yield from confirm(self._stage, "Clear the sentence?", draft.text)
            ):
                self.memory.change(draft=())
            elif key in SIGNS:
                draft.add(key)

    def _what_next(self, draft: Draft) -> Flow[str | None]:
        home, spelling = cell("home", "Home"), cell(SPELL, "Spell")
        signs = [Cell(key=sign, label=sign) for sign in SIGNS]
        always = [cell("keys", "Keys"), cell("call", "Call for help")]
        cells = [home, spelling, *always]
        if draft.pieces:
            cells = [cell(SPEAK, "Speak"), cell("send", "Send to program"), *signs[:2], spelling]
            cells += [home, *signs[2:], cell("clear", "Clear"), *always]
        pages = Pages(self._stage, "Keyboard", "Back", is_leave_fixed=False)
        return pages.choose(cells, draft.text)

    def _send(self, text: str) -> Flow[bool]:
        self.outlets.typist.type(text)
        return (yield from self._sent())

    def _sent(self) -> Flow[bool]:
        """The desktop is shown meanwhile, for what arrives and for any dialog of permission."""
        typist = self.outlets.typist
        while typist.is_busy:
            yield View(Banner("Sending"))
        if typist.trouble:
            yield from wait(View(Banner(typist.trouble)), 2 * UNSPOKEN_SHOWN_S)
            return False
        yield from wait(View(), SEEN_ARRIVING_S * self._stage.settings.pace)
        return True

    def _press_keys(self) -> Flow[None]:
        cells = [Cell(key=key, label=KEY_LABELS.get(key, key.title())) for key in get_args(KeyName)]
        pages = Pages(self._stage, "Keys", "Back")
        while (key := (yield from pages.choose(cells, "For the program behind."))) not in (
            None,
            CLOSE,
        ):
            self.outlets.typist.press(cast(KeyName, key))
            yield from self._sent()

    def _in_private(self) -> Flow[None]:
        """For a password. It is shown as dots, and is neither spoken, learned nor saved."""
        secret = ""
        while secret := (yield from spell(self._stage, secret, hidden, keep=lambda word: None)):
            is_wanted = yield from confirm(self._stage, "Send it to the program?", hidden(secret))
            if is_wanted is False or (is_wanted and (yield from self._send(secret))):
                return

    def _ask_to_erase(self) -> Flow[None]:
        if (yield from confirm(self._stage, "Erase all that was typed?", "Learned words go too.")):
            self.erase()
