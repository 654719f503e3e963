"""One participant's way through the study. It starts from whatever is already on disk."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from gazeline.core.errors import GazelineError
from gazeline.core.tables import name_key
from gazeline.interact.flow import Flow, Hands, Moment, Runner, wait
from gazeline.interact.positioning import waiting_for_camera
from gazeline.interact.senses import Senses
from gazeline.interact.settings import Settings
from gazeline.interact.stage import Stage
from gazeline.interact.view import View, page
from gazeline.sources.live import Outage
from gazeline.study import forms, systems, task
from gazeline.study.openface_nn_style import OpenFaceNnStyle
from gazeline.study.outside import OutsideTracker
from gazeline.study.plan import Condition, Plan
from gazeline.study.questionnaires import wording
from gazeline.study.results import Results
from gazeline.study.webgazer_style import WebGazerStyle
from gazeline.tracking.observation import Tick
from gazeline.tracking.tracker import Tracker

GATE_TRIES = 3
RELIABLE = 0.85


def make_systems(
    plan: Plan, own: Tracker, plain: Tracker, outside: Callable[[], OutsideTracker]
) -> dict[str, systems.System]:
    """`plain` is the uncalibrated system's tracker; the baselines take it if `own` will not do."""
    baseline = own if own.model.absolute else plain
    makers: dict[str, Callable[[], systems.System]] = {
        "gazeline": lambda: systems.Calibrated(own.profile),
        "uncalibrated": lambda: systems.Uncalibrated(plain),
        "mouse": systems.RealMouse,
        "webgazer-style": lambda: WebGazerStyle(baseline, plan.select == "dwell"),
        "openface-nn-style": lambda: OpenFaceNnStyle(baseline),
        "openface-nn-udp": lambda: OpenFaceNnStyle(baseline, outside()),
        "udp": lambda: systems.Outside(outside()),
    }
    made = {name: makers[name.split(":")[0]]() for name in plan.systems}
    for name, system in made.items():
        if system.tracker and not system.tracker.model.absolute:
            raise GazelineError(
                f"{system.tracker.model.name} has no gaze without a profile, which {name} needs. "
                "Name another with --uncalibrated-model."
            )
    return made


