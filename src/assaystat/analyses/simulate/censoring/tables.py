"""The censoring study's tables."""

from functools import partial
from typing import Any

import numpy as np

from assaystat.analyses.simulate.censoring.cells import CensoringStudy
from assaystat.core.arrays import ratio
from assaystat.core.result import Columns, Table
from assaystat.models.regression.censoring_study import METHODS, TERMS
from assaystat.numerics.sums import MonteCarlo, within


def tables_of(study: CensoringStudy) -> tuple[Table, ...]:
    return (
        Table("summary", "Over all terms and pairs", partial(_summary, study, False), main=True),
        Table("terms", "Each term, over the pairs", partial(_summary, study, True)),
        Table("cells", "Each pair, method and term", partial(_cells, study)),
    )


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
