"""Which features and learners the gate's skill comes from."""

from scripts.pages import shown
from sheepgoat.features.catalog import describe, family_of
from sheepgoat.models.bootstrap import Bootstrap, cut, interval
from sheepgoat.models.comparison import compare
from sheepgoat.models.scorecard import correlation_within
from sheepgoat.predictor.gate import STAGES
from sheepgoat.predictor.runs import Run
from studies.gate.build import WITHOUT


def paper(data):
    rows = {}
    for stage in STAGES:
        arguments = data.examples, data.names(stage, ()), data.folds, data.first[stage], 0
        for row in data.cached(f"paper-{stage}", compare, *arguments).itertuples():
            names = {"Features": "the built-in gate's" if row.model == "gate" else row.features, "Model": row.model}
            rows.setdefault((row.features, row.model), names).update(
                {
                    f"RMSE, `{stage}`": f"{row.rmse:.2f}",
                    f"Cut, `{stage}`": shown(row.rmse_cut, row.cut_low, row.cut_high),
                    f"Misclassified, `{stage}`": f"{row.goat_error:.1f}",
                }
            )
    return rows.values()


def alone(data):
    names = ["confidence_mean", "held_out_gain", "probe_sure_letters_gain", "probe_judged_gain"]
    for name in [*names, "confidence_mean_change", "expected_gain", "judged_gain"]:
        row = {"Feature": f"`{name}`", "Stage": describe(name).stage}
        for corpus, rows in data.examples[data.examples["regressed"]].groupby("corpus"):
            boot = Bootstrap(rows["person"].to_numpy(str))
            row[corpus] = shown(*interval(correlation_within(rows, name, boot)), 2)
        yield row


def ablation(data):
    boot, usable = Bootstrap(data.examples["person"].to_numpy(str)), data.examples["regressed"].to_numpy()

    def skill(rows):
        return cut(
            *(boot.rmse((rows[name] - rows["gain"]).to_numpy(), usable) for name in ("predicted_gain", "cell_gain"))
        )

    def change(stage, held_out):
        return shown(*interval(skill(held_out) - skill(data.first[stage])))

    families = {stage: dict.fromkeys(map(family_of, data.names(stage, ()))) for stage in STAGES}
    for family in [name for name in families["after"] if name != "amount"]:
        yield {"Change": f"{'with' if family in WITHOUT else 'without'} {family}"} | {
            f"`{stage}`": change(stage, data.held_out(f"family-{family}", stage, without={*WITHOUT} ^ {family}))
            for stage in STAGES
            if family in families[stage]
        }
    bare = data.variant("no-utterances", Run(data.run.speakers))
    yield {"Change": "without learning from utterances"} | {f"`{s}`": change(s, bare.first[s]) for s in STAGES}
