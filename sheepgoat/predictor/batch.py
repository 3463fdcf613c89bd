"""The pipeline over a whole corpus: speakers in parallel, and a budget shared among them."""

import logging
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from sheepgoat.corpus.layouts import Inputs
from sheepgoat.corpus.locations import Location, locate_utterances
from sheepgoat.corpus.records import Corpus, Problem, Speaker
from sheepgoat.predictor.parallel.speakers import OnUnread, SpeakerJob, for_each_speaker, report_unread, speakers_of
from sheepgoat.predictor.pipeline import FirstPass, Pipeline
from sheepgoat.predictor.policy import Decision
from sheepgoat.predictor.problems import warn_of
from sheepgoat.predictor.requests import only_speaker
from sheepgoat.predictor.saved import save, saved_features, saving
from sheepgoat.predictor.transcription import Transcription, check_one_recording

_log = logging.getLogger(__name__)
_Step = Callable[[FirstPass], Transcription]


def read_speakers(
    source: Inputs | Corpus, allow_commands: bool, on_unread: OnUnread | None = None, **who: Any
) -> list[Speaker]:
    """A corpus's speakers without their references. `who` are the options of `read_corpus`."""
    speakers = speakers_of(source, allow_commands, on_unread, **who)
    return [replace(one, utterances=tuple(replace(u, text=None) for u in one.utterances)) for one in speakers]


def score_speakers(
    pipeline: Pipeline,
    speakers: Sequence[Speaker],
    *,
    jobs: int | None = None,
    progress: bool = False,
    on_unread: OnUnread | None = None,
) -> pd.DataFrame:
    """A decision for each speaker whose audio can be read."""
    pipeline = pipeline.portable()
    work = (SpeakerJob(speaker, pipeline.features, pipeline.fields()) for speaker in speakers)
    found = for_each_speaker(pipeline.recognizer, work, jobs=jobs, progress=progress, on_unread=on_unread)
    return pipeline.decide_rows([row for rows in found.values() for row in rows])


def score_audio(
    source: Inputs | Corpus,
    pipeline: Pipeline,
    one_speaker: bool,
    folder: Path | None,
    *,
    jobs: int | None,
    allow_commands: bool,
    progress: bool,
    on_unread: OnUnread | None,
    **who: Any,
) -> pd.DataFrame:
    """A decision for each speaker of `source`. With `folder`, there must be one, whose passes are kept there."""
    one_speaker = one_speaker or bool(folder)
    speakers = read_speakers(source, allow_commands, on_unread, pool=one_speaker, **who)
    if one_speaker:
        speakers = [only_speaker(speakers, source)]
    if not folder:
        return score_speakers(pipeline, speakers, jobs=jobs, progress=progress, on_unread=on_unread)
    pipeline = saving(folder, pipeline)
    first = pipeline.first_pass(speakers[0])
    unread = [Problem(name, why) for name, why in first.unreadable.items()]
    warn_of(unread)
    report_unread(unread, on_unread)
    rows = pipeline.features(first)
    table = pipeline.decide_rows(rows)
    save(folder, pipeline, speakers[0], first, rows, table["method"][0])
    return table


def transcribe(
    source: Inputs | Corpus,
    pipeline: Pipeline | None = None,
    *,
    speakers: str | None = None,
    rttm: str | PathLike[str] | None = None,
    saved: str | PathLike[str] | None = None,
    one_recording: bool = False,
    on_unread: OnUnread | None = None,
    jobs: int | None = None,
    allow_commands: bool = False,
    progress: bool = False,
) -> list[Transcription]:
    """Recognise each speaker's words, with a second pass where the pipeline's gate expects it to pay.

    Parameters
    ----------
    source
        An audio file, a folder or a corpus, or a list of paths. Each file directly in a folder is a speaker.
    pipeline
        The gate, policy and recogniser. By default the built-in ones.
    speakers, rttm
        Who speaks in plain audio, as in `read_corpus`.
    saved
        A folder that `decide` kept for the same audio, whose first pass and features are reused. A folder of audio is
        then one speaker, as it was for `decide`.
    one_recording
        Refuse several recordings before any is decoded, as subtitles need.
    on_unread
        Called with a `Problem` (`place`, `message`) for each input that cannot be read. The rest is still transcribed.
    jobs
        Speakers at a time. By default, one for each core.
    allow_commands
        Run the commands of a `wav.scp`.
    progress
        Show a progress bar on standard error.

    Returns
    -------
    A `Transcription` for each speaker who has audio that can be read, in order of their ids.

    Examples
    --------
    >>> unread = []
    >>> for result in transcribe(["call.wav", "memo.m4a"], on_unread=unread.append):  # doctest: +SKIP
    ...     print(result.speaker, result.text)
    """
    pipeline, rows = pipeline or Pipeline(), None
    pipeline = pipeline.for_words if saved is None else pipeline  # a saved decision is followed as it was made
    on_unread = on_unread and cache(on_unread)  # a budget reads the audio twice, and each problem is told once
    everyone = read_speakers(source, allow_commands, on_unread, speakers=speakers, rttm=rttm, pool=saved is not None)
    locations = locate_utterances([utterance for one in everyone for utterance in one.utterances])
    if one_recording:
        check_one_recording(locations.values())
    if pipeline.adapt == "gate" and pipeline.note:
        _log.warning(pipeline.note)
    if pipeline.profiles is not None and (count := sum(one.anonymous for one in everyone)):
        _log.warning(
            "%d of %d speakers get no profile: a file's name or a channel is no lasting id", count, len(everyone)
        )
    if saved is not None:
        pipeline, rows = saved_features(Path(saved), pipeline, everyone)
    pipeline = pipeline.portable()
    running: dict[str, Any] = {"jobs": jobs, "progress": progress, "on_unread": on_unread}

    def job(speaker: Speaker, step: _Step, fields: dict[str, Any]) -> SpeakerJob:
        return SpeakerJob(speaker, partial(_located, step, {u.id: locations[u.id] for u in speaker.utterances}), fields)

    if rows is None and pipeline.policy.budget is None:
        work = [job(speaker, pipeline.decide_and_follow, pipeline.fields()) for speaker in everyone]
        return list(for_each_speaker(pipeline.recognizer, work, **running).values())
    # A budget is spent only when every speaker's claim is known, so first passes wait on disk until then.
    with tempfile.TemporaryDirectory() as folder:
        pipeline = replace(pipeline, cache=pipeline.cache or Path(folder))
        table = pipeline.decide_rows(rows) if rows else score_speakers(pipeline, everyone, **running)
        steps = {
            row["speaker"]: partial(
                pipeline.follow, method=row["method"], decision=Decision.of(row), merged=row.get("merged", False)
            )
            for row in table.to_dict("records")
        }
        work = [job(one, steps[one.id], pipeline.fields(features=False)) for one in everyone if one.id in steps]
        return list(for_each_speaker(pipeline.recognizer, work, **running).values())


def _located(step: _Step, locations: dict[str, Location], first: FirstPass) -> Transcription:
    return step(first).located(locations, first.pieces)
