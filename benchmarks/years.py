"""Years of MIC results with no trend, or a known one: real years in random order, and simulated.

Every frame has the columns year, mic and count, and those of an export have drug too.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import polars as pl

import assaystat
from benchmarks import measure, mics

WINDOWS = (3, 4, 5, 8, 12)
FEWEST_ISOLATES = 300  # of a drug, over all its years
MOST_BELOW_PANEL = 0.2  # of a wild type whose mean can still be read from its results
ECOFF = 0.125  # of the simulated years, three dilutions above the wild type's median


@dataclass(frozen=True)
class RealFile:
    name: str
    results: pl.DataFrame
    log2: bool = False

    @cached_property
    def drugs(self) -> list[tuple[pl.DataFrame, float]]:
        """Each drug's results, with the cut-off that a screen of all the years gives it."""
        summary = assaystat.screen(self.results, log2=self.log2, jobs=1)["summary"]
        cutoffs = summary.select("drug", "divided_at").drop_nulls().sort("drug").rows()
        return [(self.results.filter(drug=drug).drop("drug"), cutoff) for drug, cutoff in cutoffs]


@cache
def real_files() -> list[RealFile]:
    folder = measure.validation_folder() / "data/mic"

    def read(name: str) -> pl.DataFrame:
        return pl.read_csv(folder / name, infer_schema=False, null_values=["NA", ""])

    def long(wide: pl.DataFrame) -> pl.DataFrame:
        return wide.unpivot(index="year", variable_name="drug", value_name="mic")

    people = read("narms_now_ecoli_ccby.csv")
    drugs = [name.removesuffix(" Rslt") for name in people.columns if name.endswith(" Rslt")]
    joined = {drug: pl.col(f"{drug} Equiv") + pl.col(f"{drug} Rslt") for drug in drugs}
    people = long(people.select(year="Data Year", **joined))

    beef = read("narms_fda_retail_beef_long.csv")
    beef = beef.select(year="Year", drug="Drugcode", mic=pl.col("MIC_SIGN") + pl.col("MIC"))

    chicken = read("narms_chicken_ecoli_log2.csv")
    chicken = long(chicken.select(*chicken.columns[9:], year="Year"))

    dogs = read("cornell_canine_staph_raw.csv")
    dogs = long(dogs.select(*dogs.columns[5:], year="Date.and.Time"))

    pigs = pl.read_csv(measure.EXAMPLES / "salmonella_ceftiofur.csv")
    return [
        RealFile("NARMS, people", _counted(people)),
        RealFile("NARMS, beef", _counted(beef)),
        RealFile("NARMS, chicken", _counted(chicken), log2=True),
        RealFile("Cornell, dogs", _counted(dogs)),
        RealFile("Iowa State, ceftiofur", pigs.with_columns(drug=pl.lit("ceftiofur"))),
    ]


def _counted(results: pl.DataFrame) -> pl.DataFrame:
    return (
        results.drop_nulls()
        .group_by(pl.col("year").str.extract(r"(\d{4})").cast(int), "drug", "mic")
        .len("count")
        .filter(pl.col("count").sum().over("drug") >= FEWEST_ISOLATES)
        .sort("drug", "year", "mic")
    )


def isolates(results: pl.DataFrame, ecoff: float, log2: bool = False) -> pl.DataFrame:
    """A row for each isolate, read without the package, for figures to hold against its own."""
    number = pl.col("mic").str.extract(r"(-?[\d.]+)").cast(float)
    dilution = number if log2 else number.log(2).round()
    below, above = pl.col("mic").str.contains("<"), pl.col("mic").str.contains(">")
    resistant = dilution + above > round(np.log2(ecoff))
    undetermined = pl.when(resistant).then(below).otherwise(above)
    each = results[np.repeat(np.arange(len(results)), results["count"])]
    return each.select(
        "year", log2=dilution, below=below, resistant=resistant, undetermined=undetermined
    )


def in_random_order(random: np.random.Generator, results: pl.DataFrame, years: int) -> pl.DataFrame:
    """Some of the years, each whole, with new dates."""
    drawn = random.choice(results["year"].unique().sort(), years, replace=False)
    dates = dict(zip(drawn.tolist(), range(2010, 2010 + years), strict=True))
    return results.with_columns(pl.col("year").replace_strict(dates, default=None)).drop_nulls()


def simulated(
    random: np.random.Generator, years: int, drift: float = 0, scatter: float = 0, clones: float = 0
) -> pl.DataFrame:
    """100 isolates a year. In a share `clones` of the years, 10 to 40 of them have one MIC.

    Half of the clones are resistant, and the others copy an isolate of their year.
    """
    time = np.arange(years)
    shift = drift * time + random.normal(0, scatter, years)
    year = np.repeat(2010 + time, 100)
    true = mics.surveillance(random, year, np.repeat(shift, 100)).reshape(years, 100)
    for isolates in (true[at] for at in np.flatnonzero(random.random(years) < clones)):
        isolates[: random.integers(10, 41)] = random.choice([isolates[-1], random.normal(-1, 1)])
    results = pl.DataFrame({"year": year, "mic": mics.reported(true.ravel(), -9, 3)})
    return results.group_by("year", "mic", maintain_order=True).len("count")
