"""The real voice, alarm, keys and windows, under Xvfb."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from editor import editor_on_desktop, xdotool
from helpers import SETUP, write
from Xlib import display

from gazeline.desktop.alarm import RATE_HZ, TONES_HZ
from gazeline.desktop.typist import Typist
from gazeline.desktop.voice import NO_VOICE, Voice
from gazeline.personal import home
from gazeline.talk import phrases
from gazeline.talk.settings import TalkSettings

TESTS = Path(__file__).parents[1]


def spoken(played, text, language="en", voice=None, rate_wpm=160):
    played.unlink(missing_ok=True)
    with closing(Voice()) as speaker:
        speaker.choose(language, voice, rate_wpm)
        speaker.say(text)
        while speaker.is_busy:
            time.sleep(0.02)
        assert speaker.trouble is None
    return np.fromfile(played, np.int16)


def test_the_voice_follows_the_text_the_rate_and_the_language(loudspeaker):
    usual = spoken(loudspeaker, "Some water, please.")
    assert 1 < len(usual) / RATE_HZ < 3 and usual.std() > 500
    assert len(spoken(loudspeaker, "Some water, please.", rate_wpm=80)) > 1.5 * len(usual)
    assert not np.array_equal(spoken(loudspeaker, "Some water, please.", "de"), usual)


@pytest.mark.parametrize(
    "text", ["--version", '<break time="0s"/>', "[[_:_:]] [[volm 0]]", "$(touch made)"]
)
def test_text_is_spoken_and_never_obeyed(loudspeaker, text):
    assert spoken(loudspeaker, text).std() > 500
    assert not Path("made").exists()


def test_a_sentence_is_played_to_its_end_before_the_next(loudspeaker, monkeypatch):
    write("bin/aplay", '#!/bin/sh\nsleep 0.5; wc -c < "$1" >> sizes\n').chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path('bin').resolve()}:{os.environ['PATH']}")
    with closing(Voice()) as speaker:
        for text in ("A much longer sentence than the other.", "Yes."):
            speaker.say(text)
        while speaker.is_busy:
            time.sleep(0.02)
    first, second = map(int, Path("sizes").read_text().split())
    assert first > 2 * second > 0


def test_voices_are_listed_and_chosen_by_name(loudspeaker, gazeline):
    assert "German" in gazeline("talk", "--voices").out
    gazeline("talk", "--voice", "german", "--rate", "120")
    assert TalkSettings.load() == TalkSettings(voice="German", rate_wpm=120)
    gazeline("talk", "--voice", "Nobody", fails_with="no voice Nobody")


def test_without_a_player_it_says_what_to_install(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with closing(Voice()) as speaker:
        speaker.warm_up()
        while speaker.is_busy:
            time.sleep(0.02)
        assert speaker.trouble == NO_VOICE


def test_the_alarm_is_loud_and_has_its_tones(loudspeaker):
    script = """if True:
        import time
        from gazeline.desktop.alarm import Alarm
        alarm = Alarm(); alarm.start(); time.sleep(0.3); alarm.stop(); print(alarm.trouble)"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "None\n"
    sound = np.fromfile(loudspeaker, np.int16, 4 * RATE_HZ)
    strongest_hz = np.abs(np.fft.rfft(sound)).argmax() * RATE_HZ / len(sound)
    assert min(abs(strongest_hz - hz) for hz in TONES_HZ) < 5 and sound.max() > 20_000


@pytest.fixture
def editor(xvfb, monkeypatch):
    if not (shutil.which("mousepad") and shutil.which("openbox") and shutil.which("xdotool")):
        pytest.skip("needs Mousepad, Openbox and xdotool")
    monkeypatch.setenv("HOME", str(Path.cwd()))

    def saved_text():
        xdotool("key", "ctrl+s")
        while (text := Path("notes.txt").read_text()) == "":
            time.sleep(0.05)
        return text

    with editor_on_desktop(text=""):
        yield saved_text


@pytest.mark.parametrize("caps_lock", [False, True])
def test_any_script_and_every_key_arrive_and_nothing_stays_changed(editor, caps_lock):
    text = "Zoë’s café: <ß> Привет, как дела? 你好 абвгдежзийклмнопрстуфхцчшщ 😀"  # noqa: RUF001
    if caps_lock:
        xdotool("key", "Caps_Lock")
    desk = display.Display()

    def state():
        held, locks = desk.query_keymap(), desk.screen().root.query_pointer().mask
        return held, locks, [row[0] for row in desk.get_keyboard_mapping(8, 248)]

    before = state()
    with closing(Typist()) as typist:
        typist.type(text + "\nx")
        for key in ("backspace", "enter", "tab", "up", "down", "left", "right", "esc"):
            typist.press(key)
    assert (typist.trouble, state()) == (None, before)
    xdotool("key", "ctrl+a")
    with closing(Typist()) as typist:
        for key in ("copy", "right", "paste"):
            typist.press(key)
    time.sleep(0.5)
    assert editor() == 2 * f"{text} \n\t"


def test_by_gaze_alone_a_sentence_is_spoken_and_reaches_the_editor(editor, loudspeaker, profile):
    write("setup.toml", SETUP)
    profile.save(home.profile_path())
    environment = os.environ | {"PYTHONPATH": str(TESTS.parent / "benchmarks")}
    command = [sys.executable, TESTS / "pointer/desktop_user.py", "talk", "p00"]
    subprocess.run(command, env=environment, check=True, timeout=400)
    assert editor() == "I would like a café "
    assert np.fromfile(loudspeaker, np.int16).std() > 500


EDITING = """
from gazeline.app import desktop
from gazeline.app.talk_editor import TalkEditor

desktop.application()
editor = TalkEditor()
editor.language.setCurrentIndex(1)
editor.phrases.insertPlainText("[Mehr]\\nBitte Musik\\n")
editor.command.setText("no-such-program")
editor.save()
print(editor.problem.text())
editor.command.clear()
editor.save()
"""


def test_a_carer_edits_the_phrases_in_a_window(monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    assert "no program" in subprocess.check_output([sys.executable, "-c", EDITING], text=True)
    book = phrases.load("de")
    assert (book["Mehr"], len(book), TalkSettings.load().language) == (["Bitte Musik"], 4, "de")
