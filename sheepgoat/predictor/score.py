"""Predictions and decisions for audio, a corpus, a run, or another recogniser's first pass."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from sheepgoat.corpus.records import Corpus, Problem
from sheepgoat.errors import SheepgoatError
from sheepgoat.predictor.built_in import gate_for
from sheepgoat.predictor.columns import speaker_rows
from sheepgoat.predictor.decisions import decide_table, preferred, recordings
from sheepgoat.predictor.gate import AUTO, Gate, load_gate
from sheepgoat.predictor.policy import DEFAULT_POLICY, Policy
from sheepgoat.predictor.runs import is_run, load_runs

Source = str | PathLike[str]

_OF_HYPOTHESES = ("after", "utt2spk", "speaker_pattern", "columns", "spk2warp")
_OF_DECODING = ("system", "adapt_seconds", "bank", "cache", "save", "speakers", "rttm")


def score(
    source: Source | Sequence[Source] | Corpus | pd.DataFrame | None = None,
    model: Gate | Source | None = None,
    *,
    stage: str = "before",
    policy: Policy = DEFAULT_POLICY,
    method: str | None = None,
    second_pass: str | None = None,
    before: Source | None = None,
    one_speaker: bool = False,
    on_unread: Callable[[Problem], object] | None = None,
    jobs: int | None = None,
    allow_commands: bool = False,
    progress: bool = False,
    **options: Any,
) -> pd.DataFrame:
    """Predict each speaker's gain from adaptation, and decide whether to adapt. No reference is read.

    Parameters
    ----------
    source
        Audio, a corpus, a run or a table of features, or a list of paths. Each file directly in a folder is a speaker.
    model
        A gate or its path. By default the built-in one for the recogniser.
    stage
        Decide `before` the second pass, or `after` it.
    policy
        When to adapt.
    method, second_pass
        One of the gate's methods, or `auto`; and the kind of second pass that it must have learned from.
    before
        Another recogniser's first pass. `source` is then its audio, if there is any.
    one_speaker
        Take a folder of audio as one speaker, and refuse any more.
    on_unread
        Called with a `Problem` (`place`, `message`) for each input that cannot be decoded. The rest is still scored.
    jobs, allow_commands, progress
        Speakers at a time; whether to run the commands of a `wav.scp`; whether to show a progress bar.
    **options
        For audio: `speakers` and `rttm` as in `read_corpus`; `Pipeline`'s `system`, `adapt_seconds`, `bank` and
        `cache`; and `save`, a folder to keep one speaker's first pass, features and transform in. With `before`:
        `after`, `utt2spk`, `speaker_pattern`, `columns` and `spk2warp`.

    Returns
    -------
    A row for each speaker of audio or a corpus, or for each row of a run or a table, with the fields of `Decision`.

    Examples
    --------
    >>> score("calls", policy=Policy(budget=0.5))[["speaker", "predicted_gain", "adapt"]]  # doctest: +SKIP
    """
    if unknown := options.keys() - {*_OF_HYPOTHESES, *_OF_DECODING}:
        raise TypeError(f"score() got an unexpected keyword argument {min(unknown)!r}")
    options = {name: value for name, value in options.items() if value is not None}
    if isinstance(source, list | tuple) and len(source) < 2:
        source = source[0] if source else None
    model = model if model is None or isinstance(model, Gate) else load_gate(model)
    asked = {"method": method, "second_pass": second_pass}
    # The recogniser and the readers take a second to import, which scoring a table should not pay.
    if before is not None:
        from sheepgoat.predictor.external import hypothesis_features

        _refuse(options, _OF_DECODING, "applies only where sheepgoat decodes, so not with --before")
        if isinstance(source, pd.DataFrame):
            raise SheepgoatError("a table holds its features already, so it takes no --before")
        if not isinstance(source, str | PathLike | None):
            raise SheepgoatError("--before takes the path of one input, which is its audio")
        if stage == "after" and "after" not in options:
            raise SheepgoatError("--stage after needs the second pass too: give it with --after")
        (gate := model or load_gate()).check(asked)
        gate.check({"second_pass": "external"})
        needed = gate.features(stage, method)
        table = hypothesis_features(before, audio=source, needed=needed, allow_commands=allow_commands, **options)
        if methods := gate.methods_for(method):
            table = table.merge(pd.DataFrame({"method": methods}), how="cross")
    elif source is None:
        raise SheepgoatError("there is nothing to score: give audio, a corpus or a run, or a first pass with --before")
    else:
        _refuse(options, _OF_HYPOTHESES, "needs another recogniser's first pass, given with --before")
        if isinstance(source, Corpus) or not (isinstance(source, pd.DataFrame) or _are_runs(source)):
            from sheepgoat.predictor.batch import score_audio
            from sheepgoat.predictor.pipeline import Pipeline

            save = options.pop("save", None)
            running = {name: options.pop(name, None) for name in ("speakers", "rttm")}
            running |= {"jobs": jobs, "allow_commands": allow_commands, "progress": progress, "on_unread": on_unread}
            pipeline = Pipeline(model, stage, policy, method=method, second_pass=second_pass, **options)
            if pipeline.misfit:
                raise SheepgoatError(pipeline.misfit)
            return score_audio(source, pipeline, one_speaker, save and Path(save), **running)
        _refuse(options, _OF_DECODING, "applies only to audio, and a table holds its features already")
        table = speaker_rows(source if isinstance(source, pd.DataFrame) else load_runs(source).speakers)
        (gate := gate_for(table, model)).check(asked)
        method = None if method == AUTO else method
        if method and not len(table := table[table["method"] == method] if "method" in table else table):
            raise SheepgoatError(f"the table has no row with the method {method}")
        table = table.assign(method=method) if method else table
    if one_speaker and (count := len(set(recordings(table).tolist()))) != 1:
        raise SheepgoatError(f"there are {count} speakers or settings to decide for, not one; `score` takes many")
    return decide_table(gate, table, stage=stage, policy=policy)


def decide(
    source: Source | pd.DataFrame | None = None, model: Gate | Source | None = None, **options: Any
) -> pd.Series:
    """Decide whether to adapt to exactly one speaker.

    Parameters
    ----------
    source
        The speaker's audio, as a file, a folder or a corpus; or their features, as a run or a table.
    model
        A gate or its path. By default the built-in one.
    **options
        Those of `score`.

    Returns
    -------
    The speaker's row of `score`, whose `adapt` is the answer.

    Examples
    --------
    >>> decide("ann", save="work")["adapt"]  # doctest: +SKIP
    True
    """
    return preferred(score(source, model, one_speaker=True, **options)).iloc[0]


def _are_runs(source: Source | Sequence[Source]) -> bool:
    runs = [is_run(path) for path in ([source] if isinstance(source, str | PathLike) else source)]
    if any(runs) and not all(runs):
        raise SheepgoatError("give either runs and tables, or audio and corpora, not both")
    return all(runs)


def _refuse(options: Mapping[str, Any], names: tuple[str, ...], why: str) -> None:
    if name := next((name for name in names if name in options), None):
        raise SheepgoatError(f"{'a recogniser' if name == 'system' else '--' + name.replace('_', '-')} {why}")
