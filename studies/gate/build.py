"""Make one of the package's built-in gates from the study's tables.

    python -m studies.gate.build GATE

Its cross-validated decisions go to decisions/GATE.csv.gz. Sphinx's rows of `mllr` are also the demo's bundled table.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import pandas as pd

from sheepgoat.predictor.gate import BUILT_IN, BUILT_IN_ROWS
from sheepgoat.predictor.runs import Run, load_runs
from sheepgoat.predictor.train import train
from sheepgoat.storage.tables import write_table
from studies.gate.shards import SETUPS

HERE = Path(__file__).parent
WITHOUT = ("f0", "warp", "rescoring", "perturbation", "likeness")
"""The families that cost most; and `likeness`, which the runs of version 0.1.0 lack."""


def study(gate) -> Run:
    return load_runs(sorted((HERE / "tables" / gate).iterdir()))


def decisions_path(gate):
    return HERE / "decisions" / f"{gate}.csv.gz"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("gate", choices=SETUPS)
    name = parser.parse_args().gate
    run, default = study(name), SETUPS[name].methods[0]
    training = train(run, without=WITHOUT, track=False)
    replace(training.gate, default_method=default).save(BUILT_IN.with_stem(name))
    decisions = pd.concat([training.predictions, training.merged_predictions.assign(stage="merged")])
    decisions_path(name).parent.mkdir(exist_ok=True)
    write_table(decisions.drop(columns=["reason", "repeat"]).round(4), decisions_path(name))
    if name == BUILT_IN.stem:
        write_table(run.speakers[run.speakers["method"] == default], BUILT_IN_ROWS)
    print(training.models.to_string())


if __name__ == "__main__":
    main()
