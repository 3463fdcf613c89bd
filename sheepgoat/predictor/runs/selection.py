"""Choosing the speech that a run measures, and a digest of it that changes whenever its content does."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from sheepgoat.corpus.audio.reading import audio_seconds
from sheepgoat.corpus.records import Corpus, Speaker
from sheepgoat.errors import SheepgoatError
from sheepgoat.predictor.runs import Row
from sheepgoat.storage.cache import digest, file_digest


@dataclass(frozen=True)
class Selected:
    """A speaker with only the utterances to measure, their length, and a digest of their audio and text."""

    speaker: Speaker
    seconds: float
    digest: str


def skipped_row(speaker: Speaker, utterance: str, reason: str) -> Row:
    return {"corpus": speaker.corpus, "speaker": speaker.id, "utterance": utterance, "reason": reason}


def problem_rows(corpus: str, problems: Iterable[object]) -> list[Row]:
    """Skipped rows for what went wrong in reading, which belongs to no speaker."""
    return [{"corpus": corpus, "speaker": "", "utterance": "", "reason": str(problem)} for problem in problems]


def check_seconds(max_seconds: float | None) -> None:
    if max_seconds is not None and not max_seconds > 0:
        raise SheepgoatError(f"the seconds per speaker must be above 0, not {max_seconds}")


def select_speech(
    corpora: Sequence[Corpus], max_seconds: float | None, *, transcribed: bool = True
) -> tuple[list[Selected], list[Row]]:
    """Each speaker's first readable utterances until they last `max_seconds`; and what was skipped.

    Unless they are to be `transcribed`, their transcripts are dropped.
    """
    check_seconds(max_seconds)
    speakers = [speaker for corpus in corpora for speaker in corpus.speakers]
    if transcribed and all(utterance.text is None for speaker in speakers for utterance in speaker.utterances):
        raise SheepgoatError("there are no transcripts to count errors against; give --references-from, or use `score`")
    selected: list[Selected] = []
    skipped = [row for corpus in corpora for row in problem_rows(corpus.name, corpus.problems)]
    for speaker in speakers:
        kept, parts, seconds = [], [], 0.0
        for utterance in speaker.utterances if transcribed else (replace(u, text=None) for u in speaker.utterances):
            if max_seconds is not None and seconds >= max_seconds:
                break
            try:
                seconds += audio_seconds(utterance)
                assert utterance.audio is not None
                parts.append(repr(replace(utterance, audio=None)) + file_digest(utterance.audio))
            except SheepgoatError as error:
                skipped.append(skipped_row(speaker, utterance.id, str(error)))
                continue
            kept.append(replace(utterance, audio=utterance.audio.absolute()))
            if transcribed and utterance.text is None:
                skipped.append(skipped_row(speaker, utterance.id, "is not scored: it has no transcript"))
        if kept:
            selected.append(Selected(replace(speaker, utterances=tuple(kept)), seconds, digest(parts)))
    if not selected:
        raise SheepgoatError(f"none of the audio can be read; the first problem: {skipped[0]['reason']}")
    return selected, skipped
