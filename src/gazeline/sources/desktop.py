"""What the desktop says about its monitors."""

import sys
from dataclasses import dataclass

from gazeline.core.picture import Size
from gazeline.geometry.setup import ScreenSetup, Setup
from gazeline.personal import home

TYPICAL_MM_PER_PX = 25.4 / 110


@dataclass(frozen=True)
class Monitor:
    name: str
    corner_px: tuple[int, int]
    size_px: Size
    size_mm: tuple[float, float] | None

    def setup(self, guess_size: bool = False) -> Setup:
        """Projectors and virtual screens report no size, or an absurd one."""
        try:
            screen = ScreenSetup(
                self.size_px, self.size_mm if min(self.size_mm or [0]) >= 50 else None
            )
        except ValueError:
            screen = ScreenSetup(self.size_px)
        if guess_size and not screen.size_mm:
            width, height = (round(side * TYPICAL_MM_PER_PX) for side in self.size_px)
            screen = ScreenSetup(self.size_px, (width, height))
        return Setup(screen)


def retina_scalings() -> dict[str | None, float]:
    """There screeninfo counts points, and Gazeline counts pixels."""
    from AppKit import NSScreen

    return {screen.localizedName(): screen.backingScaleFactor() for screen in NSScreen.screens()}


def monitors() -> list[Monitor]:
    """The primary one first; none where there is no desktop."""
    import screeninfo

    try:
        found = sorted(screeninfo.get_monitors(), key=lambda monitor: not monitor.is_primary)
    except screeninfo.ScreenInfoError:
        return []
    scalings = retina_scalings() if sys.platform == "darwin" else {}
    return [
        Monitor(
            monitor.name or "unnamed",
            (monitor.x, monitor.y),
            (
                round(monitor.width * scalings.get(monitor.name, 1)),
                round(monitor.height * scalings.get(monitor.name, 1)),
            ),
            (monitor.width_mm, monitor.height_mm)
            if monitor.width_mm and monitor.height_mm
            else None,
        )
        for monitor in found
    ]


def desktop_setup(given: Setup | None, guess_size: bool = False) -> Setup:
    """The given setup or else the saved one, with the primary monitor filling in."""
    setup, found = given or home.saved_setup(), monitors()
    return setup.over(found[0].setup(guess_size)) if found else setup
