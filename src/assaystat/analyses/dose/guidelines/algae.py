"""Growth rate and yield, from cell counts over time."""

from dataclasses import replace

import numpy as np

from assaystat.analyses.dose.guidelines.records import TimedCounts
from assaystat.analyses.dose.guidelines.sheet import DerivedSheet, of_controls, plain_request
from assaystat.analyses.dose.guidelines.table import Guideline
from assaystat.core.errors import InputError
from assaystat.models.dose import growth
from assaystat.tables.columns.dose_layout import DoseRequest
from assaystat.tables.columns.roles import Role, containing

CELLS = Role(
    "response",
    "the cell counts",
    (containing("cells?|counts?|density|biomass|fluorescence|rfu|absorbance|od\\d*|chlorophyll"),),
    never="initial|start|inhibition|rate|yield|log|ln",
)
_GROWTH_DAYS = 3  # within which a control has to reach its increase
_LONGEST_ALGAL_TEST = 10  # days; no test of exponential growth is longer, and none in hours shorter


def derive_growth(guideline: Guideline, records: TimedCounts, request: DoseRequest) -> DerivedSheet:
    rows, days = records.rows, records.days(_LONGEST_ALGAL_TEST)
    if days[0] != 0 or len(days) < 2:
        raise InputError(
            f"Growth needs the cell counts at time 0 and at a later time. Add them to {rows.name}."
        )
    values = [rows.numbers(column) for column in records.counted]
    for at, (column, value) in enumerate(zip(records.counted, values, strict=True)):
        at_an_end = np.isin(
            records.place if records.when else records.place[at], (0, len(days) - 1)
        )
        problem = (
            "has no logarithm, so it gives no growth rate. Write the least that can be counted"
        )
        rows.refuse(at_an_end & (value <= 0), column, problem)
    counts, test = records.over_time(values), rows.take(records.first).group_codes(records.by)[1]
    # All the vessels of a test get the same inoculum, which is often written once.
    counts[:, 0] = np.where(
        np.isnan(counts[:, 0]), growth.means(test, counts[:, 0])[test], counts[:, 0]
    )
    rate = growth.growth_rate(days, counts)
    return DerivedSheet(
        records.with_endpoints({"growth rate": rate, "yield": growth.growth_yield(counts)}, ()),
        replace(plain_request(request), response_is_count=False),
        of_controls(
            records,
            {
                "increase": (growth.means, growth.increase(days, counts, _GROWTH_DAYS)),
                "section variation": (growth.means, 100 * growth.section_variation(days, counts)),
                "rate variation": (lambda *each: 100 * growth.variations(*each), rate),
            },
        ),
        "Each vessel's growth rate (a day) and yield were derived from its counts at 0 and "
        f"{24 * days[-1]:g} hours.",
    )
