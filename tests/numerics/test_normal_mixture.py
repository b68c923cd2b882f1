import numpy as np
import pytest
from scipy.stats import norm

from assaystat.numerics.normal_mixture import NormalMixture


@pytest.mark.parametrize("level", [0.05, 0.0005])
@pytest.mark.parametrize("unevenness", [0.3, 3])
def test_the_limits_leave_out_their_level_however_lumpy_the_mixture(level, unevenness):
    random = np.random.default_rng(0)
    for _ in range(30):
        weights, means = random.dirichlet(np.full(20, 0.2)), random.normal(size=20)
        sds = np.exp(random.normal(-1.5, unevenness / 2, 20))
        middle, lower, upper = NormalMixture(weights, means, sds**2).limits(level)
        areas = [
            norm.cdf(middle, means, sds),
            norm.cdf(lower, means, sds),
            norm.sf(upper, means, sds),
        ]
        assert np.array(areas) @ weights == pytest.approx([0.5, level / 2, level / 2], rel=2e-3)
