"""The censoring study: censored regression against three shortcuts."""

from collections.abc import Sequence
from typing import Annotated

lazy import numpy as np

from assaystat.analyses import options as shared
from assaystat.analyses.definition import PLANNING, Listing, analysis
from assaystat.analyses.simulate.headings import HEADINGS
from assaystat.core.errors import InputError
from assaystat.core.options import Within
lazy from assaystat.analyses.simulate.censoring.cells import PAIRS, Pair, parse_pair
lazy from assaystat.analyses.simulate.censoring.findings import CensoringStudy, result_of
lazy from assaystat.analyses.simulate.engine import Engine
lazy from assaystat.core.result import Result

type _Effects = Annotated[Sequence[float], Within(-10, 10)]
type _Shares = Annotated[Sequence[float], Within(1e-6, 1e9)]


@analysis(Listing(PLANNING, 2, {"replicates": ["20"]}), HEADINGS)
def censoring(
    *,
    replicates: shared.Replicates = 200,
    isolates: Annotated[int, Within(20, 1e9)] = 500,
    pair: Sequence[str] = (),
    sd: Annotated[float, Within(0.1, 10)] = 1.9,
    effect: _Effects = (0.8, 0.8, 1.2, 0.7, 0.6, -1.1, -0.1, 1.1),
    age_mix: _Shares = (20, 15, 25, 25, 15),
    bed_mix: _Shares = (25, 35, 25, 15),
    limit_offset: Annotated[float, Within(0, 0.5)] = 0.5,
    jobs: shared.Jobs = None,
    scheduler: shared.Scheduler = None,
    resume: shared.Resume = None,
    seed: shared.Seed = 0,
) -> Result:
    """How wrong are the usual shortcuts for censored MICs?

    Repeats the published comparison of censored regression with excluding censored results,
    ignoring their signs, and adjusting them by one dilution.

    Args:
        isolates: The isolates in each data set.
        pair: The lowest and highest log2 dilution tested, such as "-2,3". May be repeated.
        sd: The errors' standard deviation in log2 mg/L.
        effect: The intercept, four age effects and three bed-size effects. Repeat for all eight.
        age_mix: The shares of ages 19-40, <=18, 41-60, 61-75 and >75. Repeat for all five.
        bed_mix: The shares of 0-400, 401-900, 901-1350 and >1350 beds. Repeat for all four.
        limit_offset: How far above each limit censoring is taken to start. Rounding puts it at 0.5.
    """
    lists = {"effect": (effect, 8), "age_mix": (age_mix, 5), "bed_mix": (bed_mix, 4)}
    for name, (values, size) in lists.items():
        if len(values) != size:
            raise InputError(f"Give {size} numbers, not {len(values)}.", name)
    mix = np.outer(age_mix, bed_mix).ravel()
    settings = (isolates, tuple(effect), sd, tuple((mix / mix.sum()).tolist()), limit_offset)
    pairs = [Pair(low, high, *settings) for low, high in list(map(parse_pair, pair)) or PAIRS]
    found = Engine(replicates, seed, jobs, scheduler, resume).run(pairs)
    return result_of(CensoringStudy(pairs, found, replicates))
