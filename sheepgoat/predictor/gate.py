"""The saved gate: what it learned from, its forecasters, and its file."""

import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sheepgoat.errors import SheepgoatError
from sheepgoat.models.forecaster import GUARDS, Forecaster, unadaptable
from sheepgoat.predictor.budget import LENGTHS, OVER_BUDGET, SHARES, is_worth
from sheepgoat.predictor.columns import is_supervised, setting_text
from sheepgoat.predictor.policy import DEFAULT_POLICY, Decision, Policy, apply_policy
from sheepgoat.storage.documents import read_document, write_document
from sheepgoat.storage.stored import Floats, require

KIND = "gate"
BUILT_IN = Path(__file__).parents[1] / "data" / "gates" / "sphinx.json"
BUILT_IN_ROWS = BUILT_IN.parent.with_name("speakers.csv.gz")
AUTO = "auto"
STAGES = ("before", "after")
SYSTEM = (
    "acoustic_model",
    "language_model",
    "dictionary",
    "search",
    "second_pass",
    "targets",
    "scope",
    "iterations",
    "bank",
)
"""Settings that change what adaptation gains. One gate learns from one value of each, and serves only that."""


@dataclass(frozen=True, eq=False)
class Entry:
    """The forecaster for one kind of adaptation at one stage. `method` is empty if the table named none.

    `saving_rates` are those of its training rows, by which a budget can be spent on one speaker at a time. `merged`
    forecasts the gain of merging both passes, where the training rows had that.
    """

    method: str
    supervised: bool
    stage: str
    forecaster: Forecaster
    saving_rates: Floats | None = None
    merged: Forecaster | None = None

    def __post_init__(self) -> None:
        require(self.stage in STAGES, "an unknown stage")
        require(self.saving_rates is None or self.saving_rates.shape == SHARES.shape, "not a rate for each share")

    def affords(self, errors_saved: float, seconds: float, budget: float) -> bool:
        """Whether one speaker alone saves as much per second as the best share `budget` of the training audio did."""
        if self.saving_rates is None and budget < 1:
            raise SheepgoatError("--budget is shared among speakers; train this gate again for it to decide for one")
        return is_worth(errors_saved, seconds, self.saving_rates, budget)


