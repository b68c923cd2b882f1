"""Samples of different lengths on the solver's batch axis."""

from collections.abc import Sequence

import numpy as np

from assaystat.core.arrays import Floats, Integers
from assaystat.models.ecoff.t_mixture.likelihood import Bins, derivatives
from assaystat.models.ecoff.t_mixture.starts import BinnedSample
from assaystat.numerics.chunks import IN_CACHE, chunks
from assaystat.numerics.newton import Derivatives, Optimum, maximise


class PaddedSamples:
    """Side by side, the shorter ones filled up with empty bins."""

    def __init__(self, samples: Sequence[BinnedSample], rates: Floats) -> None:
        shapes = [each.bins.covers.shape[1:] for each in samples]
        self._lengths: Integers = np.array(shapes, dtype=np.intp)
        cells, bins = self._lengths.max(axis=0).tolist()
        self._edges = np.full((len(samples), cells + 1), np.inf)
        self._covers = np.zeros((len(samples), cells, bins))
        self._counts, self._rates = np.zeros((len(samples), bins)), rates
        for at, (each, (cells, bins)) in enumerate(zip(samples, self._lengths, strict=True)):
            self._edges[at, : cells + 1] = each.bins.edges[0]
            self._covers[at, :cells, :bins] = each.bins.covers[0]
            self._counts[at, :bins] = each.counts

    def climb(
        self, starts: Floats, tolerance: float, steps: int = 200, resamples: Floats | None = None
    ) -> Optimum:
        """From `starts` [sample, start, component, 4], whose first two axes become the optimum's.

        `resamples` give each start its own counts. Log-likelihoods compare only within a sample.
        """
        sample_of = np.arange(len(starts)).repeat(starts.shape[1])
        counts = self._counts[sample_of] if resamples is None else resamples
        # The log-likelihood grows with the isolates, and so does the gain that is worth a step.
        units = np.maximum(1, 1e-10 * counts.sum(axis=1) / tolerance)

        def chunk(parameters: Floats, members: Integers) -> Derivatives:
            own = sample_of[members]
            if own[0] == own[-1]:  # what the members share is worked out once
                own = own[:1]
                parameters = parameters[:1] if (parameters == parameters[0]).all() else parameters
            cells, bins = self._lengths[own].max(axis=0)
            intervals = Bins(self._edges[own, : cells + 1], self._covers[own, :cells, :bins])
            return derivatives(intervals, counts[members, :bins], self._rates[own], parameters)

        def objective(parameters: Floats, members: Integers) -> Derivatives:
            parts = chunks(len(members), self._edges.shape[1] * parameters.shape[1], 2 * IN_CACHE)
            found = [chunk(parameters[part], members[part]) for part in parts]
            loglik, gradient, information = map(np.concatenate, zip(*found, strict=True))
            unit = units[members]
            return loglik / unit, gradient / unit[:, None], information / unit[:, None, None]

        return maximise(objective, starts.reshape(len(sample_of), -1), tolerance, steps)
