"""Talk's pages, with a user who has lifelike habits and made-up errors."""

import stat
import sys
import tempfile
import time
from dataclasses import replace
from itertools import count
from pathlib import Path

import pytest
from helpers import looking_at, tick_of, write
from made_up_user import MadeUpRig
from replay import SLOW
from talk_rig import calls, start_talk, typing
from typing_errands import Writer

from gazeline import GazelineError
from gazeline.core.files import data_folder
from gazeline.interact.flow import Hands
from gazeline.interact.view import Banner, Button, Caption, Tab
from gazeline.sources.live import Outage
from gazeline.talk import phrases
from gazeline.talk.conductor import step_with_call, talk_action
from gazeline.talk.memory import Memory, history_path
from gazeline.talk.settings import TalkSettings


class Talking(MadeUpRig):
    def __init__(self, scatter_mm=8, **options):
        super().__init__(scatter_mm, **options)
        self.restart()

    def restart(self):
        self.talk = start_talk(self)
        self.said, self.sent = self.talk.outlets.voice.events, self.talk.outlets.typist.events
        self.sounded = self.talk.outlets.alarm.events
        self.step()

    def pick(self, *keys):
        """Each in turn, on whichever page it is."""
        for key in keys:

            def is_about_to(view, key=key):
                return any(b.key == key and b.progress > 0.94 for b in view.all(Button))

            assert self.run(self.user.until(is_about_to, key)) < 60
            self.wait(0.4)
        return self

    def write_until(self, message, is_done):
        errand = Writer(self.user).write(message)
        next(errand)
        while not is_done():
            errand.send(self.view)
            self.step()
            assert self.eyes.time_s < 600

    def hand(self, point):
        self.view = step_with_call(
            self.controller, self.talk, self.tick(), False, Hands(clicked=point)
        )

    def stored(self):
        self.talk.memory.flush()
        return "".join(path.read_text() for path in data_folder().glob("*"))


def test_yes_takes_one_look_and_a_phrase_two():
    rig = Talking()
    rig.wait(0.5)
    rig.eyes.jump_to((160, 90))
    rig.wait(3)
    for point in ((160, 710), (160, 90)):
        rig.eyes.jump_to(point)
        rig.wait(2.2)
    assert rig.said == ["Yes", "I would like some water."]


@pytest.mark.parametrize(("scatter_mm", "count"), [(15, 6), (25, 4), (40, 2)])
def test_the_number_of_buttons_follows_the_error(scatter_mm, count):
    rig = Talking(scatter_mm)
    assert len(rig.view.all(Button)) == count
    assert rig.pick("no").said[-1:] == ["No"]


@pytest.mark.parametrize("options", [{}, {"scatter_mm": 26}, {"habits": SLOW, "dwell_s": 2.2}])
def test_messages_come_out_right(options):
    rig = Talking(**{"scatter_mm": 15, "rate_hz": 15} | options)
    messages = ["I need my medicine", "No, thank you", "Call Zofija at 7", "I'd like a café"]
    result = typing(rig, rig.talk, messages)
    assert (result["character_error_rate"], result["false_calls"]) == (0, 0)
    assert rig.said[-1] == "I'd like a café"


def test_a_spelled_word_is_known_from_then_on():
    rig = Talking()
    first = typing(rig, rig.talk, ["ask Zofijka"])["wpm"]
    rig.talk.close()
    rig.restart()
    assert typing(rig, rig.talk, ["tell Zofijka"])["wpm"] > 3 * first


def test_typing_removes_an_offset():
    rig = Talking()
    rig.eyes.habits, rig.eyes.offset_mm = replace(rig.eyes.habits, drift_mm=0), (-14, 0)
    typing(rig, rig.talk, ["please pass the water", "I would like to go outside"] * 2)
    assert rig.stage.drift.shift_mm((0, 0.5))[0] == pytest.approx(14, abs=5)


