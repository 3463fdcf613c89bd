"""What is learned for one method at one stage, and the forecasts that it makes. NumPy only."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sheepgoat.models.additive import Additive
from sheepgoat.models.scaling import Scaling, distance
from sheepgoat.storage.stored import LARGEST, Flags, Floats, Indices, require

BASELINE = "baseline"
MIN_SPEECH_SECONDS = 1.0
LEAST_SPEECH_FIT, LEAST_SPEECH_DIRECTION = -1.5, -0.25
GUARDS = (
    "adapt_speech_seconds",
    "transform_parameters",
    "speech_fit",
    "speech_direction",
    "speed_factor",
    "speech_seconds",
)
"""Features that show when there is nothing to adapt with or to judge by. They are never required."""
UNFAMILIAR_WIDENING = 2.0
"""The interval of an unfamiliar row is this many times as wide as the model's or the constant's, whichever is wider."""
TOTALS = (
    *("seconds", "speech_seconds", "recognized_words", "utterance_words"),
    *("expected_errors", "changed_words", "expected_errors_saved", "unknown_words", "unknown_words_change"),
)
"""Features that grow with the length of the recordings."""
AMOUNTS = (*TOTALS, *GUARDS, "adapt_speech_scarcity", "phone_coverage", "step_size")
"""Features that say how much speech there is, not what it is like. No value of theirs makes speech unfamiliar."""
FORECASTS = ("predicted_gain", "gain_low", "gain_high", "predicted_errors_saved", "p_goat")
SCATTER = 0.25
"""A feature's spread is part speaker and part sampling noise, so it grows at about half the noise's rate."""
_LOGIT_OF_95 = 2.944  # a logistic distribution leaves 5% beyond this many scales
_CHUNK = 512  # rows at a time, so that the work stays in the processor's cache


@dataclass(frozen=True)
class Constant:
    """What the training rows say without any feature. `pooled_gain` is that of all their errors together."""

    gain: float
    margin: float
    pooled_gain: float
    p_goat: float

    def __post_init__(self) -> None:
        require(0 <= self.p_goat <= 1 and self.margin >= 0, "an impossible probability or margin")


@dataclass(frozen=True)
class Step:
    """One step of stepwise selection, and the cross-validated RMSE after it."""

    action: str
    feature: str
    rmse: float


@dataclass(frozen=True)
class Forecast:
    """`numbers` is (rows, forecasts), in the order of `FORECASTS`.

    `contributions` is (rows, features): the points that each adds to the gain, and zero where its value is missing.
    `oddest` is (rows,): an `unfamiliar` row's most unusual feature, or -1 if most are missing.
    """

    numbers: Floats
    unfamiliar: Flags
    contributions: np.ndarray
    oddest: Indices


@dataclass(frozen=True, eq=False)
class Forecaster:
    """Models on one set of scaled features.

    `gain` is in points; its departure from the typical is multiplied by `gain_slopes`, the first below and the second
    above. `errors` is the log of first-pass errors, per unit of the feature `size` if there is one.
    The gain's typical miss is exp(`spread`) times its `blur` by `noise_errors`, and `margin` times that is the
    conformal half-width. The log-odds of a goat are `goat` - `goat_slope` * gain / typical miss. Rows further than
    `radius` from the training mean are unfamiliar, and get a wider interval if it `widens`: a file that does not say
    so keeps the intervals that it has always given.
    """

    regressor: str
    classifier: str
    scaling: Scaling
    gain: Additive
    gain_slopes: Floats
    errors: Additive
    size: str | None
    usual_size: float
    spread: Additive
    noise_errors: float
    margin: float
    goat: Additive
    goat_slope: float
    radius: float
    constant: Constant
    selection: tuple[Step, ...]
    widens: bool = False

    def __post_init__(self) -> None:
        models = (self.gain, self.errors, self.spread, self.goat)
        require(all(len(model.coefficients) == len(self.scaling.names) for model in models), "a model has no scaling")
        require(min(self.margin, self.usual_size, self.noise_errors) >= 0, "a negative margin or size")
        require(self.gain_slopes.shape == (2,) and (self.gain_slopes > 0).all(), "not two positive slopes")

    @property
    def inputs(self) -> list[str]:
        """The columns of the matrix that `forecast` takes. The size comes last, even if it is also a feature."""
        return [*self.scaling.names, *([self.size] if self.size else [])]

    @cached_property
    def _qualities(self) -> Flags:
        return qualities(self.scaling.names)

    def forecast(self, values: Floats, suspect: Flags | None = None) -> Forecast:
        """Forecasts for (rows, inputs). A missing value is NaN. `suspect` rows are unfamiliar, whatever they hold."""
        suspect = np.zeros(len(values), bool) if suspect is None else suspect
        parts = (slice(start, start + _CHUNK) for start in range(0, max(len(values), 1), _CHUNK))
        chunks = [self._forecast(values[part], suspect[part]) for part in parts]
        return Forecast(*map(np.concatenate, zip(*chunks, strict=True)))

    def contributions(self, values: Floats) -> Floats:
        """Points of gain that each scaled feature adds to an average speaker's: (rows, features)."""
        return self._parts(self.scaling(values[:, : len(self.scaling.names)]))

    def _parts(self, scaled: Floats) -> Floats:
        parts = self.gain.contributions(scaled)
        return parts * slope_at(parts.sum(axis=1), self.gain_slopes)[:, None]

    def _forecast(self, values: Floats, suspect: Flags) -> tuple[Floats, Flags, np.ndarray, Indices]:
        features, constant = len(self.scaling.names), self.constant
        scores = self.scaling.standardise(values[:, :features])
        scaled = self.scaling.tame(scores)
        amount = sizes(values[:, -1], self.usual_size) if self.size else np.ones(len(values))
        blank = 2 * np.isnan(scores).sum(axis=1) > features
        oddness = np.where(self._qualities, scores, 0.0)
        if self.size:  # the features of little speech scatter more
            oddness *= np.minimum(amount / max(self.usual_size, 1), 1)[:, None] ** SCATTER
        unfamiliar = suspect | blank | self.scaling.strays(oddness) | (distance(oddness) > self.radius)

        parts = self._parts(scaled)
        gain = np.minimum(self.gain.typical + parts.sum(axis=1), 100)
        errors = _exp(self.errors(scaled)) * amount
        spread = _exp(self.spread(scaled)) * blur(errors, self.noise_errors)
        p_goat = 1 / (1 + _exp(self.goat_slope * gain / spread - self.goat(scaled)))
        trivial = unfamiliar | (self.regressor == BASELINE)
        saved = errors * np.where(trivial, constant.pooled_gain, gain) / 100
        gain = np.where(trivial, constant.gain, gain)
        margin = np.where(trivial, constant.margin, self.margin * spread)
        widened = unfamiliar if self.widens else suspect
        margin = np.where(widened, UNFAMILIAR_WIDENING * np.maximum(margin, self.margin * spread), margin)
        implied = 1 / (1 + _exp(_LOGIT_OF_95 * gain / np.maximum(margin, 1e-9)))
        p_goat = np.where(unfamiliar, np.maximum(constant.p_goat, implied * widened), p_goat)
        numbers = np.column_stack([gain, gain - margin, np.minimum(gain + margin, 100), saved, p_goat])

        oddest, strange = np.full(len(values), -1), unfamiliar & ~blank
        if features:
            oddest[strange] = np.fmax(np.abs(oddness[strange]), 0).argmax(axis=1)
        parts[np.isnan(scores)] = 0
        return numbers, unfamiliar, parts.clip(-1e6, 1e6).astype(np.float32), oddest  # half the memory


