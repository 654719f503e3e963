"""Which object of a scene is looked at, and when a look has become a dwell."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from gazeline.core.errors import GazelineError
from gazeline.face.track import USER
from gazeline.geometry.scene import Hit, Scene, SceneFile
from gazeline.personal.profile import Profile, expected_error_deg
from gazeline.signals.dwell import Dwell
from gazeline.signals.trust import Doubt, doubt_about
from gazeline.tracking.sample import Sample
from gazeline.tracking.tracker import Tracker, Whom

AWAY_S = 2.0
"""After so long without a gaze, the same object can be dwelt on again."""
NOTHING = ""


@dataclass(frozen=True, kw_only=True)
class Attended:
    person: int | None = None
    hit: Hit | None = None
    dwell: bool = False
    """True once for each dwell, on the sample that completes it."""


class Attention:
    """Follows the user's attention or, with `people="all"`, everyone's.

    `scene` may be replaced at any time, as by `attention.scene.moved("cup", (0, 0, 300))`.
    """

    def __init__(
        self, scene: Scene | SceneFile | str | Path, dwell_s: float = 0.8, people: Whom = "user"
    ) -> None:
        if people not in get_args(Whom) or not dwell_s > 0:
            raise GazelineError("people must be user or all, and dwell_s above zero.")
        if isinstance(scene, str | Path):
            scene = SceneFile(Path(scene))
        self._file = scene if isinstance(scene, SceneFile) else None
        self.scene = scene.scene if isinstance(scene, SceneFile) else scene
        self._dwell_s, self._people = dwell_s, people
        self._dwells: dict[int, tuple[Dwell[str], float]] = {}
        """With when each person's gaze last counted."""

    def update(self, sample: Sample, profile: Profile | None = None) -> Attended:
        """The profile of the sample's person tells how much error to allow for."""
        if self._file:
            self.scene = self._file.changed() or self.scene
        person = (sample.person or USER) if self._people == "all" else USER
        doubt, hit = doubt_about(sample, person), None
        if sample.direction and sample.origin_mm and doubt in (None, Doubt.LIDS_FALLING):
            error_deg = expected_error_deg(profile)
            hit = self.scene.looked_at(sample.origin_mm, sample.direction, error_deg)
        is_complete = False
        if sample.time_s is not None and doubt is None:
            name = hit.name if hit else NOTHING
            is_complete = self._dwell_of(person, sample.time_s).update(sample.time_s, name)
        return Attended(person=sample.person, hit=hit, dwell=is_complete and hit is not None)

    def of_each(self, samples: Sequence[Sample], tracker: Tracker) -> list[Attended]:
        """For the faces of one frame."""
        return [self.update(sample, tracker.profile_of(sample.person)) for sample in samples]

    def _dwell_of(self, person: int, time_s: float) -> Dwell[str]:
        self._dwells = {
            who: (dwell, seen_s)
            for who, (dwell, seen_s) in self._dwells.items()
            if abs(time_s - seen_s) < AWAY_S
        }
        dwell, _ = self._dwells.get(person) or (Dwell[str](self._dwell_s), time_s)
        self._dwells[person] = dwell, time_s
        return dwell
