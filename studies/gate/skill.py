"""How well the gates predict for held-out speakers."""

import numpy as np
import pandas as pd

from scripts.pages import shown
from sheepgoat.models.bootstrap import Bootstrap, cut, interval, ratio
from sheepgoat.models.scorecard import POOLED, WITHIN, scorecard
from sheepgoat.predictor.gate import STAGES
from studies.gate.formatting import figure, named_cells

CELL_SCORES = {"RMSE cut": 1, "Goat AUC": 2, "Kept": 0}
"""With the decimals that each is shown to."""
LEAST_ROWS = 10
"""A cell has an RMSE cut if this many of its rows can be regressed on."""


def cell_scores(rows):
    """Each of `CELL_SCORES` as `(cells, 1 + resamples)`. All cells share each resample of people."""
    boot = Bootstrap(rows["person"].to_numpy(str))
    misses = [(rows[name] - rows["gain"]).to_numpy() for name in ("predicted_gain", "cell_gain")]
    p_goat, goat, expected, saved = (
        rows[name].to_numpy() for name in ("p_goat", "goat", "predicted_errors_saved", "saved")
    )
    scores = []
    for cell in np.unique(rows["cell"]):
        inside = (rows["cell"] == cell).to_numpy()
        own, usable = [np.flatnonzero(inside)], inside & rows["regressed"].to_numpy()
        rmse_cut = cut(*(boot.rmse(miss, usable) for miss in misses)) * (1 if usable.sum() >= LEAST_ROWS else np.nan)
        kept = 100 * boot.kept_at_half(expected, saved * inside, np.ones(len(rows)), own)
        scores.append((rmse_cut, boot.auc(p_goat, goat, own), kept))
    return dict(zip(CELL_SCORES, np.swapaxes(scores, 0, 1), strict=True))


def median_cell(scores):
    """(value, low, high) of the median over the cells that have the score, taken again in each resample."""
    return interval(pd.DataFrame(scores).median().to_numpy())


def headline(studies):
    for data in studies:
        scores = {stage: cell_scores(rows) for stage, rows in data.first.items()}
        yield {"Gate": data.title} | {
            f"{name}, `{stage}`": shown(*median_cell(scores[stage][name]), CELL_SCORES[name])
            for name in ("RMSE cut", "Goat AUC")
            for stage in STAGES
        }


def budget(studies):
    for data in studies:
        rows = data.first["before"]
        card = scorecard(rows)
        yield {
            "Gate": data.title,
            "Kept, all speech": shown(*figure(card, "kept_at_half_the_audio", POOLED), 0),
            "Kept, within cells": shown(*figure(card, "kept_at_half_the_audio", WITHIN), 0),
            "Kept, median cell": shown(*median_cell(cell_scores(rows)["Kept"]), 0),
            "Adapted with no budget": f"{100 * rows['adapt'].mean():.0f}",
            "Coverage": shown(*figure(card, "coverage"), 0),
        }


def cells(studies):
    for data in studies:
        scores = {stage: cell_scores(rows) for stage, rows in data.first.items()}
        for index, (name, rows) in enumerate(named_cells(data.examples)):
            boot = Bootstrap(rows["person"].to_numpy(str))
            yield {
                "Gate": "" if index else data.title,
                "Cell": name,
                "Rows": len(rows),
                "Goats": rows["goat"].sum(),
                "WER": f"{100 * rows['errors_before'].sum() / rows['words'].sum():.1f}",
                "Gain": shown(*interval(100 * ratio(boot.total(rows["saved"]), boot.total(rows["errors_before"])))),
            } | {f"RMSE cut, `{stage}`": shown(*interval(scores[stage]["RMSE cut"][index]), 0) for stage in STAGES}
