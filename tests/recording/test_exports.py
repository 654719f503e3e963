import gzip
import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from helpers import SETUP, looking_at, rows, spreadsheet_forms, write

from gazeline import Setup
from gazeline.analysis.data_quality import data_quality
from gazeline.personal.quality import Quality
from gazeline.recording.one_person import OnePerson
from gazeline.recording.provenance import Provenance, recording_to, sidecar_of
from gazeline.recording.recorded import Recording

STEM = "bids/sub-01/beh/sub-01_task-gaze"


def record(samples, markers=None):
    known = Provenance(
        setup=Setup.load(write("setup.toml", SETUP)),
        model="m",
        calibration=Quality(12, 1.9),
        has_markers=True,
    )
    with recording_to(Path("gaze.csv"), known) as writer:
        for sample in samples:
            writer.write(sample, (markers or {}).get(sample.frame, ""))
    return Path("gaze.csv")


@pytest.fixture
def recording():
    """A second on the left, a blink, two on the right; three frames never came."""
    points = [(300, 400)] * 30 + [None] * 6 + [(1000, 200)] * 60
    jitter = [point and (point[0] + 5 * (-1) ** n, point[1]) for n, point in enumerate(points)]
    return record(
        [looking_at(n / 30, p) for n, p in enumerate(jitter) if n not in (50, 51, 52)],
        {3: "=<b>go"},
    )


def validate(folder):
    validator = Path(sys.executable).with_name("bids-validator-deno")
    done = subprocess.run([validator, folder, "--format", "json"], capture_output=True, text=True)
    return [
        issue
        for issue in json.loads(done.stdout)["issues"]["issues"]
        if issue["severity"] == "error"
    ]


def test_bids_passes_the_official_validator(gazeline, recording, monkeypatch):
    monkeypatch.setenv("DENO_NO_UPDATE_CHECK", "1")
    gazeline("export", recording, "--to", "bids", "-o", "bids")
    table = [
        line.split("\t")
        for line in gzip.decompress(Path(f"{STEM}_recording-eye1_physio.tsv.gz").read_bytes())
        .decode()
        .splitlines()
    ]
    assert (len(table), table[0][:3], table[51][:2]) == (
        96,
        ["0.000000", "305.000", "400.000"],
        ["1.700000", "n/a"],
    )
    assert json.loads(Path(f"{STEM}_recording-eye1_physio.json").read_text())[
        "SamplingFrequency"
    ] == pytest.approx(30, abs=0.01)
    gazeline("export", recording, "--to", "bids", "-o", "bids", fails_with="already exists")
    record([replace(looking_at(n / 30, (9, 9)), screen_px=None) for n in range(9)])
    gazeline("export", recording, "--to", "bids", "-o", "bids", "--subject", "02")
    assert validate("bids") == []
    Path(f"{STEM}_events.json").write_text("{}")
    assert validate("bids") != []


def test_setup_serves_where_the_file_beside_is_missing(gazeline, recording):
    sidecar_of(recording).unlink()
    gazeline("export", recording, "--to", "bids", "-o", "bids", fails_with="--setup")
    gazeline(
        "export",
        recording,
        "--to",
        "bids",
        "-o",
        "bids",
        "--subject",
        "../x",
        fails_with="letters and digits",
    )
    gazeline("export", recording, "--to", "bids", "-o", "bids", "--setup", "setup.toml")
    screen = json.loads(Path(f"{STEM}_events.json").read_text())["StimulusPresentation"]
    assert (screen["ScreenSize"], screen["ScreenDistance"]) == ([0.2865, 0.179], 0.5)


def test_openfaces_signs(gazeline):
    """Down and to the person's left, with the head up, then turned to their right."""
    heads = [(0.2, 0, 0), (0, 0.3, 0), (0, 0, 0.1)]
    record(
        [
            *(looking_at(n / 30, (0, 800), head_rad=head) for n, head in enumerate(heads)),
            looking_at(0.1, None),
        ]
    )
    gazeline("export", "gaze.csv", "--to", "openface", "-o", "of.csv")
    found = [{name: float(value) for name, value in row.items()} for row in rows("of.csv")]
    assert (found[0]["gaze_angle_x"], found[0]["gaze_angle_y"]) == pytest.approx(
        np.arctan2([143.25, 187], 500), abs=1e-4
    )
    turns = [[row[f"pose_R{axis}"] for axis in "xyz"] for row in found[:3]]
    assert np.array(turns) == pytest.approx(np.diag([-0.2, 0.3, 0.1]), abs=1e-3)
    assert [(row["frame"], row["success"]) for row in found] == [(1, 1), (2, 1), (3, 1), (4, 0)]


def test_pymovements_loads_a_recording(recording):
    from pymovements.gaze import from_csv

    gaze = from_csv(
        recording, time_column="time_s", time_unit="s", pixel_columns=["screen_x_px", "screen_y_px"]
    )
    assert gaze.samples["pixel"][0].to_list() == [305, 400]


def test_quality_against_hand_figures(recording):
    quality = data_quality(Recording.of(OnePerson(recording)))
    assert (quality.frames, quality.dropped) == (93, 3)
    assert quality.statuses == {"ok": 87, "eyes_closed": 6}
    assert quality.precision_deg == pytest.approx(np.degrees(10 * 286.5 / 1280 / 500), rel=0.08)


def test_the_report_is_self_contained_and_users_text_stays_text(gazeline, recording):
    cv2.imwrite("stimulus.png", np.full((80, 128, 3), 200, np.uint8))
    areas = write("areas.csv", "name,x_px,y_px,width_px,height_px\n<script>$\\bad$,0,0,640,800\n")
    gazeline("report", recording, "--stimulus", "stimulus.png", "--areas", areas)
    page = Path("report.html").read_text()
    assert page.count('href="data:image/jpeg') == page.count("href=") + page.count("src=") == 2
    assert "<script>" not in page
    assert "=&lt;b&gt;go" in page
    assert "1.9°" in page


def test_a_recording_with_no_face_still_reports(gazeline):
    gazeline("report", record([looking_at(0, None, status="no_face")]))
    assert "No frame" in Path("report.html").read_text()


def test_a_spreadsheets_copy_gives_the_same_events(gazeline, recording):
    gazeline("export", recording, "--to", "events", "-o", "clean.csv")
    assert [row["kind"] for row in rows("clean.csv")] == ["fixation", "blink", "fixation"]
    for name, text in spreadsheet_forms(recording.read_text()).items():
        gazeline("export", write("saved.csv", text), "--to", "events", "-o", "again.csv", "--force")
        assert rows("again.csv") == rows("clean.csv"), name


def test_a_long_page_is_no_stimulus(gazeline, recording):
    cv2.imwrite("page.png", np.zeros((4000, 1280, 3), np.uint8))
    gazeline("report", recording, "--stimulus", "page.png", fails_with="another shape")


def test_names_in_any_script_are_drawn_as_text(gazeline, recording):
    areas = write("areas.csv", "name,x_px,y_px,width_px,height_px\n左の絵,0,0,640,800\n")
    gazeline("report", recording, "--areas", areas)
    assert "左の絵</text>" in Path("report.html").read_text()


def test_a_report_says_that_its_run_was_cut_short(gazeline, recording):
    assert "cut short" not in gazeline("report", recording).err
    sidecar = sidecar_of(recording)
    sidecar.write_text(sidecar.read_text().replace('"complete": true', '"complete": false'))
    assert "cut short" in gazeline("report", recording, "--force").err
    assert "cut short" in Path("report.html").read_text()
