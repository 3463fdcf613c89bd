"""Checked reading of a table's numbers and settings, for training and deciding."""

import logging
from collections.abc import Sequence

import numpy as np
import pandas as pd

from sheepgoat.errors import SheepgoatError
from sheepgoat.models.totals import total_rows
from sheepgoat.storage.stored import LARGEST, Floats

MODEL_LABELLED = "model-labelled"
_TRUTHS = dict.fromkeys(("true", "yes", "1"), True) | dict.fromkeys(("false", "no", "0"), False)
_TOTAL = r"(?i)(grand |sub-?)?(totals?|sum|average|avg|mean|median)\W*"
_COUNTS = ["errors_before", "errors_after", "words", "recognized_words", "seconds"]
_RATIOS = ["wer_before", "wer_after", "gain", "gain_se", "saved_se"]
_COLUMNS_COMPARED = 16

_log = logging.getLogger(__name__)


def numbers(frame: pd.DataFrame, names: Sequence[str]) -> Floats:
    """The columns as (rows, names); an absent column or empty cell is NaN, and text is an error that gives its row."""
    table = frame.reindex(columns=list(names))
    for place, (name, dtype) in enumerate(table.dtypes.items()):
        if not pd.api.types.is_numeric_dtype(dtype):
            column = table.iloc[:, place]
            values = pd.to_numeric(column, errors="coerce")
            refuse(frame, (values.isna() & column.notna() & (column != "")).to_numpy(), str(name), "a number")
            table.isetitem(place, values)
    return table.to_numpy(float, na_value=np.nan)


def refuse(frame: pd.DataFrame, wrong: np.ndarray, name: str, wanted: str) -> None:
    """Raise for the first row that is `wrong`, if any."""
    if wrong.any():
        row = int(wrong.argmax())
        cell = frame[name].iloc[row]
        who = f" (speaker {frame['speaker'].iloc[row]!r})" if "speaker" in frame else ""
        found = "empty" if pd.isna(cell) or cell == "" else repr(str(cell)[:40])
        raise SheepgoatError(f"row {row + 1}{who}: {name} is {found}, which is not {wanted}")


def without_totals(frame: pd.DataFrame) -> pd.DataFrame:
    """The table without a spreadsheet's rows of sums or means, whatever their label.

    A row whose numbers no longer add up must have a label such as "Total", and be unlike a speaker's in some way.
    """
    ids = frame.get("speaker", pd.Series("-", frame.index)).astype("string").fillna("")
    labelled = ids.str.fullmatch(_TOTAL).to_numpy(bool)
    numeric = frame.select_dtypes("number").columns.drop(["speaker", *_RATIOS], errors="ignore")
    counts = [name for name in _COUNTS if name in numeric]
    values = numbers(frame, [*counts, *numeric.drop(counts)][:_COLUMNS_COMPARED])
    found = total_rows(np.where(np.abs(values) < LARGEST, values, np.nan), labelled | (ids == "").to_numpy(bool))
    if labelled.any() and not labelled.all():
        empty, sizes = (frame.isna() | frame.isin([""])).to_numpy(bool), values[:, : len(counts)]
        odd = np.c_[empty, sizes % 1 > 0, sizes > 2 * np.nan_to_num(sizes[~labelled]).max(axis=0)]
        found |= labelled & (odd & ~odd[~labelled].any(axis=0)).any(axis=1)
    if not found.any():
        return frame
    rows = ", ".join(f"{row + 1} ({ids.iloc[row][:40]!r})" for row in np.flatnonzero(found)[:5])
    _log.warning("left out %d rows of totals or averages, which are no speakers: row %s", found.sum(), rows)
    return frame[~found].infer_objects()


def speaker_rows(frame: pd.DataFrame) -> pd.DataFrame:
    """The table without its totals. Any other row whose `speaker` is empty is refused."""
    frame = without_totals(frame)
    if "speaker" in frame:
        refuse(frame, (frame["speaker"].isna() | (frame["speaker"] == "")).to_numpy(), "speaker", "an id")
    return frame


def setting_text(value: object) -> str:
    """A setting spelled one way, whatever type a table gave it; empty if it is unknown."""
    if value is None or pd.isna(value):
        return ""
    return f"{value:g}" if isinstance(value, float) else str(value)


def setting_values(frame: pd.DataFrame, name: str) -> list[str]:
    """The known values that the rows have for a setting."""
    return sorted({setting_text(value) for value in frame[name].unique()} - {""}) if name in frame else []


def model_labels(frame: pd.DataFrame) -> str:
    """Such as "model-labelled by a/b", if any row's errors were counted against a recogniser's words; else empty."""
    return "; ".join(value for value in setting_values(frame, "labels") if value.startswith(MODEL_LABELLED))


def is_supervised(value: object) -> bool | None:
    """A `supervised` cell as people and spreadsheets spell it; None if it is empty."""
    text = setting_text(value).lower()
    if text and text not in _TRUTHS:
        raise SheepgoatError(f"supervised is {str(value)[:40]!r}, which is neither True nor False")
    return _TRUTHS.get(text)


def adaptations(frame: pd.DataFrame) -> list[tuple[str, bool | None, np.ndarray]]:
    """(method, supervised, row positions) for each kind of adaptation in the table. Unknown ones are "" and None."""
    spelled = frame.reindex(columns=["method", "supervised"])
    groups: dict[tuple[str, bool | None], list[np.ndarray]] = {}
    for rows in spelled.groupby(["method", "supervised"], dropna=False, sort=False).indices.values():
        method, supervised = spelled.iloc[rows[0]]
        groups.setdefault((setting_text(method), is_supervised(supervised)), []).append(rows)
    return [(*kind, np.sort(np.concatenate(rows))) for kind, rows in groups.items()]
