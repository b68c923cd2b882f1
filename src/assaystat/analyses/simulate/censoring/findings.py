"""What the censoring study found, as notes, tables and charts."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from assaystat.analyses.simulate.censoring.cells import Pair
from assaystat.analyses.simulate.engine import Sums
from assaystat.core.arrays import Floats, ratio
from assaystat.core.result import (
    Axis,
    Chart,
    Columns,
    Mark,
    Note,
    Panel,
    Points,
    Result,
    Rule,
    Segments,
    Table,
)
from assaystat.core.wording import counted, number, percent
from assaystat.models.regression.censoring_study import METHODS, TERMS
from assaystat.numerics.sums import MonteCarlo, mean, within

# Each figure's axis and ideal value. Two standard errors either side cover 95.4%.
_FIGURES = {
    "bias": (Axis("Bias (log2)"), 0.0),
    "coverage": (Axis("Coverage", "percent"), 0.954),
    "se": (Axis("Standard error"), None),
}


class CensoringStudy:
    """The `figures` and the number of `fits` are by pair, method and term."""

    def __init__(self, pairs: Sequence[Pair], found: Sequence[Sums], replicates: int) -> None:
        total = {name: np.array([each[name] for each in found]) for name in found[0]}
        self.pairs, self.replicates, self.fits = pairs, replicates, total["miss"][..., 0]
        keys = {"bias": "miss", "se": "se", "coverage": "covered"}
        self.figures = {name: mean(total[key]) for name, key in keys.items()}
        sides = total["censored"] / (replicates * pairs[0].isolates)
        self.censored = sides.sum(axis=1)
        self.left_share = ratio(sides[:, 0], self.censored)


def result_of(study: CensoringStudy) -> Result:
    tables = (
        Table("summary", "Over all terms and pairs", partial(_summary, study, False), main=True),
        Table("terms", "Each term, over the pairs", partial(_summary, study, True)),
        Table("cells", "Each pair, method and term", partial(_cells, study)),
    )
    methods = (
        f"Each of {study.replicates:,} data sets of {study.pairs[0].isolates:,} log2 MICs was "
        "drawn from a normal linear model in age and hospital size, rounded to the nearest "
        "dilution, and censored by each pair of limits. A fit in which a term had no finite "
        "estimate was left out."
    )
    title = "Simulation: censored regression and its shortcuts"
    return Result(title, tuple(_notes(study)), tables, _charts(study), methods)


def _notes(study: CensoringStudy) -> Iterator[Note]:
    total = study.censored
    yield Note(
        "answer",
        f"With {percent(total.min())} to {percent(total.max())} of results censored, in "
        f"{study.replicates:,} data sets under {counted(len(total), 'pair')} of limits:",
    )
    bias, coverage = np.abs(study.figures["bias"].value), study.figures["coverage"].value
    for index, method in enumerate(METHODS):
        known = np.isfinite(bias[:, index])
        text = "no data set could be fitted"
        if known.any():
            own, covers = bias[:, index][known], coverage[:, index][known]
            text = (
                f"biased by {number(own.mean())} log2 on average and {number(own.max())} at worst; "
                f"2-SE intervals covered {covers.min():.1%} to {covers.max():.1%}"
            )
        yield Note("answer", f"{method.capitalize()}: {text}.")


def _summary(study: CensoringStudy, by_term: bool) -> Columns:
    """The pairs share their data sets, so an average is given the mean of its parts' errors."""
    bias = study.figures["bias"]
    figures = {
        "absolute_bias": MonteCarlo(np.abs(bias.value), bias.error),
        "share_within_0.10": within(bias, 0.1),
        "se": study.figures["se"],
        "coverage": study.figures["coverage"],
    }
    columns: dict[str, Any] = _each_term(1) if by_term else {"method": list(METHODS)}
    known, over = np.isfinite(bias.value), (0,) if by_term else (0, 2)
    parts = known.sum(over, dtype=float)
    for name, figure in figures.items():
        means = (ratio(part.sum(over, where=known), parts).ravel() for part in figure)
        columns |= MonteCarlo(*means).columns(name)
    return columns


def _cells(study: CensoringStudy) -> Columns:
    rows = len(METHODS) * len(TERMS)
    columns: dict[str, Any] = {
        "lowest": np.repeat([pair.low for pair in study.pairs], rows),
        "highest": np.repeat([pair.high for pair in study.pairs], rows),
        "censored": np.repeat(study.censored, rows),
        "left_share": np.repeat(study.left_share, rows),
        **_each_term(len(study.pairs)),
        "fits": study.fits.ravel().astype(int),
    }
    for name, (value, error) in study.figures.items():
        columns |= MonteCarlo(value.ravel(), error.ravel()).columns(name)
    return columns


def _each_term(pairs: int) -> dict[str, list[str]]:
    methods = [method for method in METHODS for _ in TERMS]
    return {"method": methods * pairs, "term": list(TERMS) * len(METHODS) * pairs}


def _charts(study: CensoringStudy) -> tuple[Chart, ...]:
    places = {
        "amount": (study.censored, Axis("Results censored", "percent")),
        "balance": (study.left_share, Axis("Censored on the left", "percent")),
    }
    return tuple(
        Chart(
            f"{name}_{against}",
            f"{y_axis.label} against the {against} of censoring",
            partial(_panels, study.figures[name], y_axis, ideal, *place),
            "A point for each pair of limits, with two Monte Carlo errors.",
        )
        for name, (y_axis, ideal) in _FIGURES.items()
        for against, place in places.items()
    )


def _panels(
    figure: MonteCarlo, y_axis: Axis, ideal: float | None, x: Floats, x_axis: Axis
) -> list[Panel]:
    found = []
    for term in (0, 1):
        marks: list[Mark] = [] if ideal is None else [Rule("y", ideal, colour="muted")]
        for index, method in enumerate(METHODS):
            y, margin = figure.value[:, index, term], 2 * figure.error[:, index, term]
            marks += [
                Segments(x, y - margin, x, y + margin, colour=index),
                Points(x, y, label=method, colour=index),
            ]
        found.append(Panel(x_axis, y_axis, marks, TERMS[term]))
    return found
