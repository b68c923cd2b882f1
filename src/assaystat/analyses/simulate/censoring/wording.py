"""What is said of the censoring study."""

from collections.abc import Iterator

import numpy as np

from assaystat.analyses.simulate.censoring.cells import CensoringStudy
from assaystat.core.result import Note
from assaystat.core.wording import counted, number, percent
from assaystat.models.regression.censoring_study import METHODS


def notes(study: CensoringStudy) -> Iterator[Note]:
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


def methods(study: CensoringStudy) -> str:
    return (
        f"Each of {study.replicates:,} data sets of {study.pairs[0].isolates:,} log2 MICs was "
        "drawn from a normal linear model in age and hospital size, rounded to the nearest "
        "dilution, and censored by each pair of limits. A fit in which a term had no finite "
        "estimate was left out."
    )
