import re
import socket
import time
from contextlib import closing, suppress
from itertools import pairwise

import numpy as np
import pytest
from helpers import SETUP, looking_at, tick_of, write
from hypothesis import given
from hypothesis import strategies as st
from people import TWIN

from gazeline import GazelineError, Tracker
from gazeline.serve.hub import Hub, Outlet
from gazeline.serve.opengaze import server as connections
from gazeline.serve.opengaze.device import OpenGaze
from gazeline.serve.opengaze.messages import Splitter
from gazeline.serve.opengaze.records import SWITCHES


class Client:
    """Reads as PsychoPy's plug-in does: it splits on white space, then on `=`."""

    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=20)
        self.lines = self.socket.makefile("rb")

    def send(self, verb, name, **values):
        text = "".join(f'{key}="{value}" ' for key, value in values.items())
        self.socket.sendall(f'<{verb} ID="{name}" {text}/>\r\n'.encode())

    def read(self):
        tag, *words = self.lines.readline().decode().removesuffix("/>\r\n")[1:].split()
        return {"tag": tag} | {
            key: value.strip('"') for key, value in (word.split("=") for word in words)
        }

    def until(self, name):
        while (message := self.read()).get("ID") != name:
            pass
        return message

    def ask(self, verb, name, **values):
        self.send(verb, name, **values)
        return self.until(name)

    def stream(self, *switches):
        for switch in (*switches, "DATA"):
            self.ask("SET", f"ENABLE_SEND_{switch}", STATE=1)
        return self


@pytest.fixture
def tracker():
    return Tracker(write("setup.toml", SETUP), model=TWIN)


@pytest.fixture
def hub(tracker):
    with closing(Hub(tracker)) as opened:
        yield opened


@pytest.fixture
def markers(hub):
    outlet, texts = Outlet(), []
    outlet.mark = lambda marker: texts.append(marker.text)
    hub.add(outlet)
    return texts


@pytest.fixture
def device(hub):
    hub.add(opened := OpenGaze(hub, "127.0.0.1", 0))
    return opened


def test_records_hold_fractions_and_no_pupil(device, hub):
    client = Client(device.port).stream(*SWITCHES)
    for n in range(7):
        hub.step(tick_of(looking_at(n / 30, (320, 600) if n < 6 else None)))
    *_, fixed, lost = [client.read() for _ in range(7)]
    assert [
        fixed[key] for key in ("CNT", "BPOGX", "FPOGY", "BPOGV", "FPOGV", "FPOGID", "LPV", "USER")
    ] == ["6", "0.25000", "0.75000", "1", "1", "1", "0", "0"]
    assert (lost["BPOGV"], lost["FPOGV"], lost["FPOGX"]) == ("0", "0", "0.25000")


@pytest.mark.parametrize("doubt", [{"person": 1}, {"confidence": 0.1}, {"lids_moving": True}])
def test_a_doubtful_gaze_is_invalid_and_moves_nothing(device, hub, doubt):
    client = Client(device.port).stream(*SWITCHES)
    hub.run([tick_of(looking_at(0, (320, 600))), tick_of(looking_at(0.1, (9, 9), **doubt))])
    _, record = client.read(), client.read()
    assert [record[key] for key in ("BPOGV", "LPOGV", "FPOGV", "BPOGX")] == [*"000", "0.25000"]


def test_markers_are_safe_on_the_wire_and_whole_in_the_recording(device, hub, markers):
    client = Client(device.port).stream("USER_DATA")
    text = 'a = "b" <c/> é'
    client.ask("SET", "USER_DATA", VALUE=text, DUR=1)
    client.ask("SET", "USER_DATA", VALUE="stays")
    for n in range(3):
        hub.step(tick_of(looking_at(n / 30, (1, 1))))
    assert [client.read()["USER"] for _ in range(3)] == [
        "a%20%3D%20%22b%22%20%3Cc/%3E%20%C3%A9",
        "stays",
        "stays",
    ]
    assert markers == [text, "stays"]


def test_a_marker_of_0_is_kept_unless_it_signs_off(device, markers):
    client = Client(device.port)
    for value in "01020":
        client.ask("SET", "USER_DATA", VALUE=value, DUR=1)
    assert markers == [*"0102"]


@given(st.lists(st.integers(0, 90), max_size=6))
def test_messages_may_arrive_in_any_pieces(cuts):
    stream = b'<SET ID="A" STATE ="1"/><GET ID="B" />\r\nnonsense"/><GET ID="C"/>'
    splitter = Splitter()
    edges = [0, *sorted(cuts), 99]
    found = [r for start, end in pairwise(edges) for r in splitter.feed(stream[start:end])]
    assert [r and (r.name, r.values) for r in found] == [
        ("A", {"STATE": "1"}),
        ("B", {}),
        None,
        ("C", {}),
    ]


@pytest.mark.parametrize(
    "sent", [b"x" * 9000, b'POST / HTTP/1.1\r\n\r\n<SET ID="USER_DATA" VALUE="x" />']
)
def test_an_endless_message_or_a_web_request_is_cut_off(device, hub, markers, sent):
    client = Client(device.port)
    client.socket.sendall(sent)
    with suppress(ConnectionResetError):
        assert client.lines.readline() == b""
    assert markers == []
    assert Client(device.port).ask("GET", "PRODUCT_ID")["VALUE"] == "Gazeline"


