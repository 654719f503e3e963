"""One person's part in a recording, as far as it can be trusted."""

import math
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from gazeline.core.errors import GazelineError
from gazeline.face.track import USER
from gazeline.recording.gaze_csv import read_rows
from gazeline.signals.trust import Doubt, believed, doubt_about
from gazeline.tracking.sample import Sample


class OnePerson:
    """Gives a sample for each frame. What it counts is whole once they have all been taken."""

    def __init__(self, path: Path, person: int = USER, gaze_only: bool = False) -> None:
        self.path, self.person, self._gaze_only = path, person, gaze_only
        self.doubts: Counter[Doubt | None] = Counter()
        self.people: set[int] = set()
        """Everyone in the recording."""

    def __iter__(self) -> Iterator[Sample]:
        for faces in self._frames():
            own = faces[0]
            for face in faces[1:]:
                own = face if face.person == self.person else own
            doubt = doubt_about(own, self.person)
            self.doubts[doubt] += 1
            yield believed(own, doubt)
        if self.person != USER and self.person not in self.people:
            raise GazelineError(f"{self.path} has no person {self.person}. {self.choices()}")

    def choices(self) -> str:
        return f"--person chooses among {', '.join(map(str, sorted(self.people or {USER})))}."

    def _frames(self) -> Iterator[list[Sample]]:
        faces: list[Sample] = []
        last_s = -math.inf
        for sample, row in read_rows(self.path, self._gaze_only):
            if sample.time_s is not None:
                if sample.time_s < last_s:
                    raise row.error(
                        "time_s goes backwards. Sort the rows by it, one recording a file."
                    )
                last_s = sample.time_s
            if sample.person is not None:
                self.people.add(sample.person)
            if faces and not is_beside(sample, faces):
                yield faces
                faces = []
            faces.append(sample)
        if faces:
            yield faces


def is_beside(sample: Sample, faces: list[Sample]) -> bool:
    """Whether it is another face of the same frame."""
    is_same_frame = sample.frame == faces[0].frame and sample.time_s == faces[0].time_s
    return is_same_frame and all(face.person != sample.person for face in faces)
