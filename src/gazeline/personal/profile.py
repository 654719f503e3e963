"""A person's looks, with the screen and camera they were taken with."""

import logging
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

import numpy as np
from msgspec.structs import replace as changed

from gazeline.core.arrays import Array
from gazeline.core.camera_id import CameraId
from gazeline.core.errors import GazelineError
from gazeline.core.picture import Rotate, Size, same_shape
from gazeline.geometry.setup import ScreenSetup, Setup
from gazeline.model.reader import Reader
from gazeline.personal import storage
from gazeline.personal.correction import Method
from gazeline.personal.looks import Look, spread
from gazeline.personal.quality import Quality

log = logging.getLogger(__name__)
MAX_LOOKS = 300
"""So few that a refit takes less than a frame's time."""
MAX_SIGNATURES = 48
SAME_MONITOR = 0.06
UNCALIBRATED_ERROR_DEG = 4.5


@dataclass(frozen=True, eq=False, kw_only=True)
class Profile:
    """A calibration. `gazeline.calibrate` makes one, and a `Tracker` takes it."""

    looks: tuple[Look, ...] = field(repr=False)
    setup: Setup
    method: Method
    mirrored: bool
    model: str
    """The identity of the model whose readings the looks carry; any other reads them anew."""
    quality: Quality
    rotate: Rotate = 0
    camera: CameraId | None = None
    """The live camera that it was made with."""
    from_video: storage.FromVideo | None = None
    created: str = field(
        default_factory=lambda: datetime.now().astimezone().isoformat(timespec="seconds")
    )

    @classmethod
    def load(cls, path: str | Path) -> "Profile":
        header, looks = storage.read(Path(path))
        return cls(
            looks=looks,
            setup=header.setup,
            method=header.method,
            mirrored=header.mirrored,
            model=header.model,
            quality=header.quality,
            rotate=header.rotate,
            camera=CameraId.stored(header.camera, header.camera_name),
            from_video=header.from_video,
            created=header.created,
        )

    def save(self, path: str | Path) -> None:
        header = storage.Header(
            format_version=storage.FORMAT_VERSION,
            created=self.created,
            setup=self.setup,
            method=self.method,
            mirrored=self.mirrored,
            model=self.model,
            quality=self.quality,
            rotate=self.rotate,
            camera=self.camera.number if self.camera else None,
            camera_name=self.camera.name if self.camera else None,
            from_video=self.from_video,
        )
        storage.write(Path(path), header, self.looks)

    @property
    def frame_px(self) -> Size:
        return self.looks[0].glimpses[0].frame_px

    def signatures(self) -> Array:
        return np.array(
            [look.glimpses[0].signature for look in spread(self.looks, MAX_SIGNATURES)]
            + [self.looks[-1].glimpses[0].signature]
        )

    def read_by(self, reader: Reader) -> "Profile":
        was_its_reader = reader.model.identity == self.model
        looks = tuple(look.read_by(reader, was_its_reader) for look in self.looks)
        if all(new.glimpses == old.glimpses for new, old in zip(looks, self.looks, strict=True)):
            return self
        return replace(self, looks=looks, model=reader.model.identity)

    def with_look(self, look: Look) -> "Profile":
        """When full, the oldest click makes room; failing that, the oldest look of any kind."""
        if look.kind == "click":
            look = replace(look, glimpses=tuple(spread(look.glimpses, 1)))
        looks = [*self.looks, look]
        if len(looks) > MAX_LOOKS:
            clicks = [old for old in looks if old.kind == "click"]
            if len(clicks) > MAX_LOOKS // 4:
                looks.remove(clicks[0])
            else:
                looks.remove(next((old for old in looks if old.kind != "recentre"), looks[0]))
        return replace(self, looks=tuple(looks))

    def check_camera(self, camera: CameraId) -> None:
        """Only a warning, as cameras that have no name can change their numbers."""
        if self.camera and not self.camera.is_same(camera):
            log.warning("The profile was made with camera %s, but this is %s.", self.camera, camera)

    def check_frames(self, size_px: Size) -> None:
        if not same_shape(size_px, self.frame_px):
            raise GazelineError(
                "The profile was made with {}x{} frames, but this one is {}x{}, another aspect "
                "ratio. Use the same camera and mode, or calibrate again.".format(
                    *self.frame_px, *size_px
                )
            )

    def geometry_for(self, given: Setup) -> Setup:
        """The profile's own geometry, whose errors it corrects, at today's screen resolution."""
        own, now = self.setup.screen, given.screen
        if own.size_mm is None:
            return Setup(now, self.setup.camera)
        if now.size_mm and np.abs(np.divide(now.size_mm, own.size_mm) - 1).max() > SAME_MONITOR:
            raise GazelineError(
                "The profile was made on another monitor: {:.0f} x {:.0f} mm, and this one is "
                "{:.0f} x {:.0f} mm. Calibrate for this one, or choose its profile.".format(
                    *own.size_mm, *now.size_mm
                )
            )
        moved = now.translation_mm and now.translation_mm != own.translation_mm
        if moved or (given.camera.matrix and given.camera != self.setup.camera):
            log.warning(
                "The setup's camera differs from the one that the profile was made with. The "
                "profile's is used; calibrate again to use the new one."
            )
        try:
            screen: ScreenSetup = changed(own, size_px=now.size_px or own.size_px)
        except ValueError:
            raise GazelineError(
                "The profile was made on another monitor, of another shape."
            ) from None
        return Setup(screen, self.setup.camera)


def expected_error_deg(profile: Profile | None) -> float:
    """The mean error to allow for, with this profile or with none."""
    return (profile and profile.quality.error_deg) or UNCALIBRATED_ERROR_DEG
