"""The gates on kinds of speech that were left out of their training."""

import numpy as np

from sheepgoat.predictor.gate import STAGES

LEFT_OUT = ("librispeech", "speechocean762", "common-voice", "noise", "reverb", "telephone")


def transfer(studies):
    """Coverage counts only rows whose gain can be regressed on. In brackets are those that are marked unfamiliar."""
    for data in (one for one in studies if one.method == "best"):
        examples = data.examples
        for stage in STAGES:
            row = {"Gate": f"{data.title}, `{stage}`"}
            for name in LEFT_OUT:
                left_out = examples["corpus"].str.startswith(name) | (examples["condition"] == name)
                others = ~examples["person"].isin(examples["person"][left_out])
                rows = data.held_out(f"without-{name}", stage, [(np.flatnonzero(others), np.flatnonzero(left_out))])
                rows = rows[rows["regressed"]]
                covered = rows["gain"].between(rows["gain_low"], rows["gain_high"])
                row[name] = f"{100 * covered.mean():.0f} ({100 * rows['unfamiliar'].mean():.0f})"
            yield row
