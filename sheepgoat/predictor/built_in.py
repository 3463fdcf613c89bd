"""Which of the built-in gates serves a recogniser or a table."""

from collections.abc import Mapping
from os import PathLike
from typing import Any

import pandas as pd

from sheepgoat.predictor.columns import setting_values
from sheepgoat.predictor.gate import BUILT_IN, SYSTEM, Gate, load_gate


def built_in_gate(settings: Mapping[str, Any]) -> Gate:
    """The gate of this `acoustic_model` that shares most other settings, or else Sphinx's. It may still not fit."""
    model = str(settings.get("acoustic_model", ""))
    neural = sorted(set(BUILT_IN.parent.glob("*.json")) - {BUILT_IN}) if model.startswith("ctc:") else []
    own = [gate for gate in map(load_gate, neural) if gate.system["acoustic_model"] == model]
    return max(own, key=lambda gate: len(gate.system.items() & settings.items())) if own else load_gate()


def gate_for(table: pd.DataFrame, model: Gate | str | PathLike[str] | None) -> Gate:
    """The gate that `model` is or names or, without one, the built-in gate for the table's settings."""
    if model is None:
        return built_in_gate({name: value for name in SYSTEM for value in setting_values(table, name)})
    return model if isinstance(model, Gate) else load_gate(model)
