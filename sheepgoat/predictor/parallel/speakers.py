"""One task for each speaker's passes, whose problems are reported while the rest goes on."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from sheepgoat.corpus.layouts import Inputs, read_corpus
from sheepgoat.corpus.records import Corpus, Problem, Speaker
from sheepgoat.errors import SheepgoatError
from sheepgoat.predictor.parallel.tasks import Task, run_each
from sheepgoat.predictor.parallel.workers import Crash
from sheepgoat.predictor.problems import warn_of
from sheepgoat.systems.recognizer import Recognizer

OnUnread = Callable[[Problem], object]

_CHECK = "`sheepgoat check` lists a corpus's problems"


class SpeakerJob(NamedTuple):
    """`task` gets the speaker's passes. `fields` are those of the passes, and `reading` the options of their `read`."""

    speaker: Speaker
    task: Callable[[Any], Any]
    fields: dict[str, Any]
    reading: dict[str, Any] | None = None


def corpus_of(source: Inputs | Corpus, allow_commands: bool, **who: Any) -> Corpus:
    """The corpus that `source` is or names. `who` are the options of `read_corpus`."""
    if isinstance(source, Corpus) and (who.get("speakers") or who.get("rttm")):
        raise SheepgoatError("a Corpus has its speakers already; give `speakers` or `rttm` to read_corpus")
    return source if isinstance(source, Corpus) else read_corpus(source, allow_commands=allow_commands, **who)


def speakers_of(
    source: Inputs | Corpus, allow_commands: bool, on_unread: OnUnread | None = None, **who: Any
) -> list[Speaker]:
    """A corpus's speakers, with paths that hold in any working folder. `who` are the options of `read_corpus`."""
    corpus = corpus_of(source, allow_commands, **who)
    warn_of(corpus.problems, _CHECK)
    report_unread((problem for problem in corpus.problems if problem.left_out), on_unread)
    return [
        replace(one, utterances=tuple(replace(u, audio=u.audio and u.audio.absolute()) for u in one.utterances))
        for one in corpus.speakers
    ]


def report_unread(problems: Iterable[Problem], on_unread: OnUnread | None) -> None:
    """Tell a caller who asked for it of each input that is left out."""
    if on_unread:
        for problem in problems:
            on_unread(problem)


def for_each_speaker(
    recognizer: Recognizer,
    work: Iterable[SpeakerJob],
    *,
    jobs: int | None,
    progress: bool,
    on_unread: OnUnread | None = None,
) -> dict[str, Any]:
    """The result for each speaker who has readable audio, by id and in order. It is an error if nobody has."""
    tasks = [Task(job.speaker.id, "", len(job.speaker.utterances), (recognizer, job)) for job in work]
    several = len(tasks) > 1
    results = run_each(_run, tasks, recognizer, jobs=jobs if several else 1, progress=progress and several)
    done = {task.key: outcome for task, outcome in results}
    found = {}
    problems: list[Problem] = []
    for task in tasks:
        outcome = done[task.key]
        result, own = (None, [Problem(task.key, outcome.message)]) if isinstance(outcome, Crash) else outcome
        problems += own
        if result is not None:
            found[task.key] = result
    if not found:
        raise SheepgoatError(f"none of the audio can be read{''.join(f'; {first}' for first in problems[:1])}")
    warn_of(problems, _CHECK)
    report_unread((problem for problem in problems if problem.left_out), on_unread)
    return found


def _run(argument: tuple[Recognizer, SpeakerJob]) -> tuple[Any, list[Problem]]:
    recognizer, job = argument
    passes = recognizer.passes(
        speaker=job.speaker.id, anonymous=job.speaker.anonymous, references=job.speaker.references, **job.fields
    )
    passes.read(job.speaker.utterances, **job.reading or {})
    result = job.task(passes) if passes.pieces else None
    notes = sorted((passes.unreadable | passes.unused).items())
    return result, [Problem(name, why, left_out=name in passes.unreadable) for name, why in notes]
