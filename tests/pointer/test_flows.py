import time
from pathlib import Path

from helpers import looking_at, tick_of

from gazeline import Profile
from gazeline.interact import keeper
from gazeline.interact.flow import Moment, Runner
from gazeline.interact.view import Text, View

PROFILE = Path(__file__).parents[1] / "fixtures/version-1.profile"


def typing():
    """Gives up after ten seconds."""
    moment, text = (yield View()), ""
    start_s = moment.time_s
    while moment.time_s - start_s < 10:
        text += moment.typed
        moment = yield View(Text(text))
    return text


def at(time_s, typed=""):
    return Moment(time_s=time_s, tick=tick_of(looking_at(time_s, None)), typed=typed)


def test_a_suspended_flow_keeps_its_half_typed_sentence_and_its_patience():
    runner = Runner(typing())
    runner.step(at(0, "I would "))
    runner.suspend()
    assert runner.step(at(3600, "like")) == View(Text("I would like"))
    runner.step(at(3609))
    assert not runner.is_finished
    runner.step(at(3610))
    assert (runner.is_finished, runner.result) == (True, "I would like")


def test_learned_looks_are_saved_after_a_delay_and_at_the_end(monkeypatch):
    path, profile = Path("me.profile"), Profile.load(PROFILE)
    keep = keeper.Keeper(path)
    keep(profile, False)
    assert not path.exists()
    keep.close()
    assert len(Profile.load(path).looks) == 6
    monkeypatch.setattr(keeper, "SAVE_AFTER_S", 0.05)
    keep(profile.with_look(profile.looks[0]), False)
    while len(Profile.load(path).looks) != 7:
        time.sleep(0.05)
