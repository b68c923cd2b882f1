"""Many baseline logits on the solver's batch axis: models and starts, of many tables.

Small tables are padded with zeros to one size and fitted together. A table with a large factor,
such as labs, is fitted alone, with the factor's parameters eliminated.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from assaystat.core.arrays import Floats, Integers
from assaystat.models.multinomial import Multinomial, in_coefficients, in_parameters, pairs
from assaystat.models.trend.intercepts import Intercepts
from assaystat.numerics.chunks import IN_MEMORY, chunks
from assaystat.numerics.newton import Derivatives, Objective, Optimum, maximise

_IN_BATCH = 2**18  # numbers in a step's largest array; past this, a larger batch only gets slower
_LONGEST_PIECE = 512  # strata
_SLACK = 1.25  # a level this much larger than the mean still fits in one piece


@dataclass(frozen=True)
class LogitProblem:
    """One table, with each member's slopes [members, slopes, effects, categories] and start."""

    model: Multinomial
    intercepts: Intercepts
    slopes: Floats
    start: Floats

    def derivatives(self) -> Derivatives:
        """At the start."""
        return _objective([self])(self.start, np.arange(len(self.start)))

    def at_start(self) -> Optimum:
        loglik, _, information = self.derivatives()
        return Optimum(self.start, loglik, information, np.ones(len(loglik), dtype=bool))


def maximise_all(problems: Sequence[LogitProblem]) -> list[Optimum]:
    """Each problem's members. Their information is bordered if the intercepts have blocks."""
    found: list[list[Optimum]] = [[] for _ in problems]
    for batch in _batches(problems):
        own = [problem for _, problem in batch]
        start = _stacked([problem.start for problem in own])
        block, end = own[0].intercepts.block, 0
        optima = maximise(_objective(own), start, block=block)
        for at, problem in batch:
            members, size = problem.start.shape
            rows, end = slice(end, end + members), end + members
            found[at].append(
                Optimum(
                    optima.parameters[rows, :size],
                    optima.loglik[rows],
                    optima.information[rows, :size, :size],
                    optima.converged[rows],
                )
            )
    return [pieces[0] if len(pieces) == 1 else _joined(pieces) for pieces in found]


def _batches(problems: Sequence[LogitProblem]) -> Iterator[list[tuple[int, LogitProblem]]]:
    """Tables of like size go together, and a large one is cut up. Each comes with its place."""

    def size(problem: LogitProblem) -> tuple[int, int, int]:
        strata, width = problem.model.features.shape
        return problem.intercepts.categories, width - len(problem.intercepts.levels), strata

    def numbers(categories: int, width: int, strata: int) -> int:
        return categories**2 * max(width**2, strata)

    batch: list[tuple[int, LogitProblem]] = []
    largest, members = (0, 0, 0), 0
    for at, problem in sorted(enumerate(problems), key=lambda each: size(each[1])):
        own, (categories, width, _) = len(problem.start), size(problem)
        if problem.intercepts.levels or own * numbers(*size(problem)) > _IN_BATCH:
            for rows in chunks(own, problem.start.shape[1] * categories * width, IN_MEMORY):
                yield [
                    (at, replace(problem, slopes=problem.slopes[rows], start=problem.start[rows]))
                ]
            continue
        padded = categories, max(largest[1], width), max(largest[2], size(problem)[2])
        if (members + own) * numbers(*padded) > _IN_BATCH:
            yield batch
            batch, padded, members = [], size(problem), 0
        batch.append((at, problem))
        largest, members = padded, members + own
    if batch:
        yield batch


def _objective(problems: Sequence[LogitProblem]) -> Objective:
    return _by_levels(problems[0]) if problems[0].intercepts.levels else _side_by_side(problems)


def _side_by_side(problems: Sequence[LogitProblem]) -> Objective:
    features = _stacked([each.model.features[None] for each in problems])
    covers = _stacked([each.model.closed[0][None] for each in problems])
    counts = _stacked([each.model.closed[1][None, :, None] for each in problems])
    bases = _stacked([each.intercepts.bases(each.slopes) for each in problems])
    _, width, categories, size = bases.shape
    bases = bases.reshape(len(bases), width * categories, size)
    table_of = np.arange(len(problems)).repeat([len(each.start) for each in problems])

    def objective(parameters: Floats, members: Integers) -> Derivatives:
        # The unfinished members are laid out in a row for each unfinished table.
        table, own = table_of[members], bases[members]
        column = np.arange(len(table)) - table.searchsorted(table)
        tables = table[column == 0]
        cells = tables.searchsorted(table), column
        coefficients = np.zeros((len(tables), column.max() + 1, width, categories))
        coefficients[cells] = (own @ parameters[..., None]).reshape(-1, width, categories)
        loglik, gradient, distinct = in_coefficients(
            features[tables], covers[tables], counts[tables], coefficients
        )
        return loglik[cells], *in_parameters(own, gradient[cells], distinct[cells])

    return objective


