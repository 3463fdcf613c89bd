"""Count wav2vec 2.0's errors against Parakeet's words, for speakers whose true errors the study has.

    python -m studies.gate.model_labels wav2vec2 CORPORA WORK

Run it after measure.py, whose passes it finds in the cache. analyse.py compares the two kinds of label.
"""

import numpy as np
import pandas as pd

from scripts.pages import shown
from sheepgoat.models.bootstrap import Bootstrap, cut, interval, ratio
from sheepgoat.predictor.measure import measure
from sheepgoat.predictor.runs import KEY, TEXT_COLUMNS, Run
from sheepgoat.storage.tables import read_table
from studies.gate.build import HERE
from studies.gate.shards import PARAKEET, SETUPS, options, parse_arguments, shards
from studies.speech import store_rows, stored_rows

TABLE = HERE / "model_labels.csv"
COUNTS = ["words", "errors_before", "errors_after", "gain_se"]


def model_labels(studies):
    """Both gates learn from the same rows, without utterances, and both are scored against the true gains."""
    for data in (one for one in studies if one.gate == "wav2vec2" and TABLE.exists()):
        labels = read_table(TABLE, text_columns=TEXT_COLUMNS)
        rows = data.run.speakers.merge(labels, on=list(KEY), suffixes=("", "_model"))
        counted = rows.drop(columns="gain").assign(**{name: rows[f"{name}_model"] for name in COUNTS})
        true, model = data.variant("true-labels", Run(rows)), data.variant("model-labels", Run(counted))
        examples, others = true.examples, model.examples.loc[true.examples.index]
        boot, saved = (
            Bootstrap(examples["person"].to_numpy(str)),
            pd.concat([examples["saved"], others["saved"]], axis=1),
        )
        one, other = (saved - saved.groupby(examples["cell"]).transform("mean")).to_numpy().T
        row = {
            "Method": f"`{data.method}`, {len(rows)} speakers",
            "Correlation": shown(
                *interval(boot.total(one * other) / np.sqrt(boot.total(one**2) * boot.total(other**2))), 2
            ),
        }
        for title, name in (("Errors, of the true", "errors_before"), ("Errors saved, of the true", "saved")):
            row[title] = shown(*interval(ratio(boot.total(others[name]), boot.total(examples[name]))), 2)
        for stage in ("before", "after"):
            truth = true.first[stage]
            usable, baseline = truth["regressed"].to_numpy(), (truth["cell_gain"] - truth["gain"]).to_numpy()
            predicted = truth["predicted_gain"], model.held_out("all", stage, true.folds)["predicted_gain"]
            cuts = [
                cut(boot.rmse((own[truth.index] - truth["gain"]).to_numpy(), usable), boot.rmse(baseline, usable))
                for own in predicted
            ]
            row[f"RMSE cut `{stage}`: true labels"] = shown(*interval(cuts[0]))
            row[f"Model labels less that, `{stage}`"] = shown(*interval(cuts[1] - cuts[0]))
        yield row


def main():
    arguments, rows = parse_arguments(__doc__, ["wav2vec2"]), stored_rows(TABLE, ["shard", *TEXT_COLUMNS])
    for shard in shards(arguments.corpora, SETUPS[arguments.gate]):
        if shard.cell.seconds > 20 and all(row["shard"] != shard.name for row in rows):
            folder = arguments.work / "model-labelled" / shard.name
            run = measure(shard.group, folder, references_from=PARAKEET, **options(shard, arguments))
            rows += run.speakers[[*KEY, "labels", *COUNTS]].assign(shard=shard.name).to_dict("records")
            store_rows(TABLE, rows)


if __name__ == "__main__":
    main()
