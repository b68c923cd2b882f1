"""Coverage of a named curve's intervals, when it is the true one, in the threshold publication."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

import numpy as np

import assaystat
from assaystat.analyses.simulate.threshold.designs import PUBLISHED_DESIGNS
from benchmarks import survival

HEADER = ("Curve", "Quantity", "Coverage", "In the worst cell")
RUNS = 200


def run() -> Iterator[tuple[str, ...]]:
    for truth in ("log-logistic", "nec"):
        covered = defaultdict(list)
        for design, slope, control in product(PUBLISHED_DESIGNS, (3, 5, 10), (0.95, 0.9, 0.85)):
            data = survival.tests(truth, design, slope, control, RUNS)
            estimates = assaystat.dose(data, by="test", model=[truth], ec=[10, 50])["estimates"]
            for quantity, value in survival.curve(truth, slope, control).values.items():
                rows = estimates.filter(quantity=quantity)
                if len(rows):
                    # An open upper limit covers; a test with no interval at all does not.
                    inside = (rows["lower"] <= value) & (rows["upper"].fill_null(np.inf) >= value)
                    covered[quantity].append(inside.fill_null(False).mean())
        for quantity, cells in covered.items():
            yield truth, quantity, f"{np.mean(cells):.1%}", f"{min(cells):.1%}"