class Sitting:
    def __init__(
        self,
        stage: Stage,
        plan: Plan,
        results: Results,
        participant: str,
        made: dict[str, systems.System],
    ) -> None:
        self.stage, self._plan, self._results, self._systems = stage, plan, results, made
        self._conditions = plan.conditions(list(results.spectacles()).index(participant))
        self._who = participant
        self._tracker = stage.tracker
        # Only the design decides these, so that every participant gets the same study.
        stage.settings = Settings(dwell_s=plan.dwell_s, smoothing_s=plan.smoothing_s)
        stage.tracker.eyes, stage.may_suit_pace = stage.settings.eyes, False
        self._senses = Senses(stage)
        self._wording = wording(results.folder)
        self._steering: systems.System | None = None
        self._runner = Runner(self._run())

    def step(self, tick: Tick | Outage, hands: Hands) -> View | None:
        """What to show; None when the participant has finished."""
        if isinstance(tick, Outage):
            return waiting_for_camera(tick)
        # The mouse and the keys work on, even if the camera is frozen.
        moment = self._senses.take(tick) or Moment(time_s=tick.time_s, tick=tick)
        moment = replace(moment, **vars(hands))
        if self._steering:
            moment = replace(moment, point=self._steering.marker(moment))
        view = self._runner.step(moment)
        return None if self._runner.is_finished else view

    def _run(self) -> Flow[None]:
        done = {
            (name_key(t.system), t.trial)
            for t in self._results.trials()
            if t.participant == self._who
        }
        answered = {
            name_key(form.system) for form in self._results.forms() if form.participant == self._who
        }
        prepared = None
        for place, condition in enumerate(self._conditions, 1):
            system = self._systems[condition.system]
            name = name_key(condition.name)
            stimuli = enumerate(self._plan.stimuli(self._who, condition), 1)
            remaining = [(number, block) for number, block in stimuli if (name, number) not in done]
            wants_forms = self._plan.forms and name not in answered
            if not (remaining or wants_forms):
                continue
            yield from wait(page(f"Part {place} of {len(self._conditions)}"), 2)
            if system is not prepared or system.calibrates_for_each_grid:
                yield from self._prepare(system, condition)
                prepared = system
            if remaining:
                yield from self._trials(system, condition, iter(remaining))
            if wants_forms:
                yield from self._forms(system, condition)
        yield from wait(page("Finished. Thank you."), 2)

    def _prepare(self, system: systems.System, condition: Condition) -> Flow[None]:
        self.stage.tracker = system.tracker or self._tracker
        for attempt in range(1, GATE_TRIES + 1):
            gate = yield from system.prepare(self.stage, condition.grid)
            if gate is None:
                return
            self._note(
                "calibrations",
                condition,
                attempt=attempt,
                score=gate[0],
                passed="yes" if gate[1] else "no",
            )
            if gate[1]:
                return

    def _trials(
        self, system: systems.System, condition: Condition, stimuli: Iterator[tuple[int, int]]
    ) -> Flow[None]:
        by_dwell = self._plan.select == "dwell"
        how = "and hold it there." if by_dwell else "and press the space bar or your switch."
        yield from wait(page("Bring the red marker into the blue block", how), 3)
        for number, block in stimuli:
            time_s, presses = yield from task.trial(
                self.stage, system, condition.grid, block, by_dwell
            )
            for press in presses:
                x, y = map(round, press.point) if press.point else (None, None)
                self._note(
                    "presses",
                    condition,
                    trial=number,
                    block=block,
                    time_s=press.time_s,
                    x_px=x,
                    y_px=y,
                    block_pressed=press.block,
                )
            outside = sum(press.block != block for press in presses)
            self._note(
                "trials",
                condition,
                trial=number,
                block=block,
                time_s=time_s,
                grid=condition.grid,
                presses_outside=outside,
            )
            if time_s is not None:
                yield from task.show_success(self.stage, condition.grid, block)

    def _forms(self, system: systems.System, condition: Condition) -> Flow[None]:
        """Answered with the best pointer at hand: a profile, or else the system just tried."""
        calibrated = self._systems.get("gazeline")
        profile = calibrated.profile if isinstance(calibrated, systems.Calibrated) else None
        before = self.stage.tracker
        lends_profile = profile is not None and before.profile is None
        if lends_profile:
            self.stage.tracker = self._tracker
            self._tracker.use(profile)
        elif not (profile or isinstance(system, systems.RealMouse)):
            self._steering = system
        self._note("forms", condition, **(yield from forms.fill_in(self.stage, self._wording)))
        self.stage.tracker, self._steering = before, None
        if lends_profile:
            before.use(None)

    def _note(self, file: str, condition: Condition, **values: str | float | None) -> None:
        self._results.add(file, participant=self._who, system=condition.name, **values)

    def outcome(self) -> str:
        """For each part, how it went and how large its blocks were; then the size to recommend."""
        lines, reliable = [], []
        trials = [trial for trial in self._results.trials() if trial.participant == self._who]
        for condition in self._conditions:
            own = [trial for trial in trials if name_key(trial.system) == name_key(condition.name)]
            hits = sum(trial.time_s is not None for trial in own)
            size = "{:.1f} x {:.1f} cm".format(
                *(side / condition.grid / 10 for side in self.stage.screen.size_mm)
            )
            lines.append(f"{condition.name}: {hits} of {len(own)} blocks of {size} selected.")
            if len(own) == self._plan.trials and hits >= RELIABLE * len(own):
                reliable.append((condition.grid, size))
        if len(self._plan.grids) > 1 and len(self._plan.systems) == 1:
            lines.append(
                f"Targets of {max(reliable)[1]} or larger are reliable."
                if reliable
                else "No size tried was reliable."
            )
        return "\n".join(lines)
