"""The report: a run, a gate's decisions on it and a phone analysis, as one page."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from sheepgoat.errors import SheepgoatError
from sheepgoat.models.examples import splits_of
from sheepgoat.predictor.built_in import gate_for
from sheepgoat.predictor.columns import adaptations, is_supervised, model_labels, numbers
from sheepgoat.predictor.decisions import contributions, costs, decide_table
from sheepgoat.predictor.gate import Gate
from sheepgoat.predictor.labelled import (
    MIN_SPEAKERS,
    Runs,
    as_run,
    examples_of,
    seen_by,
    stages_to_learn,
    utterances_of,
)
from sheepgoat.predictor.phones.tables import load_phones
from sheepgoat.predictor.reasons import told_under
from sheepgoat.predictor.runs import Run
from sheepgoat.predictor.runs.summary import summarize
from sheepgoat.predictor.validation import cross_validate
from sheepgoat.reports.answer import counted
from sheepgoat.reports.outcomes import with_outcomes
from sheepgoat.reports.page import ReportData, render_page
from sheepgoat.reports.speaker_table import CROSS_VALIDATED, SEEN, UNSEEN
from sheepgoat.storage.atomic import replacing
from sheepgoat.storage.outputs import PAGE

TITLE = "Who adaptation helps"
_DECISION = ["predicted_gain", "gain_low", "gain_high", "predicted_errors_saved", "p_goat", "adapt", "reason"]
_TEXTS = ["utterance", "reference", "before", "after"]


@dataclass(frozen=True)
class Report:
    """The page's path, and the answer in words that it opens with."""

    page: Path
    answer: list[str]


def report(
    runs: Runs,
    out: str | os.PathLike[str],
    *,
    model: Gate | str | os.PathLike[str] | None = None,
    stage: str = "before",
    method: str | None = None,
    phones: str | os.PathLike[str] | None = None,
    transcripts: bool = True,
    title: str = TITLE,
) -> Report:
    """Write one self-contained HTML page about measured runs.

    Parameters
    ----------
    runs : path, paths, Run or DataFrame
        Run folders, or tables with `speaker`, `errors_before` and `errors_after`.
    out : path
        The page to write. Only an earlier report is replaced.
    model : Gate or path, optional
        The gate. Without it, the built-in one decides for the rows that it fits.
    stage : {"before", "after"}
        Whether the gate decides before the second pass or after it.
    method : str, optional
        What the answer and the plots are about; by default the method with most rows, unsupervised if there is one.
    phones : path, optional
        A folder that `phones` wrote, to add its analysis.
    transcripts : bool
        Whether the page holds what was said.
    title : str
        The page's heading.

    Returns
    -------
    Report
        The `page`'s path, and the paragraphs of its `answer`.

    Examples
    --------
    >>> print(*report("run", "report.html").answer, sep="\\n")
    """
    out = Path(out)
    PAGE.check(out)
    analyses = None if phones is None else load_phones(phones).analyses()
    data = _measured(as_run(runs), method, transcripts)
    try:
        gate = gate_for(data.rows, model)
        data = _decided(data, gate, stage)
    except SheepgoatError as error:
        if model is not None:
            raise
        data = replace(data, notes=[*data.notes, f"The built-in gate does not fit this run: {error}."])
    else:
        data = _judged(data, "The built-in gate" if model is None else "The gate", stage)
    page = render_page(title, data, analyses)
    out.parent.mkdir(parents=True, exist_ok=True)
    with replacing(out) as stream:
        stream.write(page.encode())
    return Report(out, [" ".join(paragraph).strip() for paragraph in data.answer])


def log_files(run: Run, gate: Gate, predictions: pd.DataFrame, folder: Path) -> None:
    """Write a training's `report.html` and plots. `predictions` are out of fold, for one stage, indexed like the run.

    The page holds no transcripts, since a tracking server is often shared more widely than a corpus.
    """
    stage = gate.stages[0]
    data = _decided(_measured(run, None, transcripts=False), gate, stage)
    basis = f"The gate decides {stage} the second pass. Each speaker is judged by a gate cross-validated without them."
    data = _cross_validated(data, predictions, basis)
    (folder / "report.html").write_text(render_page(TITLE, data), "utf-8")
    for name, plot in data.plots.items():
        (folder / f"{name}.svg").write_text(plot.svg, "utf-8")


