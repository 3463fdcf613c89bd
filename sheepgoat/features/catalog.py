"""The declared features. A column that is not declared here never reaches a model."""

from collections.abc import Iterable
from typing import get_args

from sheepgoat.errors import SheepgoatError
from sheepgoat.features import (
    amount,
    change,
    channel,
    confidence,
    context,
    energy,
    f0,
    likeness,
    rate,
    warp,
    word,
    word_scorer,
)
from sheepgoat.features.ctc import frames, language, perturbation, training
from sheepgoat.features.declaration import Feature, Level, Stage
from sheepgoat.features.sphinx import lattice, loop, probe, rescoring, transform

USER_PREFIX = "user_"

_TABLE = {
    "amount": (amount.FEATURES, "the amount of speech"),
    "confidence": (confidence.FEATURES, "word confidence"),
    "rate": (rate.FEATURES, "speaking rate"),
    "f0": (f0.FEATURES, "pitch"),
    "energy": (energy.FEATURES, "loudness"),
    "channel": (channel.FEATURES, "the channel"),
    "change": (change.FEATURES, "what the second pass changed"),
    "likeness": (likeness.FEATURES, "likeness to speech"),
    "warp": (warp.FEATURES, "vocal-tract length"),
    "transform": (transform.FEATURES, "the transform's fit"),
    "lattice": (lattice.FEATURES, "the word lattice"),
    "loop": (loop.FEATURES, "phone recognition"),
    "rescoring": (rescoring.FEATURES, "durations and pauses"),
    "probe": (probe.FEATURES, "a trial of the adapted model"),
    "judge": (word_scorer.FEATURES, "the words that would change"),
    "frames": (frames.FEATURES, "the network's certainty"),
    "spelling": (language.FEATURES, "spelling and word order"),
    "perturbation": (perturbation.FEATURES, "a trial with features masked"),
    "training": (training.FEATURES, "the gradient steps"),
    "context": (context.FEATURES, "the speaker's other speech"),
    "word": (word.FEATURES, "the word itself"),
}
"""Each family's features, and what a decision's reason calls it."""

FAMILIES: dict[str, tuple[Feature, ...]] = {family: features for family, (features, _) in _TABLE.items()}

_DECLARED = {feature.name: (family, feature) for family, features in FAMILIES.items() for feature in features}


def is_feature(name: object) -> bool:
    """Whether a column is a declared feature or one of the user's own."""
    return name in _DECLARED or (isinstance(name, str) and name.startswith(USER_PREFIX))


def usable(columns: Iterable[str], stage: str, level: str = "speaker") -> list[str]:
    """The columns that a model may learn from at `stage`, in the catalog's order and then the user's own, sorted."""
    stages, levels = _up_to(stage, get_args(Stage), "stage"), _up_to(level, get_args(Level), "level")
    present = set(filter(is_feature, columns))
    ordered = [name for name in _DECLARED if name in present] + sorted(present - _DECLARED.keys())
    return [feature.name for feature in map(describe, ordered) if feature.stage in stages and feature.level in levels]


def speaker_level(stage: str = "after") -> list[str]:
    """Every declared feature of a speaker that exists at `stage`."""
    return usable(_DECLARED, stage)


def family_of(name: str) -> str:
    """The family of a feature; `user` for the user's own."""
    return _look_up(name)[0]


def subject_of(name: str) -> str:
    """What a feature is about, in plain words."""
    return _TABLE[_DECLARED[name][0]][1] if name in _DECLARED else "your own data"


def describe(name: str) -> Feature:
    """The declaration of a feature."""
    return _look_up(name)[1]


def _look_up(name: str) -> tuple[str, Feature]:
    if not is_feature(name):
        raise SheepgoatError(f"{name!r} is not a declared feature; start your own columns' names with {USER_PREFIX}")
    return _DECLARED.get(name) or ("user", Feature(name, "before", "", f"Your column {name}"))


def _up_to(choice: str, ordered: tuple[str, ...], what: str) -> tuple[str, ...]:
    if choice not in ordered:
        raise SheepgoatError(f"unknown {what} {choice!r}; choose from {', '.join(ordered)}")
    return ordered[: ordered.index(choice) + 1]
