"""One speaker's recognised words, where in their recordings they lie, and the formats that they are written in."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from io import StringIO
from typing import Any

from sheepgoat.corpus.audio.pieces import Piece
from sheepgoat.corpus.locations import Location
from sheepgoat.corpus.records import TimedWord
from sheepgoat.corpus.transcripts.ctm import escape_id, write_ctm
from sheepgoat.corpus.transcripts.subtitles import cues_of, srt, vtt
from sheepgoat.errors import SheepgoatError
from sheepgoat.predictor.policy import Decision
from sheepgoat.systems.speaker import Words

SUBTITLES = {"srt": srt, "vtt": vtt}


@dataclass(frozen=True)
class Transcription:
    """A speaker's words by utterance: those of the second pass with `method` if `decision.adapt`, else the first's.

    If they are `merged`, each is from the pass that is more likely right there.
    `words` are timed from their utterance's start. `utterances` has each utterance's recording, channel, start and end;
    one that it lacks is a whole recording.
    """

    speaker: str
    method: str
    decision: Decision
    words: Words
    utterances: Mapping[str, Location] = field(default_factory=dict)
    merged: bool = False

    @property
    def text(self) -> str:
        """One line for each utterance."""
        return "\n".join(" ".join(word.word for word in words) for words in self.words.values())

    def located(self, locations: Mapping[str, Location], pieces: Iterable[Piece]) -> "Transcription":
        """The same with its `utterances`. Where a location has no end, that of the utterance's last piece is taken."""
        found = {}
        for piece in pieces:
            where = locations[piece.utterance]
            found[piece.utterance] = where._replace(end=where.end or round(where.start + piece.spans[-1][1], 3))
        return replace(self, utterances=found)

    def in_recordings(self) -> Iterator[tuple[str, Location, list[TimedWord]]]:
        """Each utterance's id, its location, and its words timed from the start of the recording."""
        for name, words in self.words.items():
            where = self.utterances.get(name, Location(name))
            yield name, where, [word._replace(start=round(where.start + (word.start or 0), 3)) for word in words]

    def as_dict(self) -> dict[str, Any]:
        """Plain values for JSON: the decision's fields, and each utterance's location, text and timed words."""
        utterances = [
            {
                "utterance": name,
                **where._asdict(),
                "text": " ".join(word.word for word in moved),
                "words": [
                    _without_nan(word._asdict()) | {"recording_start": None if word.start is None else other.start}
                    for word, other in zip(self.words[name], moved, strict=True)
                ],
            }
            for name, where, moved in self.in_recordings()
        ]
        decision = _without_nan(vars(self.decision))
        return {
            "speaker": self.speaker,
            "method": self.method,
            **decision,
            "merged": self.merged,
            "utterances": utterances,
        }


def format_transcript(results: Sequence[Transcription], format: str = "text") -> str:
    """Write several speakers' words as one transcript, each recording in order of time.

    Parameters
    ----------
    results
        What `transcribe` returned. For subtitles, that of one recording.
    format
        `text` (lines of `utterance words`), `ctm`, `srt` or `vtt`.

    Returns
    -------
    The content of a file in that format.

    Examples
    --------
    >>> Path("call.srt").write_text(format_transcript(transcribe("call.wav"), "srt"))  # doctest: +SKIP
    """
    rows = [(result.speaker, *row) for result in results for row in result.in_recordings()]
    if format in SUBTITLES:
        check_one_recording(where for _, _, where, _ in rows)
        return SUBTITLES[format](cue for speaker, _, _, words in rows for cue in cues_of(speaker, words))
    if format == "ctm":
        return _ctm((where, words) for _, _, where, words in rows)
    if format != "text":
        raise SheepgoatError(f"unknown format {format!r}; choose from text, ctm, {', '.join(SUBTITLES)}")
    order = {name: rank for rank, name in enumerate(dict.fromkeys(where.recording for _, _, where, _ in rows))}
    rows.sort(key=lambda row: (order[row[2].recording], row[2].start))
    return "".join(" ".join([escape_id(name), *(word.word for word in words)]) + "\n" for _, name, _, words in rows)


def check_one_recording(locations: Iterable[Location]) -> None:
    """Refuse to put several recordings, whose times all start at 0, into one file of subtitles."""
    if (count := len({where.recording for where in locations})) > 1:
        raise SheepgoatError(f"subtitles are for one recording, not {count}; transcribe each on its own")


def _ctm(utterances: Iterable[tuple[Location, list[TimedWord]]]) -> str:
    """Sorted by recording, channel and time, as sclite needs. Where turns overlap, a word is not written twice."""
    tracks: dict[tuple[str, str], dict[tuple[Any, ...], TimedWord]] = {}
    for where, words in utterances:
        track = tracks.setdefault((where.recording, where.channel), {})
        track |= {word[:3] if word.duration else (len(track) + n,): word for n, word in enumerate(words)}
    stream = StringIO()
    for (recording, channel), track in sorted(tracks.items()):
        write_ctm(stream, {recording: sorted(track.values(), key=lambda word: word.start or 0)}, channel)
    return stream.getvalue()


def _without_nan(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: None if isinstance(one, float) and not math.isfinite(one) else one for name, one in values.items()}
