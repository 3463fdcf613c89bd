import shutil

import numpy as np
import pandas as pd
import pytest
import soundfile

import sheepgoat
from sheepgoat.corpus.transcripts.ctm import read_ctm
from sheepgoat.features.catalog import FAMILIES, usable
from sheepgoat.recognition.sphinx.decoder import Decoder
from sheepgoat.systems.sphinx.recognizer import SphinxRecognizer

SHORT = {"max_seconds": 6, "conditions": "telephone"}


@pytest.fixture(scope="module")
def rows(sample):
    rows = pd.read_csv(sample)
    return rows.assign(audio=[sample.parent / name for name in rows["audio"]])[rows["speaker"] != "cori"]


def measured(rows, folder, **options):
    rows.to_csv(folder / "voices.csv", index=False)
    return sheepgoat.measure(folder / "voices.csv", folder / "run", **{"jobs": 1} | options)


@pytest.fixture(scope="module")
def plain(rows, tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    return folder / "run", measured(rows, folder, **SHORT)


def test_a_run_has_the_labels_the_features_and_both_transcripts(plain):
    folder, run = plain
    table = run.speakers
    names = "corpus speaker condition method adapt_seconds supervised words errors_before errors_after wer_before"
    assert list(table.columns[:12]) == [*names.split(), "wer_after", "gain"]
    np.testing.assert_allclose(table["gain"], 100 * (1 - table["errors_after"] / table["errors_before"]))
    declared = usable([feature.name for family in SphinxRecognizer.families for feature in FAMILIES[family]], "after")
    assert "token_margin" not in table
    assert set(declared) - set(table.dropna(axis=1)) == {"likelihood_gain_4"}
    for side in ("before", "after"):
        (path,) = folder.rglob(f"*.{side}.ctm")
        assert [" ".join(word.word for word in words) for words in read_ctm(path).values()] == [*run.utterances[side]]


def test_the_table_is_the_same_in_another_order_and_in_workers(plain, rows, tmp_path):
    measured(rows.sample(frac=1, random_state=0), tmp_path, **SHORT, jobs=2, cache=False)
    for name in ("speakers.csv", "utterances.csv"):
        assert (tmp_path / "run" / name).read_text() == (plain[0] / name).read_text()


def test_no_feature_depends_on_the_references(plain, rows, tmp_path):
    table = measured(rows.assign(text="something else"), tmp_path, **SHORT).speakers
    features = usable(table.columns, "after")
    pd.testing.assert_frame_equal(table[features], plain[1].speakers[features])
    assert (table["errors_before"] > plain[1].speakers["errors_before"]).all()


def test_case_and_punctuation_change_no_count(plain, rows, tmp_path):
    table = measured(rows.assign(text="“" + rows["text"].str.upper() + "!”"), tmp_path, **SHORT).speakers
    pd.testing.assert_frame_equal(table, plain[1].speakers)


def test_another_method_decodes_no_first_pass_again(plain, rows, tmp_path, monkeypatch):
    monkeypatch.setattr(Decoder, "decode", lambda *_: 1 / 0)
    table = measured(rows, tmp_path, **SHORT, methods=["cmllr", "map"], second_pass="rescore").speakers
    assert table["errors_before"].tolist() == plain[1].speakers["errors_before"].repeat(2).tolist()
    assert set(table["second_pass"]) == {"rescore"}


def test_supervised_adaptation_is_scored_on_the_rest(plain, rows, tmp_path):
    run = measured(rows, tmp_path, **SHORT, supervised=True, adapt_seconds=3, second_pass="rescore")
    assert run.utterances["utterance"].tolist() == plain[1].utterances["utterance"][1::2].tolist()


def test_other_settings_never_mix_into_a_run(plain):
    with pytest.raises(sheepgoat.SheepgoatError, match="max_seconds"):
        sheepgoat.measure(plain[0].parent / "voices.csv", plain[0], **SHORT | {"max_seconds": 3})


def test_odd_speakers_get_rows_that_say_what_happened(rows, tmp_path):
    samples, rate = soundfile.read(rows["audio"].iloc[0])
    for name, audio in {"half": samples[: rate // 2], "second": samples[:rate], "silence": np.zeros(2 * rate)}.items():
        soundfile.write(tmp_path / f"{name}.wav", audio, rate)
    shutil.copy(tmp_path / "second.wav", tmp_path / "dots.wav")
    (tmp_path / "cut.wav").write_bytes((tmp_path / "second.wav").read_bytes()[:9000])
    lines = [
        ("half.wav", "0001", "three"),
        ("silence.wav", "1", "hello"),
        ("dots.wav", "../x", "..."),
        ("second.wav", "NA", "three goats"),
        ("cut.wav", "NA", "three goats"),
        ("missing.wav", "NA", "three goats"),
    ]
    run = measured(pd.DataFrame(lines, columns=["audio", "speaker", "text"]), tmp_path)
    table = run.speakers.set_index("speaker")
    assert sorted(table.index) == ["../x", "0001", "1", "NA"]
    assert table["note"].str.contains("backed off to the identity").all()
    assert (table["errors_before"] == table["errors_after"]).all()
    assert table.loc["../x", "words"] == 0 < table.loc["../x", "errors_before"]
    assert table.loc["NA", "words"] == 2
    reasons = " ".join(run.skipped["reason"])
    assert "cut.wav: the audio file is truncated" in reasons
    assert "missing.wav" in reasons


def test_a_transcript_that_cannot_fit_adds_no_statistics_and_is_scored(rows, tmp_path):
    own = rows[rows["speaker"] == "john"][:2].assign(end=[1, None], text=["garden " * 30, rows["text"].iloc[1]])
    run = measured(own, tmp_path, supervised=True, scope="others", second_pass="rescore")
    assert run.utterances["words"].tolist()[0] == 30
    assert run.skipped["reason"].tolist() == ["adds no statistics: its transcript cannot fit its audio"]


def test_a_long_recording_is_cut_at_pauses_and_scored_whole(rows, tmp_path, monkeypatch):
    monkeypatch.setattr("sheepgoat.systems.sphinx.recognizer.SphinxRecognizer.max_piece_seconds", 7)
    own = rows[rows["speaker"] == "john"][:3]
    parts = [soundfile.read(path) for path in own["audio"]]
    soundfile.write(tmp_path / "long.flac", np.concatenate([samples for samples, _ in parts]), parts[0][1])
    whole = pd.DataFrame({"audio": ["long.flac"], "speaker": "john", "text": " ".join(own["text"])})
    run = measured(whole, tmp_path, second_pass="rescore")
    assert len(run.utterances) == 1
    assert run.speakers["wer_before"][0] < 40
    (words,) = read_ctm(next((tmp_path / "run").rglob("*.before.ctm"))).values()
    assert words[-1].start > run.speakers["seconds"][0] - 1.5


def test_audio_without_transcripts_is_pointed_to_score(sample, tmp_path):
    with pytest.raises(sheepgoat.SheepgoatError, match="--references-from, or use `score`"):
        sheepgoat.measure(sample.parent / "john", tmp_path / "run")
