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

    def __init__(self, samples: Sequence[BinnedSample]) -> None:
        self.lengths = np.array([(len(each.bins.edges), len(each.counts)) for each in samples])
        edges, bins = self.lengths.max(axis=0)
        self.edges = np.full((edges, len(samples)), np.inf)
        self.ends = np.zeros((2, bins, len(samples)), dtype=np.intp)
        self.counts = np.zeros((len(samples), bins))
        for at, (each, (edges, bins)) in enumerate(zip(samples, self.lengths, strict=True)):
            self.edges[:edges, [at]] = each.bins.edges
            self.ends[:, :bins, [at]] = each.bins.low, each.bins.high
            self.counts[at, :bins] = each.counts

    def climb(self, rates: Floats, starts: Floats, tolerance: float, steps: int = 200) -> Optimum:
        """From `starts` [sample, start, component, 4], whose first axes become the optimum's.

        Its log-likelihoods can be compared only within a sample.
        """
        sample_of = np.arange(len(starts)).repeat(starts.shape[1])
        # The log-likelihood grows with the isolates, and so does the gain that is worth a step.
        units = np.maximum(1, 1e-10 * self.counts.sum(axis=1) / tolerance)[sample_of]

        def chunk(parameters: Floats, own: Integers) -> Derivatives:
            edges, bins = self.lengths[own].max(axis=0)
            intervals = Bins(self.edges[:edges, own], *self.ends[:, :bins, own])
            return derivatives(intervals, self.counts[own, :bins], rates[own], parameters)

        def objective(parameters: Floats, members: Integers) -> Derivatives:
            parts = chunks(len(members), len(self.edges) * parameters.shape[1], IN_CACHE)
            found = [chunk(parameters[part], sample_of[members[part]]) for part in parts]
            loglik, gradient, information = map(np.concatenate, zip(*found, strict=True))
            unit = units[members]
            return loglik / unit, gradient / unit[:, None], information / unit[:, None, None]

        return maximise(objective, starts.reshape(len(sample_of), -1), tolerance, steps)
