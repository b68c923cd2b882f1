"""The censoring study: censored regression against three shortcuts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, ClassVar

import numpy as np
from scipy.special import ndtr

from assaystat.analyses.definition import PLANNING, Listing, analysis, check_range
from assaystat.analyses.options import Jobs, Replicates, Resume, Scheduler, Seed
from assaystat.analyses.simulate import sums
from assaystat.analyses.simulate.engine import Engine, Sums
from assaystat.core.arrays import Floats, ratio
from assaystat.core.errors import InputError
from assaystat.core.options import Within
from assaystat.core.result import (
    Axis,
    Chart,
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
from assaystat.models.distributions import NORMAL
from assaystat.models.regression.censored import Censored
from assaystat.models.regression.shortcuts import SHORTCUTS, shortcuts
from assaystat.numerics.inference import standard_errors

METHODS = ("censored regression", *SHORTCUTS)
TERMS = (
    "intercept",
    *(f"age={band}" for band in ("<=18", "41-60", "61-75", ">75")),
    *(f"beds={band}" for band in ("401-900", "901-1350", ">1350")),
)
PAIRS = (
    (-5, 2),
    *((low, high) for low in (-4, -3, -2) for high in range(5)),
    *((-1, high) for high in range(1, 5)),
    *((0, high) for high in range(2, 5)),
    *((1, 3), (2, 3), (2, 4)),
)
_CLOSE = 0.1
_WELLS = np.arange(-15, 16)
# Five age bands by four hospital sizes, each with its reference first.
_DESIGN = np.hstack(
    [np.ones((20, 1)), np.repeat(np.eye(5)[:, 1:], 4, 0), np.tile(np.eye(4)[:, 1:], (5, 1))]
)


@dataclass(frozen=True)
class Pair:
    low: int
    high: int
    isolates: int
    effects: tuple[float, ...]
    sd: float
    mix: tuple[float, ...]
    offset: float

    chunk: ClassVar[int] = 200
    stream: ClassVar[int] = 0  # as published, every pair censors the same data sets

    def run(self, random: np.random.Generator, size: int) -> Sums:
        edges = np.concatenate([[-np.inf], _WELLS[:-1] + 0.5, [np.inf]])
        chances = np.diff(ndtr((edges - (_DESIGN @ self.effects)[:, None]) / self.sd))
        drawn = random.multinomial(self.isolates, (chances.T * self.mix).T.ravel(), size)
        wells = np.arange(self.low, self.high + 2.0)
        reported = np.clip(_WELLS, wells[0], wells[-1])[:, None] == wells
        counts = (drawn.reshape(size, len(_DESIGN), -1) @ (1.0 * reported)).reshape(size, -1)

        design, well = np.repeat(_DESIGN, len(wells), axis=0), np.tile(wells, len(_DESIGN))
        side = 1.0 * (well > self.high) - (well == self.low)
        low = np.select([side < 0, side > 0], [-np.inf, self.high + self.offset], well - 0.5)
        high = np.select([side < 0, side > 0], [self.low + self.offset, np.inf], well + 0.5)
        optimum = Censored(design, np.array([low, high]), counts, NORMAL).fit()
        estimates, errors = (
            [optimum.parameters[:, :-1]],
            [standard_errors(optimum.information)[:, :-1]],
        )
        for coefficients, products, variance in shortcuts(
            design, np.minimum(well, self.high), side, counts
        ):
            estimates.append(coefficients)
            errors.append(standard_errors(products) * np.sqrt(variance)[:, None])
        se = np.stack(errors, axis=1)
        miss = np.where(np.isnan(se), np.nan, np.stack(estimates, axis=1) - self.effects)
        return {
            "miss": sums.moments(miss),
            "se": sums.moments(se),
            "covered": sums.moments(np.where(np.isnan(se), np.nan, np.abs(miss) <= 2 * se)),
            "censored": np.array([(counts @ (side == end)).sum() for end in (-1, 1)]),
        }


type _Effects = Annotated[Sequence[float], Within(-10, 10)]
type _Shares = Annotated[Sequence[float], Within(1e-6, 1e9)]


@analysis(Listing(PLANNING, 2, {"replicates": ["20"]}))
def censoring(
    *,
    replicates: Replicates = 200,
    isolates: Annotated[int, Within(20, 1e9)] = 500,
    pair: Sequence[str] = (),
    sd: Annotated[float, Within(0.1, 10)] = 1.9,
    effect: _Effects = (0.8, 0.8, 1.2, 0.7, 0.6, -1.1, -0.1, 1.1),
    age_mix: _Shares = (20, 15, 25, 25, 15),
    bed_mix: _Shares = (25, 35, 25, 15),
    limit_offset: Annotated[float, Within(0, 0.5)] = 0.5,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    resume: Resume = None,
    seed: Seed = 0,
) -> Result:
    """How wrong are the usual shortcuts for censored MICs?

    Repeats the published comparison of censored regression with excluding censored results,
    ignoring their signs, and adjusting them by one dilution.

    Args:
        isolates: The isolates in each data set.
        pair: The lowest and highest log2 dilution tested, such as "-2,3". May be repeated.
        sd: The errors' standard deviation in log2 mg/L.
        effect: The intercept, four age effects and three bed-size effects. Repeat for all eight.
        age_mix: The shares of ages 19-40, <=18, 41-60, 61-75 and >75. Repeat for all five.
        bed_mix: The shares of 0-400, 401-900, 901-1350 and >1350 beds. Repeat for all four.
        limit_offset: How far above each limit censoring is taken to start. Rounding puts it at 0.5.
    """
    lists = {"effect": (effect, 8), "age_mix": (age_mix, 5), "bed_mix": (bed_mix, 4)}
    for name, (values, size) in lists.items():
        if len(values) != size:
            raise InputError(f"Give {size} numbers, not {len(values)}.", name)
    mix = np.outer(age_mix, bed_mix).ravel()
    settings = (isolates, tuple(effect), sd, tuple((mix / mix.sum()).tolist()), limit_offset)
    pairs = [Pair(low, high, *settings) for low, high in list(map(_parse_pair, pair)) or PAIRS]
    found = Engine(replicates, seed, jobs, scheduler, resume).run(pairs)
    study = {name: np.array([each[name] for each in found]) for name in found[0]}
    study["censored"] /= replicates * isolates
    return Result(
        "Simulation: censored regression and its shortcuts",
        tuple(_notes(study, replicates)),
        (
            Table(
                "summary", "Over all terms and pairs", partial(_summary, study, False), main=True
            ),
            Table("terms", "Each term, over the pairs", partial(_summary, study, True)),
            Table("cells", "Each pair, method and term", partial(_cells, study, pairs)),
        ),
        tuple(_charts(study)),
        f"Each of {replicates:,} data sets of {isolates:,} log2 MICs was drawn from a "
        "normal linear "
        "model in age and hospital size, rounded to the nearest dilution, and censored by "
        "each pair "
        "of limits. A fit in which a term had no finite estimate was left out.",
    )


def _parse_pair(text: str) -> tuple[int, int]:
    try:
        low, high = map(int, text.replace(",", " ").split())
    except ValueError:
        low = high = 0
    if not -12 <= low < high <= 12:
        raise InputError(
            f'--pair takes two rising log2 dilutions such as "-2,3", not "{text}".', "pair"
        )
    return low, high


def _summary(study: Sums, by_term: bool) -> dict[str, Any]:
    """The pairs share their data sets, so an average is given the mean of its parts' errors."""
    bias = sums.mean(study["miss"])
    close = ndtr((_CLOSE - np.abs(bias.value)) / (bias.error + 1e-12))
    figures = {
        "absolute_bias": sums.MonteCarlo(np.abs(bias.value), bias.error),
        "share_within_0.10": sums.MonteCarlo(
            1.0 * (np.abs(bias.value) < _CLOSE), np.sqrt(close * (1 - close))
        ),
        "se": sums.mean(study["se"]),
        "coverage": sums.mean(study["covered"]),
    }
    columns: dict[str, Any] = {"method": [m for m in METHODS for _ in (TERMS if by_term else [0])]}
    if by_term:
        columns["term"] = list(TERMS) * len(METHODS)
    for name, figure in figures.items():
        known = np.isfinite(bias.value)
        over = (0,) if by_term else (0, 2)
        means = (
            ratio(np.where(known, part, 0).sum(axis=over), known.sum(axis=over)) for part in figure
        )
        columns |= sums.MonteCarlo(*(each.ravel() for each in means)).columns(name)
    return columns


