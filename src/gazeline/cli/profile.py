"""gazeline profile"""

from collections import Counter
from typing import Annotated

import typer

from gazeline.core.errors import GazelineError
from gazeline.personal import home
from gazeline.personal.profile import Profile

app = typer.Typer(help="List, show, restore and delete profiles.", rich_markup_mode=None)
Name = Annotated[str, typer.Argument(help="A saved profile's name, or a file.")]


@app.callback(invoke_without_command=True)
def list_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        list_profiles()


@app.command("list")
def list_profiles() -> None:
    """List the saved profiles."""
    for path in home.saved_profiles():
        try:
            profile = Profile.load(path)
            made = profile.created[:16].replace("T", " ")
            facts = f"{made}  {len(profile.looks)} looks  fit: {profile.quality.grade}"
        except GazelineError as error:
            facts = str(error)
        print(f"{path.stem:<12}{facts}")
    if not home.saved_profiles():
        print("There are no saved profiles. Make one with `gazeline calibrate`.")


def camera_of(profile: Profile) -> str:
    facts = ["{}x{} px".format(*profile.frame_px)]
    if profile.camera:
        facts.append(str(profile.camera) if profile.camera.name else f"number {profile.camera}")
    if profile.rotate:
        facts.append(f"rotated by {profile.rotate}°")
    if profile.mirrored:
        facts.append("mirrored")
    return ", ".join(facts)


@app.command()
def show(name: Name = home.DEFAULT) -> None:
    """Show what a profile holds and how good it is."""
    path = home.find_profile(name)
    profile = Profile.load(path)
    screen = profile.setup.known_screen()
    kinds = Counter(look.kind for look in profile.looks)
    facts = {
        "File": path,
        "Made": profile.created,
        "Looks": ", ".join(f"{count} {kind}" for kind, count in kinds.items()),
        "Method": profile.method,
        "Screen": "{}x{} px, {:.0f} x {:.0f} mm".format(*screen.size_px, *screen.size_mm)
        if screen
        else "none",
        "Camera": camera_of(profile),
    }
    for topic, fact in facts.items():
        print(f"{topic:<8}{fact}")
    print(profile.quality.summary())


@app.command()
def restore(name: Name = home.PREVIOUS) -> None:
    """Make an earlier profile the default again. The present one is kept."""
    profile = Profile.load(home.find_profile(name))
    home.save_calibration(profile, home.profile_path())
    print(f"The default profile is now the one made {profile.created}.")


@app.command()
def delete(name: Name) -> None:
    """Delete a profile, with the eye pictures in it."""
    path = home.find_profile(name)
    if path.suffix != ".profile":
        Profile.load(path)  # never delete a file of another kind
    path.unlink()
    print(f"Deleted {path}")
