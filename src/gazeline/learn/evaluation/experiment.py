"""Trains each fold, tests it on people that it never saw, and gathers the results."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from gazeline.core.errors import GazelineError
from gazeline.core.files import write_json
from gazeline.learn import workers
from gazeline.learn.datasets.prepare import prepare
from gazeline.learn.datasets.reading import Options
from gazeline.learn.evaluation import scoring
from gazeline.learn.evaluation.estimators import Estimator
from gazeline.learn.evaluation.protocols import Estimates, estimate
from gazeline.learn.evaluation.report import write_report
from gazeline.learn.presets import Recipe
from gazeline.learn.samples import Samples, relabel
from gazeline.learn.training import Progress, train
from gazeline.model.manifest import Form, Labels
from gazeline.model.runtime import Model

log = logging.getLogger(__name__)
People = dict[str, Estimates]


@dataclass(frozen=True)
class Fold:
    train: list[str]
    test: list[str]


def load(folders: Sequence[Path], options: Options, form: Form, labels: Labels | None) -> Samples:
    return Samples.of([prepare(folder, options) for folder in folders], form, labels)


def folds_by_person(samples: Samples, count: int | None) -> list[Fold]:
    """By default, the dataset's own folds if it has any, and otherwise one for each person.

    Beside recorded people, rendered ones are never tested, and train in every fold.
    """
    tested = samples.recorded() or samples
    people, own = tested.people, tested.sources[0].folds
    rendered = sorted(set(samples.people) - set(people))
    if own and count is None:
        tests = [present for fold in own if (present := [who for who in fold if who in people])]
    else:
        count = count or len(people)
        tests = [people[start::count] for start in range(count)]
    if len(tests) < 2 or not all(tests):
        raise GazelineError(
            f"{len(people)} people cannot be split into {max(len(tests), 2)} folds."
        )
    return [
        Fold([who for other in tests if other is not test for who in other] + rendered, test)
        for test in tests
    ]


def ablations(recipe: Recipe) -> dict[str, Recipe]:
    if recipe.preset.startswith("i2dnet"):
        return {"concatenate": replace(recipe, concatenate=True)}
    return {"no-head-pose": replace(recipe, head_pose=False)}


def estimate_people(
    estimator: Estimator, samples: Samples, people: Sequence[str], low_resolution: bool
) -> People:
    listed = samples[samples.table["listed"] > 0].without_blinks()
    present = set(listed.people)
    return {
        who: estimate(estimator, listed[listed.table["person"] == who], low_resolution)
        for who in people
        if who in present
    }


def run_folds(
    recipe: Recipe,
    training: Samples,
    testing: Samples,
    folds: Sequence[Fold],
    run: Path,
    low_resolution: bool,
    progress: Progress,
) -> People:
    """A fold that has finished is not trained again."""
    people: People = {}
    for number, fold in enumerate(folds, 1):
        log.info(
            "%s, fold %d of %d: testing on %s.", run.name, number, len(folds), " ".join(fold.test)
        )
        network = train(recipe, training[training.by(fold.train)], run / f"fold-{number}", progress)
        if workers.rank() == 0:
            people |= estimate_people(
                Estimator.in_torch(network, recipe.inputs), testing, fold.test, low_resolution
            )
    return dict(sorted(people.items()))


def evaluate_preset(
    recipe: Recipe,
    data: Sequence[Path],
    run: Path,
    fold_count: int | None = None,
    test_data: Path | None = None,
    ablate: bool = False,
    score_labels: Labels | None = None,
    progress: Progress = lambda step, steps: None,
) -> dict[str, Any] | None:
    """None in all but the first process of a distributed run."""
    training = testing = load(data, recipe.options, recipe.inputs.form, recipe.labels)
    if test_data:
        faces = [dataset for dataset in training.datasets if dataset.has_only_faces]
        tested = [prepare(test_data, recipe.options), *faces]
        testing = Samples.of(tested, recipe.inputs.form, training.labels)
        # Datasets from one group share their people under the same names.
        folds = [
            Fold([who for who in training.people if who not in testing.people], testing.people)
        ]
        if not folds[0].train:
            raise GazelineError("Every training person is also in the test data.")
    else:
        folds = folds_by_person(training, fold_count)
    relabel(
        testing.table["gaze_rad"],
        testing.table["scale"],
        testing.labels,
        score_labels or testing.labels,
    )  # fail early
    people = run_folds(recipe, training, testing, folds, run, True, progress)
    variants = {
        name: run_folds(variant, training, testing, folds, run / name, False, progress)
        for name, variant in (ablations(recipe) if ablate else {}).items()
    }
    if workers.rank():
        return None
    write_json(run / "folds.json", folds)
    facts = {
        "recipe": msgspec.to_builtins(recipe),
        "training_data": names_of(training),
        "folds": len(folds),
    }
    return finish(run, recipe.preset, facts, people, variants, score_labels)


def evaluate_model(
    path: str, data: Sequence[Path], run: Path, score_labels: Labels | None
) -> dict[str, Any]:
    model = Model(path)
    manifest, inputs = model.manifest, model.manifest.inputs
    samples = load(data, Options(inputs.colour, inputs.eye), inputs.form, manifest.labels)
    unseen = [who for who in samples.people if who not in manifest.training_people]
    if not unseen:
        raise GazelineError(
            f"{model.name} was trained on all of these people, so a score would mean nothing."
        )
    if seen := sorted(set(samples.people) - set(unseen)):
        log.info("Left out, as the model was trained on them: %s.", " ".join(seen))
    people = estimate_people(Estimator.exported(model), samples, unseen, True)
    return finish(
        run, model.name, {"training_data": manifest.training_data}, people, {}, score_labels
    )


def evaluate_predictions(
    path: Path, data: Sequence[Path], run: Path, labels: Labels | None, score_labels: Labels | None
) -> dict[str, Any]:
    if path.resolve() == (run / "predictions.csv").resolve():
        raise GazelineError(
            f"{path} is an input, so it cannot also be the output. Choose another folder."
        )
    samples = load(
        data, Options(), "face" if "face" in scoring.parts_named(path) else "one_eye", labels
    )
    return finish(run, path.name, {}, scoring.read_predictions(path, samples), {}, score_labels)


def names_of(samples: Samples) -> list[str]:
    return [source.name for source in samples.sources]


def finish(
    run: Path,
    name: str,
    facts: dict[str, Any],
    people: People,
    variants: dict[str, People],
    labels: Labels | None,
) -> dict[str, Any]:
    if not people:
        raise GazelineError("The test data lists no samples to score.")
    samples = next(iter(people.values())).samples
    labels = labels or samples.labels
    protocols = scoring.score(people, labels)
    if not protocols:
        raise GazelineError("No person has enough samples to be scored.")
    main = next(iter(protocols))
    ablated = {variant: scoring.score(others, labels)[main] for variant, others in variants.items()}
    compared = ablated | {
        key: protocols[key] for key in ("random",) if key in protocols and key != main
    }
    results = {
        "format_version": 1,
        "name": name,
        **facts,
        "test_data": list(
            dict.fromkeys(n for one in people.values() for n in names_of(one.samples))
        ),
        "labels": labels,
        "prediction_labels": samples.labels,
        "protocols": protocols,
        "ablations": ablated,
        "paired_t_tests": {
            key: scoring.paired_test(protocols[main], other) for key, other in compared.items()
        },
    }
    scoring.write_predictions(run / "predictions.csv", list(people.values()))
    for variant, others in variants.items():
        scoring.write_predictions(run / variant / "predictions.csv", list(others.values()))
    write_json(run / "results.json", results)
    write_report(run / "report.html", results, people)
    return results
