"""Coverage of the default dose-response intervals over the threshold publication's 36 cells."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

import numpy as np

import assaystat
from benchmarks import survival

HEADER = ("Truth", "Method", "Quantity", "Coverage", "In the worst cell")
TESTS = 1000


def run() -> Iterator[tuple[str, ...]]:
    for truth in ("log-logistic", "nec"):
        covered = defaultdict(list)
        for design, slope, control in product(survival.DESIGNS, (3, 5, 10), (0.95, 0.9, 0.85)):
            data = survival.tests(truth, design, slope, control, TESTS)
            models = [truth, "average"]
            estimates = assaystat.dose(data, by="test", model=models, ec=[10, 50])["estimates"]
            for model, (quantity, value) in product(
                models, survival.curve(truth, slope, control).values.items()
            ):
                rows = estimates.filter(model=model, quantity=quantity)
                if len(rows):
                    # An open upper limit covers; a test with no interval at all does not.
                    inside = (rows["lower"] <= value) & (rows["upper"].fill_null(np.inf) >= value)
                    covered[model, quantity].append(inside.fill_null(False).mean())
        for (model, quantity), cells in covered.items():
            yield truth, model, quantity, f"{np.mean(cells):.1%}", f"{min(cells):.1%}"