def _cells(study: Sums, pairs: Sequence[Pair]) -> dict[str, Any]:
    rows = len(METHODS) * len(TERMS)
    total = study["censored"].sum(axis=1)
    columns: dict[str, Any] = {
        "lowest": np.repeat([pair.low for pair in pairs], rows),
        "highest": np.repeat([pair.high for pair in pairs], rows),
        "censored": np.repeat(total, rows),
        "left_share": np.repeat(ratio(study["censored"][:, 0], total), rows),
        "method": [method for method in METHODS for _ in TERMS] * len(pairs),
        "term": list(TERMS) * len(METHODS) * len(pairs),
        "fits": study["miss"][..., 0].ravel().astype(int),
    }
    for name, key in (("bias", "miss"), ("se", "se"), ("coverage", "covered")):
        columns |= sums.mean(study[key].reshape(-1, 3)).columns(name)
    return columns


def _notes(study: Sums, replicates: int) -> Iterator[Note]:
    total = study["censored"].sum(axis=1)
    yield Note(
        "answer",
        f"With {percent(total.min())} to {percent(total.max())} of results censored, in "
        f"{replicates:,} data sets under {counted(len(total), 'pair')} of limits:",
    )
    bias, coverage = np.abs(sums.mean(study["miss"]).value), sums.mean(study["covered"]).value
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


def _charts(study: Sums) -> Iterator[Chart]:
    total = study["censored"].sum(axis=1)
    places = {
        "amount": (total, Axis("Results censored", "percent")),
        "balance": (ratio(study["censored"][:, 0], total), Axis("Censored on the left", "percent")),
    }

    def panels(key: str, y_axis: Axis, ideal: float | None, x: Floats, x_axis: Axis) -> list[Panel]:
        values, errors = sums.mean(study[key])
        found = []
        for term in (0, 1):
            marks: list[Mark] = [] if ideal is None else [Rule("y", ideal, colour="muted")]
            for index, method in enumerate(METHODS):
                y, margin = values[:, index, term], 2 * errors[:, index, term]
                marks += [
                    Segments(x, y - margin, x, y + margin, colour=index),
                    Points(x, y, label=method, colour=index),
                ]
            found.append(Panel(x_axis, y_axis, marks, TERMS[term]))
        return found

    for name, key, y_axis, ideal in (
        ("bias", "miss", Axis("Bias (log2)"), 0.0),
        ("coverage", "covered", Axis("Coverage", "percent"), 0.954),
        ("se", "se", Axis("Standard error"), None),
    ):
        for against, place in places.items():
            title = f"{y_axis.label} against the {against} of censoring"
            caption = "A point for each pair of limits, with two Monte Carlo errors."
            yield Chart(
                f"{name}_{against}", title, partial(panels, key, y_axis, ideal, *place), caption
            )
