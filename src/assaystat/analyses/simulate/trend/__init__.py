"""Power and false alarms of a surveillance plan."""

import math
from collections.abc import Sequence
from typing import Annotated

from assaystat.analyses import options as shared
from assaystat.analyses.definition import PLANNING, Listing, analysis
from assaystat.analyses.simulate.headings import HEADINGS
from assaystat.core.options import Within
lazy from assaystat.analyses.simulate.engine import Engine
lazy from assaystat.analyses.simulate.trend.cells import PlanCell, parse_panels
lazy from assaystat.analyses.simulate.trend.findings import result_of
lazy from assaystat.core.result import Result
lazy from assaystat.models.trend.power import Population
lazy from assaystat.tables.values.mic import parse_cutoff

_MOST_ISOLATES = 10_000_000


@analysis(Listing(PLANNING, 5, {"replicates": ["50"]}), HEADINGS)
def trend(
    *,
    years: Annotated[int, Within(2, 100)] = 10,
    isolates: Annotated[int, Within(1, _MOST_ISOLATES)] = 100,
    drift: Annotated[float, Within(-5, 5)] = 0.04,
    panel: Sequence[str] = ("0.002-8",),
    ecoff: str = "0.06",
    wild_type: Annotated[float, Within(1e-5, 1e5)] = 0.015625,
    sd: Annotated[float, Within(0.05, 10)] = 0.7,
    resistant: Annotated[float, Within(0, 100)] = 10,
    resistant_mic: Annotated[float, Within(1e-5, 1e5)] = 0.5,
    resistant_sd: Annotated[float, Within(0.05, 10)] = 1,
    odds_ratio: Annotated[float, Within(0.01, 100)] = 1,
    tail_drift: Annotated[float, Within(-5, 5)] = 0,
    # The medians of real surveillance data, from the table in docs/simulate.md.
    scatter: Annotated[float, Within(0, 5)] = 0.13,
    share_scatter: Annotated[float, Within(0, 5)] = 0.14,
    replicates: shared.Replicates = 1_000,
    jobs: shared.Jobs = None,
    scheduler: shared.Scheduler = None,
    resume: shared.Resume = None,
    seed: shared.Seed = 0,
) -> Result:
    """Will my surveillance plan find a drift?

    Gives the power and false alarms of the trend analysis, beside the test on the resistant
    share and the mean of log2 MICs, and the sample size for 80% power.

    Args:
        years: The number of years.
        isolates: The isolates tested each year.
        drift: How far the wild type moves each year, in dilutions.
        panel: The range in mg/L, such as "0.06-32"; "6:0.008-8" from year 6 on. May be repeated.
        ecoff: The cut-off in mg/L.
        wild_type: The wild type's median MIC in the first year, in mg/L.
        sd: The wild type's standard deviation, in dilutions.
        resistant: The percentage of isolates that are not wild type in the first year.
        resistant_mic: Their median MIC in mg/L.
        resistant_sd: Their standard deviation, in dilutions.
        odds_ratio: The factor by which their odds change each year.
        tail_drift: How far their MICs move each year, in dilutions.
        scatter: How far the wild type strays from its trend in a year: an sd, in dilutions.
        share_scatter: The same for the resistant share, in log odds.
    """
    start = (math.log2(wild_type), sd, resistant / 100, math.log2(resistant_mic), resistant_sd)
    changing = Population(*start, drift, tail_drift, odds_ratio, scatter, share_scatter)
    planned = PlanCell(
        changing, parse_panels(panel, years), parse_cutoff(ecoff, "ecoff"), isolates, 1
    )
    return result_of(Engine(replicates, seed, jobs, scheduler, resume), planned, _MOST_ISOLATES)