def test_resting_on_the_sentence_types_nothing():
    rig = Talking().pick("keyboard")
    for _ in range(30):
        rig.eyes.jump_to((rig.eyes.rng.uniform(100, 1180), 328))
        rig.wait(2)
    assert (rig.talk.draft.text, rig.said) == ("", [])


def test_one_look_undoes_a_word_and_brings_back_what_was_spoken():
    rig = Talking()
    typing(rig, rig.talk, ["I am cold"])
    for expected in ("I am cold", "I am"):
        for point in ((640, 328), (130, 70)):
            rig.eyes.jump_to(point)
            rig.wait(1.5)
        assert rig.talk.draft.text == expected


@pytest.mark.parametrize("trouble", ["face", "pause", "crash"])
def test_the_sentence_survives(trouble):
    rig = Talking().pick("keyboard")
    rig.write_until("I am very cold", lambda: rig.talk.draft.text == "I am very")
    if trouble == "face":
        for _ in range(60):
            rig.eyes.time_s += 1
            rig.conduct(tick_of(looking_at(rig.eyes.time_s, None, status="no_face", person=None)))
    elif trouble == "pause":
        rig.controller.command("pause")
    else:
        rig.talk.memory.flush()  # a matter of milliseconds
        rig.restart()
    rig.run(rig.user.until(lambda view: len(view.things) > 20, "keyboard", "resume"))
    assert rig.view.find(Caption).title == "I am very"


def test_the_history_is_private_and_can_be_erased(gazeline, monkeypatch):
    rig = Talking()
    typing(rig, rig.talk, ["my secret plan"])
    assert "secret" in rig.stored()
    assert stat.S_IMODE(history_path().stat().st_mode) == 0o600
    rig.controller.command("resume")
    rig.pick("erase", "yes")
    assert (rig.stored(), rig.talk.draft.recent(5)) == ("", [])
    typing(rig, rig.talk, ["my secret plan"])
    rig.talk.close()
    monkeypatch.setattr(tempfile, "tempdir", str(Path.cwd()))
    left_by_a_crash = write("gazeline-speech-1/sentence.wav", "sound")
    gazeline("talk", "--erase")
    assert (rig.stored(), left_by_a_crash.exists()) == ("", False)


@pytest.mark.parametrize("content", ["{", '{"format_version": 2, "draft": ["mine"]}'])
def test_a_history_that_cannot_be_read_is_kept_aside(content):
    write(history_path(), content)
    assert Memory().history.draft == ()
    assert [path.read_text() for path in data_folder().iterdir()] == [content]


def test_private_mode_keeps_shows_and_speaks_nothing():
    rig, shown = Talking().pick("private"), set()
    for sign, place in {"q": (64, 530), "m": (1190, 745)}.items():
        rig.eyes.jump_to(place)
        rig.wait(1)
        rig.pick(f"sign {sign}")
        shown |= {rig.view.find(Caption).title}
    rig.eyes.jump_to((1150, 70))
    rig.wait(1.5)
    rig.eyes.jump_to((640, 400))
    rig.wait(11)  # with no answer, it is still there
    rig.pick("done", "yes").wait(3)
    assert (rig.sent, rig.said, rig.stored()) == (["qm"], [], "")
    assert shown == {"Private: •_", "Private: ••_"}


def test_a_sentence_that_could_not_be_sent_stays():
    rig = Talking().pick("keyboard")
    rig.write_until("hello there", lambda: rig.talk.draft.text == "Hello")
    rig.talk.outlets.typist.trouble = "Not allowed."
    rig.pick("send")
    assert (rig.view.find(Banner).text, rig.talk.draft.text) == ("Not allowed.", "Hello")
    rig.talk.outlets.typist.trouble = None
    rig.pick("send").wait(2)
    assert (rig.sent[-1], rig.talk.draft.text) == ("Hello ", "")
    assert rig.pick("keys", "enter").sent[-1] == "enter"


