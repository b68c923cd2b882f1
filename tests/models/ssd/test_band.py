import numpy as np
import pytest

from assaystat.models.ssd.fit import SensitivityFit


@pytest.mark.parametrize("species", [5, 8, 15, 60])
def test_the_band_is_within_one_percent_of_the_limits_in_the_tables(species):
    values = np.random.default_rng(species).gumbel(size=species)
    edges = np.array([values, np.where(values == values.max(), np.inf, values)])
    batch = SensitivityFit(np.stack([2 * edges, edges], axis=1))
    grid = np.exp(np.linspace(values.min() - 1, values.max() + 1, 24))
    tabled = np.transpose([batch.affected(each)[:, 0, 1] for each in grid])
    alone = SensitivityFit(edges[:, None], best=batch.optima(1))
    assert alone.band(grid) == pytest.approx(tabled, abs=0.01)
