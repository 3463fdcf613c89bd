"""The features that need a CTC model's frame scores, gathered as the passes are run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from sheepgoat.features import word_scorer
from sheepgoat.features.ctc import frames, language, perturbation, training
from sheepgoat.features.evidence import confidences
from sheepgoat.features.moments import total
from sheepgoat.recognition.ctc.decoding import word_spans
from sheepgoat.recognition.ctc.ngram import shared_language_model
from sheepgoat.recognition.sphinx.native import BUNDLED_LM
from sheepgoat.systems.two_passes import PassCollector, Transform

if TYPE_CHECKING:
    from sheepgoat.systems.ctc.passes import CtcPasses

_MEASURES = {"frames": frames.measure, "spelling": language.measure}


def pass_statistics(
    passes: CtcPasses, scores: np.ndarray, first: np.ndarray | None = None
) -> dict[str, dict[str, float]]:
    """By family, the sums over one piece's log probabilities `(frames, tokens)`. A second pass has a `first`."""
    vocabulary, model = passes.model.vocabulary, shared_language_model(passes.lm or BUNDLED_LM)
    words = [word for word, _, _ in word_spans(scores.argmax(axis=1), vocabulary)]
    return {
        "frames": frames.statistics(scores, vocabulary.blank, first),
        "spelling": language.statistics(words, model.ids, model.score(words)),
    }


class CtcCollector(PassCollector):
    """Frame scores are reduced to statistics at once, so that memory does not grow with them."""

    def __init__(self, passes: CtcPasses) -> None:
        super().__init__()
        self._passes, self._wanted = passes, [family for family in _MEASURES if family in passes.families]
        self._steps: list[Mapping[str, float]] = []
        self._second: dict[int, dict[str, dict[str, float]]] = {}
        self._scored: dict[int, dict[str, float]] = {}

    def add_transform(self, transform: Transform) -> None:
        adapted = transform.parameters
        self._steps.append(training.statistics(adapted.loss_fall, adapted.step_size, adapted.parameter_count))

    def add_piece(self, index: int, transform: Transform, *, decoded: bool) -> None:
        if self._wanted:
            self._first(index)
            second = self._passes.second(index, transform)
            self._second[index] = pass_statistics(self._passes, second, self._passes.first(index).scores)
        if "judge" in (passes := self._passes).families:
            scored = passes.scored(
                index, passes.differing_words(index, transform), passes.second_pass(index, transform)
            )
            first, self.merged[index] = scored.words[0], scored.merged()
            self._scored[index] = scored.statistics() | {"words": len(first), "confidence": sum(confidences(first))}

    def of_pieces(self, pieces: Sequence[int]) -> dict[str, float]:
        """A change compares the pieces that were heard twice with those same pieces' first pass."""
        features: dict[str, float] = {}
        both = [index for index in pieces if index in self._second]
        for family in self._wanted:
            twice = total(self._first(i)[family] for i in both), total(self._second[i][family] for i in both)
            features |= _MEASURES[family](*twice) if both else {}
            features |= _MEASURES[family](total(self._first(index)[family] for index in pieces))
        scored = total(self._scored[index] for index in pieces if index in self._scored)
        return features | (word_scorer.measure(scored, scored) if scored else {})

    def of_speaker(self) -> dict[str, float]:
        passes, features = self._passes, training.measure(total(self._steps))
        if "perturbation" in passes.families:
            if passes.perturbed is None:
                pairs, blank = passes.perturbed_pairs(), passes.model.vocabulary.blank
                passes.perturbed = perturbation.measure(total(perturbation.statistics(*one, blank) for one in pairs))
            features |= passes.perturbed
        return features

    def _first(self, index: int) -> dict[str, dict[str, float]]:
        """These do not depend on the adaptation setting, so the passes keep them."""
        if index not in self._passes.first_statistics:
            self._passes.first_statistics[index] = pass_statistics(self._passes, self._passes.first(index).scores)
        return self._passes.first_statistics[index]
