"""The fitted regression that Python users get."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from assaystat.analyses.regress.read import value_of
from assaystat.core.arrays import Floats
from assaystat.core.errors import InputError
from assaystat.core.fit import Fit
from assaystat.core.options import Frame
from assaystat.core.wording import listing
from assaystat.models.design import Coding, LinearDesign
from assaystat.models.regression.coefficients import Coefficients
from assaystat.models.regression.study import RegressionStudy


@dataclass(frozen=True)
class RegressionFit(Fit):
    """Coefficients, predictions and the errors' `scale` are in `unit`, such as log2 mg/L."""

    scale: float
    cluster_sd: float
    unit: str
    _design: LinearDesign = field(repr=False)
    _coefficients: Coefficients = field(repr=False)

    @classmethod
    def of(cls, study: RegressionStudy) -> RegressionFit:
        fit, design = study.fit, study.design
        combinations, names = design.in_users_units, [term.name for term in design.terms]
        return cls(
            f"censored regression with {study.settings.errors} errors",
            dict(zip(names, fit.coefficients.values(combinations).tolist(), strict=True)),
            fit.coefficients.covariance(combinations),
            fit.loglik,
            fit.scale,
            np.nan if fit.scale_unknown else float(fit.cluster_sd),
            study.scale.read_unit,
            design,
            fit.coefficients,
        )

    def predict(self, at: Mapping[str, Any] | Frame, /) -> Floats:
        """The linear predictor of each new row. A lone value stands for a whole column."""
        table: Any = at
        given, codings = getattr(table, "columns", table), self._design.codings
        if absent := [column for column in codings if column not in given]:
            raise InputError(f"The new rows need {listing(absent)}.")
        values = {column: _values(coding, table[column]) for column, coding in codings.items()}
        if len(lengths := {len(each) for each in values.values()} - {1}) > 1:
            raise InputError(f"The new rows' columns differ in length: {sorted(lengths)}.")
        matrix = self._design.matrix(values, max(lengths, default=1))
        return self._coefficients.values(matrix)


def _values(coding: Coding, column: Any) -> Floats:
    cells = np.array(column, ndmin=1)
    if not coding.labels and cells.dtype.kind in "iuf" and np.isfinite(cells).all():
        return cells.astype(float)
    texts, place = np.unique(cells.astype(str), return_inverse=True)
    return np.array([value_of(coding, text) for text in texts.tolist()], dtype=float)[place]
