"""Two passes' words for one piece of speech, with the expected score of each word that only one of them has."""

from dataclasses import dataclass

import numpy as np

from sheepgoat.corpus.records import TimedWord
from sheepgoat.features.evidence import agreeing, partners


@dataclass(frozen=True, eq=False)
class Side:
    """One pass's `words`, which are `differing` `(words,)`, and the `inputs` for those, `(differing, inputs)`."""

    words: list[str]
    differing: np.ndarray
    inputs: np.ndarray


def shared_words(old: list[str], new: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """For each word of either pass, whether the other has it in the same place."""
    old_kept, new_kept = np.zeros(len(old), bool), np.zeros(len(new), bool)
    for index, partner in agreeing(old, new, partners(old, new)):
        old_kept[index] = new_kept[partner] = True
    return old_kept, new_kept


@dataclass(frozen=True, eq=False)
class ScoredHypotheses:
    """`words` and `scores` hold the old pass's and then the new one's. A score is 1 for a right word, 0 for a
    substituted and -1 for an inserted one, or an expectation of that; a word that both passes have has NaN."""

    words: tuple[list[TimedWord], list[TimedWord]]
    scores: tuple[np.ndarray, np.ndarray]

    def statistics(self) -> dict[str, float]:
        """The change in total score, the new words' total, and how many words differ. They add over pieces."""
        dropped, added = (float(np.nansum(side)) for side in self.scores)
        differing = sum(int(np.isfinite(side).sum()) for side in self.scores)
        return {"judged_gain": added - dropped, "judged_added": added, "disputed_words": differing}

    def merged(self) -> list[TimedWord]:
        """The words that both passes have, and between each two of those the run of words with the higher score."""
        # Shared words get the odd places, and the runs around them the even ones.
        places = [2 * np.cumsum(shared) - shared for shared in map(np.isnan, self.scores)]
        count = 2 * np.isnan(self.scores[0]).sum() + 1
        old, new = (
            np.bincount(at, np.nan_to_num(scores), count) for at, scores in zip(places, self.scores, strict=True)
        )
        winners = new >= old
        chosen = [
            (place, word)
            for side in (0, 1)
            for place, word in zip(places[side].tolist(), self.words[side], strict=True)
            if winners[place] == side
        ]
        return _in_sequence([word for _, word in sorted(chosen, key=lambda pair: pair[0])])


def _in_sequence(words: list[TimedWord]) -> list[TimedWord]:
    """The passes may set a boundary differently; no word may start before the one before it ends."""
    ordered, reached = [], 0.0
    for word in words:
        assert word.start is not None
        assert word.duration is not None
        start = max(word.start, reached)
        reached = max(start, round(word.start + word.duration, 3))
        ordered.append(word._replace(start=start, duration=round(reached - start, 3)))
    return ordered
