"""The speaker's SUTA loss together with CTC on a language model's words, decoded again at each step.

Where decoding is greedy, an English model of letters still learns the bundled trigram's words. References replace both.
"""

from torch import Tensor

from sheepgoat.adaptation.neural.descent import descend, norms_and_projection
from sheepgoat.adaptation.neural.losses import SpeakerLoss, ctc_loss
from sheepgoat.adaptation.neural.parameters import Adapted
from sheepgoat.adaptation.neural.segments import Segment, cut, least_confident
from sheepgoat.adaptation.neural.settings import settings_for
from sheepgoat.adaptation.neural.speech import Speech
from sheepgoat.recognition.ctc.model import CtcModel

MOST_SECONDS = 240.0
SUPERVISED_EPOCHS = 3
"""Without references there is one: a second gained nothing."""


def adapt(model: CtcModel, speech: Speech) -> Adapted:
    vocabulary, blank = model.vocabulary, model.vocabulary.blank
    supervised = speech.references is not None
    segments = cut(speech.pieces, vocabulary, speech.paths(vocabulary) if supervised else None)
    search = speech.search
    settings = settings_for(model, words=supervised or search is not None)
    speaker_loss = SpeakerLoss(segments, blank, settings.temperature, settings.entropy_weight)

    def loss(logits: Tensor, segment: Segment) -> Tensor:
        if supervised:
            return ctc_loss(logits, segment.path, blank)
        if search is None:
            return speaker_loss(logits, segment)
        path = search.path(logits.detach().log_softmax(dim=1).cpu().numpy())
        return speaker_loss(logits, segment) + ctc_loss(logits, path, blank)

    chosen, groups = least_confident(segments, MOST_SECONDS), norms_and_projection(model, settings)
    epochs = SUPERVISED_EPOCHS if supervised else 1
    return descend(model, chosen, groups, loss, momentum=settings.momentum, epochs=epochs)
