from pathlib import Path

import cv2
import numpy as np
import pytest
from helpers import SETUP, hopper, write

from gazeline import GazelineError, Setup, Tracker
from gazeline.geometry.board import Board
from gazeline.geometry.camera import Camera
from gazeline.geometry.mirror import Reflection, reflect, screen_pose
from gazeline.geometry.screen import Screen

MATRIX = (
    "[camera]\nsize_px = [1280, 720]\nmatrix = [[1000, 0, 639.5], [0, 1000, 359.5], [0, 0, 1]]\n"
)
TWO_AXES = [(0, 0), (11, 0), (-10, 3), (2, 9), (-3, -9)]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("[screen]\nsize_pix = [1, 2]", "size_pix"),
        ("[screem]", "screem"),
        ("[screen]\nsize_mm = [-286, 179]", "screen.size_mm"),
        ("[screen]\nsize_mm = [nan, 179]", "screen.size_mm"),
        ("[screen]\nsize_px = [800, 1280]\nsize_mm = [286, 179]", "width first"),
        ("[screen]\nrotation_rad = [0, 180, 0]\ntranslation_mm = [0, 0, 0]", "rotation_rad"),
        ("[screen]\nrotation_rad = [0, 3, 0]", "go together"),
        ("[camera]\nmatrix = [[900, 0, 0], [0, 900, 0], [640, 360, 1]]", "fx"),
        ("[screen]\nsize_mm = [286,5 179", "line 2"),
    ],
)
def test_a_faulty_setup_names_its_fault(text, named):
    with pytest.raises(GazelineError, match=named):
        Setup.load(write("setup.toml", text + "\n"))


def test_a_matrix_scales_to_its_own_aspect_ratio_only():
    setup = Setup.load(write("setup.toml", "\ufeff" + MATRIX))
    assert setup.camera_for((640, 360)).matrix[0].tolist() == [500, 0, 319.5]
    with pytest.raises(GazelineError, match="aspect ratio"):
        Tracker(setup).process(hopper())


def test_chessboards_give_opencvs_answer(gazeline, data):
    gazeline("setup", "camera", data / "chessboards", "-o", "setup.toml")
    (fx, _, cx), (_, _, cy), _ = Setup.load("setup.toml").camera.matrix
    assert (fx, cx, cy) == pytest.approx((536, 342, 235.5), abs=1)


def test_too_few_chessboards_are_refused(gazeline, data):
    gazeline(
        "setup", "camera", *[data / "chessboards/left01.jpg"] * 6, fails_with="1 different views"
    )


@pytest.mark.parametrize(
    ("file", "fx", "k1", "size"),
    [
        ("camera-files/ros.yaml", 1168.68, -1.04482, (640, 480)),
        ("camera-files/opencv.xml", 994.735, -0.16322, None),
        ("chessboards/left_intrinsics.yml", 535.916, -0.26637, (640, 480)),
    ],
)
def test_importing_a_camera_keeps_the_rest_of_the_file(gazeline, data, file, fx, k1, size):
    write("setup.toml", "# my desk\n" + SETUP)
    gazeline("setup", "camera", data / file, "-o", "setup.toml")
    setup = Setup.load("setup.toml")
    assert (setup.camera.matrix[0][0], setup.camera.distortion[0]) == pytest.approx(
        (fx, k1), abs=1e-3
    )
    assert (setup.camera.size_px, setup.screen.size_px) == (size, (1280, 800))
    assert Path("setup.toml").read_text().startswith("# my desk")


def test_a_camera_below_a_24_inch_screen(gazeline):
    gazeline(
        "setup",
        "screen",
        "--size-px",
        "1920x1080",
        "--inches",
        24,
        "--camera",
        "bottom",
        "-o",
        "s.toml",
    )
    screen = Setup.load("s.toml").known_screen()
    assert screen.size_mm == pytest.approx((531.3, 298.9), abs=0.1)
    assert screen.in_camera(np.array([960, 1080])) == pytest.approx((0, -8, 0), abs=0.1)


