"""Scores of predictions for held-out people, each beside its trivial baseline and with a bootstrap interval."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from sheepgoat.models.bootstrap import Bootstrap, cut, interval, ratio
from sheepgoat.models.calibration import COVERAGE
from sheepgoat.models.forecaster import Constant
from sheepgoat.storage.stored import Floats, Indices

POOLED, WITHIN = "pooled", "within cells"
COLUMNS = ["measure", "scope", "value", "low", "high", "baseline", "against"]
Score = tuple[str, str, Floats, Floats | float, str]


def with_baselines(held_out: pd.DataFrame, constant: Constant, training: pd.DataFrame | None = None) -> pd.DataFrame:
    """Add to predicted examples what the baselines say of them.

    The pooled baselines are the training set's `constant`. The others know each cell's mean gain, share of goats and
    mean `p_goat` among the predicted `training` examples; for a cell that those lack, among its own rows, which can
    only favour the baseline.
    """

    def means(examples: pd.DataFrame) -> pd.DataFrame:
        known = examples[["gain", "goat", "p_goat"]].astype(float)
        known["gain"] = known["gain"].where(examples["regressed"])
        return known.groupby(examples["cell"]).mean()

    cells = means(held_out) if training is None else means(training).combine_first(means(held_out))
    own = cells.loc[held_out["cell"]].add_prefix("cell_").set_axis(held_out.index)
    return pd.concat([held_out, own.assign(mean_gain=constant.gain, mean_goat=constant.p_goat)], axis=1)


def scorecard(predictions: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """One row of `COLUMNS` for each score that the predictions (see `with_baselines`) allow. Shares are percentages."""
    boot = Bootstrap(predictions["person"].to_numpy(str), seed)
    scopes = {POOLED: [np.arange(len(predictions))], WITHIN: list(predictions.groupby("cell").indices.values())}
    parts = _gain(predictions, boot), _goats(predictions, boot, scopes), _policy(predictions, boot, scopes)
    return tabulate(score for part in parts for score in part)


def tabulate(scores: Iterator[Score]) -> pd.DataFrame:
    rows = [
        (measure, scope, *interval(value), float(np.ravel(baseline)[0]), against)
        for measure, scope, value, baseline, against in scores
    ]
    return pd.DataFrame(rows, columns=COLUMNS).dropna(subset="value").reset_index(drop=True)


def wer_scores(scope: str, wer: Floats, baselines: Mapping[str, Floats]) -> Iterator[Score]:
    """A WER and its paired change against each named baseline, all from the same resamples."""
    for against, baseline in baselines.items():
        yield "wer", scope, wer, baseline, against
        yield "wer_change", scope, wer - baseline, 0, against


def correlation_within(table: pd.DataFrame, column: str, boot: Bootstrap) -> Floats:
    """Of a column and the gain on the `regressed` rows, each less its cell's mean. A missing value is at that mean."""
    pair = table[[column, "gain"]].where(table["regressed"])
    values, gain = (pair - pair.groupby(table["cell"]).transform("mean")).fillna(0).to_numpy().T
    norm = np.sqrt(boot.total(values**2) * boot.total(gain**2))
    return ratio(boot.total(values * gain), norm.round(6))


def _gain(table: pd.DataFrame, boot: Bootstrap) -> Iterator[Score]:
    usable, goat, gain = table["regressed"].to_numpy(), table["goat"].to_numpy(), table["gain"].to_numpy()
    miss = table["predicted_gain"].to_numpy() - gain
    noise = table["gain_se"].to_numpy(float) ** 2
    for scope, column, against in ((POOLED, "mean_gain", "training mean"), (WITHIN, "cell_gain", "cell mean")):
        trivial = table[column].to_numpy() - gain
        rmse, baseline = boot.rmse(miss, usable), boot.rmse(trivial, usable)
        yield "rmse", scope, rmse, baseline, against
        yield "rmse_cut", scope, cut(rmse, baseline), 0, against
        known = usable & np.isfinite(noise)
        yield "noise_share", scope, 100 * ratio(boot.mean(noise, known), boot.mean(trivial**2, known)), np.nan, ""
    for name, rows in (("rmse_sheep", usable & ~goat), ("rmse_goats", usable & goat)):
        yield (
            name,
            POOLED,
            boot.rmse(miss, rows),
            boot.rmse(table["mean_gain"].to_numpy() - gain, rows),
            "training mean",
        )
    yield "correlation", WITHIN, correlation_within(table, "predicted_gain", boot), 0, "cell mean"
    covered = table["gain"].between(table["gain_low"], table["gain_high"])
    yield "coverage", POOLED, 100 * boot.mean(covered, usable), 100 * COVERAGE, "nominal"
    yield "interval_width", POOLED, boot.mean(table["gain_high"] - table["gain_low"], usable), np.nan, ""


def _goats(table: pd.DataFrame, boot: Bootstrap, scopes: dict[str, list[Indices]]) -> Iterator[Score]:
    goat, p_goat = table["goat"].to_numpy(), table["p_goat"].to_numpy()
    for scope, share, threshold, against in (
        (POOLED, "mean_goat", "mean_goat", "training share"),
        (WITHIN, "cell_goat", "cell_p_goat", "cell share"),
    ):
        trivial = table[share].to_numpy()
        error, majority = (100 * boot.mean((chance > 0.5) != goat) for chance in (p_goat, trivial))
        yield "goat_error", scope, error, majority, "majority class"
        called = p_goat > table[threshold].to_numpy() + 1e-3  # beyond the rounding of p_goat
        balanced = 100 * boot.balanced_error(called, goat, scopes[scope])
        yield "balanced_error", scope, balanced, 50, "chance"
        yield "balanced_error_cut", scope, 100 - 2 * balanced, 0, "chance"
        yield "auc", scope, boot.auc(p_goat, goat, scopes[scope]), 0.5, "chance"
        yield "brier", scope, boot.mean((p_goat - goat) ** 2), boot.mean((trivial - goat) ** 2), against


def _policy(table: pd.DataFrame, boot: Bootstrap, scopes: dict[str, list[Indices]]) -> Iterator[Score]:
    saved, adapt, goat = table["saved"].to_numpy(float), table["adapt"].to_numpy(), table["goat"].to_numpy()
    costs = {"kept_at_half_the_passes": np.ones(len(table))}
    if "seconds" in table and (table["seconds"] > 0).all():
        costs["kept_at_half_the_audio"] = table["seconds"].to_numpy(float)
    for name, cost in costs.items():
        for scope, cells in scopes.items():
            kept = boot.kept_at_half(table["predicted_errors_saved"].to_numpy(), saved, cost, cells)
            yield name, scope, 100 * kept, 50, "random gate"
    adapted = boot.mean(adapt)
    yield "adapted", POOLED, 100 * adapted, 100, "always"
    yield "harmed", POOLED, 100 * boot.mean(adapt & goat), 100 * boot.mean(goat), "always"
    yield "unfamiliar", POOLED, 100 * boot.mean(table["unfamiliar"]), np.nan, ""
    if "words" in table:
        errors, words = boot.total(table["errors_before"]), boot.total(table["words"])
        wer = 100 * ratio(errors - boot.total(saved, adapt), words)
        shares: dict[str, Floats | float] = {"always": 1.0, "never": 0.0, "random gate": adapted}
        baselines = {name: 100 * ratio(errors - share * boot.total(saved), words) for name, share in shares.items()}
        yield from wer_scores(POOLED, wer, baselines)