def _measured(run: Run, method: str | None, transcripts: bool) -> ReportData:
    rows = examples_of(run.speakers)
    if rows.empty:
        raise SheepgoatError("there is nothing to report: no row has errors before and after adaptation")
    for name in {"adapt_seconds", "saved_se"} & set(rows):
        rows[name] = numbers(rows, [name])[:, 0]
    utterances = utterances_of(rows, run.utterances)
    rows = rows.drop(
        columns=[*_DECISION, "decision", "decider"], errors="ignore"
    ).copy()  # in one block, or pandas warns
    rows = with_outcomes(rows.assign(utterances=None if utterances is None else utterances.index.value_counts()))
    rows["cost"] = costs(rows)[0]
    if "supervised" in rows:
        rows["supervised"] = rows["supervised"].map(is_supervised)

    kinds = adaptations(rows)
    if not (wanted := [kind for kind in kinds if method in (None, kind[0])]):
        known = ", ".join(sorted({name for name, _, _ in kinds} - {""})) or "none"
        raise SheepgoatError(f"--method: no row has the method {method!r}; the run's methods: {known}")
    name, supervised, main = min(wanted, key=lambda kind: (bool(kind[1]), -len(kind[2]), kind[0] != "mllr", kind[0]))
    name = f"supervised {name}".strip() if supervised else name

    notes = []
    if labels := model_labels(rows):
        notes.append(f"The errors are {labels}: that recogniser's words stand in for transcripts.")
    if len(kinds) > 1:
        notes.append(f"The answer and the plots are about {name}; --method chooses another. The tables have them all.")
    if unlabelled := len(run.speakers) - len(rows):
        notes.append(f"Left out: {counted(unlabelled, 'row')} with no speaker's error counts.")
    if run.skipped is not None and len(run.skipped):
        notes.append(f"The run's skipped.csv lists {counted(len(run.skipped), 'problem')}.")
    texts = utterances[_TEXTS] if transcripts and utterances is not None and set(_TEXTS) <= set(utterances) else None
    return ReportData(rows, rows.iloc[main], name, summarize(Run(rows)), texts, notes=notes)


def _decided(data: ReportData, gate: Gate, stage: str) -> ReportData:
    """With the gate's decisions, each method on its own. Only the main method has to be one that it knows."""
    decisions, causes, notes = [], [], list(data.notes)
    if gate.labels:
        notes.append(f"The gate learned from errors that are {gate.labels}.")
    for method, _, positions in adaptations(data.rows):
        part = data.rows.iloc[positions]
        try:
            decisions.append(decide_table(gate, part, stage=stage))
            causes.append(contributions(gate, part, stage=stage))
        except SheepgoatError as error:
            if part.index[0] in data.main.index:
                raise
            notes.append(f"No decisions for {method or 'rows with no method'}: {error}.")
    rows = data.rows.join(pd.concat(decisions)[_DECISION])
    rows["decider"] = seen_by(gate, data.rows).map({True: SEEN, False: UNSEEN}).where(rows["adapt"].notna())
    method, supervised, _ = adaptations(data.main)[0]
    steps = gate.forecaster(stage, method, supervised).selection
    selection = pd.DataFrame([(s.action, s.feature, s.rmse) for s in steps], columns=["action", "feature", "rmse"])
    points = pd.concat(causes)
    by_subject = points.T.groupby(told_under).sum().T
    data = replace(data, selection=selection, contributions=points, subjects=by_subject, notes=notes)
    return replace(data, rows=rows, main=rows.loc[data.main.index])


def _judged(data: ReportData, name: str, stage: str) -> ReportData:
    """With decisions that owe nothing to their speaker: the gate's own, or else those of a cross-validation."""
    main, basis = data.main, f"{name} decides {stage} the second pass."
    unseen, seen = main[main["decider"] == UNSEEN], main.loc[main["decider"] == SEEN, "person"].nunique()
    if unseen["person"].nunique() < MIN_SPEAKERS <= main.loc[main["regressed"], "person"].nunique():
        examples = examples_of(main, people=main["person"])
        names = stages_to_learn(examples, None, "speaker", ())
        if features := names.get(stage):
            basis += (
                f" It was trained on {seen:,} of these speakers, so the figures and decisions here are those of its "
                "training procedure on this run: each speaker is judged by a gate cross-validated without them."
            )
            predictions = cross_validate(examples, features, splits_of(examples, 0))
            return _cross_validated(data, predictions, basis)
    if seen:
        basis += f" It is not judged on the {counted(seen, 'speaker')} that it was trained on."
    return replace(data, held_out=unseen if len(unseen) else None, basis=basis)


def _cross_validated(data: ReportData, predictions: pd.DataFrame, basis: str) -> ReportData:
    """With out-of-fold decisions in place of the gate's own, so that the table lists those that the answer counts."""
    decided = predictions.loc[~predictions.index.duplicated(), _DECISION].assign(decider=CROSS_VALIDATED)
    held_out = data.main.drop(columns=decided.columns).join(decided, how="inner")
    rows = pd.concat([held_out, data.rows.drop(held_out.index)]).loc[data.rows.index]
    subjects = data.subjects.drop(held_out.index)  # they explain another gate's forecasts
    return replace(data, rows=rows, main=rows.loc[data.main.index], held_out=held_out, subjects=subjects, basis=basis)