@dataclass(frozen=True, eq=False)
class Gate:
    """Decides whom to adapt to. `speakers` lists, by corpus, the ids that it was trained on.

    `measurements` has some columns of its training rows, by which they are known under other ids. `labels` says
    whose words any of their errors were counted against, if not a transcript's. Of several methods, the
    `default_method`, if there is one, is decided for where none is named.
    """

    system: dict[str, str]
    speakers: dict[str, tuple[str, ...]]
    entries: tuple[Entry, ...]
    measurements: dict[str, Floats] | None = None
    labels: str | None = None
    default_method: str | None = None

    def __post_init__(self) -> None:
        require(self.entries, "no forecaster")
        require(self.default_method in (None, *self.settings["methods"]), "a default method that it does not know")
        shapes = {column.shape for column in (self.measurements or {}).values()}
        require(len(shapes) <= 1 and all(len(shape) == 1 for shape in shapes), "measurements that are not a table")

    @property
    def settings(self) -> dict[str, Any]:
        """Those of `SYSTEM` that the training table gave, as text, and lists of `methods` and of `supervised`."""
        methods = sorted({entry.method for entry in self.entries} - {""})
        return {**self.system, "methods": methods, "supervised": sorted({entry.supervised for entry in self.entries})}

    @property
    def stages(self) -> list[str]:
        return [stage for stage in STAGES if any(entry.stage == stage for entry in self.entries)]

    def methods_for(self, method: str | None) -> list[str]:
        """The methods that it is to choose among: the one named, all for `auto`, and otherwise its default or all."""
        named = None if method == AUTO else method or self.default_method
        return [named] if named else self.settings["methods"]

    def of_merged(self) -> "Gate":
        """The same gate, but about the merge of both passes in place of the second, wherever it learned that."""
        return replace(
            self, entries=tuple(replace(one, forecaster=one.merged or one.forecaster) for one in self.entries)
        )

    def features(self, stage: str = "before", method: str | None = None) -> set[str]:
        """Every feature that deciding at `stage` needs, for the methods of `methods_for`."""
        entries = self._matching(stage, method or self.default_method, None)
        return {name for entry in entries for name in entry.forecaster.inputs}

    def check(self, settings: Mapping[str, Any]) -> None:
        """Refuse settings other than those it learned from. A setting unknown to either side is not compared."""
        for name, learned in self.system.items():
            if setting_text(settings.get(name)) not in ("", learned):
                raise _mismatch(name, [learned], setting_text(settings[name]))
        self._matching(None, setting_text(settings.get("method")), is_supervised(settings.get("supervised")))

    def forecaster(self, stage: str, method: str | None = None, supervised: bool | None = None) -> Forecaster:
        """The forecaster for these settings."""
        return self.entry(stage, method, supervised).forecaster

    def entry(self, stage: str, method: str | None = None, supervised: bool | None = None) -> Entry:
        """The entry for these settings. Where a gate has both kinds, the unsupervised is the default."""
        entries = self._matching(stage, method or self.default_method, supervised)
        if len(methods := sorted({entry.method for entry in entries})) > 1:
            raise SheepgoatError(f"the gate knows several methods ({', '.join(methods)}); name the method")
        return min(entries, key=lambda entry: entry.supervised)

    def selection(self, stage: str = "before") -> pd.DataFrame:
        """The path of stepwise selection on the training table: method, supervised, step, action, feature, rmse."""
        rows = [
            (entry.method, entry.supervised, number, step.action, step.feature, step.rmse)
            for entry in self._matching(stage, None, None)
            for number, step in enumerate(entry.forecaster.selection)
        ]
        return pd.DataFrame(rows, columns=["method", "supervised", "step", "action", "feature", "rmse"])

    def decide(
        self,
        features: Mapping[str, Any],
        *,
        stage: str = "before",
        policy: Policy = DEFAULT_POLICY,
        method: str | None = None,
        supervised: bool | None = None,
    ) -> Decision:
        """Decide for one speaker. A feature may be NaN or None, but not absent; settings among them are checked.

        Under a budget, the speaker must save as much per second as that share of the training audio did.
        """
        self.check(features)
        supervised = is_supervised(features.get("supervised")) if supervised is None else supervised
        entry = self.entry(stage, method or setting_text(features.get("method")), supervised)
        forecaster = entry.forecaster
        guards = _row(features, GUARDS)
        if not np.any(unadaptable(guards)):
            require_features(forecaster, features.keys())
        columns = apply_policy(forecaster, _row(features, forecaster.inputs), guards, policy)
        decision = Decision(**{name: column.item() for name, column in columns.items()})
        if policy.budget is None or not decision.adapt:
            return decision
        length = next((value for value in _row(features, LENGTHS)[0] if value >= 0), np.nan)
        affordable = entry.affords(decision.predicted_errors_saved, length, policy.budget)
        return decision if affordable else replace(decision, adapt=False, reason=OVER_BUDGET + decision.reason)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the gate as one JSON file, atomically."""
        write_document(path, KIND, self)

    def _matching(self, stage: str | None, method: str | None, supervised: bool | None) -> list[Entry]:
        entries = list(self.entries)
        for name, wanted in (
            ("method", None if method == AUTO else method or None),
            ("supervised", supervised),
            ("stage", stage),
        ):
            if wanted is not None:
                learned = [getattr(entry, name) for entry in entries]
                entries = [entry for entry in entries if getattr(entry, name) in (wanted, "")]
                if not entries:
                    raise _mismatch(name, learned, wanted)
        return entries


def load_gate(path: str | os.PathLike[str] | None = None) -> Gate:
    """Read a gate. Loading runs no code from the file or the model.

    Parameters
    ----------
    path : path or URI, optional
        A file that `train` wrote, or an MLflow model's folder or URI. By default, Sphinx's built-in gate.

    Returns
    -------
    Gate

    Examples
    --------
    >>> sheepgoat.load_gate().stages
    ['before', 'after']
    """
    if path is not None and re.match(r"[a-z][a-z0-9+.-]+:/", os.fspath(path)):
        from sheepgoat.predictor.tracking import downloaded

        with downloaded(os.fspath(path)) as local:
            return load_gate(local)
    path = BUILT_IN if path is None else Path(path)
    return read_document(path / "data" if (path / "MLmodel").is_file() else path, KIND, Gate)


def require_features(forecaster: Forecaster, given: Collection[str]) -> None:
    if missing := [name for name in dict.fromkeys(forecaster.inputs) if name not in given]:
        raise SheepgoatError(
            f"the gate needs features that are missing: {', '.join(missing)}; "
            "use a gate trained on the features that you have (sheepgoat train, then --model)"
        )


def _mismatch(name: str, learned: list[Any], wanted: Any) -> SheepgoatError:
    known = " and ".join(sorted(set(map(str, learned))))
    return SheepgoatError(
        f"the gate learned from {name} {known}, not {wanted}; train a gate for that setting (sheepgoat train) "
        "and give it with --model"
    )


def _row(features: Mapping[str, Any], names: Collection[str]) -> np.ndarray:
    row = []
    for name in names:
        value = features.get(name)
        try:
            row.append(np.nan if value is None or value is pd.NA else float(value))
        except (TypeError, ValueError):
            raise SheepgoatError(f"the feature {name} is {value!r}, which is not a number") from None
    return np.array([row])
