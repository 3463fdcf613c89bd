"""A gate's choice among the first pass, the second and their merge, on simulated speakers."""

import numpy as np
import pandas as pd
import pytest

import sheepgoat
from sheepgoat import Policy, load_gate
from sheepgoat.predictor.merging import SCOPE, decide_words
from tests.simulated import simulated_speakers


def with_merge(table):
    """The merge gains 8 points more than the second pass where `user_idle_0` is positive, and else 8 fewer."""
    lead = 0.08 * np.sign(table["user_idle_0"]) * table["errors_before"]
    return table.assign(errors_merged=(table["errors_after"] - lead).round(), merged_gain_se=table["gain_se"])


@pytest.fixture(scope="module")
def training():
    return sheepgoat.train(with_merge(simulated_speakers(80)), stage="after", track=False)


@pytest.fixture(scope="module")
def others():
    return with_merge(simulated_speakers(60, seed=1, first_id=500))


def test_the_gate_merges_where_that_is_better_and_keeps_the_first_pass_where_neither_gains(training, others, tmp_path):
    training.gate.save(tmp_path / "gate.json")
    decided = decide_words(load_gate(tmp_path / "gate.json"), others, Policy())
    rows = decided.merge(others, on=["speaker", "condition"])
    clear = rows[rows["adapt"] & (rows["user_idle_0"].abs() > 0.3)]
    assert (clear["merged"] == (clear["user_idle_0"] > 0)).mean() > 0.9
    assert not rows.loc[rows["truth"] < -14, "adapt"].any()
    assert not (rows["merged"] & ~rows["adapt"]).any()


def test_merging_spends_no_more_than_the_budget(training, others):
    decided = decide_words(training.gate, others, Policy(budget=0.3)).merge(others, on=["speaker", "condition"])
    assert 0.25 < decided.loc[decided["adapt"], "seconds"].sum() / others["seconds"].sum() <= 0.3


def test_training_and_evaluation_score_the_choice_against_both_constant_ones(training, others):
    for scores in (training.scores, sheepgoat.evaluate(others, training.gate, stage="after").scores):
        changes = scores[(scores["scope"] == SCOPE) & (scores["measure"] == "wer_change")]
        assert changes["against"].tolist() == ["always", "always merging"]
        assert (changes["high"] < 0).all()


def test_rows_without_the_merges_errors_teach_no_merging():
    table = pd.concat([with_merge(simulated_speakers(15)), simulated_speakers(15, seed=1, first_id=500)])
    assert sheepgoat.train(table, stage="after", track=False).gate.entry("after").merged is None
