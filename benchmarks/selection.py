"""The block selection study with the replay user. A replay is not a user study.

    python benchmarks/selection.py OUT             on simulated time
    xvfb-run -s "-screen 0 1280x800x24" python benchmarks/selection.py OUT --window
    python benchmarks/selection.py OUT --grid 3 --papers-tracker RUN/model.zip

With --window it runs in real time, in the study's own window, with real key presses.
No questionnaire is answered.
"""

import argparse
from pathlib import Path

from msgspec.structs import replace
from people import TWIN, UNSEEN, Person, person
from replay import ReplayUser

from gazeline import Tracker
from gazeline.interact.flow import Hands
from gazeline.interact.stage import Stage
from gazeline.interact.view import Button, Marker, Target, Title, View
from gazeline.study.plan import Plan
from gazeline.study.report import write_report
from gazeline.study.results import Results
from gazeline.study.sitting import Sitting, make_systems
from gazeline.tracking.live import LiveTracking

ANOTHER_TRY_S = 1.5
PRESS_AFTER_S = 0.25
CLICK_AFTER_S = 0.5


class Participant:
    """Looks at the blue block, and presses once the marker has been in it for a moment."""

    def __init__(self, user: ReplayUser) -> None:
        self.user, self._since_s = user, 0.0
        self._dot, self._is_clicking = None, False

    def presses(self, view: View) -> bool:
        user = self.user
        dot, title, marker = view.find(Target), view.find(Title), view.find(Marker)
        user.calibrating = dot is not None
        blue = next((button for button in view.all(Button) if button.tone == "blue"), None)
        if dot:
            # Each of WebGazer's clicks on a dot is a look of its own, which favours it.
            clicks = round(5 * dot.progress) if self._is_clicking else 0
            user.look_at(dot.point, clicks, retry_s=6)
            if (dot.point, clicks) != self._dot:
                self._dot, self._since_s = (dot.point, clicks), user.time_s
            wait_s = CLICK_AFTER_S
        else:
            if title:
                self._is_clicking = "click" in title.text
            if blue:
                user.look_at(blue.box.centre, blue.key, retry_s=ANOTHER_TRY_S)
            if not (blue and marker and blue.box.holds(marker.point)):
                self._since_s = user.time_s
            wait_s = PRESS_AFTER_S
        if pressed := user.time_s - self._since_s >= wait_s:
            self._since_s = user.time_s
        return pressed


def enrol(folder: Path, who: Person) -> Results:
    folder.mkdir(parents=True, exist_ok=True)
    results = Results(folder)
    if who.name not in results.spectacles():
        results.add(
            "participants", participant=who.name, spectacles="yes" if who.name == "p01" else "no"
        )
    return results


def simulate(
    who: Person, plan: Plan, folder: Path, rate_hz: float = 15, model: Path = TWIN
) -> None:
    user = ReplayUser(who, rate_hz)
    stage = Stage(Tracker(who.setup, model=model))
    systems = make_systems(plan, stage.tracker, stage.tracker, None)
    sitting = Sitting(stage, plan, enrol(folder, who), who.name, systems)
    live = LiveTracking(stage.tracker, user)
    participant = Participant(user)
    view = View()
    while view:
        view = sitting.step(live.step(user.frame()), Hands(pressed=participant.presses(view)))


def in_window(who: Person, plan: Plan, folder: Path) -> None:
    from Xlib import XK, X, display
    from Xlib.ext import xtest

    from gazeline.app.launch import Launch
    from gazeline.app.study import run_study
    from gazeline.app.window import Window

    user = ReplayUser(who)
    desk = display.Display()
    present = Window.present
    participant, results = Participant(user), enrol(folder, who)

    def watch(window: Window, view: View) -> None:
        present(window, view)
        if participant.presses(view):
            for kind in (X.KeyPress, X.KeyRelease):
                xtest.fake_input(desk, kind, desk.keysym_to_keycode(XK.XK_space))
            desk.sync()

    who.setup.save(folder / "setup.toml")
    Window.present = watch
    run_study(Launch(user, folder / "setup.toml", model=str(TWIN)), plan, results, who.name, 0)
    Window.present = present
    (folder / "setup.toml").unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--window", action="store_true")
    parser.add_argument("--grid", type=int, action="append")
    parser.add_argument("--papers-tracker", type=Path, help="no calibration and no filter")
    parser.add_argument("--trials", type=int, default=25)
    options = parser.parse_args()
    for grid in options.grid or (3, 5):
        folder = options.out / f"{grid}x{grid}"
        plan = Plan(grids=(grid,), trials=options.trials, forms=False)
        for who in map(person, UNSEEN):
            if options.papers_tracker:
                alone = replace(plan, systems=("uncalibrated",))
                simulate(who, alone, folder, model=options.papers_tracker)
            else:
                (in_window if options.window else simulate)(who, plan, folder)
        for name, system in write_report(folder)["systems"].items():
            print(
                f"{grid}x{grid} {name}: {system['success_rate']:.0%}, "
                f"{system['mean_time_s']:.2f} s",
                flush=True,
            )


if __name__ == "__main__":
    main()
