from dataclasses import replace

import numpy as np

from sheepgoat.adaptation.gmm.chains import estimate
from sheepgoat.systems.setting import Adaptation
from tests.adaptation.planted import by_branch
from tests.adaptation.small_models import log_likelihood


def test_more_speech_gets_more_freedom(toy):
    speaker = by_branch(toy.model, np.random.default_rng(0))
    short, middle, long = (estimate("best", toy.speech(speaker, frames)).parameters for frames in (500, 3000, 9000))
    assert short < middle < long


def test_it_needs_no_bank(toy):
    speaker = by_branch(toy.model, np.random.default_rng(0))
    unheard = toy.speech(speaker, 2000, seed=1)
    for frames in (300, 3000):
        adapted = estimate("best", replace(toy.speech(speaker, frames), bank=None))
        assert log_likelihood(unheard, adapted.model) > log_likelihood(unheard, toy.model)


def test_it_fits_unheard_speech_better_than_mllr(wideband):
    def fit(method):
        (transform,) = wideband.transforms(Adaptation(method, supervised=True, adapt_seconds=18))
        unheard = [wideband.reference_targets(index) for index in transform.group.decoded]
        return log_likelihood(replace(transform.parameters.data, pieces=unheard), transform.parameters.adapted.model)

    assert fit("best") > fit("mllr")


def test_speech_that_is_decoded_again_gets_less_freedom(toy, wideband):
    data = toy.speech(by_branch(toy.model, np.random.default_rng(0)), 9000)
    assert estimate("best", replace(data, decoded_again=True)).parameters < estimate("best", data).parameters
    settings = Adaptation("mllr"), Adaptation("mllr", scope="others"), Adaptation("mllr", supervised=True)
    assert [next(wideband.transforms(one)).parameters.data.decoded_again for one in settings] == [True, False, False]
