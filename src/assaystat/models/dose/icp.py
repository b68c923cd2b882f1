"""The linear-interpolation ICp of each test in a batch."""

from collections.abc import Sequence
from dataclasses import astuple

import numpy as np

from assaystat.core.progress import track
from assaystat.models.dose.assays import Concentrations
from assaystat.models.dose.classical import interpolation
from assaystat.models.dose.rising import by_control
from assaystat.models.dose.series import Series


def inhibition_concentrations(
    series: Series, percents: Sequence[float], seed: int
) -> dict[str, Concentrations]:
    """By name, always with the customary IC25. A test without a control has none."""
    shares = {f"IC{percent:g}": percent / 100 for percent in sorted({*percents, 25})}
    values = np.full((len(shares), 3, len(series)), np.nan)
    modest = by_control(series)
    for test in track(np.flatnonzero(series.has_control).tolist(), "Interpolating"):
        random = np.random.default_rng(seed)
        ceiling = 2 * series.measured_mean[test, 0] if modest[test] else None
        replicates = series.replicates_of(test)
        found = interpolation.icp(*replicates, [*shares.values()], random, ceiling=ceiling)
        values[..., test] = np.transpose(astuple(found))
    return {name: Concentrations(*rows) for name, rows in zip(shares, values, strict=True)}
