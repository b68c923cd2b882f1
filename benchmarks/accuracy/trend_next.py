"""How often the range for the next period holds a real year that was withheld."""

from collections.abc import Iterator

import numpy as np
import polars as pl

import assaystat
from benchmarks import years
from benchmarks.measure import rate

HEADER = ("Data", "Withheld", "Share in range", "Wild type in range")
EARLIER = 4  # years from which a year within the data is foretold


def run() -> Iterator[tuple[str, ...]]:
    last, within = [], []
    for file in years.real_files():
        outcomes = []
        for results, ecoff in file.drugs:
            dates = results["year"].unique().sort()
            if len(dates) > 3:
                outcomes.append(_outcome(results, dates[-1], ecoff, file.log2))
            for first, withheld in zip(dates[::EARLIER], dates[EARLIER::EARLIER], strict=False):
                window = results.filter(pl.col("year").is_between(first, withheld))
                within.append(_outcome(window, withheld, ecoff, file.log2))
        last += outcomes
        yield file.name, "The last year", *_held(outcomes)
    yield "**All real files**", "The last year", *_held(last)
    yield "**All real files**", f"Every {EARLIER}th year, from those before", *_held(within)


def _outcome(
    results: pl.DataFrame, withheld: int, ecoff: float, log2: bool
) -> tuple[bool | None, bool | None]:
    """None where no range was given, or the withheld year's panel hides the value."""
    try:
        report = assaystat.trend(results.filter(pl.col("year") < withheld), ecoff=ecoff, log2=log2)
    except assaystat.InputError:
        return None, None
    ranges = {part: ends for part, *ends in report["next_period"]["part", "lower", "upper"].rows()}
    year = years.isolates(results.filter(year=withheld), ecoff, log2)
    wild_type = year.filter(~pl.col("resistant"))

    def holds(part: str, value: float, shown: bool) -> bool | None:
        return ranges[part][0] <= value <= ranges[part][1] if shown and part in ranges else None

    mean = np.exp2(wild_type["log2"].mean() or 0)
    on_panel = len(wild_type) > 0 and wild_type["below"].mean() <= years.MOST_BELOW_PANEL
    return (
        holds("resistant share", 100 * year["resistant"].mean(), not year["undetermined"].any()),
        holds("wild type", mean, on_panel),
    )


def _held(outcomes: list[tuple[bool | None, bool | None]]) -> Iterator[str]:
    for held in zip(*outcomes, strict=True):
        known = sum(each is not None for each in held)
        yield f"{rate(held)} of {known:,}" if known else ""
