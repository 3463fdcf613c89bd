"""Adapted parameters: which of a model's are tuned, and putting them in place."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from sheepgoat.errors import SheepgoatError
from sheepgoat.recognition.ctc.model import CtcModel
from sheepgoat.recognition.ctc.piece import ScoredPiece

_PROJECTIONS = ("feature_projection.projection", "feature_projection", "subsampling.linear", "subsampler.dense_1")


@dataclass(frozen=True, eq=False)
class Adapted:
    """What a method learned.

    `parameters` is a subset of the Transformers state dict, on the CPU; it is empty where there was nothing to learn
    from. `loss_fall` is the training loss at the start less that at the end, `step_size` the Euclidean distance that
    the parameters moved, and `trained_seconds` the audio that gradients were taken over, repeats included.
    """

    parameters: dict[str, Tensor]
    loss_fall: float = 0.0
    step_size: float = 0.0
    trained_seconds: float = 0.0

    @property
    def parameter_count(self) -> int:
        return sum(value.numel() for value in self.parameters.values())

    def arrays(self) -> dict[str, np.ndarray]:
        """For a cache."""
        figures = np.array([self.loss_fall, self.step_size, self.trained_seconds])
        return {name: value.numpy() for name, value in self.parameters.items()} | {"figures": figures}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Adapted":
        parameters = {name: torch.from_numpy(values) for name, values in arrays.items() if name != "figures"}
        return cls(parameters, *arrays["figures"].tolist())

    @classmethod
    def of(cls, model: CtcModel, tuned: Mapping[str, Tensor], loss_fall: float, trained_seconds: float) -> "Adapted":
        """The record of `tuned` parameters, measured against the model's own."""
        values = {name: value.detach() for name, value in tuned.items()}
        squares = (float((value - model.network.get_parameter(name)).square().sum()) for name, value in values.items())
        step_size = math.sqrt(sum(squares))
        return cls(
            {name: value.cpu().contiguous() for name, value in values.items()}, loss_fall, step_size, trained_seconds
        )


def layer_norms(model: CtcModel) -> list[str]:
    """The names of the scale and shift of each layer normalisation after the front end."""
    norms = [(name, module) for name, module in model.network.named_modules() if isinstance(module, nn.LayerNorm)]
    names = [name for prefix, module in norms for name, _ in module.named_parameters(prefix)]
    return [name for name in names if not model.is_front_end(name)]


def projection(model: CtcModel) -> list[str]:
    """The names of the weight and bias that take the front end's features into the encoder, if it has them."""
    for name, module in model.network.named_modules():
        if isinstance(module, nn.Linear) and name.endswith(_PROJECTIONS):
            return [f"{name}.weight", f"{name}.bias"]
    return []


def convolutions(model: CtcModel) -> list[str]:
    """The names of the parameters before the projection."""
    names = [name for name, _ in model.network.named_parameters()]
    return [name for name in names if model.is_front_end(name) or ".subsampling.layers." in name]


def copies(model: CtcModel, names: Sequence[str]) -> dict[str, Tensor]:
    """Copies of the model's parameters to take gradients of."""
    return {name: model.network.get_parameter(name).detach().clone().requires_grad_() for name in names}


@contextmanager
def applied(model: CtcModel, parameters: Mapping[str, Tensor]) -> Iterator[None]:
    """Use `parameters` inside the block. The model's own tensors are set aside, never written to.

    Parameters
    ----------
    model
        The unadapted model.
    parameters
        Tensors by their names in its state dict.
    """
    own = dict(model.network.named_parameters())
    for name, value in parameters.items():
        if name not in own or own[name].shape != value.shape:
            raise SheepgoatError(f"the adapted parameter {name} does not fit {model.checkpoint.name}")
    kept = {name: own[name].data for name in parameters}
    try:
        for name, value in parameters.items():
            own[name].data = value.detach().to(kept[name])
        yield
    finally:
        for name, value in kept.items():
            own[name].data = value


def second_pass(model: CtcModel, pieces: Sequence[ScoredPiece], parameters: Mapping[str, Tensor]) -> list[np.ndarray]:
    """Score pieces with adapted parameters. The front end runs again only if they change it.

    Parameters
    ----------
    model
        The unadapted model.
    pieces
        From its first pass.
    parameters
        Tensors by their names in its state dict.

    Returns
    -------
    list of ndarray
        Log probabilities `(frames, tokens)`.
    """
    if not parameters:
        return [piece.scores for piece in pieces]
    again = any(map(model.is_front_end, parameters))
    with applied(model, parameters):
        return model.scores([model.features(piece.samples) if again else piece.features for piece in pieces])
