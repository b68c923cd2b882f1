"""Multidrug resistance: the classes of antimicrobials that each isolate resists."""

from dataclasses import replace

from assaystat.analyses.antibiogram.multidrug.charts import charts_of
from assaystat.analyses.antibiogram.multidrug.read import read_profiles
from assaystat.analyses.antibiogram.multidrug.tables import share_tables, trend_tables
from assaystat.analyses.antibiogram.multidrug.trends import ShareTrends
from assaystat.analyses.antibiogram.multidrug.wording import METHODS, answers, remarks
from assaystat.analyses.antibiogram.read import DrugPanel
from assaystat.core.errors import InputError
from assaystat.core.options import Period
from assaystat.core.result import Note, Result
from assaystat.models.shares import FEWEST_ISOLATES

_MOST_ANSWERED = 3  # species or groups
_MOST_DRAWN = 6


def multidrug_section(panel: DrugPanel, period: Period, day_first: bool | None) -> Result:
    """Groups by period only divide the tables of shares: a trend needs the periods together."""
    lasting = [column for column in panel.by if column != panel.export.time]
    try:
        reading = read_profiles(replace(panel, by=lasting), period, day_first)
        divided = reading if lasting == panel.by else read_profiles(panel, period, day_first)
    except InputError as error:
        return Result("", (Note("info", f"Multidrug resistance is not counted. {error}"),), ())
    trends = [ShareTrends(each) for each in reading.sets]
    groups = [ShareTrends(each) for each in divided.sets]
    # Small sets are answered and drawn only where there is no larger one.
    shown = [each for each in trends if each.isolates.profiles.total >= FEWEST_ISOLATES]
    shown = shown or trends[:1]
    return Result(
        "",
        (*answers(shown[:_MOST_ANSWERED], len(trends)), *remarks(reading)),
        (*share_tables(groups, panel.by), *trend_tables(trends, lasting)),
        (*charts_of(shown[:_MOST_DRAWN]),),
        METHODS,
    )
