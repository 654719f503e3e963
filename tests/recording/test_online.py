"""Recorded online sessions, and checks from a list of looks."""

import json
import os
import shutil
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import cv2
import numpy as np
import pytest
from distributed import LocalCluster
from filming import film, frames_of
from helpers import SETUP, rows, spreadsheet_forms, write
from people import TWIN

from gazeline import Tracker
from gazeline.recording.online import read_sessions
from gazeline.recording.provenance import read_provenance

PAGE = Path(__file__).parents[2] / "examples/online_session.html"
HEADER = "participant,video,looks,screen_px"
DOT_S, LATE_S, REACTION_S = 1.5, 1.5, 0.25
CHROMIUM = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --no-proxy-server --use-fake-ui-for-media-stream
--use-fake-device-for-media-stream --window-size=1280,800"""


def list_of(name, person, stills, times_s):
    lines = [
        f"{time_s},{time_s + DOT_S},{x},{y}\n"
        for time_s, (x, y) in zip(times_s, person.targets_px[stills], strict=True)
    ]
    return write(name, "time_s,end_s,x_px,y_px\n" + "".join(lines))


@pytest.fixture
def stills(sitting):
    """Twelve to calibrate on, then five to check."""
    return [*sitting[0], *sitting[1][:5]]


def script_of(stills, late_s):
    return [(late_s + REACTION_S + n * DOT_S, still) for n, still in enumerate(stills)]


def fresh_stills(person, frames):
    lines = [
        f"{person.folder / person.files[n]},{x},{y}\n"
        for n in frames
        for x, y in [person.targets_px[n]]
    ]
    return write("fresh.csv", "file,x_px,y_px\n" + "".join(lines))


def recorded_by_chromium(camera):
    """The example page, with this file for its camera."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    is_done = threading.Event()

    class Handler(SimpleHTTPRequestHandler):
        def do_PUT(self):
            name = Path(self.path).name
            Path(name).write_bytes(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(204)
            self.end_headers()
            if name.endswith("-session.csv"):
                is_done.set()

    write("page.html", PAGE.read_text() + "<script>start.click()</script>")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=".")) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        command = [chromium, *CHROMIUM.split(), f"--user-data-dir={Path('browser').resolve()}"]
        command += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        command += [f"--use-file-for-fake-video-capture={camera.resolve()}"]
        command += ["--no-sandbox"] if os.geteuid() == 0 else []
        with subprocess.Popen(
            [*command, f"http://127.0.0.1:{server.server_port}/page.html?p=web"]
        ) as browser:
            is_done.wait(150)
            browser.terminate()
        server.shutdown()
    assert is_done.is_set()


def test_chromiums_late_and_mirrored_video_calibrates_as_a_clean_one(
    gazeline, p00, sitting, stills
):
    length_s = len(stills) * DOT_S
    with Path("camera.mjpeg").open("wb") as file:
        for image in frames_of(p00, script_of(stills, LATE_S), length_s + 5):
            file.write(cv2.imencode(".jpg", cv2.flip(image, 1))[1].tobytes())
    recorded_by_chromium(Path("camera.mjpeg"))
    # The stills cannot look at the page's own dots, so its lists get their true targets.
    for name, own in (("web-looks.csv", stills[:12]), ("web-checks.csv", stills[12:])):
        list_of(name, p00, own, [float(row["time_s"]) for row in rows(name)])
    (session,) = rows("web-session.csv")
    write(
        "sessions.csv",
        Path("web-session.csv").read_text().replace(session["screen_px"], "1280x800"),
    )
    said = gazeline("track", "--sessions", "sessions.csv", "-o", "out", "--model", TWIN).err
    assert "mirror image" in said and "late" in said
    known = read_provenance(Path("out/web.csv"))
    assert known.mirrored and known.offset_s == pytest.approx(LATE_S, abs=0.4)
    assert known.measured[0].error_deg < 3.5

    film(Path("clean.mp4"), frames_of(p00, script_of(stills, 0), 12 * DOT_S + 1))
    errors_deg, common = {}, ["--model", TWIN, "--setup", write("setup.toml", SETUP)]
    fresh = ["--from", fresh_stills(p00, sitting[1][5:]), "--json", "--not-mirrored", *common]
    for video in ("clean.mp4", "web.webm"):
        gazeline("calibrate", "--from", "web-looks.csv", "--video", video, *common)
        errors_deg[video] = json.loads(gazeline("validate", *fresh).out)["accuracy_deg"]
    print(errors_deg)
    assert errors_deg["web.webm"] == pytest.approx(errors_deg["clean.mp4"], abs=0.2)


