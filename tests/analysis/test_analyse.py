from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import pytest
from helpers import rows, spreadsheet_forms, write
from hypothesis import given
from hypothesis import strategies as st

from gazeline.analysis.areas import Area
from gazeline.analysis.measures import Gaze, measure

LEFT, RIGHT, LOW = (300, 200), (1000, 200), (300, 700)
LOOKS = [(10, LEFT), (5, RIGHT), (3, None), (7, LEFT), (5, LOW), (10, RIGHT), (20, None)]
TRIALS = """participant,trial,start_s,end_s,stimulus,load
p1,1,0.5,2.5,cat.png,0.5
p1,2,2.5,4,dog.png,1.5
p1,3,4,6,cat.png,0.5
"""
AREAS = "name,x_px,y_px,width_px,height_px\nleft,0,0,640,400\nright,640,0,640,400\n"
TABLES = ["trial_areas.csv", "fixations.csv", "timecourse.csv", "quality.csv"]


@pytest.fixture
def analyse(gazeline, record):
    record("p1", LOOKS)
    for name in ("cat.png", "dog.png"):
        cv2.imwrite(name, np.full((80, 128, 3), 200, np.uint8))

    def run(*more, trials=TRIALS, areas=AREAS, fails_with=None):
        words = ["--areas", write("areas.csv", areas), "-o", "out", "--force"]
        words += ["--trials", write("trials.csv", trials)] if trials else []
        return gazeline("analyse", "p1.csv", *more, *words, fails_with=fails_with).err

    return run


def cells(name, *columns):
    return [tuple(row[column] for column in columns) for row in rows(f"out/{name}")]


def test_the_tables_against_figures_worked_out_by_hand(analyse):
    analyse("--bin-ms", 800)
    assert Path("out/trial_areas.csv").read_text().splitlines() == [
        "participant,trial,area,dwell_s,first_fixation_s,visits,fixations,share,stimulus,load",
        "p1,1,left,1.2,0.0,2,2,0.7059,cat.png,0.5",
        "p1,1,right,0.5,0.5,1,1,0.2941,cat.png,0.5",
        "p1,2,left,0.0,,0,0,0.0,dog.png,1.5",
        "p1,2,right,1.0,0.5,1,1,0.6667,dog.png,1.5",
    ]
    assert cells("quality.csv", "valid", "excluded") == [
        ("0.85", ""),
        ("1.0", ""),
        ("0.0", "no valid gaze"),
    ]
    assert cells("timecourse.csv", "area", "time_s", "dwell_s", "valid_s", "share")[:3] == [
        ("left", "0.0", "0.5", "0.8", "0.625"),
        ("left", "0.8", "0.3", "0.5", "0.6"),
        ("left", "1.6", "0.4", "0.4", "1.0"),
    ]
    assert cells("fixations.csv", "start_s", "duration_s", "x_px", "area")[:4] == [
        ("0.0", "0.4", "300.0", "left"),
        ("0.5", "0.4", "1000.0", "right"),
        ("1.3", "0.6", "300.0", "left"),
        ("0.0", "0.4", "300.0", ""),
    ]
    assert pd.read_csv("out/trial_areas.csv").groupby("area").dwell_s.sum()["right"] == 1.5
    page = Path("out/report.html").read_text()
    assert all(text in page for text in ("<h3>cat.png", "<h3>dog.png", "load: 0.5", "load: 1.5"))


