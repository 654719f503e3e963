import json
import struct
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from helpers import SETUP, listener, looking_at, rows, spreadsheet_forms, tick_of, write
from hypothesis import given
from hypothesis import strategies as st
from people import TWIN

from gazeline import Profile, Setup, Tracker
from gazeline.geometry.scene import SceneFile
from gazeline.movements.attention import Attention
from gazeline.recording.one_person import OnePerson
from gazeline.recording.provenance import Provenance, read_provenance
from gazeline.recording.recorded import Recording
from gazeline.serve.hub import Hub
from gazeline.serve.recorder import DwellPrinter, ProfileSaver, Recorder
from gazeline.serve.udp import OpenTrack
from gazeline.sources.live import Outage

HERE = (640, 0)
BALL = '[[sphere]]\nname = "ball"\ncentre_mm = [{}, 0, 0]\nradius_mm = 30\n'


def recording_hub(**options):
    hub = Hub(Tracker(write("setup.toml", SETUP), **options))
    hub.add(Recorder(Path("gaze.csv"), Provenance.of(hub.tracker, "0")))
    return closing(hub)


@pytest.fixture
def marked():
    """From 100 s on the clock: five frames a second, and then an outage of five seconds."""
    with recording_hub() as hub:
        hub.mark("before", 99.5)
        hub.step(tick_of(looking_at(100, HERE)))
        hub.mark("one", 100.05)
        hub.mark("=two, a\rline", 100.15)
        hub.run([tick_of(looking_at(100.2, HERE)), Outage("Gone.")])
        hub.mark("in the dark", 100.3)
        assert rows("gaze.markers.csv")[-1]["marker"] == "in the dark"
        hub.run([tick_of(looking_at(105.2 + n / 5, HERE)) for n in range(3)])
        hub.mark("last", 105.7)
    return [-0.5, 0.05, 0.15, 0.3, 5.7]


def test_each_marker_keeps_its_own_time_and_row(marked):
    found = rows("gaze.markers.csv")
    assert [float(row["time_s"]) for row in found] == pytest.approx(marked)
    assert found[2]["marker"] == "'=two, a\rline"
    cells = [row["marker"] for row in rows("gaze.csv")]
    assert cells == ["before", "one | =two, a\rline", "in the dark", "", ""]


def test_bids_has_a_row_for_each_marker_however_their_file_was_saved(gazeline, marked):
    def onsets():
        gazeline("export", "gaze.csv", "--to", "bids", "-o", "bids", "--force")
        lines = next(Path("bids").rglob("*_events.tsv")).read_text().splitlines()[1:]
        return [float(line.split()[0]) for line in lines if "recording" not in line]

    assert onsets() == pytest.approx(marked)
    text = "time_s,marker\n" + "".join(f"{time_s},go\n" for time_s in marked)
    for saved in spreadsheet_forms(text).values():
        write("gaze.markers.csv", saved)
        assert onsets() == pytest.approx(marked)


def test_a_recording_that_an_error_ends_is_not_complete(marked):
    assert read_provenance(Path("gaze.csv")).complete
    with pytest.raises(OSError), recording_hub():
        raise OSError
    assert not read_provenance(Path("gaze.csv")).complete


def test_markers_are_kept_if_no_frame_ever_came():
    with recording_hub() as hub:
        hub.mark("alone")
    assert [row["marker"] for row in rows("gaze.markers.csv")] == ["alone"]


def test_a_recording_does_not_inherit_the_markers_of_the_one_it_replaces(gazeline, data, marked):
    video = data / "videos/one-face.mp4"
    Path("gaze.csv").rename("moved.csv")
    gazeline("serve", "--source", video, "--record", "gaze.csv", fails_with="markers.csv already")
    Path("moved.csv").rename("gaze.csv")
    gazeline("track", video, "-o", "gaze.csv", "--force")
    assert not Path("gaze.markers.csv").exists()


def test_a_live_recording_has_whole_blinks():
    points = [(HERE, False), ((640, 300), True), (None, False), (HERE, False)]
    with recording_hub() as hub:
        hub.run(
            tick_of(looking_at(n / 30, point, lids_moving=is_falling))
            for n, (point, is_falling) in enumerate(points)
        )
    assert [row["status"] for row in rows("gaze.csv")] == ["ok", "eyes_closed", "eyes_closed", "ok"]


