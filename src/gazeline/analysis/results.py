"""One participant's results: each trial's measures, or the reason why it is excluded."""

import math
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from msgspec.structs import replace as changed

from gazeline.analysis.areas import Area
from gazeline.analysis.data_quality import DataQuality, data_quality
from gazeline.analysis.experiment import Experiment, Participant, listing
from gazeline.analysis.measures import Gaze, Measures, measure
from gazeline.analysis.trials import WHOLE, Trial
from gazeline.core.errors import GazelineError
from gazeline.core.picture import Size
from gazeline.face.track import USER
from gazeline.geometry.setup import ScreenSetup, Setup
from gazeline.recording.one_person import OnePerson
from gazeline.recording.provenance import Provenance, read_provenance
from gazeline.recording.recorded import Recording
from gazeline.signals.fixations import USUAL_PX_A_DEGREE
from gazeline.signals.trust import Doubt

NO_FRAMES = "the recording has no frames in this trial"


@dataclass(frozen=True, kw_only=True)
class Rules:
    bin_s: float = 0.1
    min_valid: float = 0.0
    max_error_deg: float | None = None
    latency_s: float = 0.0
    """The camera's: so much before its time, a frame was taken."""
    person: int = USER
    setup: Path | None = None
    takes_stills: bool = False

    def reason_against(self, valid: float, error_deg: float | None) -> str:
        if valid == 0:
            return "no valid gaze"
        if valid < self.min_valid - 1e-9:
            return f"valid gaze in {valid:.0%}, under {self.min_valid:.0%}"
        if self.max_error_deg is None:
            return ""
        if error_deg is None:
            return "the error is unknown"
        if error_deg > self.max_error_deg:
            return f"error of {error_deg:.2f} degrees, over {self.max_error_deg:g}"
        return ""


@dataclass(frozen=True, kw_only=True)
class TrialResult:
    trial: Trial
    excluded: str
    error_deg: float | None = None
    measures: Measures | None = None
    areas: dict[str, list[Area]] = field(default_factory=dict)

    @property
    def valid(self) -> float:
        return self.measures.valid if self.measures else 0.0


@dataclass(frozen=True, kw_only=True)
class Results:
    name: str
    trials: list[TrialResult]
    fault: str = ""
    known: Provenance = field(default_factory=Provenance)
    quality: DataQuality | None = None
    recording: Recording | None = None

    @property
    def screen_px(self) -> Size | None:
        return self.known.setup.screen.size_px

    def kept(self) -> list[tuple[TrialResult, Measures]]:
        return [(one, one.measures) for one in self.trials if one.measures and not one.excluded]

    @property
    def px_a_degree(self) -> float | None:
        screen = self.known.setup.known_screen()
        if not (self.recording and self.recording.has_points):
            return None
        if screen is None or np.isnan(self.recording.origins_mm).all():
            return USUAL_PX_A_DEGREE
        return screen.span_px(1, np.nanmedian(self.recording.origins_mm, axis=0))

    def on_screen_of(self, size_px: Size) -> "Results":
        return replace(self, known=changed(self.known, setup=Setup(ScreenSetup(size_px))))


def check_usable(
    recording: Recording, path: Path, who: Participant, experiment: Experiment, rules: Rules
) -> None:
    areas = experiment.areas.rows
    if areas and not recording.has_points and np.isfinite(recording.gaze_deg).any():
        raise GazelineError(f"Areas need screen points. Track {path} with --setup or --profile.")
    is_cut = who.trials[0].name != WHOLE or any(area.is_timed for area in areas)
    if recording.is_stills and (is_cut or not rules.takes_stills):
        raise GazelineError(f"{path} is of stills, which have no times.")


def analysed(who: Participant, path: Path, experiment: Experiment, rules: Rules) -> Results:
    samples = OnePerson(path, rules.person, gaze_only=True)
    recording = Recording.of(samples)
    known = read_provenance(path, rules.setup).for_person(rules.person)
    check_usable(recording, path, who, experiment, rules)
    if known.was_cut_short:
        experiment.note(f"{who.name}: the run that made it was cut short, or is still going.")
    if not recording.doubts[None] and recording.doubts[Doubt.STRANGER]:
        experiment.note(f"{who.name}: person {rules.person} has no gaze. {samples.choices()}")
    whole, screen_px, results = Gaze.of(recording, rules.latency_s), known.setup.screen.size_px, []
    for trial in who.trials:
        if trial.fault:
            results.append(TrialResult(trial=trial, excluded=trial.fault))
            continue
        start_s = trial.start_s if math.isfinite(trial.start_s) else 0.0
        end_s = trial.end_s if math.isfinite(trial.end_s) else whole.ends_s[-1]
        gaze = whole.between(start_s, end_s)
        error_deg = known.error_deg_at(end_s if trial.name == WHOLE else start_s)
        if end_s <= start_s or not len(gaze.points):
            results.append(TrialResult(trial=trial, excluded=NO_FRAMES))
            continue
        areas = experiment.areas.of(who.facts_of(trial))
        measures = measure(gaze, end_s - start_s, areas, screen_px, rules.bin_s)
        excluded = rules.reason_against(measures.valid, error_deg)
        results.append(
            TrialResult(
                trial=trial, excluded=excluded, error_deg=error_deg, measures=measures, areas=areas
            )
        )
    for fault in dict.fromkeys(trial.fault for trial in who.trials if trial.fault):
        names = [trial.name for trial in who.trials if trial.fault == fault]
        experiment.note(f"{who.name}: trial {listing(names)} is excluded, since {fault}.")
    if empty := [one.trial.name for one in results if one.excluded == NO_FRAMES]:
        experiment.note(
            f"{who.name}: trial {listing(empty)} has no frames. The recording runs from "
            f"{whole.starts_s[0]:.1f} to {whole.ends_s[-1]:.1f} s."
        )
    quality = data_quality(recording)
    return Results(name=who.name, trials=results, known=known, quality=quality, recording=recording)


def results_of(who: Participant, experiment: Experiment, rules: Rules) -> Results:
    fault = who.fault
    if who.path and not fault:
        try:
            return analysed(who, who.path, experiment, rules)
        except (GazelineError, OSError) as error:
            fault = str(error)
    trials = [TrialResult(trial=trial, excluded=fault) for trial in who.trials or [Trial(name="")]]
    return Results(name=who.name, trials=trials, fault=fault)
