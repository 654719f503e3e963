"""Several faces in one picture, put together from real clips and stills."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from eye_contact import contact_in_lens_faces, contact_in_lowest_looks
from helpers import hopper, looking_at, read_video, rows, write, write_video
from likeness import as_720p
from people import TWIN

from gazeline import Tracker, track
from gazeline.face.signature import SAME, Gallery
from gazeline.geometry.angles import angle_between
from gazeline.personal.fitting import fit_profile
from gazeline.tracking.contact import Contact

WIDTH, HEIGHT, TILE = 1280, 480, 280


@pytest.fixture(scope="module")
def clips(data):
    """Two living faces and a photo, as tiles. The living ones play back and forth."""
    first = [image[:, 180:460] for image in read_video(data / "videos/one-face.mp4")]
    second = [
        cv2.resize(image[:, 360:920], (TILE, 360))
        for image in read_video(data / "blinks/studio-1.mp4", 72)
    ]
    photo = cv2.resize(hopper()[60:360, 140:380], (TILE, 360))
    return {"first": first + first[::-1], "second": second + second[::-1], "photo": [photo]}


def room(clips, number, **places):
    """The frame of this number, with each clip at its x; the last is in front."""
    image = np.full((HEIGHT, WIDTH, 3), 110, np.uint8)
    for name, x in places.items():
        image[60:420, x : x + TILE] = clips[name][number % len(clips[name])]
    noise = np.random.default_rng(number).integers(0, 7, (HEIGHT, WIDTH, 1), np.uint8)
    return cv2.add(image, noise.repeat(3, axis=2))


def tracked(images, people="all", **options):
    tracker = Tracker(people=people, **options)
    return [tracker.process_all(image, n / 30) for n, image in enumerate(images)]


def x_px(sample):
    """Where the left edge of its tile is, to within some tens of pixels."""
    focal_px = np.hypot(WIDTH, HEIGHT) / 2 / np.tan(np.radians(36))
    return WIDTH / 2 + focal_px * sample.origin_mm[0] / sample.origin_mm[2] - TILE / 2


def test_side_by_side_each_is_as_if_tracked_alone(clips):
    places = {"first": 200, "second": 800}
    together = tracked(room(clips, n, **places) for n in range(60))
    assert {tuple(sample.person for sample in frame) for frame in together} == {(0, 1)}
    for name, x in places.items():
        own = [min(frame, key=lambda sample: abs(x_px(sample) - x)) for frame in together]
        alone = [frame[0] for frame in tracked(room(clips, n, **{name: x}) for n in range(60))]
        assert len({sample.person for sample in own}) == 1
        assert np.mean([a.status == b.status for a, b in zip(own, alone, strict=True)]) > 0.95
        pairs = [(a.direction, b.direction) for a, b in zip(own, alone, strict=True)]
        apart = [angle_between(*np.array(pair)) for pair in pairs if all(pair)]
        assert np.degrees(np.mean(apart)) < 0.3


@pytest.mark.parametrize("in_front", ["first", "second"])
@pytest.mark.parametrize("step_px", [4, 12])
def test_numbers_last_through_a_crossing(clips, in_front, step_px):
    behind = "second" if in_front == "first" else "first"
    paths = [{behind: 280 + x, in_front: 720 - x} for x in range(0, 440, step_px)]
    frames = tracked(room(clips, n, **places) for n, places in enumerate(paths))
    start = {
        min(paths[0], key=lambda name: abs(paths[0][name] - x_px(s))): s.person for s in frames[0]
    }
    assert {sample.person for frame in frames for sample in frame} == {0, 1}
    for places, frame in zip(paths, frames, strict=True):
        front = [sample for sample in frame if sample.person == start[in_front]]
        assert len(front) == 1
        assert x_px(front[0]) == pytest.approx(places[in_front], abs=40)
    assert len(frames[-1]) == 2


def test_a_number_lasts_through_an_absence_and_a_newcomer_gets_the_next(clips):
    paths = [{"first": 100, "second": 500}] * 15 + [{"first": 100}] * 30
    paths += [{"first": 100, "second": 950, "photo": 500}] * 15
    frames = tracked(room(clips, n, **places) for n, places in enumerate(paths))
    second = max(frames[0], key=x_px).person
    assert [sample.person for sample in sorted(frames[-1], key=x_px)] == [1 - second, 2, second]


@pytest.mark.parametrize("people", ["user", "all"])
@pytest.mark.parametrize("arrives", [0, 30])
def test_a_living_face_wins_over_a_photo_that_was_there_first(clips, people, arrives):
    paths = [{"photo": 800}] * arrives + [{"photo": 800, "first": 200}] * 50 + [{"photo": 800}] * 9
    frames = tracked((room(clips, n, **places) for n, places in enumerate(paths)), people)
    assert frames[0][0].person == 0
    for frame in frames[arrives + 45 : arrives + 50]:
        assert (frame[0].person, x_px(frame[0])) == (0, pytest.approx(200, abs=60))
    assert frames[-1][0].person != 0


def test_a_lone_still_face_is_never_refused(clips):
    frames = tracked((room(clips, n, photo=800) for n in range(120)), "user")
    assert {(frame[0].person, frame[0].status) for frame in frames} == {(0, "ok")}


def test_the_user_keeps_their_number_when_someone_livelier_comes(clips):
    paths = [{"first": 200}] * 30 + [{"first": 200, "second": 800}] * 110
    frames = tracked(room(clips, n, **places) for n, places in enumerate(paths))
    assert max(x_px(frame[0]) for frame in frames) < 300


def test_the_group_video_has_stable_numbers(data):
    samples = list(track(data / "videos/group-720p.mp4", people="all"))
    woman = [s for s in samples if s.origin_mm and s.origin_mm[0] < -100]
    assert len(woman) > 400
    assert len({sample.person for sample in woman}) == 1
    assert len({sample.person for sample in samples} - {None}) <= 2


def side_by_side(left, right):
    """The middle of each of two 1280x720 frames."""
    return np.hstack([left[:, 320:960], right[:, 320:960]])


def test_each_profile_goes_to_its_own_face(gazeline, p00, p01, profile, sitting):
    day = p01.long_days()[0]
    other = p01.calibrate(
        Tracker(p01.setup, model=TWIN), {n: p01.image(n) for n in p01.on_grid(day)}
    )
    profile.save("a.profile")
    other.save("b.profile")
    cv2.imwrite("both.png", side_by_side(p00.image(sitting[1][0]), p01.image(day[20])))

    def by_side(*profiles):
        options = [word for name in profiles for word in ("--profile", name)]
        printed = gazeline("track", "both.png", "--people", "all", "--model", TWIN, *options).out
        return sorted(rows(write("out.csv", printed)), key=lambda row: float(row["origin_x_mm"]))

    both, swapped = by_side("a.profile", "b.profile"), by_side("b.profile", "a.profile")
    assert [row["person"] for row in both + swapped] == ["0", "1", "1", "0"]
    only_a, nobody = by_side("a.profile"), by_side()
    left, right = ([r[n]["gaze_yaw_deg"] for r in (both, swapped, only_a, nobody)] for n in (0, 1))
    assert left[0] == left[1] == left[2] != left[3]
    assert right[0] == right[1] != right[2] == right[3]
    twice = ["--profile", "a.profile", "--profile", "b.profile"]
    gazeline("track", "both.png", *twice, fails_with="need --people all")
    gazeline("validate", *twice, fails_with="one --profile")


def test_the_command_writes_a_row_for_each_face_and_marks_blinks_for_each(gazeline, clips):
    video = write_video("two.mp4", [room(clips, n, first=200, second=800) for n in range(40)])
    gazeline("track", video, "--people", "all", "-o", "gaze.csv", "--overlay", "out.mp4")
    found = rows("gaze.csv")
    assert list(found[0])[-3:] == ["lens_deg", "eye_contact", "looks_at_person"]
    assert [(int(r["frame"]), r["person"]) for r in found] == [
        (n, p) for n in range(40) for p in "01"
    ]
    first = [row["status"] for row in found if float(row["origin_x_mm"]) < 0]
    assert set(first[25:29]) == {"eyes_closed"}
    assert len(read_video("out.mp4")) == 40


def test_eye_contact_is_seen_in_the_lens_and_not_at_the_screens_foot(data, p00, p01):
    assert contact_in_lens_faces() >= 0.9
    assert max(contact_in_lowest_looks(who, every=3) for who in (p00, p01)) < 0.05


def gazing(time_s, origin_mm, at_mm, person=0):
    step = np.subtract(at_mm, origin_mm)
    direction = tuple(step / np.linalg.norm(step))
    return looking_at(time_s, (0, 0), origin_mm=origin_mm, direction=direction, person=person)


def test_the_angle_to_the_lens_is_not_that_to_the_cameras_axis():
    sample = Contact().added_to(gazing(0, (500, 0, 500), (500, 0, 0)), [], 4.5)
    assert (sample.lens_deg, sample.eye_contact) == (pytest.approx(45), False)


def test_eye_contact_holds_through_noise_and_a_blink_and_ends_with_the_look():
    below_mm = [20, 75, 55, 200, 70, 60] * 5 + [None] * 6 + [75] * 5 + [200] * 5
    contact, found = Contact(), []
    for n, y in enumerate(below_mm):
        sample = looking_at(n / 30, None) if y is None else gazing(n / 30, (0, 0, 500), (0, y, 0))
        found.append(contact.added_to(sample, [sample], 4.5).eye_contact)
    assert found == [True] * 30 + [None] * 6 + [True] * 8 + [False] * 2


@pytest.mark.parametrize(
    ("at_mm", "whom"), [((400, 0, 900), 1), ((-400, 30, 700), 2), ((0, 0, 0), None)]
)
def test_whom_a_gaze_falls_on(at_mm, whom):
    own = gazing(0, (0, 0, 1200), at_mm)
    places = (800, 0, 700), (-700, 0, 500)
    others = [replace(own, origin_mm=place, person=n) for n, place in enumerate(places, 1)]
    assert Contact().added_to(own, [own, *others], 4.5).looks_at_person == whom


def test_the_owner_takes_over_from_someone_who_only_resembles_them(data, clips, p00):
    """The likeness alone takes this woman for this man."""
    clip = read_video(data / "blinks/small.mp4")
    woman = [cv2.resize(image[:, 110:370], (TILE, 360)) for image in clip]
    clips = clips | {"woman": woman + woman[::-1]}
    tracker = Tracker(p00.setup)
    seen = [tracker.observe(room(clips, n, second=800)).glimpse() for n in range(0, 72, 6)]
    looks = {tracker.look_at((640, 0), one): "" for one in seen if one}
    profile = fit_profile(looks, tracker.setup, tracker.reader)
    paths = [{"woman": 200}] * 90 + [{"woman": 200, "second": 800}] * 75
    images = (room(clips, n, **places) for n, places in enumerate(paths))
    frames = tracked(images, "user", profile=profile)
    assert (frames[0][0].person, frames[-1][0].person) == (0, 0)
    assert [x_px(frames[n][0]) for n in (0, -1)] == pytest.approx([200, 800], abs=60)


def test_a_face_that_only_resembles_the_owner_recentres_as_a_guest(data, p00, profile):
    """Of these strangers, those whom a first sight takes for p00, but who are not like him."""
    gallery, guests = Gallery(profile.signatures()), []
    for path in sorted((data / "lens-faces").glob("*.jpg"))[:12]:
        tracker = Tracker(profile=profile, model=TWIN)
        seen = tracker.observe(as_720p(cv2.imread(str(path))), 0).glimpse()
        if seen.person == 0 and gallery.distance(seen.signature) >= SAME:
            look = tracker.look_at((640, 0), seen)
            assert not tracker.learn((640, 0))
            tracker.recentre_on(look, look)
            guests.append(tracker.has_guest)
    assert guests
    assert all(guests)
