"""A speaker's audio, as pieces short enough to decode."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from sheepgoat.corpus.audio import read_audio
from sheepgoat.corpus.conditions import Condition
from sheepgoat.corpus.pauses import cut_at_pauses, cut_samples
from sheepgoat.corpus.records import Speaker, Utterance
from sheepgoat.errors import SheepgoatError
from sheepgoat.recognition.frontend import FrontEnd

MAX_PIECE_SECONDS = 36.0


@dataclass(frozen=True, eq=False)
class Speech:
    """An utterance, or a piece of a long one that begins `offset_seconds` into it.

    Only cepstra `(frames, ncep)` are kept, unwarped and under the latest warp; `samples()` reads the audio.
    """

    utterance: str
    offset_seconds: float
    seconds: float
    unwarped: np.ndarray
    samples: Callable[[], np.ndarray]
    front_end: FrontEnd
    _warped: dict[float, np.ndarray] = field(default_factory=dict, init=False, repr=False)

    def cepstra(self, warp_factor: float = 1.0) -> np.ndarray:
        if warp_factor == 1.0:
            return self.unwarped
        if warp_factor not in self._warped:
            self._warped.clear()
            self._warped[warp_factor] = self.front_end.cepstra(self.front_end.spectra(self.samples()), warp_factor)
        return self._warped[warp_factor]


Listener = Callable[[Speech, np.ndarray], None]
"""Is shown each piece's samples while they are in memory."""


def read_speech(
    utterance: Utterance, front_end: FrontEnd, condition: Condition | None = None, listener: Listener | None = None
) -> list[Speech]:
    """The pieces of an utterance in a corpus, as they sound in `condition`."""

    def samples(piece: Utterance) -> np.ndarray:
        clean = read_audio(piece, front_end.samprate)
        return (
            condition.apply(clean, front_end.samprate, speaker=piece.speaker, utterance=piece.id)
            if condition
            else clean
        )

    pieces = cut_at_pauses(utterance, max_seconds=MAX_PIECE_SECONDS)
    sources = [(piece.start - utterance.start, partial(samples, piece)) for piece in pieces]
    return _pieces(utterance.id, sources, front_end, listener)


def readable_speech(
    speaker: Speaker,
    front_end: FrontEnd,
    unreadable: dict[str, str],
    condition: Condition | None = None,
    listener: Listener | None = None,
) -> Iterator[list[Speech]]:
    """Each utterance's pieces, read when asked for. Why one cannot be read is noted in `unreadable`, by its id."""
    for utterance in speaker.utterances:
        try:
            yield read_speech(utterance, front_end, condition, listener)
        except SheepgoatError as error:
            unreadable[utterance.id] = str(error)


def speech_from_samples(
    utterance: str, samples: np.ndarray, front_end: FrontEnd, listener: Listener | None = None
) -> list[Speech]:
    """The pieces of `(samples,)` in [-1, 1] at the front end's rate."""
    spans = cut_samples(samples, front_end.samprate, MAX_PIECE_SECONDS)
    sources = [(first / front_end.samprate, samples[first:last].view) for first, last in spans]
    return _pieces(utterance, sources, front_end, listener)


def _pieces(
    utterance: str,
    sources: Iterable[tuple[float, Callable[[], np.ndarray]]],
    front_end: FrontEnd,
    listener: Listener | None,
) -> list[Speech]:
    pieces = []
    for offset_seconds, source in sources:
        samples = source()
        cepstra = front_end.cepstra(front_end.spectra(samples))
        pieces.append(Speech(utterance, offset_seconds, len(samples) / front_end.samprate, cepstra, source, front_end))
        if listener:
            listener(pieces[-1], samples)
    return pieces
