"""A speaker's rows in a run: errors before and after, their noise, and the features beside them."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from sheepgoat.corpus.records import TimedWord
from sheepgoat.corpus.transcripts.ctm import ALT_BEGIN
from sheepgoat.features.catalog import is_feature
from sheepgoat.features.evidence import Heard
from sheepgoat.features.moments import ratio
from sheepgoat.features.speaker import speaker_features, utterance_features, word_features
from sheepgoat.predictor.runs import Part, Row
from sheepgoat.scoring.align import Alignment, score_text
from sheepgoat.scoring.passes import side_by_side


def label_speaker(
    key: Mapping[str, Any],
    heard: Sequence[Heard],
    references: Mapping[str, str],
    *,
    scored: Collection[str] | None = None,
    extra: Mapping[str, Any],
    features: Mapping[str, float] | None = None,
    merged: Mapping[str, list[TimedWord]] | None = None,
) -> Part:
    """All rows for one row `key`.

    The speaker's features come from all of `heard`, unless they are given as `features`. Errors are counted on the
    utterances that have a reference and a second pass and, where `scored` is given, are in it; with no such utterance
    the labels are empty. `extra` holds the row's setting columns, `note`, and further features. `merged` has
    the merge of both passes, by utterance.
    """
    heard = sorted(heard, key=lambda one: one.id)
    counted = references.keys() if scored is None else references.keys() & set(scored)
    features = speaker_features(heard) if features is None else features
    utterances, words = [], []
    for one, own in zip(heard, utterance_features(heard, features), strict=True):
        if one.id not in counted or one.after is None:
            continue
        first, before, text_before = _scored(references[one.id], one.before, one.first)
        second, after, text_after = _scored(references[one.id], one.after, one.second)
        place = {**key, "utterance": one.id}
        counts = {"seconds": one.seconds, "words": before.words, "errors_before": before.errors}
        texts = {"reference": references[one.id], "before": text_before, "after": text_after}
        counts["errors_after"] = after.errors
        if merged is not None:
            counts["errors_merged"] = score_text(references[one.id], [word.word for word in merged[one.id]]).errors
        utterances.append(place | counts | texts | own)
        outcomes = _outcomes(first, second, len(one.first))
        words += [
            place | {"word": word.word, "correct_before": int(was), "correct_after": int(now)} | row
            for word, (was, now), row in zip(one.first, outcomes, word_features(one), strict=True)
        ]
    labels, noise = _labels(utterances)
    if merged is not None:
        totals, spread = _labels([row | {"errors_after": row["errors_merged"]} for row in utterances])
        noise |= {"errors_merged": totals["errors_after"], "merged_gain_se": spread["gain_se"]}
    settings = {name: value for name, value in extra.items() if name != "note" and not is_feature(name)}
    row = {**key, **labels, **settings, **noise, "note": "", **features, **extra}
    name = _transcript_name(key)
    transcripts = {
        f"{name}.before": {one.id: one.before for one in heard},
        f"{name}.after": {one.id: one.after for one in heard if one.after is not None},
    }
    return Part([row], utterances, words, transcripts=transcripts)


def _labels(utterances: Sequence[Row]) -> tuple[Row, Row]:
    """The speaker's totals, and the standard errors that come from having heard only these utterances."""
    words, before, after = (
        np.array([row[name] for row in utterances], dtype=int) for name in ("words", "errors_before", "errors_after")
    )
    saved = before - after
    counts = {"words": int(words.sum()), "errors_before": int(before.sum()), "errors_after": int(after.sum())}
    rates = {
        "wer_before": ratio(100 * counts["errors_before"], counts["words"]),
        "wer_after": ratio(100 * counts["errors_after"], counts["words"]),
        "gain": ratio(100 * int(saved.sum()), counts["errors_before"]),
    }
    noise = {
        "gain_se": ratio(100 * _total_se(saved, before), counts["errors_before"]),
        "saved_se": _total_se(saved, np.maximum(words, 1)),
    }
    return (counts if utterances else dict.fromkeys(counts, math.nan)) | rates, noise


def _total_se(values: np.ndarray, sizes: np.ndarray) -> float:
    """The ratio estimator's standard error of `values.sum()`, where values are expected to grow with `sizes`."""
    if len(values) < 2 or not sizes.any():
        return math.nan
    residuals = values - sizes * (values.sum() / sizes.sum())
    return math.sqrt(np.square(residuals).sum() * len(values) / (len(values) - 1))


def _scored(reference: str, recognised: list[TimedWord], spoken: list[TimedWord]) -> tuple[Alignment, Alignment, str]:
    """One pass: the alignment of its `spoken` words, the alignment whose errors count, and the latter's text.

    `spoken` holds the first of any alternatives that were `recognised`; errors are counted on the best ones.
    """
    words, given = [word.word for word in spoken], [word.word for word in recognised]
    alignment = score_text(reference, words)
    if ALT_BEGIN not in given:
        return alignment, alignment, " ".join(words)
    best = score_text(reference, given)
    return alignment, best, " ".join(best.hypothesis)


def _outcomes(before: Alignment, after: Alignment, count: int) -> list[tuple[bool, bool]]:
    """For each of the first pass's `count` words: whether it is right, and whether its place is right afterwards.

    An inserted word's place is right if the second pass has nothing there. A written form such as `$ 12` is right if
    all of its spoken words are.
    """
    found: dict[int, tuple[bool, bool]] = {}
    origins = iter(before.origins)
    for old, new in side_by_side(before, after):
        if old[1] is not None:
            origin = next(origins)
            was, now = found.get(origin, (True, True))
            found[origin] = (was and old[0] == old[1], now and new[0] == new[1])
    outcomes: list[tuple[bool, bool]] = []
    for index in range(count):
        outcomes.append(found.get(index) or outcomes[-1])
    return outcomes


def _transcript_name(key: Mapping[str, Any]) -> str:
    parts = [str(key[name]) for name in ("corpus", "condition", "method")]
    seconds = key.get("adapt_seconds")
    if seconds is not None and seconds != "" and not math.isnan(seconds):
        parts.append(f"{seconds:g}s")
    if key.get("supervised"):
        parts.append("supervised")
    return ".".join(parts)