def _by_levels(problem: LogitProblem) -> Objective:
    """Each level is a table of its own, whose constant has the level's shifts added to it."""
    model, intercepts = problem.model, problem.intercepts
    levels, block, shifted = intercepts.levels, intercepts.block, intercepts.shifted
    shared = replace(intercepts, columns=intercepts.columns - len(levels), levels=range(0))
    bases = shared.bases(problem.slopes)
    _, width, categories, border = bases.shape
    bases = bases.reshape(len(bases), width * categories, border)
    inner = len(levels) * block

    strata, indicators = _pieces(model.features[:, levels])
    features = np.delete(model.features, levels, axis=1)[strata]
    covers, closed = model.closed
    counts = (closed[:, strata] * (strata >= 0)).swapaxes(0, 1)[:, :, None]
    with_constant, of_shifted = pairs(width)[1][0], pairs(categories)[1][shifted]

    def objective(parameters: Floats, members: Integers) -> Derivatives:
        batch, own = len(members), bases[members]
        common = (own @ parameters[:, inner:, None]).reshape(batch, width, categories)
        shifts = indicators @ parameters[:, :inner].reshape(batch, len(levels), block)
        totals: list[Floats] = [np.zeros(1)] * 3
        scores, curvatures = [], []
        numbers = batch * categories**2 * max(strata.shape[1], width**2)
        for pieces in chunks(len(strata), numbers, _IN_BATCH):
            coefficients = common[None].repeat(len(strata[pieces]), axis=0)
            coefficients[:, :, 0, shifted] += shifts[:, pieces].swapaxes(0, 1)
            found = in_coefficients(features[pieces], covers[None], counts[pieces], coefficients)
            totals = [total + part.sum(axis=0) for total, part in zip(totals, found, strict=True)]
            scores.append(found[1][:, :, 0, shifted])
            curvatures.append(found[2][..., with_constant])
        score, curvature = (
            np.tensordot(indicators, np.concatenate(each), (0, 0)).swapaxes(0, 1)
            for each in (scores, curvatures)
        )
        # [members, each level's parameters, features x categories], the constant first
        rows = curvature[:, :, of_shifted].swapaxes(3, 4).reshape(batch, inner, -1)
        gradient, corner = in_parameters(own, totals[1], totals[2])
        information = np.zeros((batch, inner + border, block + border))
        information[:, :inner, :block] = rows[..., shifted]
        information[:, :inner, block:] = rows @ own
        information[:, inner:, block:] = corner
        return totals[0], np.hstack([score.reshape(batch, inner), gradient]), information

    return objective


def _pieces(indicators: Floats) -> tuple[Integers, Floats]:
    """Each level's strata in pieces of one length, padded with -1, and each piece's indicators."""
    levels = indicators.shape[1] + 1
    level = (indicators @ np.arange(1, levels)).astype(np.intp)
    sizes = np.bincount(level, minlength=levels)
    length = min(int(sizes.max()), math.ceil(_SLACK * sizes.mean()), _LONGEST_PIECE)
    pieces = -(-sizes // length)
    padding = pieces * length - sizes
    places = np.arange(len(level)) + (padding.cumsum() - padding).repeat(sizes)
    strata = np.full(pieces.sum() * length, -1)
    strata[places] = level.argsort(kind="stable")
    return strata.reshape(-1, length), np.eye(levels)[:, 1:].repeat(pieces, axis=0)


def _stacked(arrays: Sequence[Floats]) -> Floats:
    """Joined along the first axis, and padded with zeros along the others."""
    if len({each.shape[1:] for each in arrays}) == 1:
        return np.concatenate(arrays)
    rows, *others = zip(*(each.shape for each in arrays), strict=True)
    stacked, end = np.zeros((sum(rows), *map(max, others))), 0
    for each in arrays:
        stacked[end : end + len(each), *map(slice, each.shape[1:])] = each
        end += len(each)
    return stacked


def _joined(optima: Sequence[Optimum]) -> Optimum:
    columns = zip(*(vars(each).values() for each in optima), strict=True)
    return Optimum(*map(np.concatenate, columns))
