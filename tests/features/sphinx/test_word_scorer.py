from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sheepgoat.features.catalog import FAMILIES, family_of
from sheepgoat.features.scored_hypotheses import Side
from sheepgoat.features.sphinx import probe
from sheepgoat.features.sphinx.disagreements import INPUTS, BestPath, disagreements
from sheepgoat.features.word_scorer import BUILT_IN, WordScorer, built_in_scorer
from sheepgoat.scoring.align import align
from sheepgoat.systems.setting import Adaptation
from sheepgoat.systems.two_passes import Transform
from studies.gate.judge import fit, labelled

MLLR = Adaptation("mllr")


@pytest.fixture(scope="module")
def transform(passes) -> Transform:
    return next(passes.transforms(MLLR))


@pytest.fixture(scope="module")
def sides(passes, transform):
    return [passes.differing_words(index, transform) for index in range(len(passes.pieces))]


def test_what_is_not_disputed_is_the_same_in_both_passes(passes, sides):
    assert any(old.differing.any() for old, _ in sides)
    for index, (old, new) in enumerate(sides):
        assert old.words == [word.word for word in passes.words_of(passes.first(index))]
        assert np.array(old.words)[~old.differing].tolist() == np.array(new.words)[~new.differing].tolist()
        assert new.inputs.shape == (new.differing.sum(), len(INPUTS))
        assert np.isfinite(new.inputs).all()


def test_a_words_own_posterior_is_its_confidence(passes, sides):
    for index, (old, _) in enumerate(sides):
        confidences = passes.first(index).confidences[old.differing]
        np.testing.assert_allclose(old.inputs[:, INPUTS.index("own_posterior")], confidences, atol=2e-4)


def test_a_pass_does_not_dispute_itself(passes):
    path = BestPath(passes.first(0), passes.with_prosody(passes.first(0)))
    verdict = passes.scored(0, disagreements(path, path, searched=True), passes.first_words(0))
    assert set(verdict.statistics().values()) == {0}
    assert verdict.merged() == passes.words_of(passes.first(0))


@given(*[st.lists(st.sampled_from("abc"), max_size=8)] * 2)
def test_errors_are_the_references_length_less_the_words_worth(reference, words):
    side = Side(words, np.ones(len(words), bool), np.zeros((len(words), 1)))
    _, worth = labelled(" ".join(reference), [side])
    assert len(reference) - worth.sum() == align(reference, words).errors


def test_a_fitted_judge_takes_unscaled_clues():
    inputs = np.random.default_rng(0).normal([5, -300], [0.1, 40], (4000, 2))
    worth = np.tanh((inputs[:, 0] - 5) * 10) * (inputs[:, 1] > -300)
    assert np.std(fit(inputs, worth)(inputs) - worth) < worth.std() / 2


def test_the_mean_of_judges_gives_the_mean_of_their_answers():
    rng = np.random.default_rng(0)
    judges = [WordScorer(rng.normal(size=(4, 5)), rng.normal(size=6) / 30) for _ in range(3)]
    inputs = rng.normal(size=(9, 3))
    np.testing.assert_allclose(WordScorer.mean_of(judges)(inputs), np.mean([judge(inputs) for judge in judges], axis=0))


def test_a_speaker_of_the_study_gets_only_the_judge_of_their_fold():
    with np.load(BUILT_IN / "sphinx.npz") as table:
        for speaker, fold in zip(table["speakers"][:9].tolist(), table["folds"], strict=False):
            np.testing.assert_array_equal(built_in_scorer("sphinx", speaker).hidden, table["hidden"][fold])
        np.testing.assert_array_equal(built_in_scorer("sphinx", "a stranger").hidden, np.hstack(table["hidden"]))


def test_the_built_in_scorer_values_right_words_above_wrong_ones(passes, sides):
    references = [passes.references[piece.utterance] for piece in passes.pieces]
    pairs = [labelled(text, [side]) for text, both in zip(references, sides, strict=True) for side in both]
    inputs, worth = map(np.concatenate, zip(*pairs, strict=True))
    judged = built_in_scorer("sphinx", "")(inputs)
    assert judged[worth == 1].mean() > judged[worth < 1].mean() + 0.1


def test_each_stage_gives_its_own_features_and_only_if_wanted(passes):
    scoring = replace(passes, families={"judge"})
    before, after = (scoring.evidence(MLLR, stage).features for stage in ("before", "after"))
    for feature in FAMILIES["judge"]:
        assert np.isfinite(after[feature.name])
        assert before.get(feature.name) == (after[feature.name] if feature.stage == "before" else None)
    assert "judge" not in map(family_of, replace(passes, families={"probe"}).evidence(MLLR, "before").features)


def test_the_probe_of_a_rescoring_pass_is_that_pass(passes):
    found = replace(passes, families={"judge"}).evidence(Adaptation("mllr", second_pass="rescore"), "after").features
    assert found["probe_judged_gain"] == found["judged_gain"] != 0
    assert found["probe_sure_words_gain"] != 0


def test_long_speech_is_probed_in_part(passes, monkeypatch):
    monkeypatch.setattr(probe, "PROBE_SECONDS", 0.9 * sum(piece.seconds for piece in passes.pieces))
    heard = replace(passes, families={"judge"}).evidence(MLLR, "before").heard
    assert ["probe_judged_gain" in one.extra for one in heard] == [True, False, True]