@pytest.mark.parametrize(
    "pieces", [[b"HEAD / "], [b"PATCH / "], [b"PO", b"ST / "], [b"<", b"html>"]]
)
def test_only_what_starts_as_the_protocol_is_obeyed(device, markers, pieces):
    client = Client(device.port)
    with suppress(ConnectionError):
        for piece in [*pieces, b'"/><SET ID="USER_DATA" VALUE="x" />']:
            client.socket.sendall(piece)
            time.sleep(0.03)
        assert client.lines.readline() == b""
    assert markers == []
    slow = Client(device.port)
    for piece in (b"\r\n", b"<", b"GE", b'T ID="PRODUCT_ID" />'):
        slow.socket.sendall(piece)
        time.sleep(0.03)
    assert slow.read()["VALUE"] == "Gazeline"


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("NO_SUCH", {}),
        ("CALIBRATE_DELAY", {"VALUE": "nan"}),
        ("CALIBRATE_ADDPOINT", {"X": 2, "Y": 0}),
    ],
)
def test_what_makes_no_sense_is_declined(device, hub, name, values):
    assert Client(device.port).ask("SET", name, **values)["tag"] == "NACK"


def test_a_client_that_never_reads_costs_the_others_nothing(device, hub):
    _deaf = Client(device.port).stream(*SWITCHES)
    others = [Client(device.port).stream("COUNTER") for _ in range(7)]
    for start in range(0, 12_000, 500):
        for n in range(start, start + 500):
            hub.step(tick_of(looking_at(n / 30, (1, 1))))
        for client in others:
            assert [int(client.read()["CNT"]) for _ in range(500)] == list(
                range(start + 1, start + 501)
            )
    backlog = max(
        client.writer.transport.get_write_buffer_size() for client in device._server.clients
    )
    assert connections.MAX_BACKLOG_BYTES <= backlog < connections.MAX_BACKLOG_BYTES + 1000


def test_a_port_in_use_is_named(device, hub, tracker):
    with pytest.raises(GazelineError, match=f"port {device.port}"):
        OpenGaze(hub, "127.0.0.1", device.port)


def test_psychopys_exact_sequence_calibrates(device, hub, tracker, p00, sitting):
    """The order of psychopy-eyetracker-gazepoint 0.0.5, with a person who looks at each point."""
    client = Client(device.port)
    first = (
        "POG_LEFT POG_RIGHT PUPIL_LEFT PUPIL_RIGHT POG_FIX POG_BEST EYE_LEFT EYE_RIGHT "
        "COUNTER DIAL GSR HR HR_PULSE TIME TIME_TICK"
    )
    switches = [(name, 1) for name in first.split()] + [("DATA", 0)]
    client.socket.sendall(
        "".join(f'<SET ID="ENABLE_SEND_{n}" STATE="{s}" />\r\n' for n, s in switches).encode()
    )
    assert [client.read()["tag"] for _ in switches] == ["ACK"] * 16
    assert int(client.ask("GET", "TIME_TICK_FREQUENCY")["FREQ"]) == 10**9
    client.send("SET", "CALIBRATE_TIMEOUT", VALUE=0.4)
    client.ask("SET", "CALIBRATE_DELAY", VALUE=0.2)
    for name in ("CALIBRATE_SHOW", "CALIBRATE_START"):
        client.send("SET", name, STATE=0)
    client.send("SET", "CALIBRATE_CLEAR")
    client.send("SET", "SCREEN_SIZE", X=0, Y=0, WIDTH=1280, HEIGHT=800)
    frames = sitting[0][:9]
    for x, y in p00.targets_px[frames] / (1280, 800):
        listed = client.ask("SET", "CALIBRATE_ADDPOINT", X=x, Y=y)
    assert listed["PTS"] == "9"
    client.send("SET", "CALIBRATE_SHOW", STATE=0)
    client.ask("SET", "CALIBRATE_START", STATE=1)
    start_s = time.perf_counter()
    images = [p00.image(frame) for frame in frames]
    while (point := int(((now_s := time.perf_counter()) - start_s) / 0.6)) < 9:
        hub.step(tracker.observe(images[point], now_s))
    result = client.until("CALIB_RESULT")
    assert len(result) == 2 + 8 * 9
    assert (
        np.median([abs(float(result[f"LX{n}"]) - float(result[f"CALX{n}"])) for n in range(1, 10)])
        < 0.08
    )
    for name in ("CALIBRATE_SHOW", "CALIBRATE_START"):
        client.send("SET", name, STATE=0)
    summary = client.ask("GET", "CALIBRATE_RESULT_SUMMARY")
    assert int(summary["VALID_POINTS"]) >= 8
    assert 10 < float(summary["AVE_ERROR"]) < 170
    client.stream()
    hub.step(tick_of(looking_at(now_s, (1, 1))))
    assert int(client.read()["TIME_TICK"]) / 10**9 == pytest.approx(now_s)
    assert len(tracker.profile.looks) >= 8


def test_targets_that_nobody_could_see_calibrate_nothing(device, hub, tracker, p00):
    client = Client(device.port)
    for name, values in (
        ("DELAY", {"VALUE": 0}),
        ("TIMEOUT", {"VALUE": 0.1}),
        ("SHOW", {"STATE": 1}),
        ("START", {"STATE": 1}),
    ):
        client.ask("SET", f"CALIBRATE_{name}", **values)
    end_s = time.perf_counter() + 0.7
    while (now_s := time.perf_counter()) < end_s:
        hub.step(tracker.observe(p00.image(0), now_s))
    assert {
        value for key, value in client.until("CALIB_RESULT").items() if re.match("[LR]V", key)
    } == {"0"}
    hub.step(tracker.observe(p00.image(0), time.perf_counter()))  # a new profile would be taken now
    assert tracker.profile is None
