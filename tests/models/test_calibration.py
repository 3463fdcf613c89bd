import numpy as np

from sheepgoat.models.calibration import LEAST_SLOPE, hinge

DEPARTURES, NOISE = np.random.default_rng(0).normal(size=(2, 5000))
BENT = 3 + np.where(DEPARTURES < 0, 0.4, 1.5) * DEPARTURES


def test_a_hinge_finds_both_slopes_and_the_level():
    level, slopes = hinge(DEPARTURES, BENT + NOISE, np.ones(5000))
    np.testing.assert_allclose([level, *slopes], [3, 0.4, 1.5], atol=0.06)


def test_few_noisy_rows_leave_the_slopes_near_one():
    _, slopes = hinge(DEPARTURES[:20], (BENT + 10 * NOISE)[:20], np.ones(20))
    np.testing.assert_allclose(slopes, 1, atol=0.1)


def test_a_hinge_never_reverses_the_order():
    assert hinge(DEPARTURES, np.abs(DEPARTURES), np.ones(5000))[1][0] == LEAST_SLOPE
