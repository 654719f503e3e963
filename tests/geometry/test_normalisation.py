import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazeline import Tracker
from gazeline.core.picture import Picture
from gazeline.geometry import angles
from gazeline.geometry.camera import Camera
from gazeline.geometry.normalise import EYE, View, equalise
from gazeline.geometry.screen import Screen

HEAD = cv2.Rodrigues(np.array([-0.1166, 0.1452, -0.0783]))[0]
radians = st.floats(-1.2, 1.2)


@pytest.mark.parametrize(
    ("eye_x", "scale", "gaze_2018", "gaze_2014", "head"),
    [
        (-33.2048, 1.3723, (0.66, 16.15), (0.49, 11.91), (4.76, 11.01)),
        (33.2048, 1.3969, (0.65, 15.48), (0.47, 11.21), (4.76, 2.28)),
    ],
)
def test_zhangs_worked_example(eye_x, scale, gaze_2018, gaze_2014, head):
    view = View.at(HEAD @ [eye_x, 0, 0] + [11.53, 16.15, 431.66], HEAD)
    gaze = view.gaze_at(np.array([-127.79, 4.62, -12.03]))
    assert 600 / view.distance_mm == pytest.approx(scale, abs=1e-3)
    assert np.degrees(gaze) == pytest.approx(gaze_2018, abs=0.02)
    assert np.degrees(angles.scale_depth(gaze, scale)) == pytest.approx(gaze_2014, abs=0.02)
    assert np.degrees(view.head(HEAD)) == pytest.approx(head, abs=0.02)


def test_up_is_against_y_and_the_persons_right_is_the_images_left():
    assert angles.direction_from_angles(np.radians([30, 0])) == pytest.approx(
        [0, -0.5, -0.866], abs=1e-3
    )
    assert angles.direction_from_angles(np.radians([0, 30])) == pytest.approx(
        [-0.5, 0, -0.866], abs=1e-3
    )


@given(radians, radians, st.floats(-3, 3))
def test_head_angles_and_roll_come_back(pitch, yaw, roll):
    rotation = (
        angles.rotation_facing(np.array([pitch, yaw])) @ cv2.Rodrigues(np.array([0, 0, roll]))[0]
    )
    found = (*angles.head_angles(rotation), angles.head_roll(rotation))
    assert found == pytest.approx((pitch, yaw, roll), abs=1e-6)


@given(st.floats(0, 1920), st.floats(0, 1080), st.sampled_from(["top", "bottom", "left", "right"]))
def test_a_ray_at_a_pixel_meets_it(x, y, side):
    screen = Screen.with_camera_at((1920, 1080), (527, 296), side, (10, 5, 20), 0.2)
    eyes = np.array([30.0, -40, 600])
    towards = screen.in_camera(np.array([x, y])) - eyes
    assert screen.intersect(eyes, towards) == pytest.approx((x, y), abs=1e-6)
    assert screen.intersect(eyes, -towards) is None


def test_a_camera_that_points_down_sees_a_level_face_high_in_its_picture():
    screen = Screen.with_camera_at((1920, 1080), (527, 296), tilt_down_rad=np.radians(10))
    x, y, z = screen.rotation @ [263.5, -8, -600] + screen.translation_mm
    assert (x, y, z) == pytest.approx(
        (0, -600 * np.sin(np.radians(10)), 600 * np.cos(np.radians(10))), abs=1e-6
    )


@pytest.mark.parametrize("lens", [None, np.array([-0.3, 0.1, 0, 0, 0])])
def test_a_point_of_the_face_lands_where_the_virtual_camera_sees_it(lens):
    camera = Camera((1280, 720), np.array([[1000.0, 0, 640], [0, 1000, 360], [0, 0, 1]]), lens)
    view = View.at(np.array([200.0, 90, 500]), HEAD)
    image = np.zeros((720, 1280), np.uint8)
    spot = camera.project((view.centre_mm + [10, -5, 0] @ view.rotation)[None])[0]
    cv2.circle(image, (spot * 16).astype(int).tolist(), 48, 255, -1, cv2.LINE_AA, 4)
    moments = cv2.moments(view.cut(Picture.of(image), camera, EYE, colour=False))
    assert (moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]) == pytest.approx(
        (46, 10), abs=0.2
    )


@pytest.mark.parametrize("name", ["p00", "p01"])
def test_live_patches_look_like_the_datasets_own(data, name):
    arrays = dict(np.load(data / f"mpiigaze-eyes/{name}.npz"))
    tracker = Tracker()
    likeness = []
    shifts = []
    shared = [
        n
        for n, frame in enumerate(arrays["frame"])
        if (data / "MPIIFaceGaze" / name / frame).exists()
    ]
    for n in shared[:40]:
        image = cv2.imread(str(data / "MPIIFaceGaze" / name / arrays["frame"][n]))
        seen = tracker.observe(image).observation.sighting
        is_right = int(arrays["is_right"][n])
        ours = equalise(seen.cut(is_right, EYE, False))[:, :: 1 - 2 * is_right].copy()
        _, best, _, at = cv2.minMaxLoc(
            cv2.matchTemplate(arrays["image"][n], ours[5:-5, 7:-7], cv2.TM_CCOEFF_NORMED)
        )
        likeness.append(best)
        shifts.append(np.subtract(at, (7, 5)))
    assert np.median(likeness) > 0.93
    assert np.abs(np.median(shifts, axis=0)).max() <= 2
