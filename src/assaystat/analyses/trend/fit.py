"""From a fitted trend to its result."""

from collections.abc import Iterable

from assaystat.analyses.trend.charts import charts_of
from assaystat.analyses.trend.read import TrendReading
from assaystat.analyses.trend.tables import tables_of
from assaystat.analyses.trend.wording import methods, notes
from assaystat.core.result import Note, Result
from assaystat.models.trend.parts import Parts
from assaystat.models.trend.study import TrendStudy


def result_of(
    study: TrendStudy, parts: Parts, reading: TrendReading, division: Iterable[Note] = ()
) -> Result:
    """`division` says how the cut-off was found, if it was not given.

    The result has no fit, which a worker of the screen would have to build to send it back.
    """
    return Result(
        f"Trend in {study.scale.name}s",
        (*notes(study, parts), *division, *reading.notes),
        tables_of(study, parts, reading.adjustments),
        charts_of(study),
        methods(study, reading.columns.adjust, reading.columns.cluster),
    )
