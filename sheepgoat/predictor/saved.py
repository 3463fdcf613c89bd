"""The folder in which a decision keeps its first pass, features and transform for the steps that follow it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from io import StringIO
from pathlib import Path
from typing import Any

import pandas as pd

from sheepgoat.corpus.records import Speaker
from sheepgoat.corpus.transcripts.ctm import write_ctm
from sheepgoat.errors import SheepgoatError
from sheepgoat.predictor.pipeline import FirstPass, Pipeline
from sheepgoat.predictor.runs import TEXT_COLUMNS
from sheepgoat.storage.atomic import replacing
from sheepgoat.storage.cache import digest, file_digest
from sheepgoat.storage.outputs import OutputFile, OutputFolder
from sheepgoat.storage.tables import read_table, write_table

PASSES, FEATURES, WORDS, TRANSFORM = "passes", "features.csv", "first-pass.ctm", "transform"
_SAVED = OutputFolder(
    "a saved decision",
    (FEATURES, f"{PASSES}/v*/??/{'?' * 64}.npz"),
    {
        FEATURES: OutputFile("a table of features", rb"[^\n]*,source\n[^\n]*,[0-9a-f]{64}\n"),
        WORDS: OutputFile("a first pass", rb"\S+ \S+ [\d.]+ [\d.]+ \S|;;"),
    },
)


def saving(folder: Path, pipeline: Pipeline) -> Pipeline:
    """The pipeline, keeping its passes in `folder`, which must be new, empty or saved to before."""
    _SAVED.check(folder)
    pipeline.recognizer.check_export(None, folder / TRANSFORM)
    (folder / PASSES).mkdir(parents=True, exist_ok=True)
    return replace(pipeline, cache=folder.resolve() / PASSES)


def save(
    folder: Path, pipeline: Pipeline, speaker: Speaker, first: FirstPass, rows: Sequence[dict[str, Any]], method: str
) -> None:
    """Write the first pass's words, the features and, if it is at hand and can be exported, the transform."""
    (folder / FEATURES).unlink(missing_ok=True)
    with replacing(folder / WORDS) as stream:
        write_ctm(text := StringIO(), first.words)
        stream.write(text.getvalue().encode())
    adaptation = replace(pipeline.adaptations[0], method=method)
    recognizer = pipeline.recognizer
    if (
        adaptation.scope == "speaker"
        and (recognizer.adapts_before_deciding or pipeline.stage == "after")
        and _exports(pipeline, method, folder)
    ):
        first.export(next(first.transforms(adaptation)), folder / TRANSFORM)
    else:
        recognizer.remove_export(folder / TRANSFORM)  # an earlier speaker's
        with suppress(OSError):  # absent, or it holds the user's files
            (folder / TRANSFORM).rmdir()
    with replacing(folder / FEATURES) as stream:
        write_table(pd.DataFrame(rows).assign(source=_source(pipeline, [speaker])), text := StringIO())
        stream.write(text.getvalue().encode())


def saved_features(
    folder: Path, pipeline: Pipeline, speakers: Sequence[Speaker]
) -> tuple[Pipeline, list[dict[str, Any]] | None]:
    """The pipeline with the folder's passes, and its features if they are of this audio, stage and setting."""
    if not (folder / FEATURES).is_file():
        raise SheepgoatError(f"{folder}: nothing was saved here; `sheepgoat gate --save` makes such a folder")
    table = read_table(folder / FEATURES, text_columns=(*TEXT_COLUMNS, "source"), required=["source"])
    fitting = (table["source"] == _source(pipeline, speakers)).all()
    return replace(pipeline, cache=folder.resolve() / PASSES), table.to_dict("records") if fitting else None


def _source(pipeline: Pipeline, speakers: Sequence[Speaker]) -> str:
    """A digest of all that the features depend on."""
    audio = [
        repr(replace(u, audio=None)) + (file_digest(u.audio) if u.audio and u.audio.is_file() else "")
        for speaker in speakers
        for u in speaker.utterances
    ]
    needs = repr((pipeline.deciding_stage, pipeline.adaptations, sorted(pipeline.needed_features)))
    return digest([pipeline.recognizer.digest, needs, *audio])


def _exports(pipeline: Pipeline, method: str, folder: Path) -> bool:
    try:
        pipeline.recognizer.check_export(method, folder / TRANSFORM)
    except SheepgoatError:
        return False
    return True
