"""What a run holds, and the reading of run folders and tables."""

import json
import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from sheepgoat.corpus.records import TimedWord
from sheepgoat.errors import SheepgoatError
from sheepgoat.predictor.columns import without_totals
from sheepgoat.storage.tables import read_header, read_table

FORMAT_VERSION = 1
MANIFEST = "run.json"
FILES = {"speakers": "speakers.csv", "utterances": "utterances.csv", "words": "words.csv.gz", "skipped": "skipped.csv"}

KEY = ("corpus", "speaker", "condition", "method", "adapt_seconds", "supervised")
CELL = tuple(name for name in KEY if name != "speaker")
LABELS = ("words", "errors_before", "errors_after", "wer_before", "wer_after", "gain")
TEXT_COLUMNS = (
    *("corpus", "speaker", "condition", "method", "acoustic_model", "second_pass", "search", "targets", "scope"),
    *("language_model", "dictionary", "bank", "labels"),
    *("note", "utterance", "word", "reference", "before", "after", "reason"),
)

Row = dict[str, Any]
_Table: TypeAlias = pd.DataFrame | Callable[[], pd.DataFrame | None] | None

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Part:
    """Some rows of each table of a run, and words by transcript name and utterance id. Parts add with `+`.

    An `incomplete` part lacks input that may be there another time, such as audio on a disk that was not mounted. It
    enters the tables, and is computed again on resuming.
    """

    speakers: list[Row] = field(default_factory=list)
    utterances: list[Row] = field(default_factory=list)
    words: list[Row] = field(default_factory=list)
    skipped: list[Row] = field(default_factory=list)
    transcripts: dict[str, dict[str, list[TimedWord]]] = field(default_factory=dict)
    incomplete: bool = False

    def __add__(self, other: "Part") -> "Part":
        names = self.transcripts | other.transcripts
        return Part(
            self.speakers + other.speakers,
            self.utterances + other.utterances,
            self.words + other.words,
            self.skipped + other.skipped,
            {name: self.transcripts.get(name, {}) | other.transcripts.get(name, {}) for name in names},
            self.incomplete or other.incomplete,
        )


