import numpy as np
import pytest
from pytest import approx

from assaystat.models.regression.products import RowProducts


@pytest.mark.parametrize("filled", [0.05, 1])
def test_sparse_and_dense_designs_give_the_plain_sums(filled):
    random = np.random.default_rng(0)
    design = random.normal(size=(90, 50)) * (random.random((90, 50)) < filled)
    weights, matrices = random.normal(size=(2, 90)), random.normal(size=(2, 50, 50))
    products = RowProducts(design)
    assert products.weighted(weights) == approx(np.einsum("br,ri,rj->bij", weights, design, design))
    assert products.quadratic(matrices) == approx(
        np.einsum("bij,ri,rj->br", matrices, design, design)
    )