def test_a_batch_is_on_its_lists_clock_resumes_and_outlasts_a_bad_session(gazeline, p00, stills):
    times_s = DOT_S * np.arange(len(stills))
    film(Path("a.mp4"), frames_of(p00, script_of(stills, 12), 13 + times_s[-1] + DOT_S, shrink=2))
    list_of("looks.csv", p00, stills[:12], times_s[:12])
    list_of("checks.csv", p00, stills[12:], times_s[12:])
    table = f"{HEADER},offset_s,checks\nbad,no.mp4,looks.csv,1280x800,,\n"
    table += (
        "a,a.mp4,looks.csv,1280x800,12,checks.csv\nsame,a.mp4,looks.csv,1280x800,12,looks.csv\n"
    )
    words = ["track", "--sessions", write("sessions.csv", table), "-o", "out", "--model", TWIN]
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=1, **loopback) as cluster:
        said = gazeline(*words, "--scheduler", cluster.scheduler_address, fails_with="2 of 3").err
    assert "no.mp4 does not exist" in said and "A check needs others" in said
    found = rows("out/a.csv")
    assert (found[0]["frame"], float(found[0]["time_s"])) == ("0", -12)
    points = [(float(row["screen_x_px"]), float(row["screen_y_px"])) for row in found[930::45]]
    assert np.corrcoef(np.ravel(points[:5]), p00.targets_px[stills[12:]].ravel())[0, 1] > 0.9
    assert sorted(path.name for path in Path("out").iterdir()) == ["a.csv", "a.gazeline.json"]
    write("sessions.csv", table.rpartition("same")[0])
    assert "a.csv is already finished" in gazeline(*words, fails_with="1 of 2").err
    write("sessions.csv", f"{HEADER}\nlooks,a.mp4,looks.csv,1280x800\n")
    gazeline("track", "--sessions", "sessions.csv", "-o", ".", "--force", fails_with="is an input")


def test_a_check_never_scores_the_calibrations_own_pictures(gazeline, p00, sitting, profile):
    profile.save("p.profile")
    words = ["validate", "--profile", "p.profile", "--model", TWIN, "--json", "--from"]
    gazeline(*words, fresh_stills(p00, sitting[0]), fails_with="A check needs others")
    frames = sitting[1][:10]
    found = json.loads(gazeline(*words, fresh_stills(p00, [*sitting[0][:3], *frames])).out)
    assert [point["target_px"] for point in found["points"]] == p00.targets_px[frames].tolist()
    tracker = Tracker(profile=profile, model=TWIN)
    points_px = [tracker.process(p00.image(n)).screen_px for n in frames]
    errors_px = np.linalg.norm(points_px - p00.targets_px[frames], axis=1)
    assert found["accuracy_px"] == pytest.approx(errors_px.mean(), rel=0.01)
    assert found["precision_deg"] is None


def test_the_table_as_people_type_it():
    clean = f"{HEADER},screen_mm,offset_s\np1,v/a.webm,a.csv,1920x1080,344x194,1.5\n"
    expected = read_sessions(write("s.csv", clean))
    assert (expected[0].screen.size_px, expected[0].listing.offset_s) == ((1920, 1080), 1.5)
    sizes = ["1920 X 1080", "1920\N{MULTIPLICATION SIGN}1080 px", '"1920,1080"', '"[1920, 1080]"']
    forms = [clean.replace("1920x1080", size) for size in sizes] + [clean.replace("/", "\\")]
    for text in [*spreadsheet_forms(clean).values(), *forms]:
        assert read_sessions(write("s.csv", text)) == expected, text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\np,a,b,1920", "as 1920x1080"),
        ("\n../p,a,b,1920x1080", "cannot name a file"),
        ("\np,a,b,1920x1080\nP,c,d,1920x1080", "listed twice"),
        (",screen_mm\np,a,b,1920x1080,34.4x19.4", "size in millimetres"),
        (",offset\np,a,b,1920x1080,2", "Is offset_s meant?"),
        (",screen_mm\np,a,b,1920x1080,194x344", "different shapes"),
    ],
)
def test_a_fault_in_the_table_is_named(gazeline, text, message):
    gazeline("track", "--sessions", write("s.csv", HEADER + text), "-o", "out", fails_with=message)
