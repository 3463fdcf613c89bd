"""Measuring each speaker's gain from adaptation: both passes, the errors and the features."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from os import PathLike
from pathlib import Path
from typing import Any

from sheepgoat.corpus.audio.conditions import Condition
from sheepgoat.corpus.files import audio_files
from sheepgoat.corpus.records import Corpus, Speaker
from sheepgoat.corpus.transcripts.pairing import respelled_speakers
from sheepgoat.errors import SheepgoatError
from sheepgoat.predictor.parallel.speakers import corpus_of
from sheepgoat.predictor.parallel.tasks import Task, run_tasks
from sheepgoat.predictor.problems import warn_of
from sheepgoat.predictor.runs import FILES, Part, Run
from sheepgoat.predictor.runs.labels import label_speaker
from sheepgoat.predictor.runs.model_labels import Labeller, ReferenceSource
from sheepgoat.predictor.runs.selection import select_speech, skipped_row
from sheepgoat.predictor.runs.writer import RUN, RunWriter
from sheepgoat.scoring import NORMALISER
from sheepgoat.storage.cache import Cache, default_folder, digest, file_digest
from sheepgoat.systems.choice import System, recognizer_of
from sheepgoat.systems.recognizer import Recognizer
from sheepgoat.systems.setting import Adaptation

Source = str | PathLike[str] | Corpus


@dataclass(frozen=True)
class _Job:
    speaker: Speaker
    condition: Condition
    adaptations: tuple[Adaptation, ...]
    recognizer: Recognizer
    cache: Cache
    excluded: str | None
    labeller: Labeller | None


def measure(
    corpora: Source | Iterable[Source],
    out: str | PathLike[str],
    *,
    methods: str | Sequence[str] | None = None,
    conditions: str | Sequence[str] | None = None,
    adapt_seconds: float | Sequence[float | None] | None = None,
    supervised: bool = False,
    targets: str = "best",
    scope: str = "speaker",
    iterations: int = 1,
    second_pass: str = "full",
    bank: str | PathLike[str] | None = None,
    noise: str | PathLike[str] | None = None,
    babble: str | PathLike[str] | None = None,
    rooms: str | PathLike[str] | None = None,
    snr_db: tuple[float, float] = (5, 15),
    seed: int = 0,
    max_seconds: float | None = None,
    exclude_own: bool = False,
    system: System | Recognizer | None = None,
    references_from: ReferenceSource | None = None,
    speakers: str | None = None,
    rttm: str | PathLike[str] | None = None,
    cache: str | PathLike[str] | bool = True,
    jobs: int | None = None,
    shard: str | None = None,
    scheduler: str | None = None,
    allow_commands: bool = False,
    progress: bool = False,
) -> Run:
    """Measure every speaker in each condition, with each method and each of `adapt_seconds`, into the run `out`.

    `noise` and `babble` are folders of recordings for those conditions; `babble` defaults to `noise`. `rooms` is a
    folder of impulse responses for `reverb`, which is then the default condition in place of `clean`. `max_seconds`
    keeps each speaker's first utterances until they last that long. `cache` is a folder, `True` for the user's, or
    `False`. `jobs` defaults to all cores. With `exclude_own`, the person with each speaker's id is left out of the bank
    and the built-in models that are used on that speaker. Calling again with the same arguments resumes.

    With `references_from`, a stronger recogniser or its name, errors are counted against that one's words and no
    transcript is read. `speakers` and `rttm` say who speaks in plain audio, as for `score`.
    """
    RUN.check(Path(out))
    recognizer = recognizer_of(system)
    device = system.device if isinstance(system, System) else None
    labeller = None if references_from is None else Labeller.of(references_from, recognizer, device)
    bank = Path(bank).resolve() if bank else None
    adaptations = tuple(
        Adaptation(method, seconds and float(seconds), supervised, targets, scope, iterations, second_pass, bank)
        for method, seconds in product(
            _distinct(recognizer.methods[0].name if methods is None else methods), _distinct(adapt_seconds)
        )
    )
    recordings = {"noise": noise, "babble": babble or noise, "reverb": rooms}
    names = _distinct(("reverb" if rooms else "clean") if conditions is None else conditions)
    if rooms and "reverb" not in names:
        raise SheepgoatError("--rooms is for the condition reverb: add --condition reverb")
    settings = [Condition(name, seed, _recordings(recordings.get(name)), snr_db) for name in names]
    if not adaptations or not settings:
        raise SheepgoatError("there is nothing to measure: give a method and a condition")
    described = [recognizer.settings(adaptation) for adaptation in adaptations]
    who: dict[str, Any] = {"speakers": speakers, "rttm": rttm, "pool": labeller is None}
    read = [corpus_of(source, allow_commands, **who) for source in _distinct(corpora)]
    warn_of(problem for corpus in read for problem in respelled_speakers(corpus))
    chosen, skipped = select_speech(read, max_seconds, transcribed=labeller is None)
    stored = Cache(default_folder() if cache is True else Path(cache).resolve() if cache else None)

    description = {
        **described[0],
        "corpora": sorted({corpus.name for corpus in read}),
        "recognizer": recognizer.digest[:16],
        "methods": sorted({adaptation.method for adaptation in adaptations}),
        "adapt_seconds": sorted({adaptation.adapt_seconds for adaptation in adaptations}, key=lambda s: s or 0),
        "supervised": supervised,
        "conditions": sorted(condition.name for condition in settings),
        "noise": {c.name: digest(map(file_digest, c.noise))[:16] for c in settings if c.noise},
        "snr_db": [float(bound) for bound in snr_db],
        "seed": seed,
        "exclude_own": exclude_own,
        "normaliser": NORMALISER,
        "max_seconds": max_seconds and float(max_seconds),
    }
    if labeller:
        description |= {"labels": labeller.labels, "references_from": labeller.recognizer.digest[:16]}
    tasks = [
        Task(
            f"{one.speaker.corpus} / {one.speaker.id} / {condition.name}",
            one.digest,
            one.seconds,
            _Job(
                one.speaker,
                condition,
                tuple(sorted(adaptations, key=_order)),
                recognizer,
                stored,
                one.speaker.id if exclude_own else None,
                labeller,
            ),
            one.speaker.corpus,
            one.speaker.id,
        )
        for one, condition in product(chosen, settings)
    ]
    beside = labeller.recognizer if labeller else None
    writer = RunWriter(out, description, recognizer.packages + (beside.packages if beside else ()))
    run = run_tasks(
        _measure_speaker,
        tasks,
        writer,
        recognizer,
        jobs=jobs,
        scheduler=scheduler,
        shard=shard,
        progress=progress,
        skipped=skipped,
        beside=beside,
    )
    if run.speakers.empty and shard is None:
        raise SheepgoatError(f"no speaker could be measured; {Path(out, FILES['skipped'])} says why")
    return run


def _measure_speaker(job: _Job) -> Part:
    speaker = job.speaker
    references = job.labeller.references(speaker, job.cache) if job.labeller else speaker.references
    passes = job.recognizer.passes(
        speaker=speaker.id,
        references=references,
        families=job.recognizer.families,
        cache=job.cache,
        excluded=job.excluded,
    )
    passes.read(speaker.utterances, job.condition)
    part = Part()
    for adaptation in job.adaptations if passes.pieces else ():
        evidence = passes.evidence(adaptation, "after")
        key = {
            "corpus": speaker.corpus,
            "speaker": speaker.id,
            "condition": job.condition.name,
            "method": adaptation.method,
            "adapt_seconds": adaptation.adapt_seconds,
            "supervised": adaptation.supervised,
        }
        unscored = "no utterance is left to score" * all(one.after is None for one in evidence.heard)
        extra = job.recognizer.settings(adaptation) | {"note": "; ".join(filter(None, [evidence.note, unscored]))}
        extra |= {"labels": job.labeller.labels} if job.labeller else {}
        merged = passes.merged_words(adaptation) if job.recognizer.merges else None
        part += label_speaker(key, evidence.heard, references, extra=extra, features=evidence.features, merged=merged)
    problems = passes.unreadable | passes.unused
    skipped = [skipped_row(speaker, utterance, why) for utterance, why in sorted(problems.items())]
    return replace(part, skipped=skipped, incomplete=bool(passes.unreadable))


def _order(adaptation: Adaptation) -> tuple[str, float]:
    return adaptation.method, adaptation.adapt_seconds or 0


def _distinct(choices: Any) -> list[Any]:
    single = isinstance(choices, str) or not isinstance(choices, Iterable)
    return [choices] if single else list(dict.fromkeys(choices))


def _recordings(folder: str | PathLike[str] | None) -> tuple[Path, ...]:
    if folder is None:
        return ()
    path = Path(folder).resolve()
    if not (files := (path,) if path.is_file() else tuple(audio_files(path))):
        raise SheepgoatError(f"{folder}: there are no recordings here")
    return files
