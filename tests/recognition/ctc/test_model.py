import json
import shutil

import numpy as np
import pytest

from sheepgoat.errors import SheepgoatError
from sheepgoat.recognition.ctc.checkpoint import find_checkpoint
from sheepgoat.recognition.ctc.decoding import greedy_words
from tests.tiny_ctc import FAMILIES, checkpoint_folder, plain_scores, plain_transformers, sound, tiny_model

torch = pytest.importorskip("torch")
every_family = pytest.mark.parametrize("family", FAMILIES)


@pytest.mark.parametrize("family", [*FAMILIES, "data2vec-audio", "sew", "wav2vec2-conformer"])
def test_scores_and_greedy_words_are_those_of_transformers(family):
    model, (network, extractor, tokenizer) = tiny_model(family), plain_transformers(checkpoint_folder(family))
    words = []
    for piece in model.first_pass([sound(seconds, seed) for seed, seconds in enumerate((0.3, 1.013, 2.56, 7.1))]):
        expected = plain_scores(network, extractor, piece.samples)
        np.testing.assert_allclose(piece.scores, expected, atol=2e-3)
        words = [word.word for word in greedy_words(piece.scores, model.vocabulary, piece.seconds)]
        assert words == tokenizer.decode(expected.argmax(axis=1).tolist()).split()
    assert len(words) > 3


@every_family
def test_short_and_silent_pieces_have_scores_and_words_inside_them(family):
    model = tiny_model(family)
    for piece in model.first_pass([sound(0), sound(1 / 16_000), sound(0.02), np.zeros(16_000, np.float32)]):
        np.testing.assert_allclose(np.exp(piece.scores).sum(axis=1), 1, atol=1e-5)
        for word in greedy_words(piece.scores, model.vocabulary, piece.seconds):
            assert 0 <= word.start <= word.start + word.duration <= piece.seconds + 1e-9


@pytest.mark.parametrize("family", [*FAMILIES, "unispeech", "unispeech-sat"])
def test_padding_in_a_batch_changes_no_score(family, monkeypatch):
    model, audio = tiny_model(family), [sound(seconds) for seconds in (2.0, 0.31, 1.234, 0.9)]
    alone = model.first_pass(audio)
    monkeypatch.setattr(model, "batch_pieces", 3)
    for one, batched in zip(alone, model.first_pass(audio), strict=True):
        np.testing.assert_allclose(batched.scores, one.scores, atol=1e-4)


@every_family
def test_gradients_are_those_of_transformers(family):
    model, (network, _, _) = tiny_model(family), plain_transformers(checkpoint_folder(family))
    inputs = model.inputs(sound(1))
    tuned = {name: value.detach().clone().requires_grad_() for name, value in model.network.named_parameters()}
    model.logits(inputs, tuned).square().mean().backward()
    network(inputs[None]).logits.square().mean().backward()
    for name, parameter in network.named_parameters():
        if ".parametrizations." not in name:  # normalised weights are folded on loading
            torch.testing.assert_close(tuned[name].grad, parameter.grad, atol=1e-3, rtol=1e-3)


@every_family
def test_words_are_encoded_in_the_models_case(family):
    vocabulary = tiny_model(family).vocabulary
    spelled = "".join(vocabulary.texts[token] for token in vocabulary.encode(["Cab", "aZb"]))
    assert spelled.lower().split() == ["cab", "ab"]


def test_a_checkpoint_without_a_head_is_refused(tmp_path):
    from safetensors.torch import load_file, save_file

    path = shutil.copytree(checkpoint_folder("wav2vec2"), tmp_path / "model") / "model.safetensors"
    save_file({name: value.clone() for name, value in load_file(path).items() if "lm_head" not in name}, path)
    with pytest.raises(SheepgoatError, match="no weights for lm_head"):
        find_checkpoint(path.parent).load()


@pytest.mark.parametrize("name", ["vocab.json", "preprocessor_config.json"])
def test_a_checkpoint_that_lacks_a_file_is_refused(tmp_path, name):
    folder = shutil.copytree(checkpoint_folder("wav2vec2"), tmp_path / "model")
    (folder / name).unlink()
    with pytest.raises(SheepgoatError, match="cannot be loaded"):
        find_checkpoint(folder).load()


def test_a_checkpoints_own_code_is_not_run(tmp_path):
    folder = shutil.copytree(checkpoint_folder("wav2vec2"), tmp_path / "model")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    classes = {"AutoConfig": "own.Config", "AutoModelForCTC": "own.Model"}
    (folder / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": classes}))
    with pytest.raises(SheepgoatError, match="cannot be loaded"):
        find_checkpoint(folder).load()
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(("device", "message"), [("tpu", "cpu, cuda"), ("cuda", "no GPU")])
def test_a_device_that_is_not_there_is_refused(device, message, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(SheepgoatError, match=message):
        find_checkpoint(checkpoint_folder("wav2vec2")).load(device)
