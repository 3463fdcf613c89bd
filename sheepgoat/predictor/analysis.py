"""`train --level utterance` and `--level word`: learning from a run's finer tables."""

import logging
import os
from collections.abc import Collection
from dataclasses import dataclass, replace

import pandas as pd
from threadpoolctl import threadpool_limits

from sheepgoat.errors import SheepgoatError
from sheepgoat.models.examples import people_of
from sheepgoat.models.levels import TARGETS, LevelModel, cross_validate_level, fit_level, level_scores, shortcomings
from sheepgoat.predictor.columns import adaptations, model_labels
from sheepgoat.predictor.evaluate import headed
from sheepgoat.predictor.labelled import (
    MIN_SPEAKERS,
    Runs,
    as_run,
    checked,
    examples_of,
    merged_people,
    one_system,
    stages_to_learn,
)
from sheepgoat.predictor.runs import FILES, Run
from sheepgoat.predictor.tracking import Tracked, tracked_run
from sheepgoat.storage.documents import check_replaceable, read_document, write_document
from sheepgoat.storage.tables import write_table

KIND = "analysis"
_SHOWN = 3

_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Fitted:
    method: str
    supervised: bool
    stage: str
    model: LevelModel


@dataclass(frozen=True, eq=False)
class SavedAnalysis:
    entries: tuple[Fitted, ...]


@dataclass(frozen=True)
class Analysis:
    """`scores` come from held-out people. `models` names each target's learner and its strongest features."""

    saved: SavedAnalysis
    scores: pd.DataFrame
    models: pd.DataFrame
    notes: list[str]
    tracked: Tracked | None = None


def analyse(
    runs: Runs,
    out: str | os.PathLike[str] | None = None,
    *,
    level: str,
    stage: str | None = None,
    without: Collection[str] = (),
    seed: int = 0,
    ids_per_corpus: bool = False,
    track: bool = True,
    tracking_uri: str | None = None,
) -> Analysis:
    """Learn each utterance's gain, or which words adaptation corrects and which it makes wrong.

    Parameters
    ----------
    runs : Run, DataFrame, path or paths
        Run folders, or a table of the level's rows.
    out : path, optional
        Where to save the models, for `load_analysis`. They are not a gate.
    level : {"utterance", "word"}
        What a row is.
    stage, without, seed, ids_per_corpus, track, tracking_uri
        As for `train`.

    Returns
    -------
    Analysis
        The models, their strongest features and their held-out scores.

    Examples
    --------
    >>> sheepgoat.analyse("run", level="word", track=False).models
    """
    if level not in TARGETS:
        raise SheepgoatError(f"unknown level {level!r}; choose from {', '.join(TARGETS)}")
    if out is not None:
        check_replaceable(out, KIND)
    run = as_run(runs)
    system = one_system(run.speakers)
    examples = _examples(run, level, ids_per_corpus)
    entries, scores, models = [], [], []
    notes = [f"the models and their scores are {labels}"] if (labels := model_labels(run.speakers)) else []
    for method, supervised, rows in adaptations(examples):
        part = examples.iloc[rows]
        if (count := part["person"].nunique()) < MIN_SPEAKERS:
            raise SheepgoatError(
                f"training needs at least {MIN_SPEAKERS} speakers; {method or 'the table'} has {count}"
            )
        for name, features in stages_to_learn(part, stage, level, without).items():
            with threadpool_limits(1):
                card = level_scores(part, cross_validate_level(part, features, level, seed), level, seed)
                model = fit_level(part, features, level, seed)
            entries.append(Fitted(method, bool(supervised), name, model))
            scores.append(headed(card, name, method, supervised))
            models.append(
                headed(_strongest(model, part.sample(min(len(part), 4096), random_state=0)), name, method, supervised)
            )
            notes += [f"{method or 'the table'}, stage {name}: {note}" for note in shortcomings(model)]
    if not entries:
        raise SheepgoatError("the table has no rows")
    for note in notes:
        _log.warning("%s", note)

    tables = (pd.concat(parts, ignore_index=True) for parts in (scores, models))
    analysis = Analysis(SavedAnalysis(tuple(entries)), next(tables), next(tables), notes)
    if out is not None:
        write_document(out, KIND, analysis.saved)
    if not track:
        return analysis
    parameters = {"level": level, "without": ",".join(without), "seed": seed, **system}
    with tracked_run(tracking_uri, parameters, analysis.scores) as (tracked, folder):
        write_table(analysis.models, folder / "models.csv")
        write_document(folder, KIND, analysis.saved)
    return replace(analysis, tracked=tracked)


def load_analysis(path: str | os.PathLike[str]) -> SavedAnalysis:
    """Read what `analyse` saved. Each entry's `model.predict(table)` predicts for rows of its level."""
    return read_document(path, KIND, SavedAnalysis)


def _examples(run: Run, level: str, ids_per_corpus: bool) -> pd.DataFrame:
    """The level's rows as examples. Where there is a table of speakers too, it tells which ids are one person."""
    rows = _rows(run, level)
    if level in run.speakers or not {"corpus", "speaker"} <= set(rows) & set(run.speakers):
        return examples_of(rows, ids_per_corpus=ids_per_corpus)
    ids, own = (people_of(table, ids_per_corpus=ids_per_corpus) for table in (run.speakers, rows))
    people = own.map(dict(zip(ids, merged_people(run.speakers, ids), strict=True))).fillna(own)
    return examples_of(rows, ids_per_corpus=ids_per_corpus, people=people)


def _rows(run: Run, level: str) -> pd.DataFrame:
    """The level's table, given directly or in the run folders. A word counts as no error or one."""
    table = run.speakers if level in run.speakers else getattr(run, f"{level}s")
    if table is None:
        raise SheepgoatError(f"--level {level} needs a run folder with {FILES[f'{level}s']}, or that table itself")
    if level == "word":
        table = checked(table, ["correct_before", "correct_after"])
        return table.assign(errors_before=1 - table["correct_before"], errors_after=1 - table["correct_after"])
    return table


def _strongest(model: LevelModel, examples: pd.DataFrame) -> pd.DataFrame:
    names = list(model.scaling.names)
    scaled = model.scaling(examples[names].to_numpy(float))
    rows = []
    for target, fitted in model.models.items():
        influence = pd.DataFrame(fitted.contributions(scaled), columns=names).abs().mean()
        rows.append((target, model.learners[target], ", ".join(influence[influence > 0].nlargest(_SHOWN).index)))
    return pd.DataFrame(rows, columns=["target", "model", "strongest_features"])
