"""`sheepgoat evaluate`."""

from sheepgoat.cli import learning
from sheepgoat.cli.output import Format, FormatOption, emit

EXAMPLE = "sheepgoat evaluate other-run --model gate.json"


def evaluate(
    runs: learning.RunsArgument,
    model: learning.ModelOption = None,
    stage: learning.StageOption = learning.Stage.before,
    min_gain: learning.MinGain = None,
    max_risk: learning.MaxRisk = None,
    budget: learning.Budget = None,
    seed: learning.Seed = 0,
    ids_per_corpus: learning.IdsPerCorpus = False,
    format: FormatOption = Format.table,
) -> None:
    """Judge a gate on labelled speakers.

    Speakers that the gate was trained on are left out and counted. Each score has its baseline and a 95% interval.
    """
    from sheepgoat.predictor.evaluate import evaluate as judge
    from sheepgoat.predictor.policy import Policy

    policy = Policy(min_gain, max_risk, budget)
    result = judge(runs, model, stage=stage.value, policy=policy, ids_per_corpus=ids_per_corpus, seed=seed)
    counts = {name: getattr(result, name) for name in ("speakers", "rows", "goats", "speakers_left_out")}
    counts |= {"labels": result.labels} if result.labels else {}
    emit({"scores": learning.tidied(result.scores, format), **counts}, format)
