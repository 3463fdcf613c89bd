"""One task for each speaker, whose problems are reported while the rest goes on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import Any, TypeVar

from rich.console import Console
from rich.progress import track

from sheepgoat.adaptation.passes import Passes
from sheepgoat.corpus.layouts import read_corpus
from sheepgoat.corpus.records import Corpus, Speaker
from sheepgoat.errors import SheepgoatError
from sheepgoat.predictor.listening import System, listen
from sheepgoat.predictor.problems import warn_of
from sheepgoat.predictor.workers import Crash, compute

_CHECK = "`sheepgoat check` lists a corpus's problems"

Result = TypeVar("Result")
Outcome = tuple[Result | None, dict[str, str]]
"""A speaker's result, if any, and what went wrong, by utterance or speaker."""


def speakers_of(source: str | PathLike[str] | Corpus, allow_commands: bool) -> list[Speaker]:
    """A corpus's speakers, with paths that hold in any working folder."""
    corpus = source if isinstance(source, Corpus) else read_corpus(source, allow_commands=allow_commands)
    warn_of(corpus.problems, _CHECK)
    return [
        replace(one, utterances=tuple(replace(u, audio=u.audio and u.audio.absolute()) for u in one.utterances))
        for one in corpus.speakers
    ]


def for_each_speaker(
    task: Callable[[Passes], Result],
    speakers: Sequence[Speaker],
    system: System,
    *,
    max_seconds: float | None,
    jobs: int | None,
    progress: bool,
) -> dict[str, Result]:
    """The task's result for each speaker who has readable audio, by id and in order."""
    if max_seconds is not None and not max_seconds > 0:
        raise SheepgoatError(f"the seconds per speaker must be above 0, not {max_seconds}")
    run = partial(_run, task, system.absolute(), max_seconds)
    return gather(run, {speaker.id: speaker for speaker in speakers}, jobs=jobs, progress=progress)


def gather(
    function: Callable[[Any], Outcome[Result]], arguments: Mapping[str, Any], *, jobs: int | None, progress: bool
) -> dict[str, Result]:
    """The result for each speaker's argument, by id and in order. Problems are reported, and are an error if all."""
    results = compute(function, list(arguments.values()), jobs=1 if len(arguments) == 1 else jobs)
    console = Console(stderr=True)
    shown = progress and console.is_terminal and len(arguments) > 1
    done = dict(track(results, "speakers", len(arguments), console=console, disable=not shown))
    found, problems = {}, []
    for index, speaker in enumerate(arguments):
        outcome = done[index]
        result, own = (None, {speaker: outcome.message}) if isinstance(outcome, Crash) else outcome
        problems += [f"{name}: {problem}" for name, problem in sorted(own.items())]
        if result is not None:
            found[speaker] = result
    if not found:
        raise SheepgoatError(f"none of the audio can be read{''.join(f'; {first}' for first in problems[:1])}")
    warn_of(problems, _CHECK)
    return found


def _run(
    task: Callable[[Passes], Result], system: System, max_seconds: float | None, speaker: Speaker
) -> Outcome[Result]:
    observer, unreadable = listen(speaker, system, families=(), references=speaker.references, max_seconds=max_seconds)
    passes = observer.passes
    return task(passes) if passes.speech else None, unreadable | passes.unused
