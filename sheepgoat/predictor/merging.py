"""After both passes: learning, deciding and scoring which words to keep, the first's, the second's or their merge."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from sheepgoat.models.bootstrap import Bootstrap, ratio
from sheepgoat.models.examples import as_examples
from sheepgoat.models.scorecard import Score, wer_scores
from sheepgoat.predictor.columns import numbers
from sheepgoat.predictor.decisions import decide_table, preferred, recordings
from sheepgoat.predictor.gate import Gate
from sheepgoat.predictor.policy import Policy

SCOPE = "with merging"


def as_merged(rows: pd.DataFrame | None) -> pd.DataFrame | None:
    """Examples or utterances with the merge's errors in place of the second pass's; `None` unless all have them."""
    if rows is None:
        return None
    errors, noise = numbers(rows, ["errors_merged", "merged_gain_se"]).T
    if not (np.isfinite(errors) & (errors >= 0)).all():
        return None
    merged = pd.concat([rows.drop(columns="errors_after"), pd.Series(errors, rows.index, name="errors_after")], axis=1)
    if "person" not in rows:
        return merged
    return as_examples(merged.assign(gain_se=noise)).assign(person=rows["person"], cell=rows["cell"])


def prefers_merge(second: pd.DataFrame, merged: pd.DataFrame) -> np.ndarray:
    """From the decisions about each, row by row: where the merge passes the policy, and is the better if both do."""
    more = merged["predicted_errors_saved"].to_numpy() > second["predicted_errors_saved"].to_numpy()
    return merged["adapt"].to_numpy(bool) & (more | ~second["adapt"].to_numpy(bool))


def decide_words(gate: Gate, table: pd.DataFrame, policy: Policy) -> pd.DataFrame:
    """For each speaker the decision about the best method, and about its merge wherever that is to be `merged`."""

    def best(own: Gate, rule: Policy) -> pd.DataFrame:
        rows = preferred(decide_table(own, table, stage="after", policy=rule))
        return rows.set_axis(pd.Series(recordings(table), table.index)[rows.index].to_numpy()).sort_index()

    second, merged = best(gate, policy), best(gate.of_merged(), replace(policy, budget=None))
    chosen = prefers_merge(second, merged) & (second["adapt"].to_numpy(bool) | (policy.budget is None))
    return pd.concat([second[~chosen].assign(merged=False), merged[chosen].assign(merged=True)]).sort_index()


def kept_errors(second: pd.DataFrame, merged: pd.DataFrame) -> np.ndarray:
    """From labelled decisions about each, row by row: the errors of the words that are kept."""
    unmerged = np.where(second["adapt"], second["errors_after"], second["errors_before"])
    return np.where(prefers_merge(second, merged), merged["errors_after"], unmerged)


def merging_scores(second: pd.DataFrame, merged: pd.DataFrame, seed: int) -> Iterator[Score]:
    """The harm and the WER of `kept_errors`, beside those of always keeping the second pass or the merge."""
    boot, kept, before = (
        Bootstrap(second["person"].to_numpy(str), seed),
        kept_errors(second, merged),
        second["errors_before"],
    )
    yield "harmed", SCOPE, 100 * boot.mean(kept > before), 100 * boot.mean(second["goat"]), "always"
    if "words" in second:
        words = boot.total(second["words"]) / 100
        constant = {"always": second, "always merging": merged}
        baselines = {name: ratio(boot.total(rows["errors_after"]), words) for name, rows in constant.items()}
        yield from wer_scores(SCOPE, ratio(boot.total(kept), words), baselines)
