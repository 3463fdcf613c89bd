"""A neural recogniser through the public functions, on tiny random models."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import soundfile

import sheepgoat
from sheepgoat import Pipeline, SheepgoatError, System
from sheepgoat.features.catalog import family_of, is_feature
from sheepgoat.systems.choice import recognizer_of
from sheepgoat.systems.setting import Adaptation
from tests.tiny_ctc import checkpoint_folder, plain_scores, plain_transformers, sound, write_arpa

RATE = 16000


@pytest.fixture(scope="module")
def system():
    return System(recognizer=checkpoint_folder("wav2vec2"), device="cpu")


@pytest.fixture(scope="module")
def manifest(tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("tones"), ["audio,speaker,text"]
    for number in range(8):
        soundfile.write(folder / f"{number}.wav", sound(2, number), RATE, "FLOAT")
        rows.append(f"{number}.wav,s{number // 4},ab cab a b")
    (folder / "manifest.csv").write_text("\n".join(rows))
    return folder / "manifest.csv"


def opened(system, count=3, **fields):
    passes = recognizer_of(system).passes(**fields)
    for number in range(count):
        passes.add_samples(str(number), sound(2, number))
    return passes


def test_a_run_has_the_neural_features_and_depends_on_neither_jobs_nor_the_cache(system, manifest, tmp_path):
    options = {"system": system, "methods": ["entropy", "suta"], "adapt_seconds": [None, 3]}
    run = sheepgoat.measure(manifest, tmp_path / "a", jobs=1, cache=tmp_path / "cache", **options)
    families = {family_of(name) for name in run.speakers if is_feature(name)}
    assert {"frames", "spelling", "perturbation", "training", "judge", "f0", "warp"} <= families
    assert not {"lattice", "transform"} & families
    assert "probe_judged_gain" not in run.speakers
    assert run.speakers["acoustic_model"].str.fullmatch("ctc:[0-9a-f]{12}").all()
    assert (run.speakers["step_size"] > 0).all()
    assert run.speakers["loss_fall"].is_unique
    again = sheepgoat.measure(manifest, tmp_path / "b", jobs=2, cache=tmp_path / "cache", **options)
    pd.testing.assert_frame_equal(again.speakers, run.speakers)


def test_a_second_decoding_takes_no_network_pass_from_the_cache(system, manifest, tmp_path, monkeypatch):
    options = {"jobs": 1, "cache": tmp_path / "cache"}
    searched = replace(system, lm=write_arpa(tmp_path))
    fresh = sheepgoat.measure(manifest, tmp_path / "a", system=searched, jobs=1, cache=False)
    sheepgoat.measure(manifest, tmp_path / "b", system=system, **options)
    taught = sheepgoat.measure(manifest, tmp_path / "c", system=system, methods="self-training", **options)
    other = sheepgoat.measure(manifest, tmp_path / "d", system=searched, methods="self-training", **options)
    assert (taught.speakers["loss_fall"] != other.speakers["loss_fall"]).all()
    for name in ("features", "logits"):
        monkeypatch.setattr(f"sheepgoat.recognition.ctc.model.CtcModel.{name}", lambda *_: 1 / 0)
    cached = sheepgoat.measure(manifest, tmp_path / "e", system=searched, **options)
    pd.testing.assert_frame_equal(cached.speakers, fresh.speakers)


def test_merged_words_come_from_either_pass_and_hold_those_of_both(system):
    passes, adaptation = opened(system, 4), Adaptation("entropy")
    merged, second = passes.merged_words(adaptation), passes.adapted_words(adaptation)
    for name, words in merged.items():
        old, new, kept = ({word.word for word in own} for own in (passes.words[name], second[name], words))
        assert kept <= old | new
    featured = opened(system, 4)
    assert featured.evidence(adaptation, "after").features["disputed_words"] > 0
    assert featured.merged_words(adaptation) == merged


def test_supervised_adaptation_scores_only_what_it_did_not_learn_from(system, manifest, tmp_path):
    options = {"system": system, "supervised": True, "jobs": 1, "adapt_seconds": 3.5}
    run = sheepgoat.measure(manifest, tmp_path / "a", methods="self-training", **options)
    assert run.speakers["words"].tolist() == [8, 8]
    assert (run.speakers["step_size"] > 0).all()
    with pytest.raises(SheepgoatError, match="'entropy' cannot learn from references"):
        sheepgoat.measure(manifest, tmp_path / "b", **options)


def test_deciding_before_the_second_pass_takes_no_gradient_step(system, monkeypatch):
    monkeypatch.setattr("sheepgoat.systems.ctc.passes.adapt", lambda *_, **__: 1 / 0)
    assert np.isfinite(opened(system).evidence(Adaptation("entropy"), "before").features["perturbed_agreement"])


def test_exported_parameters_give_the_second_pass_in_plain_transformers(system, tmp_path):
    from safetensors.torch import load_file

    passes = opened(system)
    (transform,) = passes.transforms(Adaptation("entropy"))
    network, extractor, _ = plain_transformers(system.recognizer)
    assert not network.load_state_dict(load_file(passes.export(transform, tmp_path).path), strict=False).unexpected_keys
    np.testing.assert_allclose(plain_scores(network, extractor, sound(2, 0)), passes.second(0, transform), atol=1e-3)
    assert np.abs(passes.second(0, transform) - passes.first(0).scores).max() > 1e-2


def test_adapt_replaces_its_own_file_and_no_other(system, manifest, tmp_path):
    for _ in range(2):
        table = sheepgoat.adapt(manifest, tmp_path, system=system, jobs=1)
    assert table["path"].tolist() == [str(tmp_path / name / "parameters.safetensors") for name in ("s0", "s1")]
    (tmp_path / "s0" / "parameters.safetensors").write_text("mine")
    with pytest.raises(SheepgoatError, match="that sheepgoat wrote"):
        sheepgoat.adapt(manifest, tmp_path, system=system, jobs=1)


def test_batches_and_pieces_that_wait_on_disk_give_the_same_words(system, monkeypatch):
    adaptation = Adaptation("entropy", adapt_seconds=2)
    plain = opened(system, 5)
    expected = [[word.word for word in words] for words in plain.adapted_words(adaptation).values()]
    monkeypatch.setattr(plain.model, "batch_pieces", 2)
    monkeypatch.setattr("sheepgoat.systems.ctc.passes.SECONDS_IN_MEMORY", 4)
    long = opened(system, 5)
    assert [[word.word for word in words] for words in long.adapted_words(adaptation).values()] == expected
    assert set(long._kept) == {0, 3}


def test_without_a_gate_that_fits_speech_is_adapted_and_a_policy_is_refused(system, sample):
    result = Pipeline(system=system).transcribe(sample.parent / "john" / "john-1.ogg")
    assert (result.method, result.decision.adapt) == ("best", True)
    assert "no built-in gate fits" in result.decision.reason
    with pytest.raises(SheepgoatError, match="acoustic_model en-us, not ctc:"):
        Pipeline(system=system, policy=sheepgoat.Policy(budget=0.5))


def test_a_profile_changes_the_first_pass_of_its_speaker_alone(system, sample, tmp_path):
    audio, pipeline = sample.parent / "john" / "john-1.ogg", Pipeline(system=system, adapt="always", profiles=tmp_path)
    pipeline.transcribe(audio, speaker="john")
    pipeline.transcribe(sample.parent / "john" / "john-2.ogg", speaker="john")
    once = replace(pipeline, adapt="never")
    assert once.transcribe(audio, speaker="john").words != once.transcribe(audio, speaker="ann").words
    assert once.transcribe(audio, speaker="ann").words == replace(once, profiles=None).transcribe(audio).words


@pytest.mark.parametrize("option", [{"search": "wide"}, {"hmm": "model"}])
def test_sphinxs_options_are_refused(system, option):
    with pytest.raises(SheepgoatError, match="are Sphinx's"):
        recognizer_of(replace(system, **option))


def test_nothing_imports_pytorch_unless_a_neural_model_is_named():
    code = "import sys, sheepgoat; sheepgoat.methods(); sheepgoat.Pipeline(); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
