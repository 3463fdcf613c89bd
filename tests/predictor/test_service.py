"""A pipeline that answers requests one at a time."""

from io import BytesIO

import numpy as np
import pytest

import sheepgoat
from sheepgoat import Pipeline, Policy, SheepgoatError, System
from sheepgoat.predictor.budget import RunningBudget, saving_rates


@pytest.fixture(scope="module")
def path(sample):
    return sample.parent / "john" / "john-1.ogg"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"model": "gone.json"}, "no such gate"),
        ({"method": "mlr"}, "unknown method"),
        ({"stage": "during"}, "unknown stage"),
        ({"adapt": "sometimes"}, "unknown --adapt"),
        ({"system": System(lm="gone.lm")}, "no such language model"),
        ({"method": "map", "policy": Policy(max_risk=0.2)}, "learned from method best and mllr, not map"),
        ({"adapt": "always", "policy": Policy(budget=0.5)}, "nothing to decide"),
    ],
)
def test_a_pipeline_fails_when_it_is_built(settings, message):
    with pytest.raises(SheepgoatError, match=message):
        Pipeline(**settings)


def test_bytes_and_file_objects_give_the_files_words(path):
    pipeline = Pipeline(adapt="never")
    texts = {pipeline.transcribe(audio).text for audio in (path, path.read_bytes(), BytesIO(path.read_bytes()))}
    assert len(texts) == 1
    assert len(texts.pop()) > 20
    with pytest.raises(SheepgoatError, match="damaged or in a format"):
        pipeline.transcribe(b"not audio")


def test_any_method_transcribes_without_a_gate_but_not_noise(path):
    always, never, ungated = (
        Pipeline(method="mllr-bias", adapt=one).transcribe(path) for one in ("always", "never", "gate")
    )
    assert (always.decision.adapt, never.decision.adapt, ungated.decision.adapt) == (True, False, True)
    assert ungated.words == always.words != never.words
    assert np.isnan(ungated.decision.predicted_gain)
    assert not Pipeline(method="mllr-bias").decide(np.zeros(48000), 16000).adapt


@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_a_running_budget_is_never_exceeded_is_nearly_spent_and_goes_to_those_who_save_most(share):
    random = np.random.default_rng(0)
    seconds, rates = random.uniform(5, 30, 2000), random.exponential(1, 2000)
    budget, adapted = RunningBudget(share), []
    training = saving_rates((rates * seconds)[:1000], seconds[:1000])
    for rate, length in zip(rates[1000:], seconds[1000:], strict=True):
        adapted.append(budget.allows({"adapt": True, "predicted_errors_saved": rate * length}, length, training))
        assert budget.spent <= share * budget.heard + 1e-3
    assert budget.spent > 0.95 * share * budget.heard
    assert rates[1000:][adapted].mean() > 2 * rates[1000:][~np.array(adapted)].mean()


def test_a_pipeline_keeps_its_budget_over_requests(path):
    pipeline = Pipeline(policy=Policy(min_gain=-100, budget=0.5))
    first = pipeline.first_pass(path)
    assert "over --budget" in pipeline.decide(first).reason
    assert pipeline.transcribe(first).decision == pipeline.decide(first)
    # This speaker saves little, and is adapted only once much of the budget lies unused.
    assert 1 <= sum(pipeline.decide(path).adapt for _ in range(13)) <= 7


def test_one_speaker_is_set_against_the_training_data_under_a_budget(path):
    assert [sheepgoat.decide(path, policy=Policy(min_gain=-100, budget=b))["adapt"] for b in (0, 1)] == [False, True]
    rows = sheepgoat.load_runs(path.parents[2] / "speakers.csv.gz").speakers
    gate, half = sheepgoat.load_gate(), Policy(budget=0.5)
    adapted = [gate.decide(row, policy=half).adapt for row in rows.to_dict("records")]
    assert np.average(adapted, weights=rows["seconds"]) == pytest.approx(0.5, abs=0.05)


def test_every_feature_is_extracted_for_each_speaker(sample):
    table = sheepgoat.extract_features(sample, max_seconds=3, jobs=1).set_index("speaker")
    assert list(table.index) == ["cori", "john", "ljspeech"]
    assert table[["f0_mean", "warp_factor", "rescored_confidence", "changed_share"]].notna().all().all()
    assert table["f0_mean"].idxmin() == "john"


def test_the_command_says_when_no_gate_decides_and_who_gets_no_profile(path, tmp_path, caplog):
    pipeline = Pipeline(method="mllr-bias", profiles=tmp_path / "profiles")
    (result,) = sheepgoat.transcribe(path, pipeline, jobs=1)
    assert result.decision.adapt
    assert "no built-in gate fits" in caplog.text
    assert "1 of 1 speakers get no profile" in caplog.text
    assert not list(tmp_path.rglob("*.npz"))