def test_takahashis_photos_give_his_answer(data):
    points = np.loadtxt(data / "mirror/model.txt")
    matrix = np.loadtxt(data / "mirror/camera.txt", delimiter=",")
    seen = [Reflection(points, np.loadtxt(data / f"mirror/input{n}.txt")) for n in range(1, 6)]
    pose = screen_pose(seen, Camera((1600, 1200), matrix))
    assert pose.translation_mm == pytest.approx((340.5, 11.7, 354.5), abs=1)
    assert cv2.Rodrigues(pose.rotation)[0].ravel() == pytest.approx((0, 2.21, 0.06), abs=0.01)
    assert pose.error_px == pytest.approx(0.64, abs=0.02)


def mirror_photos(gazeline, screen, tilts_deg):
    write("setup.toml", SETUP + MATRIX)
    gazeline("setup", "screen", "--board", "board.png", "-o", "setup.toml")
    board = cv2.imread("board.png", 0)
    camera = Setup.load("setup.toml").camera_for((3840, 2160))
    assert np.array_equal(board, Board((1280, 800)).image())
    corners = np.array([[0, 0], [1280, 0], [1280, 800], [0, 800]], float)
    for number, (yaw, pitch) in enumerate(np.radians(tilts_deg)):
        normal = np.array([np.sin(yaw), np.sin(pitch + 0.12), -1])
        seen = camera.project(
            reflect(screen.in_camera(corners), 270 * normal / np.linalg.norm(normal))
        )
        warp = cv2.getPerspectiveTransform(np.float32(corners - 0.5), np.float32(seen))
        photo = cv2.warpPerspective(board, warp, (3840, 2160), borderValue=90)
        cv2.imwrite(
            f"mirror{number}.png", cv2.resize(photo, (1280, 720), interpolation=cv2.INTER_AREA)
        )
    return sorted(Path().glob("mirror*.png"))


def test_rendered_mirror_photos_give_back_their_pose(gazeline):
    true = Screen.with_camera_at((1280, 800), (286.5, 179), "top", (25, -10, 15), 0.1)
    gazeline("setup", "screen", *mirror_photos(gazeline, true, TWO_AXES), "-o", "setup.toml")
    found = Setup.load("setup.toml").known_screen()
    assert found.translation_mm == pytest.approx(true.translation_mm, abs=3)
    assert np.degrees(np.linalg.norm(cv2.Rodrigues(found.rotation @ true.rotation.T)[0])) < 0.5


@pytest.mark.parametrize(
    ("tilts", "advice"),
    [
        ([(-10, -6.875), (0, -6.875), (10, -6.875)], "one axis"),
        ([(0, 0), (2, 0), (0, 2)], "hardly"),
        ([(0, 0), (9, 9)], "3 are needed"),
    ],
)
def test_mirror_poses_that_cannot_decide_are_refused(gazeline, tilts, advice):
    photos = mirror_photos(gazeline, Screen.with_camera_at((1280, 800), (286.5, 179)), tilts)
    gazeline("setup", "screen", *photos, "-o", "setup.toml", fails_with=advice)
    assert Setup.load("setup.toml").screen.rotation_rad is None


def test_a_new_size_keeps_a_measured_pose_and_renews_a_guessed_one(gazeline):
    def screen(*options, **outcome):
        gazeline("setup", "screen", "-o", "s.toml", *options, **outcome)
        return Setup.load("s.toml").screen

    screen("--size-px", "1280x800", "--size-mm", "286x179")
    assert screen("--size-mm", "400x250").translation_mm[0] == 200
    stated = screen("--camera", "bottom", "--tilt-deg", -10)
    resized = screen("--size-px", "2560x1600")
    assert (resized.size_px, resized.translation_mm) == ((2560, 1600), stated.translation_mm)
    turns = [Setup(known).known_screen().rotation for known in (resized, stated)]
    assert turns[0] == pytest.approx(turns[1], abs=1e-5)
    assert screen("--inches", 13, fails_with="--camera or --mirror") == resized
