"""The pipeline over a whole corpus: speakers in parallel, and a budget shared among them."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from sheepgoat.corpus.records import Corpus, Speaker
from sheepgoat.errors import SheepgoatError
from sheepgoat.predictor.decisions import decide_table
from sheepgoat.predictor.first_pass import FirstPass
from sheepgoat.predictor.pipeline import Pipeline, Transcription, only_speaker
from sheepgoat.predictor.policy import Decision
from sheepgoat.predictor.problems import warn_of
from sheepgoat.predictor.saved import save, saved_features, saving
from sheepgoat.predictor.speakers import Outcome, gather, speakers_of


def read_speakers(source: str | PathLike[str] | Corpus, allow_commands: bool) -> list[Speaker]:
    """A corpus's speakers without their references."""
    speakers = speakers_of(source, allow_commands)
    return [replace(one, utterances=tuple(replace(u, text=None) for u in one.utterances)) for one in speakers]


def decide_rows(pipeline: Pipeline, rows: Sequence[dict[str, Any]]) -> pd.DataFrame:
    """One decision for each speaker: that of the most promising method."""
    table = decide_table(pipeline.gate, pd.DataFrame(rows), stage=pipeline.stage, policy=pipeline.policy)
    ranked = table.sort_values(["adapt", "predicted_gain"], ascending=False, kind="stable")
    return ranked.drop_duplicates("speaker").sort_index().reset_index(drop=True)


def score_speakers(
    pipeline: Pipeline, speakers: Sequence[Speaker], *, jobs: int | None = None, progress: bool = False
) -> pd.DataFrame:
    """A decision for each speaker whose audio can be read."""
    found = _each(pipeline, [(speaker, Pipeline.features, True) for speaker in speakers], jobs, progress)
    return decide_rows(pipeline, [row for rows in found for row in rows])


def score_audio(
    source: str | PathLike[str] | Corpus,
    pipeline: Pipeline,
    one_speaker: bool,
    folder: Path | None,
    *,
    jobs: int | None,
    allow_commands: bool,
    progress: bool,
) -> pd.DataFrame:
    """A decision for each speaker of `source`. With `folder`, there must be one, whose passes are kept there."""
    speakers = read_speakers(source, allow_commands)
    if one_speaker or folder:
        speakers = [only_speaker(speakers, source)]
    if not folder:
        return score_speakers(pipeline, speakers, jobs=jobs, progress=progress)
    pipeline = saving(folder, pipeline)
    first = pipeline.first_pass(speakers[0])
    warn_of(f"{name}: {problem}" for name, problem in first.unreadable.items())
    rows = pipeline.features(first)
    table = decide_rows(pipeline, rows)
    save(folder, pipeline, speakers[0], first, rows, table["method"][0])
    return table


def transcribe(
    source: str | PathLike[str] | Corpus,
    pipeline: Pipeline | None = None,
    *,
    saved: str | PathLike[str] | None = None,
    jobs: int | None = None,
    allow_commands: bool = False,
    progress: bool = False,
) -> list[Transcription]:
    """Each speaker's words, from a second pass where the pipeline's gate expects it to pay.

    `saved` is a folder that `decide` kept for the same audio; its first pass and features are then reused.
    """
    pipeline, speakers = pipeline or Pipeline(), read_speakers(source, allow_commands)
    rows = None
    if saved is not None:
        pipeline, rows = saved_features(Path(saved), pipeline, speakers)
    if rows is None and pipeline.policy.budget is None:
        return _each(pipeline, [(speaker, Pipeline.transcribe, True) for speaker in speakers], jobs, progress)
    # A budget is spent only when every speaker's claim is known, so first passes wait on disk until then.
    with tempfile.TemporaryDirectory() as folder:
        pipeline = replace(pipeline, cache=pipeline.cache or Path(folder))
        table = (
            decide_rows(pipeline, rows) if rows else score_speakers(pipeline, speakers, jobs=jobs, progress=progress)
        )
        steps = {
            row["speaker"]: partial(Pipeline.follow, method=row["method"], decision=_as_decision(row))
            for row in table.to_dict("records")
        }
        return _each(pipeline, [(one, steps[one.id], False) for one in speakers if one.id in steps], jobs, progress)


def _as_decision(row: Any) -> Decision:
    return Decision(**{field.name: row[field.name] for field in fields(Decision)})


_Step = tuple[Speaker, Callable[[Pipeline, FirstPass], Any], bool]


def _each(pipeline: Pipeline, steps: Sequence[_Step], jobs: int | None, progress: bool) -> list[Any]:
    by_speaker = {step[0].id: step for step in steps}
    return list(gather(partial(_run, pipeline.portable()), by_speaker, jobs=jobs, progress=progress).values())


def _run(pipeline: Pipeline, step: _Step) -> Outcome[Any]:
    speaker, action, features = step
    try:
        first = pipeline.first_pass(speaker, features=features)
    except SheepgoatError as error:
        return None, {speaker.id: str(error)}
    return action(pipeline, first), first.unreadable
