"""One piece of speech after the first pass."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

SAMPLE_RATE = 16_000


@dataclass(frozen=True, eq=False)
class ScoredPiece:
    """`samples` `(samples,)`, the frozen front end's `features` `(steps, dims)`, and the first pass's `scores`.

    The scores are log probabilities `(frames, tokens)`. All three are float32. `front_end` is the features, or a
    function that gives them: passes that come from a cache never need them.
    """

    samples: np.ndarray
    front_end: np.ndarray | Callable[[], np.ndarray]
    scores: np.ndarray

    @cached_property
    def features(self) -> np.ndarray:
        return self.front_end() if callable(self.front_end) else self.front_end

    @property
    def seconds(self) -> float:
        return len(self.samples) / SAMPLE_RATE

    def until(self, frames: int) -> "ScoredPiece":
        """The piece's first frames."""
        ends = (round(len(values) * frames / len(self.scores)) for values in (self.samples, self.features))
        return ScoredPiece(self.samples[: next(ends)], self.features[: next(ends)], self.scores[:frames])
