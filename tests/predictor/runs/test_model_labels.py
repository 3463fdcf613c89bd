"""Measuring against another recogniser's words."""

import shutil

import pytest
import soundfile

import sheepgoat
from sheepgoat import Pipeline, SheepgoatError, System
from tests.simulated import simulated_speakers
from tests.tiny_ctc import checkpoint_folder, sound


@pytest.fixture
def calls(tmp_path):
    (folder := tmp_path / "calls").mkdir()
    for number in range(2):
        soundfile.write(folder / f"{number}.wav", sound(3, number), 16000, "FLOAT")
    return folder


def test_plain_audio_is_scored_against_the_other_models_words_for_the_unchanged_sound(calls, tmp_path):
    teacher = checkpoint_folder("hubert")
    options = {"system": System(recognizer=checkpoint_folder("wav2vec2")), "conditions": ["clean", "telephone"]}
    run = sheepgoat.measure(calls, tmp_path / "run", references_from=teacher, jobs=1, **options)
    heard = sheepgoat.transcribe(calls, Pipeline(system=System(recognizer=teacher), adapt="never"), jobs=1)
    assert run.utterances["reference"].tolist() == [one.text for one in heard for _ in range(2)]
    assert {*run.speakers["labels"], run.settings["labels"]} == {"model-labelled by hubert"}
    assert run.skipped.empty
    with pytest.raises(SheepgoatError, match="other settings: labels"):
        sheepgoat.measure(calls, tmp_path / "run", references_from=checkpoint_folder("wavlm"), **options)


def test_a_recogniser_is_never_its_own_reference(calls, tmp_path):
    folder = checkpoint_folder("wav2vec2")
    copy = shutil.copytree(folder, tmp_path / "copy")
    for system, other in ((None, "sphinx"), (System(recognizer=folder, lm="en-us"), copy)):
        with pytest.raises(SheepgoatError, match="the model that is being measured"):
            sheepgoat.measure(calls, tmp_path / "run", system=system, references_from=other)


def test_gates_scores_and_reports_say_that_they_are_model_labelled(tmp_path):
    labels = "model-labelled by a/b"
    training = sheepgoat.train(
        simulated_speakers(20).assign(labels=labels), tmp_path / "g.json", stage="before", track=False
    )
    assert sheepgoat.load_gate(tmp_path / "g.json").labels == labels
    assert labels in training.notes[0]
    others = simulated_speakers(12, seed=1, first_id=500)
    assert sheepgoat.evaluate(others, training.gate).labels == ""
    assert sheepgoat.evaluate(others.assign(labels=labels), training.gate).labels == labels
    page = sheepgoat.report(
        others.assign(labels="model-labelled by c/d"), tmp_path / "r.html", model=training.gate
    ).page
    assert labels in page.read_text()
    assert "model-labelled by c/d" in page.read_text()
