"""The features that any recogniser's output gives, for a speaker, each utterance and each word.

A feature that the input cannot give is absent from the result.
"""

from collections.abc import Collection, Mapping, Sequence

from sheepgoat.features import amount, change, channel, confidence, context, energy, f0, rate, word
from sheepgoat.features.declaration import known
from sheepgoat.features.evidence import Heard

_MEASURES = (
    amount.measure,
    confidence.measure,
    rate.measure,
    f0.measure,
    energy.measure,
    channel.measure,
    change.measure,
)

# A feature that shows what the input holds, and how the names start of those that need only more of the same.
_WITNESSES = {
    "confidence_mean": ("confidence_utterance_sigma", "confidence_sigma"),
    "word_rate_mean": ("word_rate_variance", "pause_rate"),
    "confidence_mean_after": ("confidence_", "old_words_conf", "new_words_conf", "sure_", "kept_confidence_"),
    "energy_mean": ("energy_", "f0_", "voiced_", "warp_"),
}


def speaker_features(heard: Sequence[Heard]) -> dict[str, float]:
    """The features of one speaker's utterances, whatever their order."""
    # Floating-point sums depend on the order of their terms.
    ordered = sorted(heard, key=lambda one: one.id)
    return {name: value for measure in _MEASURES for name, value in measure(ordered).items()}


def utterance_features(heard: Sequence[Heard], speaker: Mapping[str, float] | None = None) -> list[dict[str, float]]:
    """A row for each of one speaker's utterances, in the order given. `speaker` is `speaker_features`, if at hand."""
    speaker = speaker_features(heard) if speaker is None else speaker
    rows = [speaker_features([one]) for one in heard]
    return [row | context.measure(row, speaker) | known(one.extra) for one, row in zip(heard, rows, strict=True)]


def word_features(one: Heard) -> list[dict[str, float]]:
    """A row for each word of `one.first`."""
    return word.measure(one)


def within_reach(name: str, present: Collection[str]) -> bool:
    """Whether more speech would have given the feature `name`, from input that gave the features `present`."""
    if name.endswith(("_after", "_change")) and "confidence_mean_after" not in present:
        return False
    return any(name.startswith(starts) and witness in present for witness, starts in _WITNESSES.items())
