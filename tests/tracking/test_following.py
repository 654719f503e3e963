import cv2
import numpy as np
import pytest
from helpers import eye_places_px, hopper, read_video
from people import TWIN

from gazeline import Tracker, track
from gazeline.face.detect import Detector


@pytest.fixture(scope="module")
def scene(data, p00):
    """Draws a room with the user on the left, another and larger face on the right, or both."""
    user = read_video(data / "videos/one-face.mp4", 1)[0][:, 180:460]
    other = cv2.resize(hopper()[40:400, 110:410], (400, 480))

    def draw(with_user, with_other, user_x=20):
        room = np.full((480, 960, 3), 110, np.uint8)
        if with_user:
            room[60:420, user_x : user_x + 280] = user
        if with_other:
            room[:, 560:] = other
        return room

    return draw


def follow(images, step_s=0.2):
    tracker = Tracker()
    return [tracker.process(image, n * step_s) for n, image in enumerate(images)]


@pytest.mark.parametrize("light", [1, 0.2])
@pytest.mark.parametrize("comes", [91, 95, 99])
def test_an_empty_room_is_seldom_searched_but_a_newcomer_is_found(scene, monkeypatch, comes, light):
    searches, find = [], Detector.find
    monkeypatch.setattr(Detector, "find", lambda *given: searches.append(1) or find(*given))
    room, rng = scene(0, 0), np.random.default_rng(0)
    room[300:, 600:] = 220
    visited = room.copy()
    visited[:, :320] = scene(1, 0)[:, :320]
    noises = rng.normal(0, 2, (7, *room.shape[:2], 1))
    empty, seen = ((light * one + noises).clip(0, 255).astype(np.uint8) for one in (room, visited))
    images = [(empty if n < comes else seen)[n % 7] for n in range(comes + 10)]
    assert follow(images, 1 / 30)[comes + 9].status != "no_face"
    assert len(searches) < 25


def test_a_second_face_never_takes_over(scene):
    samples = follow(
        [scene(1, 0)] * 3 + [scene(1, 1)] * 3 + [scene(0, 1)] * 20 + [scene(1, 1, 200)] * 2
    )
    assert [sample.person for sample in samples] == [0] * 6 + [None] * 20 + [0] * 2
    assert all(sample.origin_mm[0] < 0 for sample in samples if sample.person == 0)


def test_a_newcomer_gets_a_new_number_until_the_user_returns(scene):
    samples = follow([scene(1, 0)] * 2 + [scene(0, 0)] * 2 + [scene(0, 1)] * 14 + [scene(1, 1)] * 5)
    people = [sample.person for sample in samples]
    assert people[2:13] == [None] * 11
    assert people[16:18] == [1, 1]
    assert people[-1] == 0


def test_another_face_in_the_very_same_place_is_another_person(p00, p01):
    samples = follow([p00.image(0)] * 3 + [p01.image(0)] * 3 + [p00.image(1)] * 3, 1 / 30)
    assert 0 not in [sample.person for sample in samples[3:6]]
    assert samples[-1].person == 0


def test_a_followed_face_is_not_detected_again(data, monkeypatch):
    calls, find = [], Detector.find
    monkeypatch.setattr(Detector, "find", lambda *given: calls.append(1) or find(*given))
    assert {sample.person for sample in track(data / "videos/one-face.mp4")} == {0}
    assert len(calls) == 2  # near and far, on the first frame


@pytest.mark.parametrize("name", ["far-face.mkv", "two-faces.gif", "group-720p.mp4"])
def test_hard_videos_stay_on_one_person(data, name):
    samples = list(track(data / "videos" / name))
    places = np.array([sample.origin_mm for sample in samples if sample.origin_mm])
    assert {sample.person for sample in samples} <= {0, None}
    assert np.mean([sample.status == "ok" for sample in samples]) > 0.75
    assert np.abs(np.diff(places[:, 0])).max() < 50


@pytest.mark.parametrize("who", ["p00", "p01"])
def test_stills_of_looks_downward_are_not_closed_eyes(request, who):
    person = request.getfixturevalue(who)
    tracker = Tracker(model=TWIN)
    lowest = np.argsort(-person.targets_px[:, 1])[:40]
    assert [tracker.process(person.image(n)).status for n in lowest].count("ok") >= 39


@pytest.mark.parametrize("colour", [(20, 20, 20), (140, 160, 200)])
def test_a_covered_eye_leaves_the_other_working(p00, sitting, profile, colour):
    tracker = Tracker(profile=profile, model=TWIN)
    errors = []
    dropped = 0
    for frame in sitting[1][:15]:
        image = p00.image(frame)
        both = tracker.process(image)
        centre = eye_places_px(image)[0]
        one = tracker.process(cv2.circle(image, centre.tolist(), 42, colour, -1))
        errors.append(p00.error_deg(frame, one.screen_px))
        dropped += (
            one.left.gaze_rad is None
            and one.right.gaze_rad is not None
            and one.confidence < both.confidence
        )
    assert dropped >= 13
    assert np.mean(errors) < 3.5


def test_confidence_falls_with_the_picture(p00):
    tracker = Tracker(model=TWIN)

    def confidence(blur):
        return np.mean(
            [
                tracker.process(cv2.blur(p00.image(n), (blur, blur))).confidence
                for n in range(0, 200, 20)
            ]
        )

    assert confidence(1) > confidence(9) > confidence(17)


@pytest.mark.parametrize("quarters", [1, 3])
def test_someone_lying_down_is_tracked(p00, quarters):
    upright, lying = (Tracker(model=TWIN).process(np.rot90(p00.image(5), n)) for n in (0, quarters))
    x, y, z = upright.direction
    sign = 1 if quarters == 1 else -1
    assert lying.direction == pytest.approx((sign * y, -sign * x, z), abs=0.03)
    assert np.degrees(lying.head_rad[2] - upright.head_rad[2]) == pytest.approx(-sign * 90, abs=5)
