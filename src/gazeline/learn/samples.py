"""The samples that one form of network can take from one or more datasets."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from textwrap import shorten

import cv2
import numpy as np

from gazeline.core.arrays import Array, Image
from gazeline.core.errors import GazelineError
from gazeline.geometry.angles import MIRROR, scale_depth
from gazeline.learn.borrowing import faces_at, paired_lone_eyes
from gazeline.learn.datasets.prepare import Dataset
from gazeline.learn.datasets.records import FACE, LEFT, MOST_CHARACTERS, RIGHT, Description
from gazeline.model.manifest import Form, Labels

log = logging.getLogger(__name__)
NEEDS = {
    "one_eye": "an eye",
    "two_eyes": "both eyes",
    "face": "the face and both eyes. For eyes alone, add a folder of rendered faces",
}
NUMBERS = [
    ("dataset", "u1"),
    ("face_dataset", "u1"),
    ("rows", "i8", 3),  # of the left eye, the right eye and the face
    ("part", "u1"),
    ("listed", "u1"),
    ("gaze_rad", "f4", 2),
    ("head_rad", "f4", 2),
    ("scale", "f4"),
    ("screen_mm", "f4", 3),
    ("lids", "f4", 2),
]


def relabel(angles_rad: Array, scale: Array, given: Labels, wanted: Labels) -> Array:
    if given == wanted:
        return angles_rad
    if "head" in (given, wanted):
        raise GazelineError("RT-GENE's gaze is relative to the head; it pools with no other data.")
    if np.isnan(scale).any():
        raise GazelineError(
            f"This dataset has {given} labels and no distances to turn them into {wanted} labels. "
            f"Give --labels {given}; the two differ by several degrees."
        )
    return scale_depth(angles_rad, scale if wanted == "2014" else 1 / scale)


def described(rows: Array, index: Array, part: Array, labels: Labels, given: Labels) -> Array:
    """A table of these parts of these rows."""
    texts = [
        (name, f"U{np.strings.str_len(rows[name]).max(initial=1)}") for name in MOST_CHARACTERS
    ]
    table = np.zeros(len(index), [*NUMBERS, *texts])
    table["rows"], table["part"] = index[:, None], part
    for name in MOST_CHARACTERS:
        table[name] = rows[name][index]
    for name in ("gaze_rad", "head_rad", "scale", "screen_mm", "lids"):
        table[name] = rows[name][index, part]
    table["gaze_rad"] = relabel(table["gaze_rad"], table["scale"], given, labels)
    return table


def single_eyes(dataset: Dataset, labels: Labels) -> Array:
    index, part = np.nonzero(dataset.rows["has"][:, :FACE])
    table = described(dataset.rows, index, part, labels, dataset.description.labels)
    table["listed"] = dataset.rows["listed"][index, part]
    for name, flip in (("gaze_rad", MIRROR), ("head_rad", MIRROR), ("screen_mm", [-1, 1, 1])):
        table[name][part == RIGHT] *= flip
    return table


def whole_frames(dataset: Dataset, form: Form, labels: Labels) -> Array:
    """Those with both eyes, then pairs of lone eyes, which train but are never scored."""
    rows, given = dataset.rows, dataset.description.labels
    (whole,) = np.nonzero(rows["has"][:, :FACE].all(axis=1))
    left, right = np.r_[np.c_[whole, whole], paired_lone_eyes(rows)].T
    has_face = rows["has"][left, FACE] & (form == "face")
    table = described(rows, left, np.where(has_face, FACE, LEFT), labels, given)
    table["rows"][:, RIGHT] = right
    # Halfway between the eyes stands in for a face's centre, and suits two eyes of unlike looks.
    halfway = ~has_face & ((form == "face") | (left != right))
    others = described(rows, right[halfway], np.full(halfway.sum(), RIGHT), labels, given)
    for name in ("gaze_rad", "head_rad"):
        table[name][halfway] = (table[name][halfway] + others[name]) / 2
    # I2DNet's protocol counts a frame once for each eye that the list names.
    counted = np.sum if form == "face" else np.max
    table["listed"][: len(whole)] = counted(rows["listed"][whole], axis=1)
    return table


def tabulate(datasets: Sequence[Dataset], number: int, form: Form, labels: Labels) -> Array:
    dataset = datasets[number]
    is_single = form == "one_eye"
    table = single_eyes(dataset, labels) if is_single else whole_frames(dataset, form, labels)
    table["dataset"] = table["face_dataset"] = number
    is_faceless = (table["part"] != FACE) & (form == "face")
    lenders = [n for n, other in enumerate(datasets) if other.has_only_faces]
    if not len(table) or (is_faceless.any() and not lenders):
        raise GazelineError(
            f"{dataset.description.name} lacks what this network needs: {NEEDS[form]}."
        )
    if is_faceless.any():
        offered_rad = datasets[lenders[0]].rows["head_rad"][:, FACE]
        table["rows"][is_faceless, FACE] = faces_at(table["head_rad"][is_faceless], offered_rad)
        table["face_dataset"][is_faceless], table["part"][is_faceless] = lenders[0], FACE
    return table


@dataclass(frozen=True)
class Samples:
    """Labels in memory, patches on disk. A lone right eye is mirrored to look like a left one."""

    datasets: Sequence[Dataset]
    form: Form
    labels: Labels
    table: Array

    @classmethod
    def of(cls, datasets: Sequence[Dataset], form: Form, labels: Labels | None = None) -> "Samples":
        with_eyes = [n for n, dataset in enumerate(datasets) if not dataset.has_only_faces]
        if not with_eyes:
            raise GazelineError("Rendered faces show no gaze. Add a folder of eyes.")
        if form != "face" and len(with_eyes) < len(datasets):
            log.warning("This network takes no face, so the rendered faces are not used.")
        kinds = {datasets[n].description.labels for n in with_eyes}
        if labels is None and len(kinds) > 1:
            found = ", ".join(f"{d.description.name}: {d.description.labels}" for d in datasets)
            raise GazelineError(
                f"The labels are of different kinds ({found}). Choose with --labels."
            )
        labels = labels or kinds.pop()
        tables = [tabulate(datasets, n, form, labels) for n in with_eyes]
        return cls(datasets, form, labels, np.concatenate(tables))

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, which: Array | slice) -> "Samples":
        return replace(self, table=self.table[which])

    @property
    def people(self) -> list[str]:
        return np.unique(self.table["person"]).tolist()

    @property
    def is_rendered(self) -> Array:
        kinds = np.array([dataset.description.is_rendered for dataset in self.datasets])
        return kinds[self.table["dataset"]]

    @property
    def sources(self) -> list[Description]:
        """Of the datasets that these samples come from."""
        numbers = np.r_[np.unique(self.table["dataset"]), np.unique(self.table["face_dataset"])]
        return [self.datasets[number].description for number in dict.fromkeys(numbers)]

    def recorded(self) -> "Samples":
        """Those of real people."""
        return self[~self.is_rendered]

    def without_blinks(self) -> "Samples":
        return self[~(self.table["lids"][:, 1] > 0)]

    def by(self, people: Sequence[str]) -> Array:
        """A mask of these people's samples."""
        if unknown := sorted(set(people) - set(self.people)):
            raise GazelineError(
                f"There is no {unknown[0]}; the people are {shorten(' '.join(self.people), 200)}."
            )
        return np.isin(self.table["person"], people)

    def eyes(self) -> Array:
        """A number for each sample, the same where both the person and the eye are."""
        person = np.unique(self.table["person"], return_inverse=True)[1]
        return np.unique(3 * person + self.table["part"], return_inverse=True)[1]

    def patches(self) -> dict[str, list[Image]]:
        """Under the names of the encoder's inputs."""
        places = list(
            zip(*(self.table[n].tolist() for n in ("dataset", "rows", "part")), strict=True)
        )
        stores = [dataset.rows["eyes"] for dataset in self.datasets]
        if self.form == "one_eye":
            eyes = [(stores[n][rows[part], part], part == RIGHT) for n, rows, part in places]
            return {"eye": [cv2.flip(eye, 1) if right else eye for eye, right in eyes]}
        patches = {
            name: [stores[n][rows[side], side] for n, rows, _ in places]
            for name, side in (("left", LEFT), ("right", RIGHT))
        }
        if self.form == "face":
            faces = zip(self.table["face_dataset"], self.table["rows"][:, FACE], strict=True)
            patches["face"] = [self.datasets[n].rows["face"][row] for n, row in faces]
        return patches

    def split_by_day(self, fraction: float, seed: int) -> tuple["Samples", "Samples"]:
        """Training and validation samples. Frames of a day are alike, so days are kept whole.

        Where there are recorded eyes, only those validate.
        """
        candidates = self.is_rendered if self.is_rendered.all() else ~self.is_rendered
        held = np.zeros(len(self), bool)
        held[candidates] = self[candidates]._some_days(fraction, seed)
        return self[~held], self[held].without_blinks()

    def _some_days(self, fraction: float, seed: int) -> Array:
        days = np.unique(self.table[["person", "day"]], return_inverse=True)[1]
        if days.max(initial=0) == 0:
            raise GazelineError("Training needs at least two people or days, to validate on one.")
        order = np.random.default_rng(seed).permutation(days.max() + 1)
        sizes = np.bincount(days)[order]
        # Days that would overshoot the share by much come last.
        order = order[np.argsort(sizes > fraction * len(self) / 2, kind="stable")]
        count = np.searchsorted(np.bincount(days)[order].cumsum(), fraction * len(self)) + 1
        return np.isin(days, order[: min(count, len(order) - 1)])
