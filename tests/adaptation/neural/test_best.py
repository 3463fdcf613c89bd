import pytest

from sheepgoat.adaptation.neural import adapt
from sheepgoat.recognition.ctc.beam import BeamSearch
from sheepgoat.recognition.ctc.ngram import WordModel
from tests.tiny_ctc import sound, tiny_model, write_arpa

torch = pytest.importorskip("torch")


@pytest.fixture(scope="module")
def pieces():
    return tiny_model("wav2vec2").first_pass([sound(3, seed) for seed in range(4)])


@pytest.mark.parametrize("push", [99, -99])
def test_only_a_model_that_learns_silence_gives_way_to_entropy(pieces, monkeypatch, tmp_path, push):
    model = tiny_model("wav2vec2")
    search, plain = BeamSearch(model.vocabulary, WordModel(write_arpa(tmp_path))), adapt("entropy", model, pieces)
    logits, calls = model.logits, []

    def pushed(*arguments):
        calls.append(1)
        return logits(*arguments) + push * (len(calls) <= len(pieces)) * torch.eye(8)[model.vocabulary.blank]

    monkeypatch.setattr(model, "logits", pushed)
    assert (adapt("best", model, pieces, search=search).loss_fall == plain.loss_fall) == (push > 0)


def test_long_speech_is_sampled_unless_it_has_references(pieces, monkeypatch):
    monkeypatch.setattr("sheepgoat.adaptation.neural.best.MOST_SECONDS", 5)
    model = tiny_model("wav2vec2")
    assert adapt("best", model, pieces).trained_seconds == pytest.approx(6)
    assert adapt("best", model, pieces, references=[["ab", "c"]] * 4).trained_seconds == pytest.approx(3 * 12)
