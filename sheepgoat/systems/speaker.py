"""One speaker's audio and passes, and the evidence for features that is gathered from them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from sheepgoat.corpus.audio.conditions import Condition
from sheepgoat.corpus.audio.pieces import Piece, cut_samples, read_pieces
from sheepgoat.corpus.records import TimedWord, Utterance
from sheepgoat.errors import SheepgoatError
from sheepgoat.features import warp
from sheepgoat.features.catalog import FAMILIES, family_of, speaker_level
from sheepgoat.features.contours import Contours, contours, join_contours
from sheepgoat.features.evidence import Heard
from sheepgoat.features.speaker import speaker_features
from sheepgoat.storage.cache import Cache
from sheepgoat.systems.recognizer import Recognizer
from sheepgoat.systems.setting import Adaptation

Words = dict[str, list[TimedWord]]
"""Words by utterance id, timed from the utterance's start."""

_NEEDED = {"phone_rate": "loop", "probe_": "probe"}
"""Features with these names also need another family of the recogniser."""
_FROM_SAMPLES = {"f0", "energy", "channel"}


class Evidence(NamedTuple):
    """What is known under one adaptation setting: each utterance, the speaker's features, and any back-off."""

    heard: list[Heard]
    features: dict[str, float]
    note: str


class Collector:
    """Gathers the features that only one kind of recogniser has. This one has none."""

    note = ""

    def of_pieces(self, pieces: Sequence[int]) -> dict[str, float]:
        """The features of these pieces together: one utterance's, or all."""
        return {}

    def of_speaker(self) -> dict[str, float]:
        """The features that only a whole speaker has."""
        return {}

    def phones(self, pieces: Sequence[int]) -> int | None:
        """The number of phones in the first pass over these pieces."""
        return None


