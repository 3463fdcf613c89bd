"""The speaker's SUTA loss together with CTC on a language model's words, decoded again at each step.

Where decoding is greedy, an English model of letters still learns the bundled trigram's words. References replace both.
"""

import numpy as np
from torch import Tensor

from sheepgoat.adaptation.neural import entropy
from sheepgoat.adaptation.neural.descent import descend, norms_and_projection
from sheepgoat.adaptation.neural.losses import SpeakerLoss, ctc_loss
from sheepgoat.adaptation.neural.parameters import Adapted
from sheepgoat.adaptation.neural.segments import Segment, cut, least_confident
from sheepgoat.adaptation.neural.settings import settings_for
from sheepgoat.adaptation.neural.speech import Speech
from sheepgoat.recognition.ctc.model import CtcModel

MOST_SECONDS = 55.0
"""Of more speech a random sample is learned from: with more steps on its own words, the model drifts."""
SUPERVISED_SECONDS = 240.0
SUPERVISED_EPOCHS = 3
LEAST_EMITTING = 0.8
"""In heavy noise the search drops words, and the model learns silence. If in the later steps it has under this share
of the first pass's frames that are not blank, `entropy` serves instead."""


def adapt(model: CtcModel, speech: Speech) -> Adapted:
    if speech.references is not None:
        return _from_references(model, speech)
    search, blank, segments = speech.search, model.vocabulary.blank, cut(speech.pieces, model.vocabulary)
    segments = segments[: np.searchsorted(np.cumsum([one.seconds for one in segments]), MOST_SECONDS) + 1]
    settings = settings_for(model, words=search is not None)
    speaker_loss = SpeakerLoss(segments, blank, settings.temperature, settings.entropy_weight)
    emitting: dict[Segment, int] = {}

    def loss(logits: Tensor, segment: Segment) -> Tensor:
        emitting[segment] = int((logits.argmax(dim=1) != blank).sum())
        if search is None:
            return speaker_loss(logits, segment)
        path = search.path(logits.detach().log_softmax(dim=1).cpu().numpy())
        return speaker_loss(logits, segment) + ctc_loss(logits, path, blank)

    adapted = descend(model, segments, norms_and_projection(model, settings), loss, momentum=settings.momentum)
    later = segments[len(segments) // 2 :]
    silenced = sum(emitting[one] for one in later) < LEAST_EMITTING * sum((one.path != blank).sum() for one in later)
    return entropy.adapt(model, speech) if search and silenced else adapted


def _from_references(model: CtcModel, speech: Speech) -> Adapted:
    vocabulary, settings = model.vocabulary, settings_for(model, words=True)
    segments = least_confident(cut(speech.pieces, vocabulary, speech.paths(vocabulary)), SUPERVISED_SECONDS)

    def loss(logits: Tensor, segment: Segment) -> Tensor:
        return ctc_loss(logits, segment.path, vocabulary.blank)

    groups = norms_and_projection(model, settings)
    return descend(model, segments, groups, loss, momentum=settings.momentum, epochs=SUPERVISED_EPOCHS)
