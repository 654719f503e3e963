import struct
import zlib
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from filming import film_as_webcam
from helpers import hopper, read_video, rows, write, write_video
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from gazeline import Tracker, track
from gazeline.core.picture import Picture
from gazeline.sources.open import open_source
from gazeline.sources.video import Video


def gazes_deg(source, **options):
    return np.degrees([sample.gaze_rad for sample in track(source, **options)])


@pytest.fixture(scope="module")
def clip(data):
    return read_video(data / "videos/one-face.mp4", 12)


@given(st.integers(-4, 4), st.booleans())
def test_turning_and_mirroring_match_numpys(quarters, mirrored):
    image = np.random.default_rng(0).integers(0, 255, (5, 8, 3), np.uint8)
    picture = Picture.of(image).turned(quarters)
    expected = np.rot90(image, quarters)
    assert np.array_equal(
        (picture.mirrored() if mirrored else picture).whole(), expected[:, :: 1 - 2 * mirrored]
    )


@pytest.mark.parametrize("name", ["one-face.mp4", "group-720p.mp4", "far-face.mkv"])
def test_colours_from_the_decoders_planes_match_ffmpegs(data, name):
    ours = next(iter(open_source(data / "videos" / name))).picture.whole()
    assert np.abs(ours - read_video(data / "videos" / name, 1)[0].astype(int)).mean() < 1.5


def test_a_mirrored_clip_negates_yaw_and_the_option_undoes_it(clip):
    plain = gazes_deg(write_video("plain.mp4", clip))
    mirror = write_video("mirror.mp4", [image[:, ::-1] for image in clip])
    assert abs(plain[:, 1].mean()) > 3
    assert gazes_deg(mirror).mean(axis=0) == pytest.approx(plain.mean(axis=0) * (1, -1), abs=1.5)
    assert gazes_deg(mirror, mirrored=True) == pytest.approx(plain, abs=0.3)


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_rotation_flag_gives_the_upright_rows(clip, quarters):
    stored = write_video(
        "turned.mp4", [np.rot90(image, -quarters) for image in clip], rotation=90 * quarters
    )
    assert gazes_deg(stored) == pytest.approx(gazes_deg(write_video("plain.mp4", clip)), abs=0.3)


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mp4", "libx264"), ("a.mkv", "libx264"), ("a.mov", "libx265")]
)
def test_times_are_the_containers_at_a_variable_rate(name, codec):
    times_ms = [0, 33, 70, 400, 433, 1500]
    samples = list(track(write_video(name, [hopper()] * 6, times_ms, codec)))
    assert [1000 * sample.time_s for sample in samples] == pytest.approx(times_ms, abs=1)
    assert {sample.status for sample in samples} == {"ok"}


def test_tags_that_are_not_utf_8_do_no_harm(clip):
    write_video("clip.mkv", clip[:2])
    content = Path("clip.mkv").read_bytes()
    assert b"Lavf" in content
    Path("clip.mkv").write_bytes(content.replace(b"Lavf", b"caf\xe9"))
    assert len(gazes_deg("clip.mkv")) == 2


def test_pictures_of_every_kind_agree():
    rgb = Image.fromarray(hopper()[..., ::-1])
    grey, exif = rgb.convert("L"), Image.Exif()
    exif[0x0112] = 6
    Path("in").mkdir()
    rgb.save("in/a 顔é.PNG")
    rgb.rotate(90, expand=True).save("in/exif.png", exif=exif)
    rgb.convert("RGBA").save("in/alpha.png")
    grey.save("in/grey.png")
    Image.fromarray(np.asarray(grey).astype(np.uint16) * 257).save("in/grey16.png")
    cv2.imwrite("in/colour16.tif", hopper().astype(np.uint16) * 257)
    found = {sample.file: np.degrees(sample.gaze_rad) for sample in track("in")}
    assert list(found) == sorted(found)
    for name in ("exif.png", "alpha.png", "colour16.tif"):
        assert found[name] == pytest.approx(found["a 顔é.PNG"])
    assert found["grey16.png"] == pytest.approx(found["grey.png"])
    assert found["grey.png"] == pytest.approx(found["alpha.png"], abs=4)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("gone.mp4", None, "does not exist"),
        ("empty.mp4", "", "is empty"),
        ("notes.mp4", "Some notes.\n" * 200, "not a video"),
        ("notes.txt", "Some notes.\n" * 200, "video"),
        ("notes.jpg", "Some notes.\n", "not a picture"),
    ],
)
def test_a_bad_source_leaves_the_output_alone(gazeline, name, content, message):
    if content is not None:
        write(name, content)
    write("gaze.csv", "yesterday")
    gazeline("track", name, "-o", "gaze.csv", "--force", fails_with=message)
    assert Path("gaze.csv").read_text() == "yesterday"


