"""Adapting a CTC model to a speaker. This table imports no PyTorch; `adapt` does.

A method is a module with `adapt(model, speech) -> Adapted`.
"""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from sheepgoat.errors import SheepgoatError

if TYPE_CHECKING:
    from sheepgoat.adaptation.neural.parameters import Adapted
    from sheepgoat.recognition.ctc.beam import BeamSearch
    from sheepgoat.recognition.ctc.model import CtcModel
    from sheepgoat.recognition.ctc.piece import ScoredPiece


class Method(NamedTuple):
    """`supervised`: it learns from words, which may be references. `per_utterance`: it adapts to each one anew."""

    description: str
    supervised: bool = False
    per_utterance: bool = False


METHODS = {
    "suta": Method("Ten steps on each utterance's entropy and class confusion, as published", per_utterance=True),
    "entropy": Method("SUTA's loss for a whole speaker, on the least confident speech"),
    "self-training": Method("CTC on the speaker's confident words or a language model's, under masking", True),
    "lin": Method("One affine map of the encoder's input features, held near the identity", True),
    "best": Method("SUTA's loss and CTC on a language model's words, which are decoded again at each step", True),
}
DEFAULT_METHOD = "entropy"


def check_method(name: str, *, supervised: bool = False) -> Method:
    """The method of this name. Raises a `SheepgoatError` if there is none, or it cannot be `supervised`."""
    if name not in METHODS:
        raise SheepgoatError(f"unknown method {name!r} for a neural recogniser; choose from {', '.join(METHODS)}")
    if supervised and not METHODS[name].supervised:
        others = ", ".join(other for other, method in METHODS.items() if method.supervised)
        raise SheepgoatError(f"the method {name!r} cannot learn from references; choose from {others}")
    return METHODS[name]


def adapt(
    method: str,
    model: CtcModel,
    pieces: Sequence[ScoredPiece],
    *,
    references: Sequence[Sequence[str]] | None = None,
    search: BeamSearch | None = None,
) -> Adapted:
    """Learn one speaker's parameters. The model is not changed, and the order of the pieces does not matter.

    Parameters
    ----------
    method
        One of `METHODS`.
    model
        The unadapted model.
    pieces
        The speaker's speech, from the model's first pass.
    references
        For supervised adaptation, the words of each piece. A piece without any is not learned from.
    search
        The beam search that decodes both passes, if one does.

    Returns
    -------
    Adapted

    Examples
    --------
    >>> pieces = model.first_pass(audio)
    >>> scores = second_pass(model, pieces, adapt("entropy", model, pieces).parameters)
    """
    from sheepgoat.adaptation.neural.speech import Speech
    from sheepgoat.adaptation.neural.teacher import teacher

    check_method(method, supervised=references is not None)
    search = teacher(method, model.vocabulary, pieces, search) if references is None else None
    return import_module(f"{__name__}.{method.replace('-', '_')}").adapt(model, Speech(pieces, references, search))
