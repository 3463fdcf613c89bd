"""The beam search whose words a method learns from."""

from collections.abc import Sequence
from functools import lru_cache

from sheepgoat.adaptation.neural import METHODS
from sheepgoat.recognition.ctc.beam import BeamSearch
from sheepgoat.recognition.ctc.decoding import word_spans
from sheepgoat.recognition.ctc.ngram import shared_language_model
from sheepgoat.recognition.ctc.piece import ScoredPiece
from sheepgoat.recognition.ctc.vocabulary import Vocabulary
from sheepgoat.recognition.sphinx.native import BUNDLED_LM

LEAST_ENGLISH_SHARE = 0.7

shared_search = lru_cache(maxsize=1)(BeamSearch)


def teacher(
    method: str, vocabulary: Vocabulary, pieces: Sequence[ScoredPiece], search: BeamSearch | None
) -> BeamSearch | None:
    """For a method that learns from words, the `search` that decodes. Without one, `best` takes the bundled trigram.

    It does not for a model of subwords, which spells better than the trigram, nor for speech that is not English.
    """
    if not METHODS[method].supervised:
        return None
    if search or method != "best":
        return search
    if any(len(text) > 1 for token, text in enumerate(vocabulary.texts) if token not in vocabulary.special):
        return None
    words = [word.lower() for piece in pieces for word, _, _ in word_spans(piece.scores.argmax(axis=1), vocabulary)]
    trigram = shared_language_model(BUNDLED_LM)
    english = sum(word in trigram.ids for word in words) > LEAST_ENGLISH_SHARE * len(words)
    return shared_search(vocabulary, trigram) if english else None
