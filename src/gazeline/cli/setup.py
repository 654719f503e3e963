"""gazeline setup camera and gazeline setup screen"""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Annotated

import cv2
import msgspec
import numpy as np
import typer
from typer import Argument, Option

from gazeline.cli.common import ForceOption, MirroredOption, SourceOption
from gazeline.core.arrays import Image
from gazeline.core.errors import GazelineError
from gazeline.core.files import check_output
from gazeline.core.picture import Size
from gazeline.geometry.screen import Screen, Side
from gazeline.geometry.setup import CameraSetup, ScreenSetup, Setup
from gazeline.personal import home
from gazeline.recording.overlay import write_picture
from gazeline.sources.desktop import monitors
from gazeline.sources.open import open_source

app = typer.Typer(
    help="Describe the camera or the screen; optional.", no_args_is_help=True, rich_markup_mode=None
)
Output = Annotated[
    Path | None,
    Option("--output", "-o", help="The setup.toml to update. By default, the saved one."),
]
VIDEO_VIEWS_A_SECOND = 3
SAME_SIZE = 0.02


def pair(text: str, option: str) -> tuple[float, float]:
    found = re.fullmatch(
        r"\s*(\d+(?:[.,]\d+)?)\s*[xX*\N{MULTIPLICATION SIGN}]\s*(\d+(?:[.,]\d+)?)\s*", text
    )
    if not found:
        raise GazelineError(f"{option} takes a width and a height joined by x, not {text!r}.")
    return float(found[1].replace(",", ".")), float(found[2].replace(",", "."))


def whole_pair(text: str, option: str) -> Size:
    width, height = pair(text, option)
    return round(width), round(height)


def grey_photos(paths: Sequence[Path], mirrored: bool | None) -> Iterator[Image]:
    for path in paths:
        source = open_source(path)
        step = max(1, round((source.rate_hz or 0) / VIDEO_VIEWS_A_SECOND))
        for frame in islice(source, 0, None, step):
            if frame.picture:
                picture = frame.picture.mirrored() if mirrored else frame.picture
                yield cv2.cvtColor(picture.whole(), cv2.COLOR_BGR2GRAY)


@app.command()
def camera(
    inputs: Annotated[
        list[Path] | None,
        Argument(
            help="Chessboard photos, a folder or video of them, or an OpenCV or ROS "
            "calibration file. Without any, a window takes the photos."
        ),
    ] = None,
    corners: Annotated[str, Option(help="The board's inner corners.")] = "9x6",
    size_px: Annotated[
        str | None, Option(help="The frame size, for a file that does not give it.")
    ] = None,
    source: SourceOption = None,
    mirrored: MirroredOption = None,
    output: Output = None,
) -> None:
    """Measure or import the camera's focal length and distortion."""
    from gazeline.geometry import camera_files, chessboard

    if inputs and inputs[0].suffix.lower() in camera_files.SUFFIXES:
        found = camera_files.read_camera_file(
            inputs[0], whole_pair(size_px, "--size-px") if size_px else None
        )
    else:
        pattern = whole_pair(corners, "--corners")
        if not 3 <= min(pattern) <= max(pattern) <= 50:
            raise GazelineError("--corners must be from 3x3 to 50x50.")
        if inputs:
            photos = grey_photos(inputs, mirrored)
        else:
            from gazeline.app.photos import chessboard_photos

            photos = iter(chessboard_photos(source or "0", bool(mirrored), pattern))
        measured, rms_px, views = chessboard.calibrate_camera(photos, pattern)
        print(f"Used {views} views; RMS error {rms_px:.2f} px.")
        found = CameraSetup.of(measured)
    assert found.matrix
    (fx, _, cx), (_, fy, cy), _ = found.matrix
    Setup(camera=found).save(output or home.setup_path())
    print(
        f"fx {fx:.1f}, fy {fy:.1f}, cx {cx:.1f}, cy {cy:.1f}. Saved {output or home.setup_path()}"
    )


def screen_size(
    known: Setup, size_px: str | None, size_mm: str | None, inches: float | None
) -> Screen:
    desktop = next((monitor.setup().screen for monitor in monitors()), ScreenSetup())
    pixels = (
        whole_pair(size_px, "--size-px") if size_px else known.screen.size_px or desktop.size_px
    )
    millimetres = pair(size_mm, "--size-mm") if size_mm else known.screen.size_mm or desktop.size_mm
    if pixels and inches:
        width, height = (
            round(side * 25.4 * inches / (math.hypot(*pixels) or 1), 1) for side in pixels
        )
        millimetres = width, height
    if not (pixels and millimetres):
        raise GazelineError(
            "The screen's size is unknown. Give --size-px, and --size-mm or --inches."
        )
    try:
        msgspec.convert({"size_px": pixels, "size_mm": millimetres}, ScreenSetup)
    except msgspec.ValidationError as error:
        raise GazelineError(
            f"That is not a screen's size: {str(error).replace('$.', '')}"
        ) from None
    return Screen.with_camera_at(pixels, millimetres)


