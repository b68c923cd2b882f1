"""How often the trend analysis finds a drift of the wild type."""

from collections.abc import Iterator

import numpy as np

import assaystat
from benchmarks import years
from benchmarks.measure import rate

HEADER = (
    "Years", "Drift a year", "Scatter", "Runs", "Power", "Target", "Drift covered",
    "Called a step", "Cochran-Armitage",
)  # fmt: skip
RUNS = 400
DESIGNS = ((10, 0.04, 0, 0.88), (10, 0.08, 0.15, 0.85), (5, 0.15, 0.1, 0.7), (3, 0.5, 0.1, 0.85))


def run() -> Iterator[tuple[str, ...]]:
    for *design, target in DESIGNS:
        random, outcomes = np.random.default_rng(1), []
        for _ in range(RUNS):
            report = assaystat.trend(years.simulated(random, *design), ecoff=years.ECOFF)
            lower, upper = report["parts"].filter(part="wild type")["lower", "upper"].row(0)
            armitage = report["share_tests"].filter(test="Cochran-Armitage")["p_value"][0]
            found = report["summary"]["p_value"][0] < 0.05
            stepped = "step" in report["events"]["kind"]
            outcomes.append((found, lower < design[1] < upper, stepped, armitage < 0.05))
        found, *others = zip(*outcomes, strict=True)
        verdict = f"{target:.0%}: {'met' if np.mean(found) >= target else 'missed'}"
        yield *map(str, design), f"{RUNS:,}", rate(found), verdict, *map(rate, others)