def slope_at(departures: Floats, slopes: Floats) -> Floats:
    return np.where(departures < 0, slopes[0], slopes[1])


def sizes(values: Floats, usual: float) -> Floats:
    """The amount of speech that errors are counted per: at least one, and `usual` where it is missing."""
    return np.where(np.abs(values) <= LARGEST, values, usual).clip(1)


def qualities(names: Sequence[str]) -> Flags:
    """Which features are not `AMOUNTS`."""
    return np.array([name not in AMOUNTS for name in names], bool)


def blur(errors: Floats, noise_errors: float) -> Floats:
    """How much sampling noise widens a miss. With `noise_errors` first-pass errors, it is half of the squared miss."""
    return np.sqrt(1 + noise_errors / np.maximum(errors, 1))


def unadaptable(guards: Floats) -> tuple[Flags, Flags, Flags]:
    """From (rows, `GUARDS`): rows with almost no speech, with the identity for a transform, and that are not speech."""
    not_speech = (guards[:, 2] < LEAST_SPEECH_FIT) | (guards[:, 3] < LEAST_SPEECH_DIRECTION)
    return np.fmin(guards[:, 0], guards[:, 5]) < MIN_SPEECH_SECONDS, guards[:, 1] == 0, not_speech & ~too_slow(guards)


def too_slow(guards: Floats) -> Flags:
    """From (rows, `GUARDS`): the rows that would be speech if they were played faster."""
    return guards[:, 4] > 1


def _exp(exponent: Floats) -> Floats:
    return np.exp(exponent.clip(-30, 30))
