"""Scoring a gate on labelled speakers that it has never seen."""

import logging
import os
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sheepgoat.errors import SheepgoatError
from sheepgoat.models.bootstrap import Bootstrap, ratio
from sheepgoat.models.scorecard import POOLED, Score, scorecard, tabulate, wer_scores, with_baselines
from sheepgoat.predictor.built_in import gate_for
from sheepgoat.predictor.columns import adaptations, model_labels
from sheepgoat.predictor.decisions import decide_table, preferred, recordings
from sheepgoat.predictor.gate import Gate
from sheepgoat.predictor.labelled import Runs, as_run, examples_of, seen_by
from sheepgoat.predictor.merging import as_merged, merging_scores
from sheepgoat.predictor.policy import DEFAULT_POLICY, Policy
from sheepgoat.predictor.validation import beside_labels

CHOICE = "gate's choice"

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Evaluation:
    """`scores` has a row for each measure; `predictions` has one for each row that was scored.

    `labels` is empty unless the rows are model-labelled.
    """

    scores: pd.DataFrame
    predictions: pd.DataFrame
    speakers: int
    rows: int
    goats: int
    speakers_left_out: int
    labels: str = ""


def evaluate(
    runs: Runs,
    model: Gate | str | os.PathLike[str] | None = None,
    *,
    stage: str = "before",
    policy: Policy = DEFAULT_POLICY,
    ids_per_corpus: bool = False,
    seed: int = 0,
) -> Evaluation:
    """Score a gate on measured speakers, leaving out those that it was trained on.

    Parameters
    ----------
    runs : Run, DataFrame, path or paths
        Run folders, or tables of speakers with error counts and features.
    model : Gate or path, optional
        By default, the built-in gate for the runs' recogniser.
    stage : {"before", "after"}
        Decide before or after the second pass.
    policy : Policy
        How predictions become decisions.
    ids_per_corpus : bool
        A speaker id that the gate saw in another corpus is another person. Anyone with the measurements of a training
        row is left out under any id.
    seed : int
        Of the bootstrap intervals.

    Returns
    -------
    Evaluation
        Each score beside its baseline, and the decision for each row.

    Examples
    --------
    >>> sheepgoat.evaluate("other-run", "gate.json", policy=sheepgoat.Policy(budget=0.5)).scores
    """
    examples = examples_of(as_run(runs).speakers, ids_per_corpus=ids_per_corpus)
    gate = gate_for(examples, model)
    seen = seen_by(gate, examples, ids_per_corpus=ids_per_corpus)
    left_out = examples.loc[seen, "person"].nunique()
    advice = "" if ids_per_corpus else "; if other corpora reuse these ids for other people, give --ids-per-corpus"
    if seen.all():
        raise SheepgoatError(
            f"no speaker is left to judge by: the gate was trained on all {left_out} speakers given, "
            f"so they are left out{advice}"
            if left_out
            else "the table has no rows"
        )
    if left_out:
        _log.warning("left out %d speakers that the gate was trained on%s", left_out, advice)
    examples = examples[~seen]

    parts, scores = [], []
    for method, supervised, rows in adaptations(examples):
        decisions = decide_table(gate, examples.iloc[rows], stage=stage, policy=policy)
        constant = gate.forecaster(stage, method, supervised).constant
        parts.append(with_baselines(beside_labels(examples.iloc[rows], decisions), constant))
        scores.append(headed(scorecard(parts[-1], seed), stage, method, supervised))
        merged = as_merged(examples.iloc[rows]) if gate.entry(stage, method, supervised).merged else None
        if merged is not None and policy.budget is None:
            merged = beside_labels(merged, decide_table(gate.of_merged(), merged, stage=stage, policy=policy))
            scores.append(headed(tabulate(merging_scores(parts[-1], merged, seed)), stage, method, supervised))
    predictions = pd.concat(parts).sort_index()
    scores += choice_scores(predictions, stage, seed)
    counts = examples["person"].nunique(), len(examples), int(examples["goat"].sum()), left_out
    return Evaluation(pd.concat(scores, ignore_index=True), predictions, *counts, model_labels(examples))


def headed(table: pd.DataFrame, stage: str, method: str, supervised: bool | None) -> pd.DataFrame:
    """The table with leading columns that say which forecaster it is about."""
    return pd.DataFrame({"stage": stage, "method": method, "supervised": bool(supervised)}, table.index).join(table)


def choice_scores(predictions: pd.DataFrame, stage: str, seed: int) -> list[pd.DataFrame]:
    """Where several methods were measured on the same speech: the WER of picking one, against always using each."""
    kinds = adaptations(predictions)
    tables = []
    for supervised in (False, True):
        methods = [rows for _, kind, rows in kinds if bool(kind) == supervised]
        if len(methods) > 1 and "words" in predictions:
            table = predictions.iloc[np.concatenate(methods)].reset_index(drop=True)
            table["recording"] = recordings(table)
            table = table[table.groupby("recording")["method"].transform("size") == len(methods)]
            if len(table):
                tables.append(headed(tabulate(_choice(table, seed)), stage, CHOICE, supervised))
    return tables


def _choice(table: pd.DataFrame, seed: int) -> Iterator[Score]:
    chosen = preferred(table).sort_values("recording")
    boot = Bootstrap(chosen["person"].to_numpy(str), seed)
    words = boot.total(chosen["words"]) / 100
    wer = ratio(boot.total(chosen["errors_after"].where(chosen["adapt"], chosen["errors_before"])), words)
    baselines = table.pivot(index="recording", columns="method", values="errors_after").add_prefix("always ")
    baselines["never"] = chosen["errors_before"].to_numpy()
    yield from wer_scores(POOLED, wer, {str(name): ratio(boot.total(own), words) for name, own in baselines.items()})
