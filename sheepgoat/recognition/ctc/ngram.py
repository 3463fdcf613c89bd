"""An n-gram model of any order whose words are known by their spelling, whatever the case."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import numpy as np

from sheepgoat.recognition.sphinx.native import library
from sheepgoat.recognition.sphinx.ngrams import LOG_UNIT, NgramModel
from sheepgoat.storage.cache import file_digest

UNKNOWN = -1
UNKNOWN_LOG_PROBABILITY = -16.0
"""What a word outside the model costs, in nats: about as much as the rarest words inside."""


class WordModel(NgramModel):
    """`ids` has each word in lower case. Not thread-safe."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        c, self.digest = library(), file_digest(path)
        self.order: int = c.ngram_model_get_size(self.address)
        count = c.ngram_model_get_counts(self.address)[0]
        words = (c.ngram_word(self.address, index).decode(errors="replace").lower() for index in range(count))
        self.ids = {word: index for index, word in enumerate(words) if word not in ("<s>", "</s>", "<unk>")}

    def log_probability(self, word: int, history: Iterable[int] = ()) -> float:
        """In nats, of a word's id after those of `history`, the latest first. An unknown word ends the history."""
        if word == UNKNOWN:
            return UNKNOWN_LOG_PROBABILITY
        earlier, used = np.array([*history, UNKNOWN], np.int32), np.zeros(1, np.int32)
        known = min(int((earlier == UNKNOWN).argmax()), self.order - 1)
        score = self.query(self.address, word, earlier.ctypes.data, known, used.ctypes.data)
        return score * LOG_UNIT

    def score(self, words: Iterable[str]) -> float:
        """The log probability of a sentence and its end, in nats."""
        return sum(self.word_scores(words))

    def word_scores(self, words: Iterable[str]) -> list[float]:
        """The log probability of each word of a sentence, and last of its end."""
        history, scores = [self.sentence_start], []
        for word in words:
            history.insert(0, self.ids.get(word.lower(), UNKNOWN))
            scores.append(self.log_probability(history[0], history[1 : self.order]))
        return [*scores, self.log_probability(self.sentence_end, history)]


def shared_language_model(path: Path) -> WordModel:
    """This process's model for the file, loaded again if that has changed."""
    return _shared(path, file_digest(path))


@lru_cache(maxsize=2)
def _shared(path: Path, _content: str) -> WordModel:
    return WordModel(path)