@pytest.mark.parametrize(
    ("name", "options"), [("a.mp4", {"movflags": "faststart"}), ("a.mkv", {}), ("a.avi", {})]
)
def test_a_truncated_video_keeps_its_rows_and_says_so(gazeline, clip, name, options):
    whole = write_video(name, clip * 3, options=options).read_bytes()
    gazeline("track", name, "-o", "whole.csv")
    Path(name).write_bytes(whole[: len(whole) // 2])
    gazeline("track", name, "-o", "gaze.csv", fails_with="truncated")
    assert 10 < len(rows("gaze.csv")) < 25
    assert rows("gaze.csv")[:10] == rows("whole.csv")[:10]


@pytest.mark.parametrize("side", [12_000, 60_000])
def test_a_huge_picture_is_refused_from_its_header(gazeline, side):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0))
    Path("huge.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT"))
    gazeline("track", "huge.png", fails_with="120 megapixels")


def with_b_frames(stream):
    stream.codec_context.options = {"qp": "10", "preset": "veryfast", "bf": "3"}


@pytest.mark.parametrize(
    ("name", "codec", "rate"),
    [
        ("a.avi", "libx264", 30),
        ("a.avi", "mpeg4", 30),
        ("a.h264", "libx264", 60),
        ("a.hevc", "libx265", 15),
        ("a.m2v", "mpeg2video", 50),
    ],
)
def test_frames_without_plain_stamps_get_their_times(clip, name, codec, rate):
    write_video(
        name, clip, codec=codec, rate=rate, prepare=None if "265" in codec else with_b_frames
    )
    times_s = [frame.time_s for frame in open_source(name)]
    assert times_s == pytest.approx(np.arange(12) / rate, abs=1e-3)


def test_joined_transport_streams_are_whole_and_a_broken_one_is_not(gazeline, clip):
    part = write_video("a.ts", clip, prepare=with_b_frames).read_bytes()
    Path("joined.ts").write_bytes(2 * part)
    times_s = [frame.time_s for frame in open_source("joined.ts")]
    assert times_s == pytest.approx(np.arange(24) / 30, abs=1e-3)
    Path("broken.ts").write_bytes(part[: 188 * 20] + part[188 * 60 :])
    gazeline("track", "broken.ts", fails_with="damaged")


@pytest.mark.parametrize("order", [1, -1])
def test_joined_transport_streams_may_each_have_their_own_clock(clip, order):
    parts = [
        write_video("part.ts", clip, options={"output_ts_offset": start_s}).read_bytes()
        for start_s in ("1", "100")
    ]
    Path("joined.ts").write_bytes(b"".join(parts[::order]))
    times_s = [frame.time_s for frame in open_source("joined.ts")]
    assert times_s == pytest.approx(np.arange(24) / 30, abs=1e-3)


def test_stills_named_by_their_time_are_in_its_order():
    names = ["t0.5.png", "T1.png", "t1.25.png", "t1.5.png", "t10.png"]
    Path("stills").mkdir()
    for name in names:
        Image.new("L", (8, 8)).save(f"stills/{name}")
    assert [frame.file for frame in open_source("stills")] == names


def test_a_picture_of_floats_is_not_black():
    Image.fromarray(np.float32([[0, 0.2, 1]])).save("floats.tif")
    assert next(iter(open_source("floats.tif"))).picture.whole()[0, :, 0].tolist() == [0, 51, 255]


def test_further_pages_of_a_picture_are_mentioned(caplog):
    page = Image.new("L", (8, 8))
    page.save("pages.tif", save_all=True, append_images=[page])
    assert len(list(open_source("pages.tif"))) == 1
    assert "Only the first" in caplog.text


