"""Sums over the products x x' of a design's rows, which are most of the cost of a wide model.

Levels and markers leave a row nearly all zeros, so there only the products of the rest are kept.
"""

from functools import cached_property

import numpy as np
lazy from scipy.sparse import csr_array

from assaystat.core.arrays import Floats

_WIDE = 40  # terms; with fewer, the dense products take less time than importing sparse ones


class RowProducts:
    """`design` is [rows, terms], or [batch, rows, terms] where each member has its own."""

    def __init__(self, design: Floats) -> None:
        self._design, self._width = design, design.shape[-1]

    def weighted(self, weights: Floats) -> Floats:
        """X'WX [batch, terms, terms], for weights [batch, rows]."""
        if self._listed is None:
            return (self._design.mT * weights[:, None]) @ self._design
        return (weights @ self._listed).reshape(-1, self._width, self._width)

    def quadratic(self, matrices: Floats) -> Floats:
        """x'Ax [batch, rows], for matrices [batch, terms, terms]."""
        if self._listed is None:
            return np.vecdot(self._design @ matrices, self._design)
        return (self._listed @ matrices.reshape(len(matrices), -1).T).T

    @cached_property
    def _listed(self) -> csr_array | None:
        """[rows, terms x terms], if that takes no more memory than the design."""
        design, width = self._design, self._width
        if design.ndim > 2 or width < _WIDE:
            return None
        filled = np.count_nonzero(design, axis=1)
        if filled @ filled > design.size:
            return None
        row, term = np.nonzero(design)
        values, partners = design[row, term], filled[row]
        first = np.arange(len(row)).repeat(partners)
        shift = (filled.cumsum() - filled)[row] - (partners.cumsum() - partners)
        second = np.arange(len(first)) + shift[first]
        places = row[first], term[first] * width + term[second]
        return csr_array((values[first] * values[second], places), (len(design), width**2))


def times(vectors: Floats, matrices: Floats) -> Floats:
    """Each vector times its own matrix, or all of them times one."""
    return vectors @ matrices if matrices.ndim == 2 else np.vecmat(vectors, matrices)
