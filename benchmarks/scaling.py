"""How time and memory grow with the job, and what resting costs. Linux only.

python benchmarks/scaling.py
"""

import tempfile
import time
from collections.abc import Iterable
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import av
import cv2
from people import DATA
from speed import GAZELINE, VIDEO, run, stage_ms

import gazeline
from gazeline.core.arrays import Image
from gazeline.core.picture import Picture
from gazeline.geometry.setup import ScreenSetup
from gazeline.pointer.controller import PAUSED_INTERVAL_S
from gazeline.recording.provenance import Provenance, recording_to
from gazeline.sources.frame import Frame
from gazeline.sources.open import open_source
from gazeline.tracking.live import LiveTracking

CLIP = DATA / "videos/one-face.mp4"
SETUP = gazeline.Setup(ScreenSetup((1280, 800), (286.5, 179)))


def encode(path: Path, images: Iterable[Image], size: tuple[int, int]) -> Path:
    with av.open(str(path), "w") as container:
        stream = container.add_stream(
            "libx264", 30, {"preset": "ultrafast"}, width=size[0], height=size[1]
        )
        for image in images:
            container.mux(
                stream.encode(av.VideoFrame.from_ndarray(cv2.resize(image, size), format="bgr24"))
            )
        container.mux(stream.encode())
    return path


def repeated(path: Path, times: int) -> Path:
    with av.open(str(VIDEO)) as source, av.open(str(path), "w") as container:
        stream = container.add_stream_from_template(source.streams.video[0])
        length = source.streams.video[0].duration
        for turn in range(times):
            source.seek(0)
            for packet in source.demux(video=0):
                if packet.dts is not None:
                    packet.pts = packet.pts + turn * length
                    packet.dts = packet.dts + turn * length
                    packet.stream = stream
                    container.mux(packet)
    return path


def folder_of(folder: Path, picture: Path, count: int) -> Path:
    folder.mkdir()
    for number in range(count):
        (folder / f"{number:05}.jpg").symlink_to(picture)
    return folder


def recording(path: Path, minutes: int) -> Path:
    samples = cycle(list(gazeline.track(CLIP, setup=SETUP)))
    with recording_to(path, Provenance(setup=SETUP)) as writer:
        for frame, sample in enumerate(islice(samples, 1800 * minutes)):
            writer.write(replace(sample, frame=frame, time_s=frame / 30))
    return path


def compare(name: str, small: list, large: list) -> None:
    (small_s, small_mb), (large_s, large_mb) = run([*GAZELINE, *small]), run([*GAZELINE, *large])
    print(
        f"{name}: {large_s / small_s:.1f} times as long ({large_s:.0f} s); "
        f"{small_mb:.0f} MB, then {large_mb:.0f} MB",
        flush=True,
    )


def share_of_a_core(image: Image, interval_s: float) -> float:
    """The tracking's own cost over a simulated minute of frames; a camera's capture is extra."""
    live = LiveTracking(gazeline.Tracker(SETUP), type("Source", (), {"rest": lambda *_: None})())
    live.interval_s = interval_s
    pictures = cycle([Picture.of(cv2.add(image, (n,) * 4)) for n in range(3)])
    for frame in range(-150, 1800):
        if frame == 0:
            start_s = time.process_time()
        live.step(Frame(next(pictures), frame / 30))
    return (time.process_time() - start_s) / 60


def main() -> None:
    images = [frame.picture.whole() for frame in open_source(CLIP)]
    large = cv2.resize(images[0], (1280, 720))
    print(
        f"nobody there: {share_of_a_core(large[:, :300].copy(), 0):.1%} of a core; "
        f"paused: {share_of_a_core(large, PAUSED_INTERVAL_S):.1%}"
    )
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        for size in ((1280, 720), (1920, 1080), (3840, 2160)):
            stages = stage_ms(encode(work / "sized.mp4", images * 2, size))
            print(
                f"{size}: decoding {stages.pop('decoding')} ms, the rest "
                f"{sum(stages.values()):.2f} ms",
                flush=True,
            )
        compare("ten times the clip", ["track", VIDEO], ["track", repeated(work / "long.mp4", 10)])
        cv2.imwrite(str(work / "still.jpg"), images[0])
        folders = (
            folder_of(work / str(count), work / "still.jpg", count) for count in (2000, 20_000)
        )
        compare("2,000 to 20,000 pictures", *(["track", folder] for folder in folders))
        files = (recording(work / f"{minutes}.csv", minutes) for minutes in (12, 120))
        compare(
            "a report on 12 to 120 minutes",
            *(["report", file, "-o", file.with_suffix(".html")] for file in files),
        )


if __name__ == "__main__":
    main()
