"""The periods that agreement is compared across."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from assaystat.core.arrays import Integers
from assaystat.core.errors import InputError
from assaystat.tables.rows.rows import MISSING_GROUP, Rows
from assaystat.tables.rows.time import read_time

_MOST_NAMED = 100


@dataclass(frozen=True)
class AgreementPeriods:
    names: list[str]
    of: Integers

    @classmethod
    def read(cls, rows: Rows, column: str, starts: Sequence[int]) -> AgreementPeriods:
        """Years are cut at `starts`, or else in thirds of the outbreaks. Names are kept."""
        years = read_time(rows, column)
        if years is None:
            if starts:
                raise InputError(f'"{column}" holds no years or dates to divide.', "period_start")
            keys, codes = rows.group_codes([column])
            if len(keys) > _MOST_NAMED:
                raise InputError(f'"{column}" names more than {_MOST_NAMED} periods.', "time")
            return cls([key[0] for key in keys], codes)
        known = np.sort(years[np.isfinite(years)])
        thirds = known[[len(known) // 3, 2 * len(known) // 3]] if len(known) else known
        period = np.where(np.isnan(years), np.inf, np.digitize(years, np.unique(starts or thirds)))
        present, codes = np.unique(period, return_inverse=True)
        return cls([_span(years[codes == at].tolist()) for at in range(len(present))], codes)


def _span(years: list[float]) -> str:
    if np.isnan(years[0]):
        return MISSING_GROUP
    return "-".join(dict.fromkeys(f"{year:.0f}" for year in (min(years), max(years))))
