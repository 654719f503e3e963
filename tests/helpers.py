"""Small files and stand-ins that several tests make."""

import csv
import math
import socket
import sys
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from gazeline import Sample, Tracker
from gazeline.cli.demo import portrait
from gazeline.tracking.observation import Tick

COMMAND = [sys.executable, "-m", "gazeline"]
SETUP = "[screen]\nsize_px = [1280, 800]\nsize_mm = [286.5, 179.0]\n"


def hopper():
    return cv2.imread(str(portrait()))


def write_video(
    path,
    images,
    times_ms=None,
    codec="libx264",
    rotation=0,
    options=None,
    quality=0,
    rate=30,
    prepare=None,
):
    """`prepare` is given the stream before its first frame."""
    with av.open(str(path), "w", options=options or {}) as container:
        settings = {
            "libx264": {"qp": str(quality), "preset": "ultrafast"},
            "libx265": {"preset": "ultrafast", "x265-params": "log-level=none"},
        }
        stream = container.add_stream(codec, rate, settings.get(codec, {}))
        stream.codec_context.pix_fmt = "yuv420p"
        if times_ms:
            stream.codec_context.time_base = Fraction(1, 1000)
        if rotation:
            stream.set_display_rotation(rotation)
        if prepare:
            prepare(stream)
        for number, image in enumerate(images):
            if number == 0:
                stream.codec_context.height, stream.codec_context.width = image.shape[:2]
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), format="bgr24")
            if times_ms:
                frame.pts = times_ms[number]
                frame.time_base = Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return Path(path)


def read_video(path, count=None):
    with av.open(str(path)) as container:
        return [frame.to_ndarray(format="bgr24") for frame in container.decode(video=0)][:count]


def eye_places_px(image):
    """The left eye's centre and the right one's."""
    seen = Tracker().observe(image).observation.sighting
    return seen.camera.project(seen.pose.eyes_mm).astype(int)


def listener():
    opened = socket.socket(type=socket.SOCK_DGRAM)
    opened.bind(("127.0.0.1", 0))
    opened.settimeout(10)
    return opened


def rows(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8", newline="")
    return Path(name)


def looking_at(time_s, point_px, **changes):
    """A sample from 500 mm in front of SETUP's screen; a point of None means closed eyes."""
    known = {"origin_mm": (0.0, 0.0, 500.0), "head_rad": (0.0, 0.0, 0.0), "person": 0}
    if point_px is not None:
        x, y = (640 - point_px[0]) * 286.5 / 1280, 8 + point_px[1] * 179 / 800
        length = math.hypot(x, y, 500)
        known |= {
            "direction": (x / length, y / length, -500 / length),
            "gaze_rad": (-math.asin(y / length), math.atan2(-x, 500)),
            "screen_px": point_px,
            "confidence": 0.8,
        }
    status = changes.pop("status", "eyes_closed" if point_px is None else "ok")
    return Sample(frame=round(30 * time_s), time_s=time_s, status=status, **known | changes)


def tick_of(*samples, is_frozen=False):
    return Tick(samples=samples, is_frozen=is_frozen)


def spreadsheet_forms(text):
    """A comma-separated table, as spreadsheets in other places save it."""
    header, body = text.split("\n", 1)
    table = list(csv.reader(text.splitlines()))

    def with_commas(cell):
        return cell.replace(".", ",") if cell.replace(".", "").lstrip("-").isdigit() else cell

    return {
        "semicolons and decimal commas": "".join(
            ";".join(map(with_commas, r)) + "\r\n" for r in table
        ),
        "quoted decimal commas": "".join(
            ",".join(f'"{with_commas(c)}"' for c in r) + "\n" for r in table
        ),
        "tabs": "".join("\t".join(row) + "\n" for row in table),
        "byte-order mark and capitals": f"\ufeff{header.upper()}\n{body}",
        "a title and empty rows": f"My data, March\n\n{header}\n,,\n{body}\n\n,,\n",
        "spaces": text.replace(",", ", "),
    }
