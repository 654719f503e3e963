"""The same doubts keep a gaze out of every export, report and dwell."""

import gzip
import json
from pathlib import Path

import pytest
from helpers import SETUP, looking_at, rows, write

from gazeline import Setup
from gazeline.movements.events import find_events
from gazeline.personal.quality import Quality
from gazeline.recording.provenance import Provenance, recording_to

LEFT, RIGHT = (300, 400), (1000, 400)
AREAS = "name,x_px,y_px,width_px,height_px\nleft,0,0,640,800\nright,640,0,640,800\n"


def record(samples):
    known = Provenance(setup=Setup.load(write("setup.toml", SETUP)), calibration=Quality(12, 1.9))
    with recording_to(Path("gaze.csv"), known) as writer:
        for sample in samples:
            writer.write(sample)
    return "gaze.csv"


def shares(gazeline, *options):
    said = gazeline("report", "gaze.csv", "--areas", write("a.csv", AREAS), "--force", *options).err
    page = Path("report.html").read_text()
    cells = [page.split(f"<td>{name}</td>")[1].split("</td>")[1] for name in ("left", "right")]
    return [cell.removeprefix("<td>") for cell in cells], page, said


@pytest.mark.parametrize(
    ("doubt", "reason"), [({"person": 1}, "another person"), ({"confidence": 0.1}, "unclear eyes")]
)
def test_a_doubtful_gaze_is_left_out_and_reported(gazeline, doubt, reason):
    samples = [looking_at(n / 30, LEFT) for n in range(30)]
    samples += [looking_at(n / 30, RIGHT, **doubt) for n in range(30, 90)]
    record(samples)
    found, page, said = shares(gazeline)
    assert found == ["100.0%", "0.0%"]
    assert f"60 with {reason}" in page
    assert f"60 with {reason}" in said
    assert [event.screen_px for event in find_events(samples)] == [LEFT]
    for form, name in (("events", "events.csv"), ("openface", "of.csv"), ("bids", "bids")):
        assert reason in gazeline("export", "gaze.csv", "--to", form, "-o", name).err
    assert [row["x_px"] for row in rows("events.csv")] == ["300.0"]
    assert [row["success"] for row in rows("of.csv")] == ["1"] * 30 + ["0"] * 60
    table = gzip.decompress(next(Path("bids").rglob("*_physio.tsv.gz")).read_bytes()).decode()
    assert [line.split("\t")[1] for line in table.splitlines()] == ["300.000"] * 30 + ["n/a"] * 60


def test_in_a_recording_of_everyone_each_person_can_be_chosen(gazeline):
    both = [(looking_at(n / 30, LEFT), looking_at(n / 30, RIGHT, person=1)) for n in range(30)]
    record(sample for frame in both for sample in frame)
    assert shares(gazeline)[0] == ["100.0%", "0.0%"]
    assert shares(gazeline, "--person", 1)[0] == ["0.0%", "100.0%"]
    nobody = "export", "gaze.csv", "--to", "openface", "-o", "of.csv", "--person", 5
    gazeline(*nobody, fails_with="--person chooses among 0, 1")
    assert not Path("of.csv").exists()
    assert ["1.9°" in shares(gazeline, "--person", n)[1] for n in (0, 1)] == [True, False]
    gazeline("export", "gaze.csv", "--to", "bids", "-o", "bids")
    sidecar = json.loads(next(Path("bids").rglob("*_physio.json")).read_text())
    assert sidecar["SamplingFrequency"] == pytest.approx(30, abs=0.01)


def test_a_table_without_person_or_confidence_is_the_users(gazeline):
    lines = [f"{n},{n / 30:.4f},ok,300,400\n" for n in range(30)]
    write("gaze.csv", "frame,time_s,status,screen_x_px,screen_y_px\n" + "".join(lines))
    assert shares(gazeline)[0] == ["100.0%", "0.0%"]


def test_a_few_unclear_frames_do_not_split_a_fixation():
    samples = [looking_at(n / 30, LEFT, confidence=0.1 if n in (9, 10) else 0.8) for n in range(30)]
    assert [event.kind for event in find_events(samples)] == ["fixation"]
