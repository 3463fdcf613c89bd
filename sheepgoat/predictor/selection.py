"""Choosing the speech that a run measures, and a digest of it that changes whenever its content does."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sheepgoat.corpus.audio import audio_seconds
from sheepgoat.corpus.cache import digest
from sheepgoat.corpus.records import Corpus, Speaker
from sheepgoat.errors import SheepgoatError
from sheepgoat.predictor.runs import Row


class FileDigests(dict[Path, str]):
    """The SHA-256 of each file, read when it is first asked for."""

    def __missing__(self, path: Path) -> str:
        try:
            with path.open("rb") as stream:
                self[path] = hashlib.file_digest(stream, "sha256").hexdigest()
        except OSError as error:
            raise SheepgoatError(f"{path}: cannot be read: {error.strerror}") from error
        return self[path]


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


def select_speech(
    corpora: Sequence[Corpus], max_seconds: float | None, contents: FileDigests
) -> tuple[list[Selected], list[Row]]:
    """Each speaker's first readable utterances until they last `max_seconds`; and what was skipped."""
    if max_seconds is not None and not max_seconds > 0:
        raise SheepgoatError(f"the seconds per speaker must be above 0, not {max_seconds}")
    speakers = [speaker for corpus in corpora for speaker in corpus.speakers]
    if all(utterance.text is None for speaker in speakers for utterance in speaker.utterances):
        raise SheepgoatError("there are no transcripts to count errors against; `score` works without them")
    selected: list[Selected] = []
    skipped = [row for corpus in corpora for row in problem_rows(corpus.name, corpus.problems)]
    for speaker in speakers:
        kept, parts, seconds = [], [], 0.0
        for utterance in speaker.utterances:
            if max_seconds is not None and seconds >= max_seconds:
                break
            try:
                seconds += audio_seconds(utterance)
                assert utterance.audio is not None
                parts.append(repr(replace(utterance, audio=None)) + contents[utterance.audio])
            except SheepgoatError as error:
                skipped.append(skipped_row(speaker, utterance.id, str(error)))
                continue
            kept.append(replace(utterance, audio=utterance.audio.absolute()))
            if utterance.text is None:
                skipped.append(skipped_row(speaker, utterance.id, "is not scored: it has no transcript"))
        if kept:
            selected.append(Selected(replace(speaker, utterances=tuple(kept)), seconds, digest(parts)))
    if not selected:
        raise SheepgoatError(f"none of the audio can be read; the first problem: {skipped[0]['reason']}")
    return selected, skipped
