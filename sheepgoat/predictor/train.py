"""Training a gate: cross-validate the whole procedure, then fit it on every row."""

import logging
import os
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd
from rich.console import Console
from rich.progress import track as with_progress
from threadpoolctl import threadpool_limits

from sheepgoat.errors import SheepgoatError
from sheepgoat.models.choice import MIN_PER_CLASS, classifiable
from sheepgoat.models.comparison import compare
from sheepgoat.models.examples import MIN_ERRORS, splits_of
from sheepgoat.models.fitting import fit_forecaster
from sheepgoat.models.forecaster import BASELINE, FORECASTS, Forecaster
from sheepgoat.models.people import stored_measurements
from sheepgoat.models.scorecard import POOLED, WITHIN, scorecard, tabulate
from sheepgoat.predictor.budget import saving_rates
from sheepgoat.predictor.columns import adaptations, model_labels, numbers, setting_values
from sheepgoat.predictor.decisions import costs
from sheepgoat.predictor.evaluate import choice_scores, headed
from sheepgoat.predictor.gate import KIND, Entry, Gate
from sheepgoat.predictor.labelled import (
    MIN_SPEAKERS,
    Runs,
    as_run,
    examples_of,
    learnable_utterances,
    one_system,
    stages_to_learn,
)
from sheepgoat.predictor.merging import as_merged, merging_scores
from sheepgoat.predictor.runs import Run
from sheepgoat.predictor.tracking import Tracked, metric_prefix, quiet_mlflow, tracked_run
from sheepgoat.predictor.validation import cross_validate
from sheepgoat.storage.documents import check_replaceable
from sheepgoat.storage.tables import write_table

_SAVED = FORECASTS.index("predicted_errors_saved")

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Training:
    """A gate, and how well the procedure that made it does for people that it has not seen.

    `comparison` is the paper's table, `scores` the full scorecard, and `models` says what was kept. `predictions` are
    the out-of-fold decisions behind them, indexed like the speakers table, for each `stage` and `repeat`.
    `merged_predictions` are the same about the merge of both passes, if the runs have its errors.
    """

    gate: Gate
    comparison: pd.DataFrame
    scores: pd.DataFrame
    models: pd.DataFrame
    predictions: pd.DataFrame
    notes: list[str] = field(default_factory=list)
    tracked: Tracked | None = None
    merged_predictions: pd.DataFrame | None = None

    @property
    def selection(self) -> pd.DataFrame:
        paths = {stage: self.gate.selection(stage) for stage in self.gate.stages}
        return pd.concat(paths, names=["stage"]).reset_index("stage").reset_index(drop=True)


@dataclass(frozen=True)
class _Task:
    stage: str
    method: str
    supervised: bool
    examples: pd.DataFrame
    names: list[str]

    def headed(self, table: pd.DataFrame) -> pd.DataFrame:
        return headed(table, self.stage, self.method, self.supervised)


