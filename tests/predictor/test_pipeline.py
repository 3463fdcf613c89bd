from dataclasses import replace

import numpy as np
import pytest
import soundfile

from sheepgoat import Pipeline, Policy, SheepgoatError, System, load_gate
from sheepgoat.recognition.sphinx.decoder import Decoder
from tests.simulated import STORED_GATE

ALWAYS, NEVER = Policy(min_gain=-1000), Policy(min_gain=1000)


@pytest.fixture(scope="module")
def pipeline():
    return Pipeline(STORED_GATE)


@pytest.fixture(scope="module")
def audio(sample):
    return soundfile.read(sample.parent / "john" / "john-2.ogg", dtype="float32")


@pytest.fixture
def searches(monkeypatch):
    calls, decode = [], Decoder.decode
    monkeypatch.setattr(Decoder, "decode", lambda *arguments: calls.append(1) or decode(*arguments))
    return calls


def test_files_and_arrays_get_the_same_decision(pipeline, audio, tmp_path):
    pcm = (audio[0][: 2 * audio[1]] * 32767).astype(np.int16)
    soundfile.write(tmp_path / "a.wav", pcm, audio[1])
    assert pipeline.decide(tmp_path / "a.wav") == pipeline.decide(pcm, audio[1]) == pipeline.decide([pcm], audio[1])


def test_the_second_pass_runs_only_if_it_is_chosen_and_nothing_runs_twice(pipeline, audio, searches):
    first = pipeline.first_pass(*audio)
    kept = replace(pipeline, policy=NEVER).transcribe(first)
    assert (kept.decision.adapt, kept.words, len(searches)) == (False, first.words, 1)
    assert "along the river" in kept.text
    adapted = replace(pipeline, policy=ALWAYS, stage="after").transcribe(first)
    assert (adapted.decision.adapt, len(searches)) == (True, 2)
    assert adapted.words != kept.words
    assert replace(pipeline, policy=ALWAYS).transcribe(first).words == adapted.words
    assert len(searches) == 2


def test_merging_takes_words_of_either_pass_at_either_stage_with_no_more_searches(pipeline, audio, searches):
    merging = replace(pipeline, policy=ALWAYS, merge=True)
    first = replace(merging, stage="after").first_pass(*audio)
    merged = replace(merging, stage="after").transcribe(first)
    passes = [replace(merging, merge=False, policy=policy).transcribe(first) for policy in (NEVER, ALWAYS)]
    assert len(searches) == 2
    assert set(merged.text.split()) <= {word for one in passes for word in one.text.split()}
    assert merged.words == first.merged_words(merging.adaptations[0])
    assert merging.transcribe(*audio).words == merged.words
    assert replace(merging, policy=NEVER).transcribe(first).words == first.words


def test_a_first_pass_without_features_gets_them_when_a_gate_asks(audio):
    pipeline, samples = Pipeline(), audio[0][: 2 * audio[1]]
    late = pipeline.features(pipeline.first_pass(samples, audio[1], features=False))
    np.testing.assert_equal(late, pipeline.features(samples, audio[1]))


@pytest.mark.parametrize("samples", [np.zeros(0), np.zeros(48_000), np.random.default_rng(0).normal(0, 0.1, 8000)])
def test_too_little_speech_is_never_adapted_to(samples):
    decision = Pipeline(policy=ALWAYS).decide(samples, 16_000)
    assert not decision.adapt
    assert "too little speech" in decision.reason


@pytest.mark.parametrize(
    ("samples", "rate", "message"),
    [
        (np.zeros(100), None, "sample_rate"),
        (np.zeros((100, 2)), 16_000, "one channel"),
        (np.full(100, 3000.0), 16_000, r"scaled to \[-1, 1\]"),
        (np.full(100, np.nan), 16_000, "finite"),
        ([0.0, 0.1], 16_000, "NumPy array"),
    ],
)
def test_wrong_samples_are_refused(pipeline, samples, rate, message):
    with pytest.raises(SheepgoatError, match=message):
        pipeline.decide(samples, rate)


@pytest.mark.parametrize(("name", "value"), [("method", "cmllr"), ("second_pass", "rescore")])
def test_a_setting_that_the_gate_did_not_learn_from_is_named(pipeline, audio, name, value):
    with pytest.raises(SheepgoatError, match=f"learned from {name} .*, not {value}"):
        replace(pipeline, **{name: value}).decide(*audio)


def test_another_acoustic_model_is_named(audio):
    gate = replace(load_gate(STORED_GATE), system={"acoustic_model": "sphinx:0123"})
    with pytest.raises(SheepgoatError, match="acoustic_model sphinx:0123, not en-us"):
        Pipeline(gate).decide(*audio)


def test_another_recognisers_first_pass_is_refused(pipeline, audio):
    with pytest.raises(SheepgoatError, match="another recogniser"):
        replace(pipeline, system=System(search="wide")).decide(pipeline.first_pass(*audio))
