"""The built-in gates, and what a pipeline does with them when nothing is set."""

import subprocess
import sys
import tempfile

import pytest

import sheepgoat
from sheepgoat import Pipeline, Policy, SheepgoatError, load_gate
from sheepgoat.features.catalog import FAMILIES
from sheepgoat.predictor.built_in import built_in_gate
from sheepgoat.predictor.gate import BUILT_IN
from studies.gate.build import study
from studies.gate.shards import SETUPS
from tests.simulated import STORED_GATE


@pytest.mark.parametrize("name", SETUPS)
def test_a_table_is_scored_by_the_gate_of_its_recogniser(name):
    table, gate = study(name).speakers, load_gate(BUILT_IN.with_stem(name))
    assert gate.settings["methods"] == sorted(SETUPS[name].methods)
    assert built_in_gate(gate.system).system == gate.system
    assert sheepgoat.score(table).equals(sheepgoat.score(table, gate, method="auto"))


@pytest.mark.parametrize("stage", ["before", "after"])
def test_a_run_of_the_first_release_is_scored_though_it_has_no_likeness(stage):
    table = study("sphinx").speakers.drop(columns=[feature.name for feature in FAMILIES["likeness"]])
    assert sheepgoat.score(table, stage=stage)["predicted_gain"].notna().all()


def test_deciding_keeps_mllr_and_transcribing_takes_best_after_both_passes(sample):
    pipeline, audio = Pipeline(), sample.parent / "john" / "john-1.ogg"
    assert sheepgoat.score(audio)["method"].tolist() == ["mllr"]
    result = pipeline.transcribe(audio)
    assert result == Pipeline(method="best", stage="after", merge="gate").transcribe(audio)
    assert (result.method, result.words) == ("best", sheepgoat.transcribe(audio)[0].words)
    first = pipeline.first_pass(audio)
    decision = pipeline.decide(first)
    assert (pipeline.transcribe(first).method, pipeline.transcribe(first).decision) == ("mllr", decision)


@pytest.mark.parametrize(
    ("options", "settled"),
    [
        ({}, ("best", "after", "gate")),
        ({"merge": False}, ("best", "after", False)),
        ({"method": "mllr"}, ("mllr", "after", "gate")),
        ({"policy": Policy(budget=0.5)}, ("best", "before", None)),
        ({"adapt": "always"}, ("best", "before", None)),
        ({"model": STORED_GATE}, ("mllr", "before", None)),
        ({"model": STORED_GATE, "stage": "after"}, ("mllr", "after", None)),
    ],
)
def test_transcribing_fills_in_only_what_was_left_open(options, settled):
    pipeline = Pipeline(**options).for_words
    assert (pipeline.adaptations[0].method, pipeline.deciding_stage, pipeline.merge) == settled


def test_auto_takes_the_method_with_the_higher_forecast_and_needs_a_gate(sample):
    audio = sample.parent / "john" / "john-1.ogg"
    gains = {name: sheepgoat.decide(audio, method=name)["predicted_gain"] for name in ("mllr", "best")}
    chosen = sheepgoat.decide(audio, method="auto")
    assert (chosen["method"], chosen["predicted_gain"]) == max(gains.items(), key=lambda pair: pair[1])
    for options in ({"adapt": "always"}, {"second_pass": "rescore"}):
        with pytest.raises(SheepgoatError, match="gate"):
            Pipeline(method="auto", **options)


def test_the_gate_command_says_which_method_auto_chose():
    row = study("sphinx").speakers.query("condition == 'telephone'").head(2)
    with tempfile.TemporaryDirectory() as folder:
        row.to_csv(path := f"{folder}/one.csv", index=False)
        method = sheepgoat.decide(path, method="auto")["method"]
        command = [sys.executable, "-m", "sheepgoat", "gate", path, "--method", "auto"]
        assert subprocess.run(command, capture_output=True, text=True).stdout.startswith(f"adapt with {method}: ")
