"""The words on which a CTC model's two passes disagree, and the inputs from which a network scores each."""

import numpy as np
from scipy.special import log_softmax

from sheepgoat.features.scored_hypotheses import Side, shared_words
from sheepgoat.recognition.ctc.decoding import word_spans
from sheepgoat.recognition.ctc.ngram import UNKNOWN, WordModel
from sheepgoat.recognition.ctc.vocabulary import Vocabulary

TEMPERATURE = 2.5
"""Flatter scores still tell a token that lost narrowly from one that was never in question."""
_VIEWS = ("cost", "flat_cost", "worst_frame")
_WORD = ("unigram", "log_frames", "log_letters")
_SHARED = ("own_flat_cost", "other_flat_cost", "language", "known", "kept")
_RUN = ("words", "letters", "unknown", "language", "own_cost", "other_cost")
INPUTS = (
    *(f"{side}_{view}" for side in ("own", "other") for view in _VIEWS),
    *_WORD,
    *(f"{place}_{name}" for place in ("word", "previous", "next", "piece") for name in _SHARED),
    *(f"{place}_{name}" for place in ("run", "run_lead") for name in _RUN),
    "adapted",
    "searched",
)
"""`own` scores are those of the word's pass. `kept` says that both passes have the word. A *run* is the words between
two kept ones, and its *lead* is over the other pass's run."""


class BestPath:
    """One pass's log probabilities `scores` `(frames, tokens)`, and the `path` `(frames,)` that was decoded."""

    def __init__(self, scores: np.ndarray, path: np.ndarray, vocabulary: Vocabulary, model: WordModel) -> None:
        self.scores, self.flat, self.path = scores, log_softmax(scores / TEMPERATURE, axis=1), path
        spans = word_spans(path, vocabulary)
        self.words = [word for word, _, _ in spans]
        self.spans = np.array([span[1:] for span in spans], int).reshape(-1, 2)
        ids = [model.ids.get(word.lower(), UNKNOWN) for word in self.words]
        self.known = np.array(ids) != UNKNOWN
        self.unigram = np.array([model.log_probability(one) for one in ids])
        self.language = np.array(model.word_scores(self.words))

    def costs(self, other: "BestPath") -> np.ndarray:
        """How unlikely this pass finds the frames of each word of `other`, in log(1 + nats): `(words, views)`."""
        sharp, flat = (-scores[np.arange(len(scores)), other.path] for scores in (self.scores, self.flat))
        found = [(sharp[a:b].sum(), flat[a:b].sum(), flat[a:b].max()) for a, b in other.spans.tolist()]
        return np.log1p(np.array(found, float).reshape(-1, len(_VIEWS)).clip(0))


def disagreements(old: BestPath, new: BestPath, *, searched: bool) -> tuple[Side, Side]:
    """The two passes' sides. They were `searched` under a language model, or else decoded greedily."""
    kept = shared_words(old.words, new.words)
    costs = [np.hstack([own.costs(own), other.costs(own)]) for own, other in ((old, new), (new, old))]
    runs = list(map(_runs, (old, new), kept, costs))
    return (
        _side(old, kept[0], costs[0], np.hstack([runs[0], runs[0] - runs[1]]), (False, searched)),
        _side(new, kept[1], costs[1], np.hstack([runs[1], runs[1] - runs[0]]), (True, searched)),
    )


def _runs(own: BestPath, kept: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """Sums over each run, which may be empty: `(kept words + 1, _RUN)`. Its language score has the next word's too."""
    run, count = np.cumsum(kept) - kept, kept.sum() + 1
    letters = np.array([len(word) for word in own.words])
    words, letters, unknown, own_cost, other_cost = (
        np.bincount(run, ~kept * values, count) for values in (1.0, letters, ~own.known, *costs[:, 1 :: len(_VIEWS)].T)
    )
    language = np.bincount(np.append(run, count - 1), own.language, count)
    return np.column_stack([words, letters, unknown, language, own_cost, other_cost])


def _side(own: BestPath, kept: np.ndarray, costs: np.ndarray, runs: np.ndarray, flags: tuple[bool, bool]) -> Side:
    if kept.all():
        return Side(own.words, ~kept, np.empty((0, len(INPUTS)), np.float32))
    sizes = np.log(np.column_stack([np.diff(own.spans), [len(word) for word in own.words]]))
    shared = np.column_stack([costs[:, 1 :: len(_VIEWS)], own.language[:-1], own.known, kept])
    usual = shared.mean(axis=0)
    padded = np.vstack([usual, shared, usual])
    inputs = np.column_stack(
        [
            *(costs, own.unigram, sizes, shared, padded[:-2], padded[2:], np.tile(usual, (len(kept), 1))),
            *(np.arcsinh(runs[np.cumsum(kept) - kept]), np.tile(flags, (len(kept), 1))),
        ]
    )
    return Side(own.words, ~kept, inputs[~kept].astype(np.float32))
