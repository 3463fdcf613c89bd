import numpy as np

from sheepgoat.models import learners
from sheepgoat.models.additive import Additive
from sheepgoat.models.choice import choose_classifier, choose_regressor
from sheepgoat.models.folds import person_folds
from sheepgoat.models.forecaster import BASELINE

ROWS = 200
PEOPLE, EVERY = np.arange(ROWS), np.ones(ROWS, bool)
SPLITS = person_folds(PEOPLE, 0)
FEATURE, NOISE, OTHER = np.random.default_rng(0).normal(size=(3, ROWS))


def sample(feature, target):
    return learners.Sample(feature[:, None], target.astype(float), np.ones(ROWS), PEOPLE)


def chosen(**slopes):
    candidates = {name: lambda _, slope=slope: Additive(0.0, np.array([slope])) for name, slope in slopes.items()}
    return choose_regressor(sample(FEATURE, FEATURE + NOISE), SPLITS, EVERY, candidates).name


def test_a_close_contest_goes_to_the_average_and_a_clear_one_to_the_winner():
    best = FEATURE @ (FEATURE + NOISE) / (FEATURE @ FEATURE)
    assert chosen(one=best, other=best - 0.1) == "one+other"
    assert chosen(one=best, other=0.0) == "one"


def test_a_weak_hint_serves_only_if_it_points_the_right_way():
    goats = sample(OTHER, 0.2 * FEATURE + NOISE > 1)
    assert choose_classifier(goats, SPLITS).name == BASELINE
    assert choose_classifier(goats, SPLITS, FEATURE).name == "regression"
    assert choose_classifier(goats, SPLITS, -FEATURE).name == BASELINE


def test_a_classifier_must_clearly_beat_the_hint():
    goats = sample(FEATURE, FEATURE + 0.5 * NOISE > 0.5)
    assert choose_classifier(goats, SPLITS, FEATURE + 0.2 * OTHER).name == "regression"
    assert choose_classifier(goats, SPLITS, FEATURE + 3 * OTHER).name != "regression"