@dataclass(eq=False)
class SpeakerPasses(ABC):
    """One speaker's `pieces` of audio, and whatever has been computed from them, so that nothing is computed twice.

    Only features of `families` are computed. `references` (text by utterance id) are read by supervised adaptation
    only. `excluded` is the id of a person to leave out of the reference speakers and built-in models, as a study must.
    The id of an `anonymous` speaker names no lasting person.
    `unreadable` and `unused` say, by utterance, why it was left out altogether or of the adaptation.
    """

    recognizer: Recognizer
    speaker: str = ""
    pieces: list[Piece] = field(default_factory=list)
    references: Mapping[str, str] = field(default_factory=dict)
    families: Collection[str] = tuple(FAMILIES)
    cache: Cache = field(default_factory=lambda: Cache(None))
    excluded: str | None = None
    anonymous: bool = True
    unreadable: dict[str, str] = field(default_factory=dict, init=False)
    unused: dict[str, str] = field(default_factory=dict, init=False)
    _contours: dict[int, Contours] = field(default_factory=dict, init=False)
    _of_voice: dict[str, float] | None = field(default=None, init=False)
    _evidence: dict[tuple[Adaptation, str], Evidence] = field(default_factory=dict, init=False)

    @property
    @abstractmethod
    def words(self) -> Words:
        """The first pass."""

    @abstractmethod
    def adapted_words(self, adaptation: Adaptation) -> Words:
        """The second pass, for the utterances that it covers."""

    def merged_words(self, adaptation: Adaptation) -> Words:
        """The words that are more likely right wherever the two passes differ."""
        raise SheepgoatError(f"--merge does not apply to the recogniser {self.recognizer.name}")

    def collect(self, adaptation: Adaptation, stage: str) -> Collector:
        """The recogniser's own features, `before` or `after` the second pass."""
        return Collector()

    def prepare(self, piece: Piece, samples: np.ndarray) -> Piece:
        """The piece as it is to be kept. Its samples are at hand only now; later they are read again."""
        return piece

    def read(
        self, utterances: Iterable[Utterance], condition: Condition | None = None, max_seconds: float | None = None
    ) -> None:
        """Add a corpus's utterances as they sound in `condition`, until the new pieces last `max_seconds`."""
        left, recognizer = max_seconds or math.inf, self.recognizer
        for utterance in utterances:
            try:
                left -= self._add(
                    read_pieces(utterance, recognizer.sample_rate, recognizer.max_piece_seconds, condition)
                )
            except SheepgoatError as error:
                self.unreadable[utterance.id] = str(error)
            if left <= 0:
                break

    def add_samples(self, utterance: str, samples: np.ndarray) -> None:
        """Add an utterance from float32 `(samples,)` in [-1, 1], at the recogniser's rate."""
        self._add(cut_samples(utterance, samples, self.recognizer.sample_rate, self.recognizer.max_piece_seconds))

    def widen(self, families: Collection[str]) -> None:
        """Make these families of features available too."""
        if new := set(families) - set(self.families):
            self.families, self._evidence, self._of_voice = {*self.families, *new}, {}, None
            if new & _FROM_SAMPLES:
                self._contours = {index: self._measure(piece.samples()) for index, piece in enumerate(self.pieces)}

    def evidence(self, adaptation: Adaptation, stage: str) -> Evidence:
        """The evidence `before` the second pass, or `after` it. A feature that too little speech leaves open is NaN."""
        if (adaptation, stage) not in self._evidence:
            own = self.collect(adaptation, stage)
            heard = self._heard(self.adapted_words(adaptation) if stage == "after" else {}, own)
            found = speaker_features(heard) | self._voice() | own.of_pieces(range(len(self.pieces))) | own.of_speaker()
            found = {name: value for name, value in found.items() if family_of(name) in self.recognizer.families}
            expected = [name for name in speaker_level(stage) if name in found or self.gives(name, found)]
            self._evidence[adaptation, stage] = Evidence(heard, dict.fromkeys(expected, math.nan) | found, own.note)
        return self._evidence[adaptation, stage]

    def gives(self, feature: str, found: Collection[str]) -> bool:
        """Whether enough speech would have given a feature that is not among those `found`."""
        needs = next((own for start, own in _NEEDED.items() if feature.startswith(start)), family_of(feature))
        return family_of(feature) in self.families and needs in self.recognizer.families

    def warp_factor(self) -> float | None:
        """The length of the vocal tract, as a warp of the bundled Sphinx model's filters."""
        from sheepgoat.systems.voice import warp_without_words  # Numba is slow to load, and words alone need none

        return warp_without_words(self.pieces)

    def _add(self, pieces: Iterable[tuple[Piece, np.ndarray]]) -> float:
        """Add all of an utterance's pieces or, if one cannot be read, none. Gives their seconds."""
        measured = bool(_FROM_SAMPLES.intersection(self.families))
        found = [(self.prepare(piece, samples), measured and self._measure(samples)) for piece, samples in pieces]
        self._contours |= {index: own for index, (_, own) in enumerate(found, len(self.pieces)) if own}
        self.pieces += [piece for piece, _ in found]
        return sum(piece.seconds for piece, _ in found)

    def _measure(self, samples: np.ndarray) -> Contours:
        return contours(samples, self.recognizer.sample_rate, f0="f0" in self.families)

    def _voice(self) -> dict[str, float]:
        if self._of_voice is None:
            self._of_voice = warp.measure(self.warp_factor()) if self.pieces and "warp" in self.families else {}
            if self.pieces and "likeness" in self.families:
                from sheepgoat.recognition.sphinx.likeness import speech_likeness

                self._of_voice |= speech_likeness(self.pieces)
        return self._of_voice

    def _heard(self, second: Words, own: Collector) -> list[Heard]:
        first, heard = self.words, []
        pieces: dict[str, list[int]] = {utterance: [] for utterance in first}
        for index, piece in enumerate(self.pieces):
            pieces[piece.utterance].append(index)
        for name, indices in pieces.items():
            seconds = sum(self.pieces[index].seconds for index in indices) if indices else None
            parts = [self._contours[index] for index in indices if index in self._contours]
            extra = own.phones(indices), join_contours(parts) if parts else None, own.of_pieces(indices)
            heard.append(Heard(name, seconds, first[name], second.get(name), *extra))
        return heard
