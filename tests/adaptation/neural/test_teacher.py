import numpy as np
import pytest

from sheepgoat.adaptation.neural.teacher import teacher
from sheepgoat.recognition.ctc.piece import ScoredPiece
from sheepgoat.recognition.ctc.vocabulary import Vocabulary


@pytest.mark.parametrize(
    ("text", "subwords", "used"),
    [("the cat sat on the mat", (), True), ("wir sprechen heute kein englisch", (), False), ("the", ("ing",), False)],
)
def test_the_bundled_trigram_teaches_only_english_letters(text, subwords, used):
    vocabulary = Vocabulary((*"_ abcdefghijklmnopqrstuvwxyz", *subwords), 0, frozenset({0}), list)
    path = np.array([vocabulary.texts.index(letter) for letter in "_".join(text)])
    pieces = [ScoredPiece(path, path, np.eye(len(vocabulary.texts))[path])]
    assert (teacher("best", vocabulary, pieces, None) is not None) == used
    assert teacher("self-training", vocabulary, pieces, None) is None
