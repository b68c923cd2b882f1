"""Simulated sheets for every analysis. A maker's defaults are a usual size, one for each axis."""

import numpy as np
import polars as pl

from benchmarks import mics, outbreaks

type Random = np.random.Generator
type Entries = dict[str, list[str]]
type Job = tuple[pl.DataFrame, Entries]


def _names(prefix: str, codes: np.ndarray) -> pl.Series:
    return f"{prefix} " + pl.Series(codes).cast(str)


def _grouped(table: pl.DataFrame, groups: int, entries: Entries) -> Job:
    """The rows, dealt out to groups if there are several."""
    if groups == 1:
        return table, entries
    sites = _names("site", np.arange(len(table)) * groups // len(table))
    return table.with_columns(site=sites), {**entries, "by": ["site"]}


def trend(random: Random, isolates: int = 2_000, years: int = 10, groups: int = 1) -> Job:
    year = random.integers(2025 - years, 2025, isolates * groups)
    true = mics.surveillance(random, year, 0.2 * (year - 2025) / years)
    lowest = np.where(year < 2025 - years // 2, -5, -7)
    table = pl.DataFrame({"year": year, "mic": mics.reported(true, lowest, 2)})
    return _grouped(table, groups, {"ecoff": ["0.06"]})


def ecoff(random: Random, isolates: int = 500, groups: int = 1) -> Job:
    true = mics.surveillance(random, np.zeros(isolates * groups))
    return _grouped(mics.reported(true, -9, 2).to_frame(), groups, {})


def regress(
    random: Random, isolates: int = 1_000, factors: int = 3, levels: int = 4, groups: int = 1
) -> Job:
    codes = random.integers(levels, size=(factors, isolates * groups))
    columns = {f"factor{at}": _names("level", each) for at, each in enumerate(codes)}
    true = random.normal(0.5 + codes[0] / levels, 1.9)
    table = pl.DataFrame({**columns, "mic": mics.reported(true, -1, 3)})
    return _grouped(table, groups, {"on": list(columns)})


def export(random: Random, isolates: int = 3_000, drugs: int = 10) -> Job:
    return mics.export(random, isolates, drugs), {}


def dose(random: Random, doses: int = 6, replicates: int = 3, groups: int = 1) -> Job:
    series = np.repeat([0, *np.geomspace(1, 32, doses).round(3)], replicates)
    conc = np.tile(series, groups)
    alive = random.binomial(10, 0.95 / (1 + (conc / 8) ** 2.5))
    return _grouped(pl.DataFrame({"conc": conc, "total": 10, "alive": alive}), groups, {})


def ssd(random: Random, species: int = 20, groups: int = 1) -> Job:
    names = _names("Species", np.tile(np.arange(species), groups))
    table = pl.DataFrame({"species": names, "EC10": random.lognormal(2, 1, len(names)).round(3)})
    return _grouped(table, groups, {})


def past_outbreaks(random: Random, records: int = 500) -> Job:
    return outbreaks.simulated(random, records), {}


def line_list(random: Random, people: int = 100, dishes: int = 10) -> Job:
    ate = random.random((dishes, people)) < 0.5
    ill = random.random(people) < np.where(ate[0], 0.7, 0.1)
    meal = np.datetime64("2024-06-01T12:00")
    onset = meal + random.lognormal(np.log(14 * 60), 0.3, people).astype("timedelta64[m]")
    answers = {
        "ill": ill,
        "diarrhea": ill & (random.random(people) < 0.9),
        "fever": ill & (random.random(people) < 0.5),
        **{f"dish {at}": each for at, each in enumerate(ate)},
    }
    columns = {name: np.where(each, "yes", "no") for name, each in answers.items()}
    times = {"meal time": str(meal), "onset": np.where(ill, onset.astype(str), "")}
    return pl.DataFrame({**columns, **times}).with_row_index("id"), {}


MAKERS = frozendict(
    {
        "trend": trend,
        "ecoff": ecoff,
        "regress": regress,
        "screen": export,
        "antibiogram": export,
        "outbreak predict": past_outbreaks,
        "outbreak investigate": line_list,
        "outbreak train": past_outbreaks,
        "dose": dose,
        "ssd": ssd,
    }
)
