"""Which object of a scene is looked at, and when a look has become a dwell."""

from dataclasses import dataclass

from gazeline.geometry.scene import Hit, Scene
from gazeline.personal.profile import Profile
from gazeline.sample import Sample

UNCALIBRATED_ERROR_DEG = 4.5
GRACE_S = 0.3
COLUMNS = ["object", "object_x_mm", "object_y_mm", "object_z_mm", "dwell"]


@dataclass(frozen=True)
class Attended:
    hit: Hit | None
    dwell: bool
    """True once for each dwell, on the sample that completes it."""

    def cells(self) -> list[str | float]:
        if self.hit is None:
            return [""] * len(COLUMNS)
        return [self.hit.name, *(round(value, 1) for value in self.hit.point_mm), int(self.dwell)]


class Attention:
    def __init__(self, scene: Scene, dwell_s: float = 0.8) -> None:
        self._scene, self._dwell_s = scene, dwell_s
        self._name: str | None = None
        self._since_s = self._seen_s = 0.0
        self._raised = False

    def update(self, sample: Sample, profile: Profile | None = None) -> Attended:
        """The profile tells how much error to allow for."""
        hit = None
        if sample.direction and sample.origin_mm:
            error_deg = (profile and profile.quality.error_deg) or UNCALIBRATED_ERROR_DEG
            hit = self._scene.looked_at(sample.origin_mm, sample.direction, error_deg)
        if hit is None or sample.time_s is None or sample.person or sample.lids_moving:
            return Attended(hit, False)
        # A blink or a few stray samples do not end a dwell.
        if self._name is None or sample.time_s - self._seen_s > GRACE_S:
            self._name, self._since_s, self._raised = hit.name, sample.time_s, False
        if hit.name != self._name:
            return Attended(hit, False)
        self._seen_s = sample.time_s
        completed = not self._raised and sample.time_s - self._since_s >= self._dwell_s
        self._raised |= completed
        return Attended(hit, completed)