def train(
    runs: Runs,
    out: str | os.PathLike[str] | None = None,
    *,
    stage: str | None = None,
    without: Collection[str] = (),
    repeats: int = 1,
    seed: int = 0,
    ids_per_corpus: bool = False,
    track: bool = True,
    tracking_uri: str | None = None,
    progress: bool = False,
) -> Training:
    """Fit a gate for each method in the runs, and cross-validate the whole procedure over people.

    Parameters
    ----------
    runs : Run, DataFrame, path or paths
        Run folders, or tables of speakers with error counts and features.
    out : path, optional
        Where to save the gate.
    stage : {"before", "after"}, optional
        Decide before or after the second pass. By default, each stage that the table has features for.
    without : collection of str
        Feature families to leave out.
    repeats, seed : int
        Rounds of cross-validation, each with other folds; the seed of folds, learners and intervals.
    ids_per_corpus : bool
        Equal speaker ids in two corpora are different people. Rows with equal measurements are always one person.
    track, tracking_uri : bool, str
        Whether to log to MLflow, and where.
    progress : bool
        Show a progress bar.

    Returns
    -------
    Training
        The gate, fitted on every row, with the held-out scores and predictions.

    Examples
    --------
    >>> training = sheepgoat.train("run", "gate.json", stage="before", track=False)
    >>> training.scores.query("measure == 'rmse_cut'")
    """
    if repeats < 1 or seed < 0:
        raise SheepgoatError("--repeats must be at least 1, and --seed at least 0")
    if out is not None:
        check_replaceable(out, KIND)
    run = as_run(runs)
    examples = examples_of(run.speakers, ids_per_corpus=ids_per_corpus)
    system = one_system(examples)
    utterances = learnable_utterances(examples, run)
    labels = model_labels(examples)
    notes = [f"the gate and its scores are {labels}"] if labels else []
    tasks = list(_tasks(examples, stage, without, notes))

    entries, comparisons, scores, models, predictions, merges = [], [], [], [], [], []
    with threadpool_limits(1):  # the matrices are small, and threads would only wait for each other
        for task in with_progress(
            tasks, "Training", console=Console(stderr=True), transient=True, disable=not progress
        ):
            splits = [splits_of(task.examples, seed + repeat) for repeat in range(repeats)]
            repeated = [cross_validate(task.examples, task.names, folds, seed, utterances) for folds in splits]
            card = scorecard(pd.concat(repeated, ignore_index=True), seed)
            cuts = card[card["measure"] == "rmse_cut"].set_index("scope")
            regress = cuts["value"].get(POOLED, 0) > 0
            forecaster = fit_forecaster(task.examples, task.names, seed, utterances, regress=regress)
            saved = forecaster.forecast(numbers(task.examples, forecaster.inputs)).numbers[:, _SAVED]
            lengths = costs(task.examples)[0]
            entry = Entry(task.method, task.supervised, task.stage, forecaster, saving_rates(saved, lengths))
            if task.stage == "after" and (merged := as_merged(task.examples)) is not None:
                own = as_merged(None if utterances is None else utterances[utterances.index.isin(merged.index)])
                rounds = (cross_validate(merged, task.names, folds, seed, own) for folds in splits)
                merges.append(held_out := pd.concat(rows.assign(repeat=number) for number, rows in enumerate(rounds)))
                card = pd.concat(
                    [card, tabulate(merging_scores(pd.concat(repeated), held_out, seed))], ignore_index=True
                )
                entry = replace(entry, merged=fit_forecaster(merged, task.names, seed, own))
            entries.append(entry)
            comparisons.append(task.headed(compare(task.examples, task.names, splits[0], repeated[0], seed)))
            scores.append(task.headed(card))
            models.append(task.headed(_summary(task.examples, forecaster)))
            predictions += [table.assign(stage=task.stage, repeat=repeat) for repeat, table in enumerate(repeated)]
            notes += _shortcomings(task, forecaster, cuts)
    out_of_fold = pd.concat(predictions).sort_index(kind="stable")
    for name, rows in out_of_fold.groupby("stage", sort=False):
        scores += choice_scores(rows, str(name), seed)
    for note in notes:
        _log.warning("%s", note)

    speakers = {str(corpus): tuple(sorted(set(map(str, ids)))) for corpus, ids in examples.groupby("corpus")["speaker"]}
    gate = Gate(
        system, speakers, tuple(entries), stored_measurements(examples, entries[0].forecaster.inputs), labels or None
    )
    comparison, card, kept = (pd.concat(parts, ignore_index=True) for parts in (comparisons, scores, models))
    training = Training(gate, comparison, card, kept, out_of_fold, notes, None, pd.concat(merges) if merges else None)
    if out is not None:
        gate.save(out)
    if not track:
        return training
    parameters = {"without": ",".join(without), "repeats": repeats, "seed": seed, "ids_per_corpus": ids_per_corpus}
    return replace(training, tracked=_log_gate(training, run, parameters, tracking_uri))