@given(
    st.lists(st.tuples(st.integers(1, 60), st.integers(0, 30), st.sampled_from([5, 15, np.nan]))),
    st.tuples(st.integers(-50, 300), st.integers(1, 900), st.integers(7, 200)),
    st.lists(st.tuples(st.integers(0, 400), st.integers(1, 400)), min_size=1, max_size=3),
)
def test_dwell_and_bins_match_counting_every_millisecond(samples, trial, windows):
    samples = [(500, 0, 5), *samples]
    (start, length, width), starts, each_ms = trial, [], []
    for lasts, gap, x in samples:
        starts.append(len(each_ms))
        each_ms += [x] * lasts + [np.nan] * gap
    lasts, _, xs = np.array(samples).T
    starts = np.array(starts)
    whole = Gaze(
        starts_s=starts / 1000,
        ends_s=(starts + lasts) / 1000,
        points=np.c_[xs, xs],
        fixations=np.zeros((0, 4)),
    )
    own = [
        Area(name="a", box=(0, 0, 10, 10), start_s=a / 1000, end_s=(a + b) / 1000)
        for a, b in windows
    ]
    gaze = whole.between(start / 1000, (start + length) / 1000)
    if not len(gaze.points):
        return
    found = measure(gaze, length / 1000, {"a": own}, None, width / 1000)
    dwell, valid = np.zeros((2, -(-length // width))), 0
    for ms in range(length):
        x = each_ms[start + ms] if 0 <= start + ms < len(each_ms) else np.nan
        valid += x == x
        if any(a <= ms < a + b for a, b in windows):
            dwell[:, ms // width] += x == 5, x == x
    looks = found.looks["a"]
    assert np.array([looks.dwell_s, looks.valid_s]) == pytest.approx(dwell / 1000, abs=1e-9)
    assert found.valid == pytest.approx(valid / length)


def test_frames_that_never_came_are_not_valid_and_latency_shifts_the_gaze(analyse, record):
    record("p1", [(10, LEFT), (10, "dropped"), (20, RIGHT)])
    analyse("--latency-ms", 200, trials="participant,trial,start_s,end_s\np1,a,0,3\n")
    assert cells("trial_areas.csv", "dwell_s", "first_fixation_s") == [
        ("0.8", "0.0"),
        ("1.2", "1.8"),
    ]
    assert cells("quality.csv", "valid") == [("0.6667",)]


def test_markers_cut_the_same_trials_and_a_table_may_add_their_conditions(analyse):
    analyse()
    clean = [Path("out", name).read_text() for name in TABLES]
    marks = "0.5,trial 1 start stimulus=cat.png\n2.5,Trial_2_START stimulus=dog.png\n"
    write("p1.markers.csv", f"time_s,marker\n0,hello\n{marks}4,trial 3 start stimulus=cat.png\n")
    analyse("p1.markers.csv", trials="participant,trial,load\nP1,1,0.5\nP1,2,1.5\nP1,3,0.5\n")
    assert [Path("out", name).read_text() for name in TABLES] == clean
    analyse(trials=None)
    assert cells("quality.csv", "trial", "length_s") == [("1", "2.0"), ("2", "1.5"), ("3", "2.0")]


def test_markers_that_are_missing_or_nearly_right_never_stretch_a_trial(analyse):
    marks = [
        '0,"trial 1 start, load=low, side=left"',
        "1,trial 1 stop correct",
        "1.5,trial 01 end",
        "2,trial 2 start",
        "2.5,end of trial 2",
    ]
    write("p1.markers.csv", "\n".join(["time_s,marker", *marks]))
    assert "'end of trial 2'" in analyse(
        trials="participant,trial,response_time\np1,1,4\np1,2,\np1,3,"
    )
    assert cells("quality.csv", "length_s", "load", "excluded") == [
        ("1.0", "low", ""),
        ("", "", "no marker ends it, as others do"),
        ("", "", "no marker starts it"),
    ]


def test_areas_go_by_trial_stimulus_condition_and_time_in_pixels_or_fractions(analyse):
    areas = """name,x,y,width,height,trial,stimulus,load,start_s,end_s
a,0,0,0.5,0.5,01,,,,
b,640,0,640,400,,DOG.png,,,
c,0,0,1,1,,,1.5,0.25,1
moving,0,0,0.5,0.5,1,,,0,0.3
moving,0.5,0,0.5,0.5,1,,,0.3,0.7
typo,0,0,1,1,,cta.png,,,
"""
    assert "typo (stimulus cta.png)" in analyse(areas=areas)
    assert cells("trial_areas.csv", "trial", "area", "dwell_s", "first_fixation_s") == [
        ("1", "a", "1.2", "0.0"),
        ("1", "moving", "0.5", "0.0"),
        ("2", "b", "1.0", "0.5"),
        ("2", "c", "0.75", "0.25"),
    ]


def test_exclusions_give_their_reasons(analyse, record):
    record("p2", LOOKS, error_deg=4), record("p3", LOOKS, error_deg=None)
    trials = TRIALS + "p2,1,0,1,cat.png,1\np3,1,0,1,cat.png,1\np1,4,90,91,cat.png,1\n"
    said = analyse("p2.csv", "p3.csv", "--min-valid", 0.9, "--max-error-deg", 3, trials=trials)
    assert [reason for (reason,) in cells("quality.csv", "excluded")] == [
        "valid gaze in 85%, under 90%",
        "",
        "no valid gaze",
        "the recording has no frames in this trial",
        "error of 4.00 degrees, over 3",
        "the error is unknown",
    ]
    assert set(cells("trial_areas.csv", "participant", "trial")) == {("p1", "2")}
    assert "trial 4 has no frames" in said


def test_an_area_too_small_for_the_error_is_warned_of(analyse):
    """1.5° is 58 pixels here."""
    said = analyse(areas=AREAS + "word,0,0,300,110\nline,0,0,300,125\nfar,1400,0,200,200\n")
    assert "off the 1280x800 screen: far." in said
    assert "across: word (p1)." in said
    assert "across: word (p1)." in Path("out/report.html").read_text()


def test_spreadsheets_copies_give_the_same_tables(analyse):
    areas = "name,x,y,width,height,load\nleft,0,0,0.5,0.5,0.5\nright,0.5,0,0.5,0.5,1.5\n"
    analyse(areas=areas)
    clean = [Path("out", name).read_text() for name in TABLES]
    for (form, trials), saved in zip(
        spreadsheet_forms(TRIALS).items(), spreadsheet_forms(areas).values(), strict=True
    ):
        analyse(trials=trials, areas=saved)
        assert [Path("out", name).read_text() for name in TABLES] == clean, form


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("p1,2,2.5", "p1,2,2.4", "trials 1 and 2 overlap"),
        ("p1,2,2.5,4", "p1,2,2.5,2.5", "trial 2 is empty"),
        ("p1,2,", "p1,01,", "comes twice"),
        ("p1,", "p9,", "No participant of trials.csv (p9)"),
        ("stimulus", "stimlus", "stimlus. Is stimulus meant?"),
        ("start_s", "strat_s", "strat_s. Is start_s meant?"),
        ("start_s,end_s", "onset,offset", "give times as start_s and end_s"),
        ("participant", "particpant", "no participant column, but particpant"),
        ("p1,2,2.5", ",2,2.5", "line 3: participant has no value"),
    ],
)
def test_a_fault_in_the_trials_is_named(analyse, old, new, message):
    analyse(trials=TRIALS.replace(old, new), fails_with=message)
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("trail\na,0,0,900,9,2", "Is trial meant?"),
        ("condition\na,0,0,900,9,2", "by their condition"),
        ("image\na,0,0,900,9,cat.png", "image seems to say which trials"),
        ("group\na,0,0,900,9,x\na,0,9,900,9,y", "group seems to say which trials"),
        ("start_ms\na,0,0,900,9,2", "start_s"),
        ("note\nleft,0,0,50,100,\nright,50,0,50,100,", "per cent"),
        ("note\na,640,0,0.5,1,", "the place is in pixels"),
    ],
)
def test_a_fault_in_the_areas_is_named(analyse, more, message):
    analyse(areas=f"name,x_px,y_px,width_px,height_px,{more}", fails_with=message)


