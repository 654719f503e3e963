"""gazeline evaluate"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from gazeline.cli import train
from gazeline.cli.common import ForceOption, ThreadsOption, progress_bar
from gazeline.core.files import check_output


def evaluate(
    subject: Annotated[
        str, Argument(help="A preset to train in folds, a model.zip, or a CSV of predictions.")
    ],
    data: train.DataArgument,
    run: Annotated[
        Path, Option("--output", "-o", help="The run's folder; finished folds in it are kept.")
    ],
    folds: Annotated[
        int | None, Option(min=2, help="Folds by person. By default, one for each person.")
    ] = None,
    test: Annotated[
        Path | None, Option(help="Train on all of DATA, and test on this dataset.")
    ] = None,
    ablate: Annotated[
        bool, Option("--ablate", help="Also train the paper's ablation, and compare.")
    ] = False,
    score_labels: Annotated[
        Literal["2018", "2014"] | None, Option(help="Measure the errors in this kind of label.")
    ] = None,
    steps: train.Steps = None,
    batch: train.Batch = None,
    seed: train.Seed = 0,
    labels: train.LabelKind = None,
    colour: train.Colour = False,
    one_eye: train.OneEye = False,
    no_head_pose: train.NoHeadPose = False,
    concatenate: train.Concatenate = False,
    eye_distance: train.EyeDistance = 600.0,
    refit_pose: train.RefitPose = False,
    threads: ThreadsOption = None,
    force: ForceOption = False,
) -> None:
    """Measure a network on people that it has not seen, and write a report."""
    from gazeline.learn import workers
    from gazeline.learn.evaluation import experiment
    from gazeline.learn.presets import Recipe

    train.limit_threads(threads)
    kind = Path(subject).suffix.lower()
    if kind in (".csv", ".zip") and run.exists():
        check_output(run / "results.json", force=force)
    results: dict | None
    if kind == ".csv":
        results = experiment.evaluate_predictions(Path(subject), data, run, labels, score_labels)
    elif kind == ".zip":
        results = experiment.evaluate_model(subject, data, run, score_labels)
    else:
        recipe = Recipe(
            preset=subject,
            steps=steps,
            batch=batch,
            seed=seed,
            labels=labels,
            colour=colour,
            head_pose=not no_head_pose,
            one_eye=one_eye,
            concatenate=concatenate,
            eye_distance_mm=eye_distance,
            refit_pose=refit_pose,
        )
        with workers.together(), progress_bar("Training", workers.rank() == 0) as advance:
            results = experiment.evaluate_preset(
                recipe, data, run, folds, test, ablate, score_labels, advance
            )
    if results:
        for name, scores in (results["protocols"] | results["ablations"]).items():
            each = [person["error_deg"] for person in scores["people"].values()]
            print(
                f"{name:<16}{scores['error_deg']:.2f}°  (people: {len(each)}, "
                f"{min(each):.2f}° to {max(each):.2f}°; pitch slope {scores['pitch_slope']:.2f})"
            )
        for name, test in results["paired_t_tests"].items():
            if test["p"] is not None:
                print(
                    f"{name} is {test['difference_deg']:+.2f}° from the first, p = {test['p']:.2g}"
                )
        print(f"Wrote {run / 'report.html'}, results.json and predictions.csv")
