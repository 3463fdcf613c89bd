"""Runs as checked, labelled examples, for training and evaluation."""

import logging
import os
from collections.abc import Collection, Iterable
from typing import TypeAlias

import numpy as np
import pandas as pd

from sheepgoat.errors import SheepgoatError
from sheepgoat.features.catalog import FAMILIES, USER_PREFIX, describe, family_of, is_feature, usable
from sheepgoat.models.examples import as_examples, people_of
from sheepgoat.models.people import found_in, merge_people
from sheepgoat.predictor.columns import numbers, refuse, setting_values, speaker_rows
from sheepgoat.predictor.gate import STAGES, SYSTEM, Gate
from sheepgoat.predictor.runs import CELL, KEY, Run, load_runs

Runs: TypeAlias = Run | pd.DataFrame | str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
MIN_SPEAKERS = 10
MAX_COUNT = 1e12

_log = logging.getLogger(__name__)


def as_run(runs: Runs) -> Run:
    """Run folders or tables, or what is already in memory."""
    if isinstance(runs, pd.DataFrame):
        return Run(runs.reset_index(drop=True))
    return runs if isinstance(runs, Run) else load_runs(runs)


def checked(table: pd.DataFrame, counts: list[str]) -> pd.DataFrame:
    """The table's labelled rows, each with a speaker, a `corpus`, every one of `counts`, and numbers for features."""
    if missing := [name for name in ("speaker", *counts) if name not in table]:
        raise SheepgoatError(f"the table has no column {', '.join(missing)}, so there is nothing to learn or judge by")
    table = speaker_rows(table)
    names = [name for name in table if is_feature(name) or name in (*counts, "words", "gain_se")]
    values = pd.DataFrame(numbers(table, names), table.index, names)
    labelled = values[counts].notna().any(axis=1)
    for name in counts:
        refuse(table, (labelled & ~values[name].between(0, MAX_COUNT)).to_numpy(), name, "a count")
    if not labelled.all():
        _log.warning("left out %d rows with no error counts", (~labelled).sum())
    rest = table.drop(columns=names).assign(corpus=table["corpus"].fillna("").astype(str) if "corpus" in table else "")
    return pd.concat([rest, values.where(values.abs() < np.inf)], axis=1)[labelled].copy()


def examples_of(table: pd.DataFrame, *, ids_per_corpus: bool = False, people: pd.Series | None = None) -> pd.DataFrame:
    """A speakers or utterances table as examples, in an order that does not depend on the table's. The index stays.

    Rows with the same id or the same measurements get the same `person`, unless `people` says who each row is.
    """
    examples = as_examples(checked(table, ["errors_before", "errors_after"]), CELL, ids_per_corpus=ids_per_corpus)
    examples["person"] = merged_people(examples, examples["person"]) if people is None else people
    if "gain" in table and pd.api.types.is_numeric_dtype(table["gain"]):
        rounding = 0.5 + 100 / examples["errors_before"].clip(lower=1)
        if differing := ((table["gain"][examples.index] - examples["gain"]).abs() > rounding).sum():
            _log.warning("in %d rows the gain column disagrees with the error counts; the counts are used", differing)
    key = [name for name in (*KEY, "utterance", "errors_before", "errors_after") if name in examples]
    return examples.sort_values(key, key=lambda column: column.astype(str), kind="stable")


def merged_people(table: pd.DataFrame, people: pd.Series) -> pd.Series:
    """`people`, with one name for all who have the same measurements, and a warning if there are any."""
    merged = merge_people(table, people)
    if len(renamed := people[merged != people]):
        pair = (name.replace("\n", "/") for name in (renamed.iloc[0], merged[merged != people].iloc[0]))
        _log.warning(
            "%d ids have the measurements of another, such as %r and %r, and count as the same person",
            *(renamed.nunique(), *pair),
        )
    return merged


def seen_by(gate: Gate, examples: pd.DataFrame, *, ids_per_corpus: bool = False) -> pd.Series:
    """Which examples are of a person that the gate was trained on, by their id or by their measurements."""
    trained = [(corpus, speaker) for corpus, speakers in gate.speakers.items() for speaker in speakers]
    known = people_of(pd.DataFrame(trained, columns=["corpus", "speaker"]), ids_per_corpus=ids_per_corpus)
    rows = pd.DataFrame(gate.measurements)
    seen = people_of(examples, ids_per_corpus=ids_per_corpus).isin(known) | found_in(examples, rows)
    return examples["person"].isin(examples["person"][seen])


def utterances_of(rows: pd.DataFrame, utterances: pd.DataFrame | None) -> pd.DataFrame | None:
    """The utterances under the index of their speaker's row. Rows that share a key get none."""
    key = [name for name in KEY if name in rows]
    if utterances is None or utterances.empty or not set(key) <= set(utterances):
        return None
    owners = rows.loc[~rows.duplicated(key, keep=False), key].reset_index(names="row")
    as_objects = dict.fromkeys(key, object)
    return utterances.astype(as_objects).merge(owners.astype(as_objects), on=key).set_index("row")


def learnable_utterances(examples: pd.DataFrame, run: Run) -> pd.DataFrame | None:
    """The run's checked utterances, by row of `examples`, in an order that does not depend on the table's."""
    if run.utterances is None or not {"utterance", "recognized_words"} <= set(run.utterances):
        return None
    owned = utterances_of(examples, checked(run.utterances, ["errors_before", "errors_after"]))
    if owned is None:
        return None
    place = examples.index.get_indexer(owned.index)
    return owned.iloc[np.lexsort((owned["utterance"].to_numpy(str), place))]


def one_system(table: pd.DataFrame) -> dict[str, str]:
    """The settings that all the rows were measured with. Rows that disagree cannot train one gate."""
    found = {name: setting_values(table, name) for name in SYSTEM}
    for name, values in found.items():
        if len(values) > 1:
            raise SheepgoatError(f"the rows differ in {name} ({', '.join(values[:5])}); train a gate for each")
    return {name: values[0] for name, values in found.items() if values}


def stages_to_learn(
    table: pd.DataFrame, stage: str | None, level: str, without: Collection[str]
) -> dict[str, list[str]]:
    """The table's declared features for `stage`, or for each stage that has features of its own."""
    families = [*FAMILIES, "user"]
    if unknown := [family for family in without if family not in families]:
        raise SheepgoatError(f"--without: no feature family {unknown[0]!r}; choose from {', '.join(families)}")
    stages = {}
    for name in STAGES if stage is None else [stage]:
        declared = usable(table.columns, name, level)
        features = [column for column in declared if family_of(column) not in without and table[column].notna().any()]
        if any(describe(column).stage == name for column in features):
            stages[name] = features
    if not stages:
        raise SheepgoatError(
            f"the table has no features{f' of stage {stage}' if stage else ''} to learn from; "
            f"declared features count, and your own columns if their names start with {USER_PREFIX}"
        )
    return stages
