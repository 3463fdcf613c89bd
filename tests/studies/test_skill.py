import numpy as np
import pandas as pd
import pytest

from studies.gate.skill import cell_scores, median_cell


def test_each_cell_is_scored_alone_and_a_large_cell_does_not_move_the_median():
    """Predictions remove a known share of each cell's error. The last cell is large and has no goat."""
    cells = []
    for cell, (share, people, mean) in enumerate([(0.1, 20, 1), (0.2, 20, 2), (0.9, 200, 30)]):
        gain = mean + np.resize([-4.0, 4.0], people)
        predicted = mean + share * (gain - mean)
        truth = {"cell": cell, "person": range(people), "gain": gain, "saved": gain, "goat": gain < 0}
        forecast = {"predicted_gain": predicted, "predicted_errors_saved": predicted, "p_goat": 1 / (1 + predicted)}
        cells.append(pd.DataFrame(truth | forecast).assign(cell_gain=mean, regressed=True))
    scores = cell_scores(pd.concat(cells, ignore_index=True))
    assert scores["RMSE cut"][:, 0] == pytest.approx([10, 20, 90])
    assert scores["Kept"][:, 0] == pytest.approx([100 * 5 / 2, 100 * 6 / 4, 100 * 34 / 60])
    assert median_cell(scores["RMSE cut"]) == pytest.approx((20, 20, 20))
    assert median_cell(scores["Goat AUC"])[0] == 1
