"""The pictures that trials name."""

from collections.abc import Callable, Sequence
from pathlib import Path

from gazeline.core.errors import GazelineError
from gazeline.core.picture import Picture, Size, same_shape
from gazeline.core.tables import file_named
from gazeline.sources.stills import is_picture, read_picture

SHAPE_WITHIN = 0.05


def whole_screen(path: Path, screen_px: Size | None) -> Picture:
    picture = read_picture(path)
    if screen_px and not same_shape(picture.size_px, screen_px, SHAPE_WITHIN):
        raise GazelineError(
            "The stimulus {} is {}x{}, another shape than the screen's {}x{}, so the gaze would "
            "land on the wrong content. Give a picture of the whole screen.".format(
                path.name, *picture.size_px, *screen_px
            )
        )
    return picture


class Stimuli:
    """A stimulus that is not named as a picture is only a label."""

    def __init__(self, folders: Sequence[Path], note: Callable[[str], None]) -> None:
        self._folders, self._note = folders, note
        self._noted: set[str] = set()

    def path_of(self, name: str) -> Path | None:
        if not is_picture(Path(name)):
            return None
        paths = [file_named(name, folder) for folder in self._folders]
        found = next((path for path in paths if path.is_file()), None)
        if found is None:
            self._note_once(name, f"The stimulus {name} is missing: there is no {paths[0]}.")
        return found

    def picture_of(self, name: str, screen_px: Size | None) -> Picture | None:
        path = self.path_of(name)
        try:
            return whole_screen(path, screen_px) if path else None
        except GazelineError as error:
            self._note_once(name, str(error))
            return None

    def _note_once(self, name: str, text: str) -> None:
        if name not in self._noted:
            self._noted.add(name)
            self._note(text)
