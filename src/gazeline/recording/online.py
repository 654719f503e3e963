"""Recorded online sessions: for each participant, a browser's video and a list of its targets."""

import re
from dataclasses import dataclass
from pathlib import Path

from gazeline.core.errors import GazelineError
from gazeline.core.files import check_file_name
from gazeline.core.picture import Size
from gazeline.core.tables import Row, Table, name_key
from gazeline.geometry.setup import ScreenSetup, Setup
from gazeline.personal.plausibility import YAW, slope
from gazeline.personal.profile import Profile
from gazeline.tracking.calibration import calibrate
from gazeline.tracking.listed_looks import Listing
from gazeline.tracking.tracker import Tracker

COLUMNS = ["participant", "video", "looks", "screen_px"]
OPTIONAL = ["screen_mm", "offset_s", "checks"]
MAX_SESSIONS, LONGEST_SIDE = 100_000, 50_000
SIDES = re.compile(r"([\d.,]+?)\s*(?:px|mm)?\s*(?:[x×*;]|by|,\s|\s)\s*([\d.,]+)\s*(?:px|mm)?")  # noqa: RUF001
FIRST_GUESS_MM, WIDTHS_MM = 400, (250, 750)
"""Between a laptop's width and a monitor's, and the least and the most that are likely."""
USUAL_SLOPE = 0.93
"""Uncalibrated, the gaze moves about this share of the way across the screen."""


@dataclass(frozen=True, kw_only=True)
class OnlineSession:
    participant: str
    listing: Listing
    screen: ScreenSetup
    checks: Path | None

    @property
    def files(self) -> list[Path | None]:
        return [self.listing.video, self.listing.looks, self.checks]


def sides(row: Row, column: str, unit: str, least: float) -> tuple[float, float]:
    text = row.text(column).lower().strip("[]() ")
    found = SIDES.fullmatch(text) or re.fullmatch(r"([\d.]{3,}),([\d.]{3,})", text)
    try:
        width, height = (
            float(side.replace(",", ".")) for side in (found.groups() if found else ())
        )
    except ValueError:
        raise row.error(f"{column} is {text!r}; give the width and height, as 1920x1080.") from None
    if not least <= min(width, height) <= max(width, height) <= LONGEST_SIDE:
        raise row.error(f"{column} is {text!r}, which is no screen's size in {unit}.")
    return width, height


def session_of(row: Row) -> OnlineSession:
    for column in COLUMNS:
        if not row.text(column):
            raise row.error(f"{column} has no value.")
    width, height = (round(side) for side in sides(row, "screen_px", "pixels", 100))
    size_mm = sides(row, "screen_mm", "millimetres", 60) if row.has("screen_mm") else None
    try:
        check_file_name(row.text("participant"))
        known = ScreenSetup((width, height), size_mm)
    except (GazelineError, ValueError) as error:
        raise row.error(str(error).replace("size_", "screen_")) from None
    looks, video = (row.file(column).absolute() for column in ("looks", "video"))
    return OnlineSession(
        participant=row.text("participant"),
        listing=Listing(looks, video, row.optional("offset_s") or 0.0),
        screen=known,
        checks=row.file("checks").absolute() if row.has("checks") else None,
    )


def read_sessions(path: Path) -> list[OnlineSession]:
    table, sessions = Table(path, COLUMNS), {}
    table.refuse_misspelt(OPTIONAL)
    for row in table.at_most(MAX_SESSIONS):
        session = session_of(row)
        if name_key(session.participant) in sessions:
            raise row.error(f"{session.participant} is listed twice.")
        sessions[name_key(session.participant)] = session
    if not sessions:
        raise GazelineError(f"{path} lists no sessions.")
    return list(sessions.values())


def of_width(size_px: Size, width_mm: float) -> ScreenSetup:
    return ScreenSetup(size_px, (round(width_mm), round(width_mm * size_px[1] / size_px[0])))


def calibrated(session: OnlineSession, blank: Tracker, mirrored: bool | None) -> Profile:
    """Where the screen's millimetres are unknown, how far the eyes move tells them."""

    def on(screen: ScreenSetup) -> Profile:
        return calibrate(
            session.listing.looks,
            session.listing.video,
            setup=Setup(screen, blank.setup.camera),
            model=blank.model,
            mirrored=mirrored,
            rotate=blank.rotate,
            offset_s=session.listing.offset_s,
        )

    size_px = session.screen.size_px
    assert size_px
    if session.screen.size_mm:
        return on(session.screen)
    first = on(of_width(size_px, FIRST_GUESS_MM))
    found, doubt = slope(first.looks, YAW)
    if abs(found - USUAL_SLOPE) < doubt:
        return first
    width_mm = FIRST_GUESS_MM * found / USUAL_SLOPE
    return on(of_width(size_px, min(max(width_mm, WIDTHS_MM[0]), WIDTHS_MM[1])))
