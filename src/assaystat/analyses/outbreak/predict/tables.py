"""The tables of many outbreaks."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from assaystat.analyses.groups import led_by
from assaystat.analyses.outbreak.assessment import ranking
from assaystat.analyses.outbreak.predict.read import NewOutbreaks
from assaystat.analyses.outbreak.warning_signs import SIGNS
from assaystat.analyses.outbreak.wording import misfit, reason, unrecorded
from assaystat.core.result import Table, as_frame


def tables_of(outbreaks: NewOutbreaks) -> tuple[Table, ...]:
    return (
        Table("summary", "Each outbreak", partial(_summary, outbreaks)),
        Table("advice", "What to pursue", partial(_advice, outbreaks), main=True),
        Table("ranking", "Ranking", partial(_ranking, outbreaks)),
    )


def _summary(outbreaks: NewOutbreaks) -> pl.DataFrame:
    comparison, indices = outbreaks.comparison, range(len(outbreaks.keys))
    pursued = [comparison.pursued(index) for index in indices]
    columns: dict[str, Any] = {
        "rule_out": _joined([[SIGNS[sign].causes for sign in each] for each in outbreaks.signs]),
        "agent": _joined([each[:1] for each in pursued]),
        "probability": comparison.probability.max(axis=1),
        "lead": comparison.ranked.lead,
        "pursue": _joined(pursued),
        "also_compatible": _joined(
            [[each.agent for each in comparison.also_fitting(index)] for index in indices]
        ),
        "not_recorded": _joined([unrecorded(comparison, index) for index in indices]),
        "doubt": pl.Series([misfit(comparison, index) for index in indices], dtype=pl.String),
        "reason": pl.Series([reason(comparison, index) for index in indices], dtype=pl.String),
    }
    return led_by(outbreaks.leading, outbreaks.keys, as_frame(columns))


def _advice(outbreaks: NewOutbreaks) -> pl.DataFrame:
    """The summary's gist, narrow enough for a terminal."""
    rest = pl.exclude("agent", "lead", "not_recorded", "doubt", "reason")
    return _summary(outbreaks).select(rest).with_columns(pl.col("pursue").fill_null("(withheld)"))


def _joined(lists: Sequence[Sequence[str]]) -> pl.Series:
    return pl.Series(["; ".join(each) or None for each in lists], dtype=pl.String)


def _ranking(outbreaks: NewOutbreaks) -> pl.DataFrame:
    comparison = outbreaks.comparison
    owners = np.repeat(np.flatnonzero(~comparison.withheld), len(comparison.model.classes))
    keys = [outbreaks.keys[index] for index in owners]
    return led_by(outbreaks.leading, keys, as_frame(ranking(comparison)))
