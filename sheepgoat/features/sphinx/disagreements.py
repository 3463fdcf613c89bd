"""The words on which two passes over one piece of speech disagree, and the inputs from which a network scores each."""

import numpy as np

from sheepgoat.features.scored_hypotheses import Side, shared_words
from sheepgoat.recognition.sphinx.decoding import Decoding, word_posteriors
from sheepgoat.recognition.sphinx.dictionary import spelling
from sheepgoat.recognition.sphinx.lattice import END, ENTRY, FIRST, TOKEN, Lattice

FLAT_SCALE = 1 / 30
"""Posteriors this flat still tell a word that lost narrowly from one that the search never found."""
PROSODY_SCALE = 1 / 16
_VIEWS = ("posterior", "flat", "prosodic")
_WORD = ("language", "prosody", "log_frames", "log_phones", "log_letters")
_SHARED = ("own_posterior", "other_posterior", "language", "kept")
INPUTS = (
    *(f"{side}_{view}{form}" for form in ("", "_odds") for side in ("own", "other") for view in _VIEWS),
    *_WORD,
    *(f"{place}_{name}" for place in ("previous", "next", "piece") for name in _SHARED),
    "adapted",
    "searched",
)
"""`own` is the lattice of the word's pass. `kept` says that both passes have the word."""


class BestPath:
    """What one pass says of its best path. `prosodic` is its lattice after rescoring with `recognition.prosody`."""

    def __init__(self, decoding: Decoding, prosodic: Lattice) -> None:
        lattice, best = decoding.lattice, decoding.best
        self.lattice, self.best = lattice, best
        self.views = np.column_stack(
            [decoding.posteriors, lattice.token_posteriors(FLAT_SCALE), prosodic.token_posteriors(PROSODY_SCALE)]
        )
        self.words = [spelling(entry) for entry in lattice.entries[lattice.tokens[best, ENTRY]].tolist()]
        self.frames = lattice.tokens[best, END] - lattice.tokens[best, FIRST]
        arcs = lattice.best_arcs()
        # An arc holds the probability of the word after it.
        language = np.append(0, lattice.language[arcs[:-1]])[np.isin(lattice.arcs[arcs, TOKEN], best)]
        self.language, self.prosody = language.clip(-16), (prosodic.acoustic - lattice.acoustic)[best].clip(-40, 20)
        self.phones = np.bincount(decoding.phones[:, 0], minlength=len(lattice.tokens))[best]

    def support(self, other: "BestPath") -> np.ndarray:
        """This pass's posteriors for the words of `other`: `(words, views)`."""
        return word_posteriors(self.lattice, self.views, other.lattice, other.best)


def disagreements(old: BestPath, new: BestPath, *, searched: bool) -> tuple[Side, Side]:
    """The two passes' sides. Unless it `searched`, the new pass only rescored the old one's lattice."""
    old_kept, new_kept = shared_words(old.words, new.words)
    return _side(old, new, old_kept, (False, searched)), _side(new, old, new_kept, (True, searched))


def _side(own: BestPath, other: BestPath, kept: np.ndarray, flags: tuple[bool, bool]) -> Side:
    if kept.all():
        return Side(own.words, ~kept, np.empty((0, len(INPUTS)), np.float32))
    posteriors = np.column_stack([own.support(own), other.support(own)]).clip(1e-4, 1 - 1e-4)
    sizes = np.log([own.frames, own.phones, [len(word) for word in own.words]]).T
    shared = np.column_stack([posteriors[:, :: len(_VIEWS)], own.language, kept])
    usual = shared.mean(axis=0)
    padded = np.vstack([usual, shared, usual])
    inputs = np.column_stack(
        [
            *(posteriors, np.log(posteriors / (1 - posteriors)), own.language, own.prosody, sizes),
            *(padded[:-2], padded[2:], np.tile([*usual, *flags], (len(kept), 1))),
        ]
    )
    return Side(own.words, ~kept, inputs[~kept].astype(np.float32))
