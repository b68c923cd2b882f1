"""The answer of a threshold study."""

from collections.abc import Iterator

import numpy as np

from assaystat.analyses.simulate.threshold.cells import SMOOTH, STAND_IN, STRONG
from assaystat.analyses.simulate.threshold.plans import Truths
from assaystat.analyses.simulate.threshold.tables import ThresholdTables
from assaystat.core.options import named
from assaystat.core.result import Note
from assaystat.core.wording import listed, number, percent

_STRONGLY = f"a weight of at least {percent(STRONG)}"


def notes_of(found: ThresholdTables, replicates: int, truths: Truths) -> Iterator[Note]:
    ranking, quantity = found.ranking(), found.target[1]
    for row in ranking[:5]:
        factor, error = row["within_factor"], row["within_factor_mc_error"]
        reach = (
            f"9 tests in 10 put the {quantity} within a factor of {number(factor, 3)} "
            f"(±{number(error, 1)}) of the truth"
            if np.isfinite(factor + error)
            else f"more than 1 test in 10 gives no usable {quantity}"
        )
        place = f"{row['rank']}. " if len(ranking) > 1 else ""
        yield Note("answer", f"{place}With the design {row['design']}, {reach}.")
    choices = list(found.selection())
    for method in found.thresholds:
        rates = []
        for kind in dict.fromkeys(row["choice"] for row in choices):
            own = [row for row in choices if (row["method"], row["choice"]) == (method, kind)]
            chosen, strong = (percent(np.mean([r[k] for r in own])) for k in ("lowest", "strong"))
            having = "with" if kind == "true" else "without"
            rates.append(f"{chosen} of tests {having} one ({strong} with {_STRONGLY})")
        yield Note("answer", f"The {method} method chose a threshold in {listed(rates)}.")
    if truths.dispersion > 1:
        times = number(truths.dispersion)
        yield Note("info", f"The vessels were given {times} times the variance of chance alone.")
    elif truths.endpoint == "count" and not truths.provenance:
        yield Note(
            "warning",
            "The counts vary by chance alone (Poisson). Real ones often vary more, and then the "
            f"test is less precise than this: give {named('dispersion')} or {named('pilot')}.",
        )
    yield Note(
        "info",
        f'"{STAND_IN}" takes the {SMOOTH} curve\'s EC5 as an estimate of the threshold, to show '
        "whether a threshold method does better than that.",
    )
    size = f"Each of the {len(found.outcomes)} cells has {replicates:,} tests."
    yield Note("info", f"{size} A ± is a Monte Carlo error.")
