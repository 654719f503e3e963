"""gazeline study run and gazeline study report"""

from pathlib import Path
from typing import Annotated, Literal

import msgspec
import typer
from typer import Argument, Option

from gazeline.cli.choices import chosen_profile
from gazeline.cli.common import (
    MirroredOption,
    ModelOption,
    RotateOption,
    SetupOption,
    SourceOption,
    ThreadsOption,
)
from gazeline.core.errors import GazelineError
from gazeline.core.files import read_record, write_json
from gazeline.study.plan import SYSTEMS, Plan
from gazeline.study.results import Results

app = typer.Typer(
    help="The I2DNet paper's block selection study.", no_args_is_help=True, rich_markup_mode=None
)
Folder = Annotated[Path, Argument(help="The study's folder.")]
QUICK = {
    "systems": ["gazeline"],
    "grids": [3, 4, 5],
    "trials": 7,
    "select": "dwell",
    "forms": False,
}


def settle_plan(folder: Path, asked: dict[str, object]) -> Plan:
    """The first run fixes the design; later runs may only repeat it."""
    path = folder / "study.json"
    saved = read_record(path, Plan) if path.exists() else None
    try:
        plan = msgspec.convert(msgspec.structs.asdict(saved or Plan()) | asked, Plan)
    except msgspec.ValidationError as error:
        raise GazelineError(
            f"That is not a study's design: {str(error).replace('$.', '')}"
        ) from None
    if saved and plan != saved:
        differing = ", ".join(name for name in asked if getattr(plan, name) != getattr(saved, name))
        raise GazelineError(
            f"{folder} holds a study with other {differing}. "
            "Leave those options out, or use a new folder."
        )
    return plan


def enrol(results: Results, plan: Plan, code: str | None, spectacles: bool | None) -> str:
    """Without a code: the last participant if they have not finished, or else the next number."""
    known = list(results.spectacles())
    if code is None:
        parts = len(plan.conditions(0))
        last = known[-1] if known else None
        trials = sum(trial.participant == last for trial in results.trials())
        forms = sum(form.participant == last for form in results.forms())
        if last and (trials < parts * plan.trials or forms < parts * plan.forms):
            raise GazelineError(
                f"{last} has not finished. Give --participant {last} to resume, or a new code."
            )
        code = next(
            name
            for n in range(len(known) + 1, 10**6)
            if results.spelling("participant", name := f"P{n:02}") not in known
        )
    if not 0 < len(code.strip()) <= 40 or not code.isprintable():
        raise GazelineError("A participant's code takes 1 to 40 characters. Do not use a name.")
    code = results.spelling("participant", code.strip())
    if code not in known:
        results.add(
            "participants",
            participant=code,
            spectacles={True: "yes", False: "no", None: ""}[spectacles],
        )
    return code


@app.command()
def run(
    folder: Folder,
    participant: Annotated[
        str | None, Option(help="A code, never a name. Give it again to resume.")
    ] = None,
    spectacles: Annotated[bool | None, Option("--spectacles/--no-spectacles")] = None,
    system: Annotated[
        list[str] | None, Option(help=f"May repeat: {', '.join(SYSTEMS)}, udp:NAME.")
    ] = None,
    grid: Annotated[
        list[int] | None, Option(min=3, max=5, help="Blocks a side; may repeat. By default 3.")
    ] = None,
    trials: Annotated[int | None, Option(help="For each system. By default 25.")] = None,
    select: Annotated[
        Literal["key", "dwell"] | None, Option(help="key is the space bar or a switch.")
    ] = None,
    forms: Annotated[
        bool | None, Option("--forms/--no-forms", help="NASA-TLX and SUS after each system.")
    ] = None,
    seed: int | None = None,
    dwell_s: Annotated[
        float | None, Option(help="For dwell and the forms. By default 0.8.")
    ] = None,
    smoothing_s: Annotated[
        float | None, Option(help="Of the gazeline system's marker. By default 0.5.")
    ] = None,
    quick: Annotated[
        bool, Option("--quick", help="Two minutes: how large must this person's targets be?")
    ] = False,
    udp_port: Annotated[int, Option(min=1, max=65535)] = 5555,
    source: SourceOption = None,
    setup: SetupOption = None,
    profile: Annotated[
        list[str] | None, Option(help="The participant's own. Without it, they calibrate.")
    ] = None,
    model: ModelOption = None,
    uncalibrated_model: Annotated[
        str | None, Option(help="Another model for the uncalibrated system.")
    ] = None,
    mirrored: MirroredOption = None,
    rotate: RotateOption = None,
    threads: ThreadsOption = None,
) -> None:
    """Take one participant through the study."""
    from gazeline.app.desktop import application
    from gazeline.app.launch import Launch
    from gazeline.app.study import run_study

    given = {
        "systems": system,
        "grids": grid,
        "trials": trials,
        "select": select,
        "forms": forms,
        "seed": seed,
        "dwell_s": dwell_s,
        "smoothing_s": smoothing_s,
    }
    plan = settle_plan(
        folder,
        (QUICK if quick else {}) | {name: v for name, v in given.items() if v not in (None, [])},
    )
    launch = Launch(
        source, setup, chosen_profile(profile, live=False), model, mirrored, rotate=rotate
    )
    application()
    write_json(folder / "study.json", plan)
    results = Results(folder)
    code = enrol(results, plan, participant, spectacles)
    print(f"Participant {code}. Esc stops; --participant {code} resumes.", flush=True)
    print(run_study(launch, plan, results, code, udp_port, uncalibrated_model))


@app.command()
def report(folder: Folder) -> None:
    """Write report.html and report.json from the folder's results."""
    from gazeline.study.report import write_report

    summary = write_report(folder)
    for name, system in summary["systems"].items():
        time = f"{system['mean_time_s']:.2f} s" if system["mean_time_s"] else "no time"
        print(f"{name}: {system['success_rate']:.1%} of {system['trials']} trials, {time}")
    print(f"Wrote {folder / 'report.html'} and report.json")
