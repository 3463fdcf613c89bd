"""Predictions for single utterances and words."""

from scripts.pages import shown
from sheepgoat.models.scorecard import WITHIN
from sheepgoat.predictor.analysis import analyse
from sheepgoat.predictor.runs import load_runs
from studies.gate.build import HERE, WITHOUT
from studies.gate.formatting import figure


def utterances(data):
    yield from _level(data, data.run, "utterance")


def words(data):
    if data.work:
        run = load_runs(data.work / data.gate / shard.name for shard in sorted((HERE / "tables" / data.gate).iterdir()))
        yield from _level(data, data.own_rows(run), "word")


def _level(data, run, level):
    found = data.cached(level, analyse, run, level=level, without=WITHOUT, track=False)
    strongest = found.models.set_index(["stage", "target"])["strongest_features"]
    for (stage, target), card in found.scores.groupby(["stage", "target"], sort=False):
        error = "brier_cut" if "brier_cut" in set(card["measure"]) else "rmse_cut"
        yield {
            "Stage": stage,
            "Predicted": target,
            "Error cut, pooled": shown(*figure(card, error)),
            "Within cells": shown(*figure(card, error, WITHIN)),
            **({"AUC within cells": shown(*figure(card, "auc", WITHIN), 2)} if level == "word" else {}),
            "Strongest features": strongest.get((stage, target), ""),
        }
