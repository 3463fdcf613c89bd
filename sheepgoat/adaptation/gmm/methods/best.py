"""The strongest chain for the amount of speech, among those that stock PocketSphinx can load."""

from functools import partial

from sheepgoat.adaptation.gmm.bank import has_bank
from sheepgoat.adaptation.gmm.estimate import AdaptationData, Adapted, Estimator
from sheepgoat.adaptation.gmm.methods import eigenvoice, map_weights, mllr, smaplr, vtln, wpc_mllr
from sheepgoat.recognition.sphinx.model import AcousticModel

SHORT_FRAMES = 800
LONG_FRAMES = 6000
FIRM = smaplr.Prior(shift_frames=1000, matrix_frames=5000, root_shift_frames=100, root_matrix_frames=500)


def estimate(data: AdaptationData, model: AcousticModel) -> Adapted:
    voices: list[Estimator] = [eigenvoice.estimate] if has_bank(data) else []
    if data.decoded_again:
        # Anything freer fits the first pass's errors, and the second pass then repeats them.
        weights = [map_weights.estimate] if data.speech_frames >= LONG_FRAMES else []
        chain = [vtln.estimate, *voices, mllr.estimate, *weights]
    elif data.speech_frames < SHORT_FRAMES:
        chain = voices or [wpc_mllr.estimate]
    else:
        by_phone = partial(smaplr.estimate, prior=FIRM if data.speech_frames < LONG_FRAMES else smaplr.PRIOR)
        chain = [vtln.estimate, *voices, by_phone, map_weights.estimate]
    adapted = Adapted(model)
    for step in chain:
        adapted = adapted.then(step(data, adapted.model))
    return adapted
