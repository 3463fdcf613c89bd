"""What it is worth that a training row's word scorer has seen the speakers that are held out from the gate."""

from functools import cache

import numpy as np
import pandas as pd

from scripts.pages import shown
from sheepgoat.features.sphinx.disagreements import INPUTS
from sheepgoat.models.bootstrap import interval
from sheepgoat.predictor.validation import cross_validate
from studies.gate.judge import FOLDS, SCORERS, by_speaker, fit_without, folds_of, stored_examples
from studies.gate.skill import cell_scores

ADAPTED, SEARCHED = (INPUTS.index(name) - len(INPUTS) for name in ("adapted", "searched"))
"""Both kinds of scorer end their inputs with these."""


def nesting(studies):
    for data in (one for one in studies if one.method == "best" and one.gate in ("sphinx", "wav2vec2") and one.work):
        shared, nested = (cell_scores(rows)["RMSE cut"] for rows in data.cached("nesting", _both_ways, data))
        medians = [np.nanmedian(scores, axis=0) for scores in (shared, nested)]
        yield {
            "Gate": data.title,
            "Scorer that saw them": f"{medians[0][0]:.1f}",
            "Scorer that did not": f"{medians[1][0]:.1f}",
            "Difference": shown(*interval(medians[0] - medians[1])),
        }


def _both_ways(data):
    """Decisions after the second pass, in the scorer's own folds and without learning from utterances."""
    kind = next(name for name, gates in SCORERS.items() if data.gate in gates)
    words = by_speaker(data.work, kind)
    examples, names = data.examples, data.names("after")
    folds = examples["speaker"].map(dict(zip(words, folds_of(words), strict=True))).to_numpy()
    splits = [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in range(FOLDS)]
    inputs = {
        (shard.rpartition("-")[0], speaker, float(seconds)): own[:, :-1]
        for shard, speaker, method, seconds, own in stored_examples(data.work, data.gate)
        if method == data.method
    }
    keys = zip(
        examples["corpus"] + "-" + examples["condition"],
        examples["speaker"],
        examples["adapt_seconds"].fillna(0),
        strict=True,
    )
    inputs, scorer = [inputs[key] for key in keys], cache(lambda left_out: fit_without(words, left_out, kind))
    nested = []
    for fold, split in enumerate(splits):
        scorers = [None if own == fold else scorer(frozenset({fold, own})) for own in folds]
        nested.append(cross_validate(_rescored(examples, inputs, scorers, data.gate == "sphinx"), names, [split]))
    return cross_validate(examples, names, splits), pd.concat(nested)


def _rescored(examples, inputs, scorers, probed):
    """The examples with the word scorer's features from other scorers, wherever a row has one."""
    examples = examples.copy()
    for row, own, scorer in zip(examples.index, inputs, scorers, strict=True):
        for prefix in ("", "probe_") if probed else ("",):
            words = own[own[:, SEARCHED] == (prefix == "")] if probed else own
            if scorer and len(words):
                scores, new = (
                    scorer(words) * examples.at[row, f"{prefix}disputed_words"] / len(words),
                    words[:, ADAPTED] == 1,
                )
                examples.at[row, f"{prefix}judged_added"] = scores[new].sum()
                examples.at[row, f"{prefix}judged_gain"] = scores[new].sum() - scores[~new].sum()
    return examples
