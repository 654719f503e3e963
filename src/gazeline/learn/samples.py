"""The samples that one form of network can take from one or more datasets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from textwrap import shorten

import cv2
import numpy as np

from gazeline.core.arrays import Array, Image
from gazeline.core.errors import GazelineError
from gazeline.geometry.angles import MIRROR, scale_depth
from gazeline.learn.datasets.prepare import Dataset
from gazeline.learn.datasets.records import FACE, LEFT, MOST_CHARACTERS, RIGHT, Description
from gazeline.model.manifest import Form, Labels

NEEDS = {"one_eye": "an eye", "two_eyes": "both eyes of a frame", "face": "the face and both eyes"}
NUMBERS = [
    ("dataset", "u1"),
    ("row", "i8"),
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


def tabulate(dataset: Dataset, number: int, form: Form, labels: Labels) -> Array:
    rows = dataset.rows
    has, listed = np.array(rows["has"]), np.array(rows["listed"])
    if form == "one_eye":
        index, part = np.nonzero(has[:, :2])
    else:
        (index,) = np.nonzero(has[:, : 3 if form == "face" else 2].all(axis=1))
        part = np.full(len(index), FACE if form == "face" else LEFT)
    if not len(index):
        raise GazelineError(
            f"This network needs {NEEDS[form]}; {dataset.description.name} lacks that."
        )
    texts = [
        (name, f"U{np.strings.str_len(rows[name]).max(initial=1)}") for name in MOST_CHARACTERS
    ]
    table = np.zeros(len(index), [*NUMBERS, *texts])
    table["dataset"], table["row"], table["part"] = number, index, part
    for name in MOST_CHARACTERS:
        table[name] = rows[name][index]
    for name in ("gaze_rad", "head_rad", "scale", "screen_mm", "lids"):
        table[name] = rows[name][index, part]
    if form == "one_eye":
        table["listed"] = listed[index, part]
    else:  # I2DNet's protocol counts a frame once for each eye that the list names.
        table["listed"] = (listed.sum(axis=1) if form == "face" else listed.max(axis=1))[index]
    table["gaze_rad"] = relabel(
        table["gaze_rad"], table["scale"], dataset.description.labels, labels
    )
    for name, flip in (("gaze_rad", MIRROR), ("head_rad", MIRROR), ("screen_mm", [-1, 1, 1])):
        table[name][part == RIGHT] *= flip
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
        kinds = {dataset.description.labels for dataset in datasets}
        if labels is None and len(kinds) > 1:
            found = ", ".join(f"{d.description.name}: {d.description.labels}" for d in datasets)
            raise GazelineError(
                f"The labels are of different kinds ({found}). Choose with --labels."
            )
        labels = labels or kinds.pop()
        tables = [tabulate(dataset, n, form, labels) for n, dataset in enumerate(datasets)]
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
        return [self.datasets[number].description for number in np.unique(self.table["dataset"])]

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
        places = self.table[["dataset", "row", "part"]].tolist()
        stores = [dataset.rows["eyes"] for dataset in self.datasets]
        if self.form == "one_eye":
            eyes = [(stores[n][row, part], part == RIGHT) for n, row, part in places]
            return {"eye": [cv2.flip(eye, 1) if right else eye for eye, right in eyes]}
        patches = {
            name: [stores[n][row, side] for n, row, _ in places]
            for name, side in (("left", LEFT), ("right", RIGHT))
        }
        if self.form == "face":
            patches["face"] = [self.datasets[n].rows["face"][row] for n, row, _ in places]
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
