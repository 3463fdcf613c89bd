"""The features that need Sphinx's lattices and transforms, gathered as the passes are run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from sheepgoat.adaptation.gmm import diagnosis
from sheepgoat.features import confidence_gain, word_scorer
from sheepgoat.features.evidence import Heard
from sheepgoat.features.moments import total
from sheepgoat.features.sphinx import lattice, loop, probe, rescoring
from sheepgoat.features.sphinx import transform as transform_family
from sheepgoat.recognition.sphinx.decoding import Decoding
from sheepgoat.systems.setting import Adaptation
from sheepgoat.systems.two_passes import PassCollector, Transform

if TYPE_CHECKING:
    from sheepgoat.systems.sphinx.passes import SphinxPasses

Statistics = Mapping[str, float]


class SphinxCollector(PassCollector):
    """Second lattices are reduced to statistics at once, so that memory does not grow with them."""

    def __init__(self, passes: SphinxPasses, adaptation: Adaptation) -> None:
        super().__init__()
        self._passes, self._adaptation, self._families = passes, adaptation, passes.families
        self._probe_step = int(sum(piece.seconds for piece in passes.pieces) // probe.PROBE_SECONDS) + 1
        self._fits: list[Statistics] = []
        self._second: dict[int, Statistics] = {}
        self._probed: dict[int, Statistics] = {}

    def add_transform(self, transform: Transform) -> None:
        self._fits.append(diagnosis.statistics(transform.parameters.data, transform.parameters.adapted))

    def add_piece(self, index: int, transform: Transform, *, decoded: bool) -> None:
        passes, scored = self._passes, "judge" in self._families
        if decoded:
            self._second[index] = self._statistics(index, second := passes.second(index, transform))
            if scored:
                hypotheses = passes.scored(index, passes.differing_words(index, transform), passes.words_of(second))
                self.merged[index] = hypotheses.merged()
                self._second[index] = {**self._second[index], **hypotheses.statistics()}
        if (scored or "probe" in self._families) and index % self._probe_step == 0:
            rescored = passes.second(index, transform, "rescore")
            heard = Heard("", None, passes.first_words(index), passes.words_of(rescored))
            sums = lattice.change_statistics(passes.first(index), rescored) | confidence_gain.statistics(heard)
            if scored:
                sides = passes.differing_words(index, transform, "rescore")
                sums |= passes.scored(index, sides, passes.words_of(rescored)).statistics()
            self._probed[index] = sums

    def of_pieces(self, pieces: Sequence[int]) -> dict[str, float]:
        """A change compares the pieces that were heard twice with those same pieces' first pass."""

        def pair(others: Mapping[int, Statistics]) -> tuple[Statistics, Statistics]:
            both = [index for index in pieces if index in others]
            return total(map(self._first, both)), total(others[index] for index in both)

        features: dict[str, float] = {}
        twice, trial, first = pair(self._second), pair(self._probed), total(map(self._first, pieces))
        for measure in (lattice.measure, loop.measure, *[rescoring.measure] * ("rescoring" in self._families)):
            features |= (measure(*twice) if twice[1] else {}) | measure(first)
        for prefix, sums in (("", twice), ("probe_", trial)):
            features |= word_scorer.measure(*sums, prefix) if sums[1] and "judge" in self._families else {}
        return features | (probe.measure(*trial) if trial[1] else {})

    def of_speaker(self) -> dict[str, float]:
        return transform_family.measure(total(self._fits), self._held_out(), self._passes.decoder.model.front_end.frate)

    def phones(self, pieces: Sequence[int]) -> int:
        return int(sum(self._first(index)["phones"] for index in pieces))

    def _first(self, index: int) -> Statistics:
        """These do not depend on the adaptation setting, so the passes keep them."""
        if (key := (index, "rescoring" in self._families)) not in self._passes.first_statistics:
            self._passes.first_statistics[key] = self._statistics(index)
        return self._passes.first_statistics[key]

    def _statistics(self, index: int, second: Decoding | None = None) -> dict[str, float]:
        first = self._passes.first(index)
        decoding = second or first
        sums = lattice.change_statistics(first, second) if second else lattice.statistics(first)
        if "rescoring" in self._families:
            sums |= rescoring.statistics(decoding, self._passes.with_prosody(decoding))
        return sums | loop.statistics(decoding, first.loop, self._passes.decoder.model.phones)

    def _held_out(self) -> diagnosis.HeldOutGain:
        """Always from the first pass's words, so that no reference that is scored can enter it."""
        if "transform" not in self._families:
            return diagnosis.HeldOutGain()
        model, paths = self._passes.decoder.model, self._passes.best_paths
        usable = model.front_end.frate * self._adaptation.usable_seconds(self._passes.pieces)
        seen, unseen = (
            [piece.where((piece.frames < end) == inside) for piece, end in zip(paths, usable, strict=True)]
            for inside in (True, False)
        )
        return diagnosis.held_out_gain(model, *([p for p in part if len(p.frames)] for part in (seen, unseen)))