def _tasks(examples: pd.DataFrame, stage: str | None, without: Collection[str], notes: list[str]) -> Iterator[_Task]:
    """What can be learned from the table. Kinds of adaptation with too few speakers are noted, unless all are."""
    kinds = adaptations(examples.assign(supervised=examples.get("supervised", False)))
    shortages = []
    for method, supervised, rows in kinds:
        if len(kinds) > 1 and (supervised is None or (not method and setting_values(examples, "method"))):
            raise SheepgoatError("some rows give their method and supervised, and some do not; fill in those columns")
        part = examples.iloc[rows]
        if (count := part.loc[part["regressed"], "person"].nunique()) < MIN_SPEAKERS:
            shortages.append(f"{_title(method, supervised)} has {count}")
            continue
        for name, names in stages_to_learn(part, stage, "speaker", without).items():
            yield _Task(name, method, bool(supervised), part, names)
    needed = f"training needs at least {MIN_SPEAKERS} speakers with {MIN_ERRORS} or more errors before adaptation"
    if len(shortages) == len(kinds):
        raise SheepgoatError(f"{needed}; {', '.join(shortages) or 'the table has no rows'}")
    notes += [f"left out of the gate: {needed}, and {shortage}" for shortage in shortages]


def _title(method: str, supervised: bool | None) -> str:
    return f"{'supervised ' if supervised else ''}{method or 'the table'}"


def _summary(examples: pd.DataFrame, forecaster: Forecaster) -> pd.DataFrame:
    summary = {
        "speakers": examples["person"].nunique(),
        "rows": len(examples),
        "regressed": examples["regressed"].sum(),
        "goats": examples["goat"].sum(),
        "regressor": forecaster.regressor,
        "classifier": forecaster.classifier,
        "features": len(set(forecaster.inputs)),
    }
    return pd.DataFrame([summary])


def _shortcomings(task: _Task, forecaster: Forecaster, cuts: pd.DataFrame) -> Iterator[str]:
    about = f"{_title(task.method, task.supervised)}, stage {task.stage}"
    goat, people = task.examples["goat"].to_numpy(), task.examples["person"].to_numpy(str)
    if forecaster.regressor == BASELINE:
        policy = "always" if forecaster.constant.pooled_gain > 0 else "never"
        yield f"{about}: no model beats the training mean beyond chance, so the gate is the baseline: {policy} adapt"
    elif task.examples["cell"].nunique() > 1 and not cuts["low"].get(WITHIN, 0) > 0:
        yield f"{about}: the model beats the training mean, but is not shown to beat each cell's own mean"
    if not classifiable(goat, people):
        yield (
            f"{about}: no classifier could be fitted, which needs {MIN_PER_CLASS} speakers each of goats and sheep "
            f"(there are {len(set(people[goat]))} goats); p_goat is the baseline, the training share of goats"
        )
    elif forecaster.classifier == BASELINE:
        yield f"{about}: no classifier beats the training share of goats beyond chance, so p_goat is that baseline"


def _log_gate(training: Training, run: Run, parameters: Mapping[str, Any], uri: str | None) -> Tracked:
    """Log parameters, scores, the selection path, the tables, the report with its plots, and the gate as a model."""
    from sheepgoat.predictor.report import log_files
    from sheepgoat.predictor.serving import log_model

    gate = training.gate
    kept = {
        f"{metric_prefix(row)}.{name}": getattr(row, name)
        for row in training.models.itertuples()
        for name in training.models.columns.drop(["stage", "method", "supervised"])
    }
    with tracked_run(
        uri, {**parameters, **gate.settings, **kept, "labels": gate.labels or "transcripts"}, training.scores
    ) as (tracked, folder):
        for step in training.selection.itertuples():
            quiet_mlflow().log_metric(f"{metric_prefix(step)}.selection_rmse", step.rmse, step=step.step)
        for name in ("comparison", "selection", "predictions"):
            write_table(getattr(training, name), folder / f"{name}.csv")
        gate.save(folder / "gate.json")
        first = training.predictions.query("repeat == 0")
        first = first[first["stage"] == gate.stages[0]]
        log_files(
            Run(run.speakers.loc[first.index], lambda: run.utterances, settings=run.settings), gate, first, folder
        )
        return Tracked(tracked.uri, tracked.run_id, log_model(gate, folder / "gate.json", run.speakers))