def test_what_is_missing_or_damaged_is_named_and_the_rest_goes_on(analyse):
    Path("dog.png").unlink()
    write("p2.csv", Path("p1.csv").read_text().replace(",ok,", ",okay,"))
    trials = TRIALS + "p2,1,0,1,cat.png,1\nnobody,1,0,1,cat.png,1\n"
    said = analyse("p2.csv", trials=trials, fails_with="1 of 2 recordings failed: p2")
    for text in ("dog.png is missing", "no recording: nobody", "p2.csv, line 2: status"):
        assert text in said and text in Path("out/report.html").read_text()
    assert cells("quality.csv", "participant", "excluded")[-1] == ("nobody", "no recording")
    assert len(rows("out/trial_areas.csv")) == 4


def test_names_stay_text(analyse, record):
    record("=1+1", LOOKS)
    trials = 'participant,trial,start_s,end_s,stimulus,=c,area\n=1+1,@t,0,2,<b>s,-x,"a\rb"\n'
    analyse("=1+1.csv", trials=trials + "p1,1,0,1,s,<i>,b\n", areas=AREAS.replace("left", "+<u>"))
    row = rows("out/trial_areas.csv")[2]
    names = [row[name] for name in ("participant", "trial", "area", "'=c", "trial_area")]
    assert names == ["'=1+1", "'@t", "'+<u>", "'-x", "a\nb"]
    page = Path("out/report.html").read_text()
    assert all(f"&lt;{tag}&gt;" in page and f"<{tag}>" not in page for tag in "biu")


def test_results_are_not_replaced_unasked_and_a_folder_stands_for_its_recordings(analyse, gazeline):
    analyse()
    gazeline("analyse", ".", "-o", "out", fails_with="already exists")
    gazeline("analyse", ".", "-o", "whole")
    assert [(row["trial"], row["length_s"]) for row in rows("whole/quality.csv")] == [
        ("all", "6.0")
    ]


def test_report_is_the_page_of_one_recording(analyse, gazeline):
    analyse()
    gazeline("report", "p1.csv", "--trials", "trials.csv", "--areas", "areas.csv")
    assert Path("report.html").read_text() == Path("out/report.html").read_text()


def test_report_shows_a_recording_whole_if_its_markers_cut_no_trials(analyse, gazeline):
    write("p1.markers.csv", "time_s,marker\n1,trial 1 start\n2,trial 1 start\n")
    assert "shown whole" in gazeline("report", "p1.csv").err
    analyse(trials=None, fails_with="comes twice")


def test_a_recording_cut_down_to_its_points_gives_the_same_tables(analyse):
    analyse()
    clean = [Path("out", name).read_text() for name in TABLES]
    columns = ["frame", "time_s", "status", "screen_x_px", "screen_y_px"]
    pd.read_csv("p1.csv")[columns].to_csv("p1.csv", index=False)
    analyse()
    assert [Path("out", name).read_text() for name in TABLES] == clean
