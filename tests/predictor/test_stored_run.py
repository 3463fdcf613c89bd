"""`stored/run` is format 1, from the synthetic sample. It must always open, so it is never written again."""

import json
import shutil

import pandas as pd
import pytest

from sheepgoat.corpus.transcripts.ctm import read_ctm
from sheepgoat.errors import SheepgoatError
from sheepgoat.predictor.runs import FORMAT_VERSION, KEY, load_runs
from sheepgoat.predictor.runs.writer import RunWriter
from sheepgoat.predictor.score import score
from tests.simulated import STORED_GATE

STORED_RUN = STORED_GATE.with_name("run")


def test_its_tables_open_and_agree():
    run = load_runs(STORED_RUN)
    assert len(run.speakers) == 6
    assert run.settings["conditions"] == ["clean", "telephone"]
    counts = ["words", "errors_before", "errors_after"]
    summed, stated = (table.groupby(list(KEY), dropna=False)[counts].sum() for table in (run.utterances, run.speakers))
    pd.testing.assert_frame_equal(summed, stated)
    heard = [word.word for path in STORED_RUN.glob("*/*.before.ctm") for one in read_ctm(path).values() for word in one]
    assert len(heard) == len(run.words) == run.speakers["recognized_words"].sum()


@pytest.mark.parametrize("stage", ["before", "after"])
def test_it_always_gets_the_same_decisions(stage):
    stored = pd.read_csv(STORED_GATE.with_name("run-decisions.csv")).query("stage == @stage").drop(columns="stage")
    decisions = score(STORED_RUN, STORED_GATE, stage=stage)[list(stored)]
    pd.testing.assert_frame_equal(decisions, stored.reset_index(drop=True), atol=2e-4, check_dtype=False)


def test_a_newer_format_is_neither_read_nor_resumed(tmp_path):
    folder = shutil.copytree(STORED_RUN, tmp_path / "run")
    manifest = json.loads((folder / "run.json").read_text()) | {"format_version": FORMAT_VERSION + 1}
    (folder / "run.json").write_text(json.dumps(manifest))
    for use in (load_runs, lambda folder: RunWriter(folder, manifest["settings"])):
        with pytest.raises(SheepgoatError, match=f"run format version {FORMAT_VERSION + 1} is newer"):
            use(folder)
