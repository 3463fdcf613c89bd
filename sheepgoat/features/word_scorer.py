"""The errors that another pass saves, as a small network predicts them word by word: the family `judge`.

A right word scores 1, a substituted one 0 and an inserted one -1, so that a transcript's errors are the reference's
length less its words' scores. The reference drops out of the difference between two passes, and so do the words that
they agree on.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from sheepgoat.features.declaration import Feature
from sheepgoat.features.scored_hypotheses import Side

BUILT_IN = Path(__file__).parents[1] / "data" / "scorers"

_MEANINGS = {
    "judged_gain": "Errors that the word scorer expects {} to save, over expected errors plus one",
    "judged_added": "The expected score of the words that {} brings in, over the same",
    "disputed_words": "Words of either side that {} leaves unmatched, over the same",
}
FEATURES = (
    *(Feature(f"probe_{name}", "before", "%", text.format("the probe")) for name, text in _MEANINGS.items()),
    *(Feature(name, "after", "%", text.format("the second pass")) for name, text in _MEANINGS.items()),
)


@dataclass(frozen=True, eq=False)
class WordScorer:
    """A layer of rectifiers: `hidden` is `(inputs + 1, units)` and `output` `(units + 1,)`, with biases last."""

    hidden: np.ndarray
    output: np.ndarray

    @classmethod
    def mean_of(cls, scorers: list[WordScorer]) -> WordScorer:
        outputs = np.array([scorer.output for scorer in scorers], float) / len(scorers)
        return cls(np.hstack([scorer.hidden for scorer in scorers]), np.append(outputs[:, :-1], outputs[:, -1].sum()))

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        """The expected score of words, from `(words, inputs)`."""
        units = np.maximum(inputs.astype(float) @ self.hidden[:-1] + self.hidden[-1], 0)
        return (units @ self.output[:-1] + self.output[-1]).clip(-1, 1)

    def expected_scores(self, side: Side) -> np.ndarray:
        """For each of a pass's words, its expected score; NaN if it is in both passes."""
        scores = np.full(len(side.words), np.nan)
        scores[side.differing] = self(side.inputs)
        return scores


def measure(first: Mapping[str, float], other: Mapping[str, float], prefix: str = "") -> dict[str, float]:
    """From the first pass's `words` and their total `confidence`, and the `ScoredHypotheses`'s statistics."""
    expected_errors = first["words"] - first["confidence"]
    return {prefix + name: 100 * other[name] / (expected_errors + 1) for name in _MEANINGS}


def built_in_scorer(kind: str, excluded: str | None = None) -> WordScorer:
    """For `sphinx` or `ctc`, the mean of all networks; or the one that did not learn from the `excluded` speaker."""
    folds, scorers = _stored(kind)
    return scorers[folds.get(excluded or "", -1)]


@cache
def _stored(kind: str) -> tuple[dict[str, int], list[WordScorer]]:
    with np.load(BUILT_IN / f"{kind}.npz", allow_pickle=False) as table:
        scorers = list(map(WordScorer, table["hidden"], table["output"]))
        folds = dict(zip(table["speakers"].tolist(), table["folds"].tolist(), strict=True))
    return folds, [*scorers, WordScorer.mean_of(scorers)]