def with_known_pose(sized: Screen, known: ScreenSetup) -> Screen:
    """A new size alone must not turn a pose that was measured, or stated, into a guess."""
    if known.rotation_rad is None:
        return sized
    size_mm = known.size_mm or sized.size_mm
    rotation = cv2.Rodrigues(np.array(known.rotation_rad, float))[0]
    translation_mm = np.array(known.translation_mm, float)
    guess = Screen.with_camera_at(sized.size_px, size_mm)
    is_turned_alike = np.allclose(rotation, guess.rotation, atol=1e-3)
    if is_turned_alike and np.allclose(translation_mm, guess.translation_mm, atol=0.1):
        return sized
    if not np.allclose(sized.size_mm, size_mm, rtol=SAME_SIZE):
        raise GazelineError(
            "The camera's saved place is for a screen of {:.0f} x {:.0f} mm. For this one, give "
            "it again with --camera or --mirror.".format(*size_mm)
        )
    return Screen(sized.size_px, sized.size_mm, rotation, translation_mm)


@app.command()
def screen(
    photos: Annotated[
        list[Path] | None,
        Argument(help="Photos of the board in a mirror, to measure the pose from."),
    ] = None,
    size_px: Annotated[
        str | None, Option(help="Such as 1920x1080. By default, the desktop's.")
    ] = None,
    size_mm: Annotated[str | None, Option(help="Such as 527x296.")] = None,
    inches: Annotated[float | None, Option(help="The diagonal, instead of --size-mm.")] = None,
    side: Annotated[
        Side | None, Option("--camera", help="The edge at whose middle the camera sits.")
    ] = None,
    offset_mm: Annotated[
        tuple[float, float, float] | None,
        Option(help="From there: to your right, down, and towards you."),
    ] = None,
    tilt_deg: Annotated[
        float | None, Option(min=-80, max=80, help="How far the camera points down.")
    ] = None,
    board: Annotated[Path | None, Option(help="Only write the board, to show full screen.")] = None,
    mirror: Annotated[
        bool, Option("--mirror", help="Show the board and take the mirror photos in a window.")
    ] = False,
    source: SourceOption = None,
    mirrored: MirroredOption = None,
    output: Output = None,
    force: ForceOption = False,
) -> None:
    """Give the screen's size and where the camera sits, or measure that with a mirror."""
    from gazeline.geometry.board import Board
    from gazeline.geometry.mirror import screen_pose

    path = output or home.setup_path()
    known = Setup.load(path) if path.exists() else Setup()
    sized = screen_size(known, size_px, size_mm, inches)
    pattern = Board(sized.size_px)
    if board:
        check_output(board, force=force)
        if board.suffix.lower() != ".png":
            raise GazelineError("The board must be a .png file.")
        write_picture(board, pattern.image())
        print(f"Wrote {board}. Show it full screen, and photograph it in a mirror at five tilts.")
        return
    if photos or mirror:
        if photos:
            greys = list(islice(grey_photos(photos, mirrored), 60))
        else:
            from gazeline.app.photos import mirror_photos

            greys = mirror_photos(source or "0", bool(mirrored), pattern, sized.size_mm)
        if len({grey.shape for grey in greys}) != 1:
            raise GazelineError("The photos must all be of one size, from the tracking camera.")
        if not known.camera.matrix:
            print("The focal length is a guess; `gazeline setup camera` first makes this exact.")
        seen = [found for grey in greys if (found := pattern.find_reflection(grey, sized.size_mm))]
        pose = screen_pose(seen, known.camera_for((greys[0].shape[1], greys[0].shape[0])))
        print(f"Used {len(seen)} of {len(greys)} photos; mean error {pose.error_px:.2f} px.")
        placed = Screen(sized.size_px, sized.size_mm, pose.rotation, pose.translation_mm)
    elif (side, offset_mm, tilt_deg) == (None, None, None):
        placed = with_known_pose(sized, known.screen)
    else:
        place = side or "top", offset_mm or (0, 0, 0), math.radians(tilt_deg or 0)
        placed = Screen.with_camera_at(sized.size_px, sized.size_mm, *place)
    Setup(ScreenSetup.of(placed)).save(path)
    x, y, z = -placed.translation_mm @ placed.rotation
    print(
        f"From the top left corner, the camera is {x:z.0f} mm right, {y:z.0f} mm down "
        f"and {-z:z.0f} mm towards you.\nSaved {path}"
    )
