"""Coverage of the ratios from `compare`, and how often the curves are called not parallel."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

import assaystat

HEADER = ("Design", "Not parallel", "Answer true", "EC50 ratio true", "EC10 ratio true")
RUNS = 2000
DOSES = np.array([0, 1, 2, 4, 8, 16, 32])
EC50, SLOPE = 8, 2.5  # of the reference


class PotencyDesign(NamedTuple):
    kind: str
    replicates: int = 4
    ratio: float = 2
    slopes: tuple[float, float] = (SLOPE, SLOPE)
    shared_control: bool = False
    dispersion: float = 3  # of counts
    rise: float = 8  # from a control of 10


DESIGNS = {
    "Survival, 4 vessels of 10": PotencyDesign("binomial"),
    "Survival, 1 vessel of 10": PotencyDesign("binomial", 1),
    "Survival, 1 vessel of 10, steep": PotencyDesign("binomial", 1, 1.7, (8, 8)),
    "Survival, overdispersed": PotencyDesign("beta-binomial"),
    "Young, overdispersed": PotencyDesign("count"),
    "Young, much overdispersed": PotencyDesign("count", dispersion=6),
    "Rises by 80%": PotencyDesign("rise"),
    "Rises tenfold": PotencyDesign("rise", rise=90),
    "Weight": PotencyDesign("weight"),
    "Weight, one control": PotencyDesign("weight", shared_control=True),
    "Survival, slopes 2.5 and 5": PotencyDesign("binomial", slopes=(SLOPE, 5)),
    "Survival, one EC50 above the doses": PotencyDesign("binomial", ratio=0.2),
}


def simulated(design: PotencyDesign, runs: int) -> pl.DataFrame:
    random = np.random.default_rng(1)
    run, level, place, _ = np.indices((runs, 2, len(DOSES), design.replicates)).reshape(4, -1)
    dose, ec50 = DOSES[place], EC50 / design.ratio**level
    left = 1 / (1 + (dose / ec50) ** np.array(design.slopes)[level])
    if design.kind == "weight":
        columns = {"weight": random.normal(1 + 9 * left, 0.7)}
    elif design.kind == "count":
        extra = design.dispersion - 1
        columns = {"young": random.poisson(random.gamma(30 * left / extra, extra))}
    elif design.kind == "rise":
        columns = {"enzyme": random.normal(10 + design.rise * (1 - left), 0.7 * design.rise / 8)}
    else:
        chance = 0.95 * left
        if design.kind == "beta-binomial":  # twice the binomial variance
            chance = random.beta(8 * chance, 8 * (1 - chance))
        columns = {"total": 10, "alive": random.binomial(10, chance)}
    data = pl.DataFrame({"run": run, "chemical": np.array(["A", "B"])[level], "conc": dose})
    data = data.with_columns(**columns)
    if design.shared_control:
        named = pl.when(conc=0).then(pl.lit("Control")).otherwise("chemical")
        data = data.filter((dose > 0) | (level == 0)).with_columns(chemical=named)
    return data


def measured(design: PotencyDesign, runs: int = RUNS) -> list[float]:
    """Of the statements made, the share that is true. A bound counts as one."""
    options = {"by": "run", "compare": "chemical", "model": ["log-logistic"], "ec": [10, 50]}
    report = assaystat.dose(simulated(design, runs), variance="auto", **options)
    shares = [(~report["parallel"]["parallel"]).mean()]
    at_ec10 = 9 ** (1 / design.slopes[1] - 1 / design.slopes[0])
    rows = report["potency"].filter(pl.col("relation") != "not estimable")
    # The answer gives the potency if there is one, which stands first, and else the EC50's ratio.
    answered = rows.filter(pl.col("quantity") != "EC10").unique("run", keep="first")
    for own, truth in (
        (answered, design.ratio),
        (rows.filter(quantity="EC50"), design.ratio),
        (rows.filter(quantity="EC10"), design.ratio * at_ec10),
    ):
        shares.append(((own["lower"] <= truth) & (own["upper"].fill_null(np.inf) >= truth)).mean())
    return shares


def run() -> Iterator[tuple[str, ...]]:
    for name, design in DESIGNS.items():
        yield name, *(f"{share:.1%}" for share in measured(design))