class Run:
    """The tables of one or more runs. A table that does not exist is `None`.

    All but `speakers` may be given as a function, which is called on first use: the words of a large run need not
    fit in memory for its speakers to be used.
    """

    def __init__(
        self,
        speakers: pd.DataFrame,
        utterances: _Table = None,
        words: _Table = None,
        skipped: _Table = None,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        self.speakers = speakers
        self.settings = dict(settings or {})
        self._utterances, self._words, self._skipped = utterances, words, skipped

    @cached_property
    def utterances(self) -> pd.DataFrame | None:
        return self._utterances() if callable(self._utterances) else self._utterances

    @cached_property
    def words(self) -> pd.DataFrame | None:
        return self._words() if callable(self._words) else self._words

    @cached_property
    def skipped(self) -> pd.DataFrame | None:
        return self._skipped() if callable(self._skipped) else self._skipped


def is_run(path: str | PathLike[str]) -> bool:
    """Whether `path` is a run folder or a table of speakers, as opposed to audio or a corpus."""
    path = Path(path)
    if path.is_dir():
        table = path / FILES["speakers"]  # a corpus may list its speakers under that name too
        return (path / MANIFEST).is_file() or (table.is_file() and "errors_before" in _header(table))
    if not path.is_file() or not path.name.lower().endswith((".csv", ".tsv", ".csv.gz", ".tsv.gz")):
        return False
    return "audio" not in _header(path)


def _header(path: Path) -> list[str]:
    return read_header(path, text_columns=(*TEXT_COLUMNS, "audio"))


def read_manifest(folder: Path) -> dict[str, Any]:
    """A run folder's `run.json`, refused if it is damaged or of a newer format."""
    path = folder / MANIFEST
    try:
        manifest = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise SheepgoatError(f"{path}: not valid JSON: {error}") from error
    match manifest:
        case {"format_version": int(version)} if version > FORMAT_VERSION:
            raise SheepgoatError(
                f"{path}: run format version {version} is newer than {FORMAT_VERSION}, the newest that this "
                "sheepgoat reads; upgrade sheepgoat"
            )
        case {"format_version": int(), "settings": dict(), "versions": dict()}:
            return manifest
    raise SheepgoatError(f"{path}: not a run's description: it needs format_version, settings and versions")


def load_runs(paths: str | PathLike[str] | Iterable[str | PathLike[str]]) -> Run:
    """Read run folders or tables of speakers as one run.

    Parameters
    ----------
    paths : path or paths
        Read in order. A row that an earlier source holds too is taken once.

    Returns
    -------
    Run
        The tables, and the `settings` on which all the folders agree.

    Examples
    --------
    >>> sheepgoat.load_runs(["run", "other-run"]).speakers[["speaker", "gain"]]
    """
    given = [paths] if isinstance(paths, str | PathLike) else paths
    sources = list({Path(path).resolve(): Path(path) for path in given}.values())
    if not sources:
        raise SheepgoatError("no run was given")
    manifests = [read_manifest(source) for source in sources if (source / MANIFEST).is_file()]
    speakers = _without_repeats([_read_speakers(source) for source in sources], sources)
    _warn_if_partial(manifests)
    settings = [manifest["settings"] for manifest in manifests] or [{}]
    agreed = {name: value for name, value in settings[0].items() if all(s.get(name) == value for s in settings)}
    details = {name: partial(_read_details, sources, name) for name in ("utterances", "words", "skipped")}
    return Run(speakers, settings=agreed, **details)


def _read_speakers(source: Path) -> pd.DataFrame:
    path = source / FILES["speakers"] if source.is_dir() else source
    if path.exists():
        return read_table(path, text_columns=TEXT_COLUMNS)
    if (source / MANIFEST).is_file():
        raise SheepgoatError(f"{source}: this run is unfinished; repeat the command that started it, which resumes")
    if source.is_dir():
        raise SheepgoatError(f"{source}: not a run: it has no {FILES['speakers']}")
    raise SheepgoatError(f"{source}: no such run folder or table")


def _warn_if_partial(manifests: Sequence[Mapping[str, Any]]) -> None:
    planned: dict[str, int] = {}
    finished: dict[str, int] = {}
    for manifest in manifests:
        match manifest.get("tasks"):
            case {"digest": str(plan), "planned": int(total), "finished": int(count)}:
                planned[plan] = total
                finished[plan] = finished.get(plan, 0) + count
    for plan, total in planned.items():
        if finished[plan] < total:
            _log.warning("the tables hold %d of the run's %d tasks; the rest is in other shards", finished[plan], total)


def _without_repeats(frames: Sequence[pd.DataFrame], sources: Sequence[Path]) -> pd.DataFrame:
    if len(frames) == 1:
        return frames[0]
    rows = _stack([without_totals(frame) for frame in frames])
    if "speaker" not in rows:
        return rows.reset_index(drop=True)
    repeated = _in_earlier_source(rows, list(rows))
    if repeated.any():
        _log.warning("%d rows were given more than once, and are used once", repeated.sum())
        rows = rows[~repeated]
    # Utterances and words find their speaker's row by its key, so among folders a key must name one row.
    in_folders = rows[[sources[number].is_dir() for number in rows.index]]
    key = [name for name in KEY if name in rows]
    clashing = in_folders[_in_earlier_source(in_folders, key)]
    if len(clashing):
        pair = in_folders.reset_index(names="_source").merge(clashing[key][:1])
        differing = next(name for name in rows if pair[name].nunique(dropna=False) > 1)
        first, second = (sources[number] for number in pair["_source"].unique()[:2])
        raise SheepgoatError(
            f"{first} and {second} both hold speaker {pair['speaker'][0]!r} in the same corpus, condition and "
            f"adaptation setting, with different {differing}; leave one out, or give their "
            f"{FILES['speakers']} files to use both"
        )
    return rows.reset_index(drop=True)


def _read_details(sources: Sequence[Path], name: str) -> pd.DataFrame | None:
    paths = [source / FILES[name] for source in sources]
    frames = [read_table(path, text_columns=TEXT_COLUMNS) for path in paths if path.is_file()]
    if len(frames) <= 1:
        return frames[0] if frames else None
    rows = _stack(frames)
    identity = [column for column in rows if name == "skipped" or column in (*KEY, "utterance")]
    return rows[~_in_earlier_source(rows, identity)].reset_index(drop=True)


def _stack(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """The frames' rows, indexed by the number of their frame. Empty frames do not affect the columns' types."""
    filled = {number: frame for number, frame in enumerate(frames) if len(frame)} or {0: frames[0]}
    return pd.concat(filled).droplevel(1)


def _in_earlier_source(rows: pd.DataFrame, columns: list[str]) -> Any:
    """For each of `_stack`'s rows, whether an earlier frame has a row with the same values in `columns`."""
    source = rows.index.to_series().reset_index(drop=True)
    groups = rows.reset_index(drop=True).groupby(columns, dropna=False, sort=False).ngroup()
    return (source > source.groupby(groups).transform("min")).to_numpy()
