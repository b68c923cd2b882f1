"""From a fitted trend to its result."""

from assaystat.analyses.trend.charts import charts_of
from assaystat.analyses.trend.read import TrendReading
from assaystat.analyses.trend.tables import tables_of
from assaystat.analyses.trend.wording import methods, notes
from assaystat.core.result import Result
from assaystat.models.trend.parts import Parts
from assaystat.models.trend.study import TrendStudy


def result_of(
    study: TrendStudy, parts: Parts, reading: TrendReading, local: bool = False
) -> Result:
    """`local` says that the cut-off was estimated from the same results.

    The result has no fit, which a worker of the screen would have to build to send it back.
    """
    return Result(
        f"Trend in {study.scale.name}s",
        (*notes(study, parts, local), *reading.notes),
        tables_of(study, parts, reading.adjustments),
        charts_of(study),
        methods(study, reading.columns.adjust, reading.columns.cluster),
    )
