"""From a fitted trend to its result."""

from collections.abc import Iterable

from assaystat.analyses.trend import caveats
from assaystat.analyses.trend.answer import answer
from assaystat.analyses.trend.charts import charts_of
from assaystat.analyses.trend.levels import LevelComparison
from assaystat.analyses.trend.methods import methods
from assaystat.analyses.trend.mix import MixStory
from assaystat.analyses.trend.read import TrendReading
from assaystat.analyses.trend.tables import tables_of
from assaystat.core.result import Note, Result
from assaystat.models.trend.study import TrendStudy


def result_of(
    study: TrendStudy,
    reading: TrendReading,
    division: Iterable[Note] = (),
    mix: MixStory | None = None,
) -> Result:
    """`division` says how the cut-off was found.

    The result has no fit, which a worker of the screen would have to build to send it back.
    """
    levels = None if study.timeline.ordered else LevelComparison(study)
    lines = answer(study, levels)
    if mix:
        lines.insert(0 if mix.leads else 1, mix.text)
    notes = (
        *(Note("answer", text) for text in lines),
        *(Note("warning", text) for text in caveats.warnings(study)),
        *(Note("info", text) for text in caveats.details(study)),
    )
    return Result(
        f"Trend in {study.scale.name}s",
        (*notes, *division, *reading.notes),
        (*tables_of(study, reading.adjustments, mix), *([levels.table] if levels else [])),
        charts_of(study),
        methods(study, reading.columns.adjust, reading.columns.cluster),
    )
