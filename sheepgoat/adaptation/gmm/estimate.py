"""What every adaptation method takes and gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from sheepgoat.adaptation.gmm.regression import compose, transform_means
from sheepgoat.adaptation.gmm.statistics import StreamStatistics, accumulate
from sheepgoat.adaptation.gmm.targets import Aligned, speech_frames
from sheepgoat.recognition.sphinx.decoder import Decoder
from sheepgoat.recognition.sphinx.model import AcousticModel, Stream

LEAST_SPEECH_FRAMES = 100
"""With less speech than this, no method changes the model."""


@dataclass(frozen=True, eq=False)
class AdaptationData:
    """One speaker's aligned speech. `bank` is the user's file of reference speakers, less the one `excluded`.

    It is `decoded_again` if its alignments are a first pass's over the very speech that the adapted model is for.
    """

    decoder: Decoder
    pieces: Sequence[Aligned]
    excluded: str | None = None
    bank: Path | None = None
    decoded_again: bool = False
    _latest: dict[AcousticModel, list[StreamStatistics]] = field(default_factory=dict, init=False, repr=False)

    @property
    def speech_frames(self) -> float:
        return speech_frames(self.pieces, self.decoder.model.phones.senone_spoken)

    def statistics(self, model: AcousticModel) -> list[StreamStatistics]:
        """The statistics under `model`; those of the latest model are kept."""
        if model not in self._latest:
            self._latest.clear()
            self._latest[model] = accumulate(model, self.pieces)
        return self._latest[model]

    def by_stream(self, model: AcousticModel) -> list[tuple[Stream, StreamStatistics]]:
        """Each of the model's streams with its statistics."""
        return list(zip(model.streams, self.statistics(model), strict=True))


@dataclass(frozen=True, eq=False)
class Adapted:
    """An adapted model, the number of parameters that were estimated for it, and a note if the method backed off.

    Where one global transform is the whole change, `mean_transforms` has each stream's `[A b]`, and `variance_scales`
    its factors `(dims,)` if the variances changed too.
    """

    model: AcousticModel
    parameters: float = 0
    note: str = ""
    mean_transforms: tuple[np.ndarray, ...] | None = None
    variance_scales: tuple[np.ndarray, ...] | None = None

    def then(self, later: "Adapted") -> "Adapted":
        """This adaptation and a `later` one of its model, as one."""
        note = "; ".join(dict.fromkeys(filter(None, [self.note, later.note])))
        parameters = self.parameters + later.parameters
        if later.model is self.model:
            return replace(self, parameters=parameters, note=note)
        if self.mean_transforms is None or later.mean_transforms is None:
            return Adapted(later.model, parameters, note)
        scales = self.variance_scales or later.variance_scales
        if self.variance_scales and later.variance_scales:
            scales = tuple(map(np.multiply, self.variance_scales, later.variance_scales))
        return Adapted(
            later.model, parameters, note, tuple(map(compose, self.mean_transforms, later.mean_transforms)), scales
        )


def with_mean_transforms(
    model: AcousticModel, transforms: Sequence[np.ndarray], parameters: float, note: str = ""
) -> Adapted:
    """The result of moving all of each stream's means by its `[A b]`."""
    streams = tuple(map(transform_means, model.streams, transforms))
    return Adapted(replace(model, streams=streams), parameters, note, tuple(transforms))


Estimator = Callable[[AdaptationData, AcousticModel], Adapted]
"""Adapts a model, which may be adapted already, so that methods can be chained."""
