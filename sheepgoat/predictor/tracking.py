"""MLflow tracking. MLflow is imported only when something is logged, and after its telemetry is switched off."""

import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock

from sheepgoat.corpus.tables import write_table
from sheepgoat.errors import SheepgoatError

EXPERIMENT = "sheepgoat"
DEFAULT_STORE = "mlflow.db"
_SQLITE = "sqlite:///"


@dataclass(frozen=True)
class Tracked:
    """Where a training was logged."""

    uri: str
    run_id: str
    model_uri: str | None = None


def quiet_mlflow() -> Any:
    """The `mlflow` module, with telemetry off and only warnings shown, unless the user's environment says otherwise."""
    os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
    os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "WARNING")
    import mlflow

    return mlflow


@contextmanager
def tracked_run(uri: str | None, parameters: Mapping[str, Any], scores: pd.DataFrame) -> Iterator[tuple[Tracked, Path]]:
    """An MLflow run with these parameters and scores, and a folder whose files become its artifacts."""
    mlflow = quiet_mlflow()
    previous = mlflow.get_tracking_uri() if mlflow.is_tracking_uri_set() else None
    uri = uri or previous or f"{_SQLITE}{Path(DEFAULT_STORE).resolve()}"
    shown = re.sub(r"//[^/@]*@", "//", uri)  # without the password that a database's address may hold
    with _failures_explained(uri, shown), tempfile.TemporaryDirectory() as folder:
        mlflow.set_tracking_uri(uri)
        try:
            with mlflow.start_run(experiment_id=_experiment(mlflow, uri), nested=bool(mlflow.active_run())) as run:
                mlflow.log_params({"sheepgoat": version("sheepgoat"), **parameters})
                mlflow.log_metrics(dict(_metrics(scores)))
                write_table(scores, Path(folder) / "scores.csv")
                yield Tracked(shown, run.info.run_id), Path(folder)
                mlflow.log_artifacts(folder)
        finally:
            mlflow.set_tracking_uri(previous)


@contextmanager
def _failures_explained(uri: str, shown: str) -> Iterator[None]:
    from mlflow.exceptions import MlflowException
    from sqlalchemy.exc import SQLAlchemyError

    try:
        yield
    except (MlflowException, SQLAlchemyError, OSError) as error:
        cause = str(error).replace(uri, shown).strip().partition("\n")[0]
        raise SheepgoatError(
            f"the model is trained, and saved if --out was given, but MLflow could not log it to {shown}: {cause}; "
            "set MLFLOW_TRACKING_URI, or give --no-track"
        ) from error


def _experiment(mlflow: Any, uri: str) -> str:
    """The id of the experiment, made on first use. A SQLite store keeps its artifacts beside the database."""
    if chosen := os.environ.get("MLFLOW_EXPERIMENT_ID"):
        return chosen
    lock: AbstractContextManager[Any] = nullcontext()
    artifacts = None
    if uri.startswith(_SQLITE):
        database = Path(uri.removeprefix(_SQLITE).partition("?")[0]).resolve()
        database.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(f"{database}.lock")  # first runs would race on the creation of its tables
        artifacts = (database.parent / "mlruns").as_uri()
    name = os.environ.get("MLFLOW_EXPERIMENT_NAME") or EXPERIMENT
    with lock:
        client = mlflow.MlflowClient(uri)
        if found := client.get_experiment_by_name(name):
            return found.experiment_id
        try:
            return client.create_experiment(name, artifacts)
        except mlflow.MlflowException as error:
            if error.error_code != "RESOURCE_ALREADY_EXISTS":
                raise
            return client.get_experiment_by_name(name).experiment_id


def _key(*parts: object) -> str:
    """A name that MLflow accepts, whatever a user called their method."""
    return ".".join(re.sub(r"\W+", "_", str(part), flags=re.ASCII)[:50] for part in parts if part)


def metric_prefix(row: Any) -> str:
    return _key(row.stage, row.method, "supervised" if row.supervised else "")


def _metrics(scores: pd.DataFrame) -> Iterator[tuple[str, float]]:
    scores = scores.assign(target=scores.get("target", ""))
    rivalled = scores.duplicated(["stage", "method", "supervised", "target", "measure", "scope"], keep=False)
    for row, several in zip(scores.itertuples(), rivalled, strict=True):
        name = f"{metric_prefix(row)}.{_key(row.target, row.measure, row.scope, row.against if several else '')}"
        values = {name: row.value, f"{name}.low": row.low, f"{name}.high": row.high, f"{name}.baseline": row.baseline}
        yield from ((key, value) for key, value in values.items() if pd.notna(value))
