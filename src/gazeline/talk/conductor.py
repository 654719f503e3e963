"""Talk by itself, with no pointer, and Talk as one of the pointer's actions."""

from collections.abc import Callable

from gazeline.interact.choosing import CLOSE, Cell, confirm
from gazeline.interact.conductor import Action, Activity, Conductor
from gazeline.interact.flow import Flow, Hands
from gazeline.interact.stage import Stage
from gazeline.interact.view import View
from gazeline.sources.live import Outage
from gazeline.talk.talking import Talk
from gazeline.tracking.observation import Tick

OFFERED = ("pause", "recentre", "recalibrate", "settings")


def talk_in(conductor: Conductor, talk: Talk, leave: str) -> Flow[bool]:
    """True if the user leaves, and False if another action takes over."""
    actions = {key: conductor.actions[key] for key in OFFERED if key in conductor.actions}
    cells = [Cell(key=key, label=action.label, icon=key) for key, action in actions.items()]
    while (key := (yield from talk.home(cells, leave))) != CLOSE:
        question = actions[key].question
        if not question or (yield from confirm(conductor.stage, question)):
            conductor.begin(actions[key])
            if actions[key].flow is None:  # the pause
                return False
    return True


def talk_action(conductor: Conductor, talk: Talk) -> Action:
    return Action(
        label="Talk",
        flow=lambda: talk_in(conductor, talk, "Pointer"),
        activity=Activity.CHOOSING,
        is_idle=True,
    )


class TalkAlone(Conductor):
    def __init__(self, stage: Stage, talk: Talk, quit: Callable[[], None]) -> None:
        super().__init__(stage)
        self._talk, self._quit = talk, quit

    @property
    def covers_the_screen(self) -> bool:
        return not self.is_paused

    def home(self) -> None:
        self.push(self._talking(), Activity.CHOOSING, is_idle=True)

    def _talking(self) -> Flow[None]:
        if (yield from talk_in(self, self._talk, "Quit")):
            warning = "Someone must start it again, and the call for help ends too."
            if (yield from confirm(self.stage, "Quit Talk?", warning)):
                self._quit()


def step_with_call(
    conductor: Conductor, talk: Talk, tick: Tick | Outage, switched: bool, hands: Hands
) -> View:
    if view := talk.call.step(tick, hands):
        conductor.suspend()
        return view
    return conductor.step(tick, switched, hands)