def test_opentrack_gets_only_the_users_head():
    with listener() as opentrack, closing(Hub(Tracker())) as hub:
        hub.add(OpenTrack(*opentrack.getsockname(), []))
        hub.step(tick_of(looking_at(0, HERE, person=1, origin_mm=(0, 0, 900))))
        hub.step(tick_of(looking_at(0, None)))
        assert struct.unpack("<6d", opentrack.recv(99))[2] == 50


@pytest.mark.parametrize(("people", "named"), [("user", [0]), ("all", [0, 3])])
def test_dwells_name_the_person_and_follow_a_moved_object(capsys, people, named):
    scene = write("room.toml", BALL.format(900))
    hub = Hub(Tracker(people=people), Attention(SceneFile(scene), 0.5, people))
    hub.add(DwellPrinter())

    def a_second(start_s):
        time.sleep(0.15)
        for time_s in start_s + np.arange(30) / 30:
            hub.step(tick_of(looking_at(time_s, HERE), looking_at(time_s, HERE, person=3)))
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    assert a_second(0) == []
    write(scene, "[[sphere]]\nname = ")
    assert a_second(1) == []
    write(scene, BALL.format(0))
    assert [(event["dwell"], event["person"]) for event in a_second(2)] == [
        ("ball", n) for n in named
    ]


def calibrate(hub, who, frames):
    hub.calibration.begin()
    for n, frame in enumerate(frames):
        hub.calibration.show(tuple(who.targets_px[frame]), n + 0.15, n + 1)
        for time_s in n + np.arange(6) / 10:
            hub.step(hub.tracker.observe(who.image(frame), time_s))
    outcome = hub.calibration.finish()
    hub.step(hub.tracker.observe(who.image(frames[0]), 99))
    return outcome


def test_calibrating_by_commands_uses_todays_geometry_and_is_saved(p00, profile, sitting):
    camera = "[camera]\nsize_px = [1280, 720]\nmatrix = [[995, 0, 640], [0, 995, 360], [0, 0, 1]]\n"
    today = Setup.load(write("today.toml", SETUP + camera))
    with closing(Hub(Tracker(today, profile, TWIN))) as hub:
        hub.add(ProfileSaver(Path("new.profile")))
        hub.add(Recorder(Path("gaze.csv"), Provenance.of(hub.tracker, "0")))
        assert hub.tracker.setup.camera != today.camera
        outcome = calibrate(hub, p00, sitting[0])
    assert outcome.error_px < 120
    assert hub.tracker.setup == Profile.load("new.profile").setup == today
    assert read_provenance(Path("gaze.csv")).setup == today


def test_the_next_participant_becomes_the_user_by_calibrating(p01, profile):
    hub, frames = Hub(Tracker(profile=profile, model=TWIN)), p01.on_grid(p01.long_days()[0])
    assert hub.tracker.process(p01.image(frames[0]), -1).person == 1
    calibrate(hub, p01, frames)
    assert hub.tracker.process(p01.image(frames[3]), 100).person == 0


def test_a_cancelled_calibration_brings_the_profile_back(p00, profile):
    hub = Hub(Tracker(profile=profile, model=TWIN))
    for command, expected in ((hub.calibration.begin, None), (hub.calibration.cancel, profile)):
        command()
        hub.step(hub.tracker.observe(p00.image(0), 0))
        assert hub.tracker.profile is expected


@given(
    st.lists(
        st.text(
            st.sampled_from("a1-=+@' \t\r\n\",;|é\0") | st.characters(codec="utf-8"), min_size=1
        )
    )
)
def test_any_markers_text_comes_back_unchanged(texts):
    with recording_hub() as hub:
        for n, text in enumerate(texts):
            hub.mark(text, n)
            hub.step(tick_of(looking_at(n, HERE)))
        hub.step(tick_of(looking_at(len(texts), HERE)))
    recording = Recording.of(OnePerson(Path("gaze.csv")))
    assert [marker.text for marker in recording.markers] == texts
    assert len(recording.times_s) == len(texts) + 1
