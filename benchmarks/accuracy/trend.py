"""The trend analysis under panel changes, small samples, scatter and labs that differ."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import polars as pl

import assaystat
from benchmarks import measure, mics

RUNS = 100
HEADER = (f"Data, {RUNS} runs each", "Figure", "Result")
YEARS = np.repeat(np.arange(2010, 2020), 100)


def run() -> Iterator[tuple[str, ...]]:
    streptomycin = streptomycin_without_trend()
    reports = _reports(streptomycin, ecoff=32)
    yield "Real streptomycin MICs on random years, 2010-13 censored at 32", *_alarms(reports)

    reports = _reports(lambda random: _steady(random, YEARS[::7]), ecoff=0.06)
    yield "No drift, 14 isolates a year", *_alarms(reports)

    for spread in (0.03, 0.25):
        reports = _reports(partial(_uneven_years, spread=spread), ecoff=0.06)
        data = f"No drift, years that scatter by {spread} log2 and {3 * spread:g} in log odds"
        yield data, *_alarms(reports)

    reports = _reports(_from_the_model, ecoff=0.06, model="0/x")
    yield "Model `0/x` with a panel change", "Coverage of the slope", _covered(reports, 0.06)

    for labs in (5, 12):
        simulate = _labs(labs)
        reports = _reports(simulate, ecoff=0.06, cluster="lab")
        yield f"No drift, {labs} unequal labs that differ, with `--cluster`", *_alarms(reports)
        drifts = [report["parts"].row(0, named=True) for report in reports]
        yield (
            "",
            "Coverage of the drift",
            measure.rate([d["lower"] < 0 < d["upper"] for d in drifts]),
        )
        yield "", "False alarms without `--cluster`", _alarms(_reports(simulate, ecoff=0.06))[1]


def streptomycin_without_trend() -> Callable[[np.random.Generator], pl.DataFrame]:
    export = pl.read_csv(
        measure.validation_folder() / "data/mic/narms_now_ecoli_ccby.csv", infer_schema=False
    )
    recent = export.filter(pl.col("Data Year") >= "2014", pl.col("STR Rslt").is_not_null())
    result = (recent["STR Equiv"] + recent["STR Rslt"]).to_numpy().astype(str)
    susceptible = recent["STR Rslt"].cast(float).to_numpy() <= 32

    def simulate(random: np.random.Generator) -> pl.DataFrame:
        year = random.integers(2010, 2020, len(result))
        mic = np.where(susceptible & (year < 2014), "<=32", result)
        return pl.DataFrame({"year": year, "mic": mic})

    return simulate


def _steady(random: np.random.Generator, year: np.ndarray) -> pl.DataFrame:
    true = mics.surveillance(random, year)
    return pl.DataFrame({"year": year, "mic": mics.reported(true, -9, 3)})


def _uneven_years(random: np.random.Generator, spread: float) -> pl.DataFrame:
    year = np.repeat(np.arange(10), 400)
    shift, log_odds = random.normal(0, spread, (2, 10))[:, year] * [[1], [3]]
    resistant = random.logistic(size=len(year)) < log_odds - 2
    true = np.where(resistant, random.normal(-1, 1, len(year)), random.normal(shift - 6, 0.7))
    return pl.DataFrame({"year": 2010 + year, "mic": mics.reported(true, -9, 3)})


def _from_the_model(random: np.random.Generator) -> pl.DataFrame:
    wells = np.arange(-6, 1)
    logits = np.array([1.2, 2.5, 0, -1.2, -0.9, -1.5, -3.8])
    logits = logits + 0.06 * np.outer(YEARS - 2010, np.maximum(wells + 4, 0))
    true = wells[(logits + random.gumbel(size=logits.shape)).argmax(axis=1)]
    lowest = np.where(YEARS < 2014, -4, -7)
    return pl.DataFrame({"year": YEARS, "mic": mics.reported(true, lowest, 3)})


def _labs(labs: int) -> Callable[[np.random.Generator], pl.DataFrame]:
    def simulate(random: np.random.Generator) -> pl.DataFrame:
        size = np.linspace(1, 4, labs)
        lab = random.choice(labs, len(YEARS), p=size / size.sum())
        offset, slope = random.normal(0, 0.3, labs), random.normal(0, 0.05, labs)
        true = mics.surveillance(random, YEARS, offset[lab] + slope[lab] * (YEARS - 2014.5))
        return pl.DataFrame({"year": YEARS, "lab": lab, "mic": mics.reported(true, -9, 3)})

    return simulate


def _reports(simulate: Callable[[np.random.Generator], pl.DataFrame], **options: object) -> list:
    random = np.random.default_rng(1)
    return [assaystat.trend(simulate(random), **options) for _ in range(RUNS)]


def _alarms(reports: list) -> tuple[str, str]:
    return "False alarms at 5%", measure.rate([r["summary"]["p_value"][0] < 0.05 for r in reports])


def _covered(reports: list, truth: float) -> str:
    slopes = [report["estimates"].row(0, named=True) for report in reports]
    return measure.rate([slope["lower"] < truth < slope["upper"] for slope in slopes])
