import numpy as np
import pytest

from sheepgoat.recognition.lookahead import phone_loop, search_costs, search_steps, step_transitions


@pytest.fixture(scope="module")
def heard(recognizer, passes):
    costs = recognizer.scorer(passes.speech[0].unwarped)
    return recognizer.model, costs, phone_loop(recognizer.model, costs)


@pytest.mark.parametrize("stride", [1, 2, 3])
def test_steps_cover_every_frame_and_meet_wherever_the_loops_phones_do(heard, stride):
    model, _, detours = heard
    bounds = search_steps(model, detours, stride)
    lengths = np.diff(bounds)
    assert (bounds[0], bounds[-1]) == (0, len(detours))
    assert 1 <= lengths.min() <= lengths.max() < 2 * stride
    assert lengths.mean() == pytest.approx(stride, rel=0.15)
    assert set(np.flatnonzero(np.diff(detours.argmin(axis=1) // 3)) + 1) <= set(bounds)


def test_a_step_costs_what_its_frames_do(heard):
    model, costs, detours = heard
    bounds = search_steps(model, detours, 2)
    out = np.empty((len(bounds) - 1, len(costs)), np.int16)
    search_costs(model, costs, detours, 2**30, bounds, out)
    np.testing.assert_array_equal(out, np.add.reduceat((costs - costs.min(axis=0)).T.astype(int), bounds[:-1]))


def test_only_long_steps_may_skip_a_state(heard):
    model = heard[0]
    np.testing.assert_allclose(step_transitions(model, 1).sum(axis=2), 1, rtol=1e-5)
    assert not step_transitions(model, 1)[:, 0, 2].any()
    assert step_transitions(model, 2)[:, 0, 2].all()
