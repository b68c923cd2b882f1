"""MIC50, MIC90 and the share above a cut-off for chosen groups, averaged over the other factors."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from assaystat.analyses.columns import from_rows
from assaystat.analyses.regress.design import Design
from assaystat.analyses.regress.study import Study
from assaystat.core.arrays import Floats
from assaystat.core.errors import InputError
from assaystat.core.wording import listing
from assaystat.numerics.inference import leans_on, log_odds
from assaystat.tables.spelling import fold, parse_number

Group = tuple[str, dict[str, float]]

_MOST_ROWS = 2_000
_MOST_LEVELS = 60


def find_groups(design: Design, texts: Sequence[str]) -> list[Group]:
    """Those asked for as `COL=VALUE, COL=VALUE`, or else every level of every factor."""
    if texts:
        return [(text, _parse(design, text)) for text in texts]
    levels: list[Group] = [
        (f"{column}={label}", {column: level})
        for column, variable in design.variables.items()
        for level, label in enumerate(variable.labels or [])
    ]
    return [("all", {}), *levels[:_MOST_LEVELS]]


def _parse(design: Design, text: str) -> dict[str, float]:
    columns = {fold(column): column for column in design.variables}
    names = "|".join(map(re.escape, columns))
    fixed: dict[str, float] = {}
    for part in re.split(rf"[,;]\s*(?=(?:{names})\s*=)", text, flags=re.I):
        name, _, value = part.partition("=")
        if (column := columns.get(fold(name))) is None:
            raise InputError(
                f'--predict "{text}": write COLUMN=VALUE for any of {listing(design.variables)}.',
                "predict",
            )
        if design.variables[column].labels is not None:
            fixed[column] = design.level(column, value, "predict")
        elif (number := parse_number(fold(value))) is not None:
            fixed[column] = number
        else:
            raise InputError(f'--predict: "{value}" is not a number for "{column}".', "predict")
    return fixed


def predictions(study: Study, groups: Sequence[Group], cutoff: float | None) -> dict[str, Any]:
    fit, count = study.fit, study.sample.count
    rows, mix = np.arange(len(count)), count / count.sum()
    if len(rows) > _MOST_ROWS:
        rows = np.random.default_rng(study.settings.seed).choice(rows, _MOST_ROWS, p=mix)
        mix = np.full(_MOST_ROWS, 1 / _MOST_ROWS)
    edges = np.concatenate([fit.sample.low, fit.sample.high])
    least, most = edges[np.isfinite(edges)].min(), edges[np.isfinite(edges)].max()

    found = []
    for name, fixed in groups:
        mixture = _Mixture(study, study.design.matrix(rows, fixed), mix)
        row: list[Any] = [name]
        for share in (0.5, 0.9):
            point = mixture.quantile(share, least, most)
            relation = "not estimable" if np.isnan(point) else "="
            relation = "<=" if point < least else ">" if point > most else relation
            row += [relation, study.response.shown(np.clip([point], least, most))[0]]
        found.append((*row, *([] if cutoff is None else mixture.share_above(cutoff))))
    prefix = study.response.kind.lower()
    names = f"group {prefix}50_relation {prefix}50 {prefix}90_relation {prefix}90"
    return from_rows(names + ("" if cutoff is None else " share_above lower upper"), found)


class _Mixture:
    """The response's distribution over the sample's rows and, if any, the random intercept."""

    def __init__(self, study: Study, design: Floats, mix: Floats) -> None:
        fit = self._fit = study.fit
        self._known = not (fit.scale_unknown or leans_on(fit.weights(design), fit.aliased).any())
        if fit.sample.random:
            nodes, weights = np.polynomial.hermite_e.hermegauss(15)
            design = np.column_stack(
                [np.repeat(design, len(nodes), 0), np.tile(nodes, len(design))]
            )
            mix = np.outer(mix, weights / weights.sum()).ravel()
        self._design, self._mix = design, mix
        self._location = design @ fit.parameters[:-1]

    def quantile(self, share: float, least: float, most: float) -> float:
        """Infinite outside the range that the results show."""
        if not self._known:
            return np.nan
        if self._below(least) >= share:
            return -np.inf
        if self._below(most) < share:
            return np.inf
        for _ in range(24):
            middle = (least + most) / 2
            least, most = (middle, most) if self._below(middle) < share else (least, middle)
        return most

    def share_above(self, cutoff: float) -> list[float]:
        fit, z = self._fit, self._standard(cutoff)
        density = self._mix * fit.fixed.errors.density(z)
        gradient = np.append(density @ self._design / np.exp(fit.parameters[-1]), density @ z)
        odds = log_odds(fit.estimate, np.array([1 - self._below(cutoff)]), gradient[None])
        return [share[0] if self._known else np.nan for share in odds.as_shares()]

    def _standard(self, point: float) -> Floats:
        fit = self._fit
        return ((point - fit.centre) / fit.unit - self._location) / np.exp(fit.parameters[-1])

    def _below(self, point: float) -> float:
        return float(self._mix @ self._fit.fixed.errors.cdf(self._standard(point)))
