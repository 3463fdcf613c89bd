"""Sphinx's two passes over one speaker, and the adaptation between them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from pathlib import Path

import numpy as np

from sheepgoat.adaptation.gmm.chains import estimate
from sheepgoat.adaptation.gmm.estimate import AdaptationData, Adapted
from sheepgoat.adaptation.gmm.export import export
from sheepgoat.adaptation.gmm.methods import smaplr, steps
from sheepgoat.adaptation.gmm.speech import Speech
from sheepgoat.adaptation.gmm.statistics import StreamStatistics, accumulate
from sheepgoat.adaptation.gmm.targets import TARGETS, Aligned, along, from_reference
from sheepgoat.adaptation.gmm.warping import warp_factor
from sheepgoat.corpus.audio.pieces import Piece
from sheepgoat.corpus.records import TimedWord
from sheepgoat.features.scored_hypotheses import Side
from sheepgoat.features.sphinx.disagreements import BestPath, disagreements
from sheepgoat.recognition.sphinx.decoder import Decoder
from sheepgoat.recognition.sphinx.decoding import Decoding, StoredDecoding
from sheepgoat.recognition.sphinx.lattice import Lattice
from sheepgoat.recognition.sphinx.prosody import built_in_prosody
from sheepgoat.recognition.sphinx.senones import Scorer
from sheepgoat.storage.cache import Arrays, Cache
from sheepgoat.systems.setting import Adaptation, Group
from sheepgoat.systems.sphinx.collector import SphinxCollector
from sheepgoat.systems.two_passes import Exported, Transform, TwoPasses

SECOND_PASSES = ("full", "limited", "rescore")
FRAMES_IN_MEMORY = 30_000
"""Five minutes of speech, whose lattices take about 15 MB. Later first passes wait in a cache."""


@dataclass(frozen=True, eq=False)
class AdaptedModel:
    """The parameters of a Sphinx transform: the `adapted` model, and the `data` that it was estimated from."""

    adapted: Adapted
    data: AdaptationData

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self.adapted.model)


@dataclass(eq=False, kw_only=True)
class SphinxPasses(TwoPasses):
    """With `phone_loop_first`, the first pass's model is adapted beforehand, by global MLLR on recognised phones."""

    pieces: list[Speech] = field(default_factory=list, kw_only=False)  # type: ignore[assignment]
    decoder: Decoder
    phone_loop_first: bool = False
    first_statistics: dict[tuple[int, bool], dict[str, float]] = field(default_factory=dict, init=False)
    _first: dict[int, Decoding] = field(default_factory=dict, init=False)
    _frames: int = field(default=0, init=False)
    _latest: tuple[tuple, Decoding] | None = field(default=None, init=False)
    _targets: dict[tuple[str, int], Aligned | None] = field(default_factory=dict, init=False)

    def prepare(self, piece: Piece, samples: np.ndarray) -> Speech:
        return Speech.of(piece, samples, self.decoder.model.front_end)

    def first_pass(self, index: int) -> list[TimedWord]:
        return self.words_of(self.first(index))

    def second_pass(self, index: int, transform: Transform) -> list[TimedWord]:
        return self.words_of(self.second(index, transform))

    def differing_words(self, index: int, transform: Transform, kind: str | None = None) -> tuple[Side, Side]:
        both = self.first(index), self.second(index, transform, kind)
        old, new = (BestPath(one, self.with_prosody(one)) for one in both)
        return disagreements(old, new, searched=(kind or transform.adaptation.second_pass) != "rescore")

    def with_prosody(self, decoding: Decoding) -> Lattice:
        """A pass's lattice, rescored by the durations of its words and pauses."""
        return built_in_prosody(self.excluded).rescore(decoding, self.decoder.model, self.decoder.dictionary)

    def export(self, transform: Transform, folder: Path) -> Exported:
        path = export(transform.parameters.adapted, folder)
        return Exported(path, "-hmm" if path == folder else "-mllr")

    def learn(self, state: Arrays, pieces: Sequence[int], transform: Transform | None) -> Arrays:
        """The sufficient statistics of the first pass's frames, under the best model at hand. They add."""
        model = self.decoder.model
        if transform and all(stream.feature_transform is None for stream in transform.parameters.adapted.model.streams):
            model = model if transform.parameters.adapted.model.warp_factor != 1 else transform.parameters.adapted.model
        sums = accumulate(model, [self.best_paths[index] for index in pieces])
        new = {f"{name}{n}": getattr(own, name) for n, own in enumerate(sums) for name in ("occupancy", "first")}
        return {name: (values + state.get(name, 0)).astype(np.float32) for name, values in new.items()}

    def start_from(self, state: Arrays) -> None:
        streams = range(len(self.decoder.model.streams))
        sums = [StreamStatistics(state[f"occupancy{n}"], state[f"first{n}"], state[f"first{n}"] * 0) for n in streams]
        self.decoder = self.decoder.with_model(smaplr.from_statistics(self.decoder.model, sums))

    def collector(self, adaptation: Adaptation) -> SphinxCollector:
        return SphinxCollector(self, adaptation)

    def warp_factor(self) -> float | None:
        return warp_factor(self.decoder.model, self.best_paths)

    def words_of(self, decoding: Decoding) -> list[TimedWord]:
        return decoding.words(self.decoder.model.front_end.frate)

    def first(self, index: int) -> Decoding:
        """The first pass over a piece."""
        if index not in self._first:
            self._frames += len(self.pieces[index].unwarped)
            if self._frames <= FRAMES_IN_MEMORY:
                self._first[index] = self._decode(index, self._first_scorer, self.cache)
            else:
                self._first[index] = StoredDecoding(partial(self._stored_first, index))
        return self._first[index]

    def second(self, index: int, transform: Transform, kind: str | None = None) -> Decoding:
        """A `full` search, one `limited` to the first lattice's words, or a `rescore`; by default the transform's."""
        kind, scorer = kind or transform.adaptation.second_pass, transform.parameters.scorer
        if scorer.model is self.decoder.model:
            return self.first(index)
        if self._latest is None or self._latest[0] != (index, transform, kind):
            if kind == "rescore":
                cepstra = self.pieces[index].cepstra(scorer.model.warp_factor)
                decoding = self.decoder.redecode(cepstra, scorer, self.first(index))
            else:
                words = self.first(index).lattice.entries.tolist() if kind == "limited" else None
                decoding = self._decode(index, scorer, self.cache, words)
            self._latest = (index, transform, kind), decoding
        return self._latest[1]

    def estimate(self, adaptation: Adaptation, group: Group, usable: np.ndarray) -> Transform:
        transform, frames = None, self.decoder.model.front_end.frate * usable
        again = not adaptation.supervised and adaptation.scope != "others"
        for _ in range(adaptation.iterations):
            aligned = {index: self.targets(index, adaptation, transform) for index in group.sources}
            pieces = {index: piece.where(piece.frames < frames[index]) for index, piece in aligned.items() if piece}
            data = AdaptationData(self.decoder, list(pieces.values()), self.excluded, adaptation.bank, again)
            adapted = estimate(adaptation.method, data, transform.parameters.adapted if transform else None)
            transform = Transform(
                adaptation, Group([*pieces], group.decoded), AdaptedModel(adapted, data), adapted.note
            )
        assert transform is not None
        return transform

    def targets(self, index: int, adaptation: Adaptation, transform: Transform | None = None) -> Aligned | None:
        """A piece's targets, from the first pass or, on a later iteration, from a pass with `transform`."""
        scorer = transform.parameters.scorer if transform else self._first_scorer
        if adaptation.supervised:
            aligned = self._from_reference(index, scorer) if transform else self.reference_targets(index)
            if aligned and any(step.needs_lattices for step in steps(adaptation.method)):
                return replace(aligned, decoding=self.first(index))
            return aligned
        align = partial(TARGETS[adaptation.targets], self.decoder, scorer, self.pieces[index])
        if transform is not None:
            return align(self.second(index, transform))
        if (key := (adaptation.targets, index)) not in self._targets:
            self._targets[key] = align(self.first(index))
        return self._targets[key]

    def reference_targets(self, index: int) -> Aligned | None:
        """A piece's alignment to its true words."""
        if (key := ("reference", index)) not in self._targets:
            self._targets[key] = self._from_reference(index, self._first_scorer)
        return self._targets[key]

    @cached_property
    def best_paths(self) -> list[Aligned]:
        """Each piece's alignment to its first pass."""
        return [along(speech, self.first(i).senones, self.first(i)) for i, speech in enumerate(self.pieces)]

    def _from_reference(self, index: int, scorer: Scorer) -> Aligned | None:
        speech = self.pieces[index]
        if (words := self.true_words[index]) is None:
            self.unused[speech.utterance] = "adds no statistics: it has no transcript"
            return None
        aligned = from_reference(self.decoder, scorer, speech, words)
        if aligned is None:
            self.unused[speech.utterance] = "adds no statistics: its transcript cannot fit its audio"
        elif unknown := sorted({word for word in words if not self.decoder.dictionary.pronunciations(word)}):
            self.unused[speech.utterance] = (
                f"adds no statistics for words that the dictionary lacks: {' '.join(unknown)}"
            )
        return aligned

    @cached_property
    def _first_scorer(self) -> Scorer:
        decoder = self.decoder
        if not self.phone_loop_first:
            return decoder.scorer
        pieces = [TARGETS["phone-loop"](decoder, decoder.scorer, speech, None) for speech in self.pieces]
        return Scorer(estimate("mllr", AdaptationData(decoder, pieces)).model)

    @cached_property
    def _stored_first(self) -> Callable[[int], Decoding]:
        """Reads a first pass from the user's cache or else a temporary one, and keeps the latest."""
        cache = self.cache if self.cache.folder else self.scratch
        return lru_cache(1)(partial(self._decode, scorer=self._first_scorer, cache=cache))

    def _decode(self, index: int, scorer: Scorer, cache: Cache, words: list[str] | None = None) -> Decoding:
        cepstra = self.pieces[index].cepstra(scorer.model.warp_factor)
        if cache.folder is None:
            return self.decoder.decode(cepstra, scorer, words)
        key = ("pass", self.decoder.digest, scorer.digest, cepstra, repr(words))
        return Decoding.from_arrays(cache.fetch(key, lambda: self.decoder.decode(cepstra, scorer, words).arrays()))
