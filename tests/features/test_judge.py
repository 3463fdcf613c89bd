import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sheepgoat.adaptation.passes import Transform
from sheepgoat.adaptation.setting import Adaptation
from sheepgoat.features import probe
from sheepgoat.features.catalog import FAMILIES, family_of
from sheepgoat.features.disputes import CLUES, Side
from sheepgoat.features.judge import BUILT_IN, Judge, built_in_judge
from sheepgoat.features.observer import Ear, Observer
from sheepgoat.scoring.align import align
from studies.gate.judge import fit, labelled

MLLR = Adaptation("mllr")


@pytest.fixture(scope="module")
def transform(passes) -> Transform:
    return next(passes.transforms(MLLR))


@pytest.fixture(scope="module")
def sides(passes, transform):
    observer = Observer(passes, Ear(()))
    return [observer.disputes(index, passes.second(index, transform), "full") for index in range(len(passes.speech))]


def test_what_is_not_disputed_is_the_same_in_both_passes(passes, sides):
    assert any(old.disputed.any() for old, _ in sides)
    for index, (old, new) in enumerate(sides):
        assert old.words == [word.word for word in passes.words(index, passes.first(index))]
        assert np.array(old.words)[~old.disputed].tolist() == np.array(new.words)[~new.disputed].tolist()
        assert new.clues.shape == (new.disputed.sum(), len(CLUES))
        assert np.isfinite(new.clues).all()


def test_a_words_own_posterior_is_its_confidence(passes, sides):
    for index, (old, _) in enumerate(sides):
        confidences = passes.first(index).confidences[old.disputed]
        np.testing.assert_allclose(old.clues[:, CLUES.index("own_posterior")], confidences, atol=2e-4)


def test_a_pass_does_not_dispute_itself(passes):
    verdict = Observer(passes, Ear(())).verdict(0, passes.first(0), "full")
    assert set(verdict.tally().values()) == {0}
    assert verdict.merged() == passes.words(0, passes.first(0))


@given(*[st.lists(st.sampled_from("abc"), max_size=8)] * 2)
def test_errors_are_the_references_length_less_the_words_worth(reference, words):
    side = Side(words, np.ones(len(words), bool), np.zeros((len(words), 1)))
    _, worth = labelled(" ".join(reference), [side])
    assert len(reference) - worth.sum() == align(reference, words).errors


def test_a_fitted_judge_takes_unscaled_clues():
    clues = np.random.default_rng(0).normal([5, -300], [0.1, 40], (4000, 2))
    worth = np.tanh((clues[:, 0] - 5) * 10) * (clues[:, 1] > -300)
    assert np.std(fit(clues, worth)(clues) - worth) < worth.std() / 2


def test_the_mean_of_judges_gives_the_mean_of_their_answers():
    rng = np.random.default_rng(0)
    judges = [Judge(rng.normal(size=(4, 5)), rng.normal(size=6) / 30) for _ in range(3)]
    clues = rng.normal(size=(9, 3))
    np.testing.assert_allclose(Judge.mean_of(judges)(clues), np.mean([judge(clues) for judge in judges], axis=0))


def test_a_speaker_of_the_study_gets_only_the_judge_of_their_fold():
    with np.load(BUILT_IN) as table:
        for speaker, fold in zip(table["speakers"][:9].tolist(), table["folds"], strict=False):
            np.testing.assert_array_equal(built_in_judge(speaker).hidden, table["hidden"][fold])
        np.testing.assert_array_equal(built_in_judge("a stranger").hidden, np.hstack(table["hidden"]))


def test_the_built_in_judge_values_right_words_above_wrong_ones(passes, sides):
    references = [passes.references[piece.utterance] for piece in passes.speech]
    pairs = [labelled(text, [side]) for text, both in zip(references, sides, strict=True) for side in both]
    clues, worth = map(np.concatenate, zip(*pairs, strict=True))
    judged = built_in_judge("")(clues)
    assert judged[worth == 1].mean() > judged[worth < 1].mean() + 0.1


def test_each_stage_gives_its_own_features_and_only_if_wanted(passes, transform):
    observer = Observer(passes, Ear({"judge"}))
    before, after = (observe(MLLR, [transform]).features for observe in (observer.before, observer.after))
    for feature in FAMILIES["judge"]:
        assert np.isfinite(after[feature.name])
        assert before.get(feature.name) == (after[feature.name] if feature.stage == "before" else None)
    assert "judge" not in map(family_of, Observer(passes, Ear({"probe"})).before(MLLR, [transform]).features)


def test_the_probe_of_a_rescoring_pass_is_that_pass(passes, transform):
    found = Observer(passes, Ear({"judge"})).after(Adaptation("mllr", second_pass="rescore"), [transform]).features
    assert found["probe_judged_gain"] == found["judged_gain"] != 0
    assert found["probe_sure_words_gain"] != 0


def test_long_speech_is_probed_in_part(passes, transform, monkeypatch):
    monkeypatch.setattr(probe, "PROBE_SECONDS", 0.9 * sum(piece.seconds for piece in passes.speech))
    heard = Observer(passes, Ear({"judge"})).before(MLLR, [transform]).heard
    assert ["probe_judged_gain" in one.extra for one in heard] == [True, False, True]
