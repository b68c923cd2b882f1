"""How often the default NOEC lies above the reported EC50, or finds a false effect."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

import assaystat
from assaystat.models.dose.noec.procedure import find

HEADER = ("Design", "NOEC above the EC50", "In the worst cell", "False effects")
RUNS = 200
SLOPES = (1.5, 3, 8)


@dataclass(frozen=True)
class GuidelineTest:
    replicates: int
    spacing: float
    organisms: int = 0  # in a replicate, where they are counted as alive or dead
    control: float = 1
    scatter: float = 0  # the correlation within a vessel, or a response's constant CV

    def simulate(self, slope: float, runs: int, rng: np.random.Generator) -> pl.DataFrame:
        """Five concentrations, with the EC50 between the second and the fourth; flat at slope 0."""
        dose = np.append(0, self.spacing ** np.arange(5.0)).repeat(self.replicates)
        ec50 = self.spacing ** rng.uniform(1, 3, (runs, 1))
        mean = self.control / (1 + (slope > 0) * (dose / ec50) ** slope).ravel()
        rows = {"test": np.arange(runs).repeat(len(dose)), "conc": np.tile(dose, runs)}
        if not self.organisms:
            growth = mean * rng.gamma(self.scatter**-2, self.scatter**2, mean.shape)
            return pl.DataFrame(rows | {"growth": growth})
        if self.scatter:
            size = 1 / self.scatter - 1
            mean = rng.beta(size * mean, size * (1 - mean))
        alive = rng.binomial(self.organisms, mean)
        return pl.DataFrame(rows | {"total": self.organisms, "alive": alive})


DESIGNS = {
    "7 fish (OECD 203)": GuidelineTest(1, 2.2, 7),
    "7 fish, 5% dying anyway": GuidelineTest(1, 2.2, 7, 0.95),
    "4 x 5 daphnids (OECD 202), 5% dying anyway": GuidelineTest(4, 2, 5, 0.95),
    "4 x 10 in effluent, vessels that differ": GuidelineTest(4, 2, 10, 0.92, 0.1),
    "2 x 10 in effluent, vessels that differ": GuidelineTest(2, 2, 10, 0.92, 0.1),
    "3 flasks of algae (OECD 201), CV 15%": GuidelineTest(3, 3.2, scatter=0.15),
    "4 growth replicates, CV 20%": GuidelineTest(4, 2, scatter=0.2),
    "10 mothers (OECD 211), CV 25%": GuidelineTest(10, 2, scatter=0.25),
}


def run() -> Iterator[tuple[str, ...]]:
    rng = np.random.default_rng(0)
    for name, design in DESIGNS.items():
        cells = [_above_ec50(design.simulate(slope, RUNS, rng)) for slope in SLOPES]
        flat = design.simulate(0, 5 * RUNS, rng).partition_by("test")
        false = np.mean([_finds_an_effect(test) for test in flat])
        yield name, f"{np.mean(cells):.1%}", f"{max(cells):.1%}", f"{false:.1%}"


def _above_ec50(data: pl.DataFrame) -> float:
    reported = assaystat.dose(data, by="test", ec=[50])["reported"]
    noec, ec50 = (reported.filter(quantity=quantity) for quantity in ("NOEC", "EC50"))
    above = (noec["estimate"] > ec50["estimate"]) & (noec["relation"] != "<")
    return above.sum() / len(above)


def _finds_an_effect(test: pl.DataFrame) -> bool:
    total = test["total"].to_numpy() if "total" in test else None
    found = find(test["conc"].to_numpy(), test[:, -1].to_numpy(), total)
    return bool(found and found.loec < np.inf)
