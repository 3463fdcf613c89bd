import numpy as np
import pytest
from scipy.special import log_softmax

from sheepgoat.features.ctc.disagreements import INPUTS, BestPath, disagreements
from sheepgoat.features.word_scorer import built_in_scorer
from sheepgoat.recognition.ctc.ngram import shared_language_model
from sheepgoat.recognition.ctc.vocabulary import Vocabulary
from sheepgoat.recognition.sphinx.native import BUNDLED_LM

VOCABULARY = Vocabulary(tuple("_ abcdefghijklmnopqrstuvwxyz"), 0, frozenset({0}), list)


def sides(old, new):
    """Two passes that spell these texts of equal length, and find each other's letters nearly as likely."""
    paths = [np.array([VOCABULARY.texts.index(letter) for letter in "_".join(text)], int) for text in (old, new)]
    tokens, model = np.eye(len(VOCABULARY.texts)), shared_language_model(BUNDLED_LM)
    scores = [
        log_softmax(np.maximum(14 * tokens[own], 13 * tokens[other]), axis=1) for own, other in (paths, paths[::-1])
    ]
    return disagreements(
        *(BestPath(*own, VOCABULARY, model) for own in zip(scores, paths, strict=True)), searched=False
    )


def column(side, name):
    return side.inputs[:, INPUTS.index(name)]


def test_only_differing_words_have_inputs_and_a_runs_lead_is_the_others_lag():
    old, new = sides("we went into the housx", "we went in o the house")
    assert np.array(old.words)[old.differing].tolist() == ["into", "housx"]
    assert new.inputs.shape == (3, len(INPUTS))
    assert column(old, "word_known").tolist() == [1, 0]
    assert np.sinh(column(new, "run_lead_words")) == pytest.approx([1, 1, 0])
    assert column(old, "run_lead_language") == pytest.approx(-column(new, "run_lead_language")[1:])
    assert (column(old, "own_cost") <= column(old, "other_cost")).all()


@pytest.mark.parametrize(
    ("old", "new", "counts"), [("___", "cat", [0, 1]), ("___", "___", [0, 0]), ("cat", "cat", [0, 0])]
)
def test_a_pass_may_have_no_words_or_no_differing_ones(old, new, counts):
    found = sides(old, new)
    assert [len(side.inputs) for side in found] == counts
    assert all(np.isfinite(side.inputs).all() for side in found)


@pytest.mark.parametrize("right", [0, 1])
def test_the_built_in_scorer_prefers_a_word_to_a_misspelling_in_either_pass(right):
    texts = ["she opened the dxor of the house"] * 2
    texts[right] = "she opened the door of the house"
    scores = [built_in_scorer("ctc")(side.inputs).item() for side in sides(*texts)]
    assert scores[right] > scores[1 - right] + 0.3