def test_without_a_voice_the_sentence_is_large_and_it_says_what_to_install():
    rig = Talking()
    rig.talk.outlets.voice.trouble = "Install this."
    rig.pick("yes").wait(3)
    assert (rig.view.find(Caption).is_large, rig.view.find(Banner).text) == (True, "Install this.")


def test_the_pointers_menu_leads_to_talk_and_back():
    rig = MadeUpRig(8)
    talk = start_talk(rig, is_alone=False)
    rig.controller.actions["talk"] = talk_action(rig.controller, talk)
    rig.run(rig.user.until(lambda view: talk.outlets.voice.events, "yes", "talk", "menu"))
    assert rig.run(rig.user.until(lambda view: view.find(Tab), "close")) < 60
    assert (talk.outlets.voice.events, rig.desk.events) == (["Yes"], [])


def test_the_call_sounds_with_the_gaze_far_off_and_while_paused():
    rig = Talking(15)
    assert max(calls(rig, rig.talk, 20)) < 10


@pytest.mark.parametrize("who", [0, 1], ids=["the user", "unrecognised"])
@pytest.mark.parametrize("ends", [((0, 400), (1280, 400)), ((640, 0), (640, 800))])
def test_swings_either_way_call_and_the_call_outlasts_the_camera(who, ends, monkeypatch):
    rig = Talking()
    for frame in range(120):
        rig.conduct(tick_of(looking_at(frame / 30, ends[frame // 12 % 2], person=who)))
    for second in range(4, 3600, 5):
        monkeypatch.setattr(time, "perf_counter", lambda: second)  # noqa: B023
        rig.conduct(Outage("Camera 0 stopped."))
    assert (rig.sounded, rig.said[0]) == (["start"], "Please come. I need help.")


@pytest.mark.parametrize("doing", ["reading", "looking_around"])
def test_an_hour_of_looking_does_not_even_start_the_countdown(doing):
    rig, begun = MadeUpRig(22, rate_hz=10), []
    start_talk(rig, is_alone=False).call.begin = lambda: begun.append(rig.eyes.time_s)
    rig.wander(getattr(rig.user, doing)(), 3600)
    assert begun == []


def test_flickering_tracking_is_no_call():
    rig = Talking()
    for frame in range(300):
        rig.conduct(tick_of(looking_at(frame / 30, (1280 if frame % 8 == 0 else 0, 400))))
    assert not rig.talk.call.wants_every_frame


@pytest.mark.parametrize(
    ("looks", "sounded"),
    [([(640, 40), (640, 760)], []), ([(640, 40)], ["start"]), ([(640, 760)], ["start"])],
)
def test_only_two_looks_cancel_the_countdown(looks, sounded):
    rig = Talking().pick("call")
    for point in looks:
        rig.eyes.jump_to(point)
        rig.wait(1)
    rig.eyes.jump_to((640, 400)) if not sounded else None
    rig.wait(5)
    assert rig.sounded == sounded


@pytest.mark.parametrize("by", ["hand", "gaze"])
def test_the_call_runs_the_command_with_no_shell_and_goes_on_until_it_is_ended(by, gazeline):
    script = write("ring me.py", "import sys; open('rung', 'w').write(sys.argv[1])")
    gazeline("talk", "--call-command", f'{sys.executable} "{script}" $HOME;C:\\bell')
    rig = Talking().pick("call")
    rig.wait(5)
    rig.wander(rig.user.looking_around(), 300)
    rig.hand((5, 5))
    assert rig.talk.call.is_sounding
    if by == "hand":
        rig.hand(rig.view.find(Button).box.centre)
    else:
        rig.run(rig.user.until(lambda view: not rig.talk.call.is_sounding, "close"))
    assert rig.sounded == ["start", "stop"]
    while not (Path("rung").exists() and Path("rung").read_text()):
        time.sleep(0.05)
    assert Path("rung").read_text() == "$HOME;C:\\bell"


def test_only_a_click_on_its_button_cancels_the_countdown():
    rig = Talking().pick("call")
    rig.wait(0.5)
    rig.hand((5, 5))
    assert rig.talk.call.is_under_way
    rig.hand(next(one for one in rig.view.all(Button) if one.key == "end").box.centre)
    assert not rig.talk.call.is_under_way and not rig.sounded


@pytest.mark.parametrize("after_s", [1, 5], ids=["counting down", "sounding"])
def test_a_call_goes_on_after_a_crash_and_a_missing_command_does_not_stop_it(after_s):
    TalkSettings(call_command=("gone",)).save()
    rig = Talking().pick("call")
    rig.wait(after_s)
    rig.talk.close()  # as when an exception unwinds
    rig.restart()
    rig.wait(5)
    assert rig.talk.call.is_sounding
    assert bool(rig.view.find(Banner)) == (after_s == 1)  # the command is tried once in all
    rig.talk.call.end()
    rig.restart()
    assert not rig.talk.call.is_under_way


def test_a_finger_works_the_pages_and_the_keys_with_no_camera(monkeypatch):
    rig, clock = Talking(), count()
    monkeypatch.setattr(time, "perf_counter", lambda: next(clock) / 4)

    def touch(label):
        for _ in range(10):
            rig.view = rig.conduct(Outage("Camera 0 stopped."))
        (button, *_) = [button for button in rig.view.all(Button) if button.label == label]
        hands = Hands(clicked=button.box.centre)
        step_with_call(rig.controller, rig.talk, Outage("Camera 0 stopped."), False, hands)

    for label in ("Yes", "Keyboard", *"water", "Water", "Speak"):
        touch(label)
    assert rig.said == ["Yes", "Water"]


def test_a_faulty_file_of_settings_is_named_and_costs_no_voice():
    write(TalkSettings.path(), '{"rate_wpm": 60}')
    rig = Talking()
    assert "rate_wpm" in rig.view.find(Caption).text
    assert rig.pick("yes").said == ["Yes"]


def test_a_name_keeps_its_capital_and_an_undone_word_is_forgotten():
    draft = Talking().talk.draft
    for word in ("Rose", "Mispeled"):
        draft.add_spelled(word)
    draft.undo()
    chances = dict(zip(draft.language.words, draft.chances(), strict=True))
    assert chances["Rose"] > chances["rose"] > chances["Mispeled"] == 0
    assert draft.memory.history.words == ("Rose",)


@pytest.mark.parametrize(
    "text",
    [
        "[Café]\nTea, please\n<b>Milk</b>\n",
        "\ufeff# mine\r\n\r\n[ Café ]:\r\n- Tea,  please \r\n\t<b>Milk</b>\r\n\r\n[Empty]",
        "[Cafe\u0301]\rTea, please\r[CAFÉ]\r• <b>Milk</b>",
    ],
)
def test_phrases_as_people_type_them(text):
    write(phrases.own_path(), text)
    assert phrases.load("en") == {"Café": ["Tea, please", "<b>Milk</b>"]}


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_phrases_that_cannot_be_read_are_named_and_the_usual_ones_serve(encoding):
    write(phrases.own_path(), "").write_bytes("[Café]\nTea".encode(encoding))
    with pytest.raises(GazelineError, match="UTF-8"):
        phrases.load("en")
    rig = Talking()
    assert "UTF-8" in rig.view.find(Caption).text
    assert "Needs" in [button.label for button in rig.view.all(Button)]


def test_another_language_has_its_own_words_and_phrases(gazeline):
    gazeline("talk", "--language", "fr")
    rig = Talking().pick("yes")
    typing(rig, rig.talk, ["je suis fatigué"])
    assert rig.said == ["Je suis fatigué"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--call-command", "no-such-program now"], "no program no-such-program"),
        (["--call-command", 'echo "open'], "not closed"),
        (["--quiet"], "not running"),
    ],
)
def test_a_bad_flag_is_named_and_changes_nothing(gazeline, flags, message):
    gazeline("talk", *flags, fails_with=message)
    assert not TalkSettings.path().exists()