@pytest.mark.parametrize(("size", "shape"), [((480, 360), (4, 3)), ((640, 240), (2, 3))])
@pytest.mark.parametrize("quarters", [0, 1])
def test_pixels_that_are_not_square(clip, size, shape, quarters):
    def prepare(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(*shape[:: -1 if quarters else 1])

    stored = [np.rot90(cv2.resize(image, size), -quarters) for image in clip]
    video = write_video("a.mp4", stored, rotation=90 * quarters, prepare=prepare)
    assert gazes_deg(video) == pytest.approx(gazes_deg(write_video("plain.mp4", clip)), abs=1.5)


@pytest.mark.parametrize("quarters", range(4))
@pytest.mark.parametrize("flip", ["hflip", "vflip"])
def test_a_display_matrix_with_a_mirror(clip, quarters, flip):
    def prepare(stream):
        stream.set_display_rotation(90 * quarters, **{flip: True})

    shown = np.flip(np.rot90(clip[0], quarters), 1 if flip == "hflip" else 0)
    (frame,) = open_source(write_video("a.mp4", clip[:1], prepare=prepare))
    assert np.abs(frame.picture.whole() - shown.astype(int)).mean() < 2


def test_an_upside_down_face_is_read_as_such(p00, clip):
    for image in [clip[0], hopper(), *map(p00.image, range(0, 400, 50))]:
        upright, inverted = (Tracker().process(np.rot90(image, turns)) for turns in (0, 2))
        assert inverted.gaze_rad == pytest.approx(np.negative(upright.gaze_rad), abs=0.04)
        assert abs(np.degrees(inverted.head_rad[2] - upright.head_rad[2])) == pytest.approx(
            180, abs=4
        )


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_rotate_turns_the_picture_clockwise(gazeline, clip, degrees):
    video = write_video("a.mp4", [np.rot90(image, degrees // 90) for image in clip])
    gazeline("track", video, "--rotate", degrees, "-o", "gaze.csv", "--overlay", "out.mp4")
    found = [[float(r[f"gaze_{axis}_deg"]) for axis in ("pitch", "yaw")] for r in rows("gaze.csv")]
    assert found == pytest.approx(gazes_deg(write_video("plain.mp4", clip)), abs=0.3)
    assert read_video("out.mp4")[0].shape == clip[0].shape
    gazeline("track", video, "--rotate", 45, fails_with="90, 180 or 270")


def test_a_folder_counts_its_pictures_reads_heic_and_names_what_it_skips(gazeline):
    heif = pytest.importorskip("pillow_heif")
    Path("in").mkdir()
    for number in (1, 2, 10):
        cv2.imwrite(f"in/{number}.jpg", hopper())
    heif.from_pillow(Image.fromarray(hopper()[..., ::-1])).save("in/3.HEIC", tile_size=256)
    write("in/4.dng", "raw")
    done = gazeline("track", "in")
    found = rows(write("out.csv", done.out))
    assert [row["file"] for row in found] == ["1.jpg", "2.jpg", "3.HEIC", "10.jpg"]
    assert float(found[2]["origin_z_mm"]) == pytest.approx(float(found[0]["origin_z_mm"]), rel=0.02)
    assert "4.dng" in done.err
    gazeline("track", Path("in/3.HEIC").rename("photo"), fails_with="is a picture")


def test_a_url_is_called_one(gazeline):
    gazeline("track", "rtsp://127.0.0.1/camera", fails_with="URL")


@pytest.mark.parametrize("layout", ["yuvj420p", "yuvj422p", "yuvj444p"])
def test_a_webcams_planes_give_ffmpegs_own_colours(layout):
    image = hopper()[:301, :511]
    with av.open("v.avi", "w") as container:
        stream = container.add_stream("mjpeg", 30, width=511, height=301, pix_fmt=layout)
        container.mux(stream.encode(av.VideoFrame.from_ndarray(image.copy(), "bgr24")))
    picture, (theirs,) = next(iter(open_source("v.avi"))).picture, read_video("v.avi")
    assert len(picture.planes) == 3
    for ours in (picture.whole(), picture.mirrored().whole()[:, ::-1]):
        assert cv2.absdiff(ours, theirs).mean() < 1.5


def test_a_resting_mjpeg_video_drops_frames_undecoded():
    video = Video(film_as_webcam(Path("v.avi"), [hopper()[:64, :64].copy()] * 10))
    video.rest_s = 0.05
    assert [round(30 * frame.time_s) for frame in video] == [0, 2, 4, 6, 8]
