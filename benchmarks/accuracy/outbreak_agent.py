"""How often `outbreak predict` lists the true agent, in published and simulated outbreaks."""

from collections.abc import Iterator

import numpy as np
import polars as pl

import assaystat
from assaystat.core.wording import counted
from assaystat.models.outbreak.agent_model import SYMPTOMS
from benchmarks.measure import validation_folder
from benchmarks.outbreaks import simulated

HEADER = (
    "Outbreaks",
    "Number",
    "True agent listed",
    "Agents listed",
    "First by the formula",
    "No ranking",
)
RUNS = 5290
_CODES = {
    "Cam": "Campylobacter",
    "Noro": "Norovirus",
    "Vp": "Vibrio parahaemolyticus",
    "Sal": "Salmonella",
    "Sa": "Staphylococcus aureus",
    "Cp": "Clostridium perfringens",
    "DEC": "Diarrheagenic Escherichia coli",
    "Ah": "Aeromonas hydrophila",
    "Bc": "Bacillus cereus",
}


def run() -> Iterator[tuple[str, ...]]:
    published = pl.read_csv(validation_folder() / "data/outbreak/published_profiles.csv")
    known = published.filter(pl.col("agent").is_in(list(_CODES)))
    yield _row("Published", known.with_columns(pl.col("agent").replace(_CODES)))
    random = np.random.default_rng(1)
    outbreaks = simulated(random, RUNS).with_row_index("outbreak")
    yield _row("Simulated from Table 1", outbreaks)
    yield _row("The same, fever not recorded", outbreaks.with_columns(fever=None))
    for patients in (5, 3, 1):
        yield _row(
            f"The same, from {counted(patients, 'patient')}", few(random, outbreaks, patients)
        )


def few(random: np.random.Generator, outbreaks: pl.DataFrame, patients: int) -> pl.DataFrame:
    """Each patient's time is log-normal about the outbreak's mean, with a log sd of 0.4."""
    times = random.lognormal(-0.08, 0.4, (len(outbreaks), patients)).mean(axis=1)
    counts = {name: random.binomial(patients, outbreaks[name] / 100) for name in SYMPTOMS}
    return outbreaks.with_columns(
        pl.col("incubation_hours") * times,
        *(pl.Series(name, [f"{n}/{patients}" for n in own]) for name, own in counts.items()),
    )


def _row(name: str, outbreaks: pl.DataFrame) -> tuple[str, ...]:
    summary = assaystat.outbreak.predict(outbreaks.drop("agent"))["summary"]
    lists = [each.split("; ") if each else [] for each in summary["pursue"]]
    held = np.mean([true in each for true, each in zip(outbreaks["agent"], lists, strict=True)])
    first = summary["agent"].eq_missing(outbreaks["agent"]).mean()
    withheld = summary["agent"].is_null().mean()
    length = np.mean([len(each) for each in lists if each])
    return (
        name,
        f"{len(lists):,}",
        f"{held:.1%}",
        f"{length:.2f}",
        f"{first:.1%}",
        f"{withheld:.1%}",
    )
