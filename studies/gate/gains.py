"""What the gates' decisions save, for held-out speakers."""

import numpy as np
import pandas as pd

from scripts.pages import shown
from sheepgoat.models.bootstrap import Bootstrap, interval, ratio
from sheepgoat.predictor.merging import kept_errors
from studies.gate.formatting import named_cells
from studies.gate.predictions import TITLES


def _kept(data):
    """The rows, with the errors of the merge and of the words that the gate keeps after both passes."""
    second, merged = data.decisions["after"], data.decisions["merged"]
    return second.assign(merged=merged["errors_after"], kept=kept_errors(second, merged))


def _against_always(rows):
    boot, before = Bootstrap(rows["person"].to_numpy(str)), rows["errors_before"]
    saved = {name: boot.total(before - rows[name]) for name in ("errors_after", "merged", "kept")}
    gains = {name: 100 * ratio(own, boot.total(before)) for name, own in saved.items()}
    return {
        "Gain, always": f"{gains['errors_after'][0]:.1f}",
        "Always merged": f"{gains['merged'][0]:.1f}",
        "Gate": f"{gains['kept'][0]:.1f}",
        "Gate less always": shown(*interval(gains["kept"] - gains["errors_after"])),
        "Harmed, always": rows["goat"].sum(),
        "Harmed, gate": (rows["kept"] > before).sum(),
    }


def transcribing(studies):
    for data in studies:
        rows = _kept(data)
        boot, before = Bootstrap(rows["person"].to_numpy(str)), rows["errors_before"]
        times = ratio(boot.total(before - rows["kept"]), boot.total(rows["saved"]))
        harm = ratio(boot.total(rows["kept"] > before), boot.total(rows["goat"]))
        found = _against_always(rows)
        yield (
            {"Recogniser": data.title}
            | {name: found[name] for name in ("Gain, always", "Always merged", "Gate")}
            | {"Times the errors saved": shown(*interval(times), 2), "Share of the harmed": shown(*interval(harm), 2)}
        )


def transcribing_cells(studies):
    for data in (one for one in studies if one.method == "best"):
        for index, (name, rows) in enumerate(named_cells(_kept(data))):
            yield {"Recogniser": "" if index else TITLES[data.gate], "Cell": name} | _against_always(rows)


def auto(studies):
    """Choosing a method or none before the second pass, as `--method auto` does."""
    for gate in dict.fromkeys(one.gate for one in studies):
        own = {one.method: one.first["before"] for one in studies if one.gate == gate}
        if len(own) > 1:
            rows = own["best"]
            boot = Bootstrap(rows["person"].to_numpy(str))
            promised = np.column_stack([one["predicted_gain"].where(one["adapt"], -np.inf) for one in own.values()])
            saved = np.column_stack([one["saved"] * one["adapt"] for one in own.values()])
            chosen = saved[np.arange(len(rows)), promised.argmax(axis=1)]
            shares = pd.Series(np.array(list(own))[promised.argmax(axis=1)]).where(np.isfinite(promised).any(axis=1))
            yield {
                "Recogniser": TITLES[gate],
                "Given `best`, %": f"{100 * (shares == 'best').mean():.0f}",
                "Given none, %": f"{100 * shares.isna().mean():.0f}",
                "Times the errors that `best` saves": shown(
                    *interval(ratio(boot.total(chosen), boot.total(rows["saved"]))), 2
                ),
            }


def risk(studies):
    for data in studies:
        rows, row = data.first["before"], {"Gate": data.title}
        adapt, boot = rows["adapt"] & (rows["p_goat"] <= 0.2), Bootstrap(rows["person"].to_numpy(str))
        adapt &= ~rows["unfamiliar"]
        yield row | {
            "Adapted": f"{100 * adapt.mean():.0f}",
            "Harmed": shown(*interval(100 * boot.mean(adapt, rows["goat"])), 0),
            "Errors saved": shown(
                *interval(100 * ratio(boot.total(rows["saved"], adapt), boot.total(rows["saved"]))), 0
            ),
        }
