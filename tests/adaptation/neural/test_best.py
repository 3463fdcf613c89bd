import pytest

from sheepgoat.adaptation.neural import adapt
from tests.tiny_ctc import sound, tiny_model

torch = pytest.importorskip("torch")


@pytest.fixture(scope="module")
def pieces():
    return tiny_model("wav2vec2").first_pass([sound(3, seed) for seed in range(4)])


def test_a_model_that_learns_silence_gives_way_to_entropy(pieces, monkeypatch):
    model = tiny_model("wav2vec2")
    plain, sound_result = (adapt(name, model, pieces) for name in ("entropy", "best"))
    assert sound_result.loss_fall != plain.loss_fall
    logits, calls = model.logits, []

    def silenced(*arguments):
        calls.append(1)
        return logits(*arguments) + 99 * (len(calls) <= len(pieces)) * torch.eye(8)[model.vocabulary.blank]

    monkeypatch.setattr(model, "logits", silenced)
    assert adapt("best", model, pieces).loss_fall == plain.loss_fall


def test_long_speech_is_sampled_unless_it_has_references(pieces, monkeypatch):
    monkeypatch.setattr("sheepgoat.adaptation.neural.best.MOST_SECONDS", 5)
    model = tiny_model("wav2vec2")
    assert adapt("best", model, pieces).trained_seconds == pytest.approx(6)
    assert adapt("best", model, pieces, references=[["ab", "c"]] * 4).trained_seconds == pytest.approx(3 * 12)
