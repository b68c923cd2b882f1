"""The notes, tables, charts and fits of all the tests, which are fitted in batches."""

from collections.abc import Sequence
from functools import partial

from assaystat.analyses.dose.charts import DoseCharts
from assaystat.analyses.dose.limit import estimates_of, wording_for
from assaystat.analyses.dose.overview import LeadingFigure, across_tests
from assaystat.analyses.dose.read import DoseReading
from assaystat.analyses.dose.tables import tables_of
from assaystat.analyses.dose.terms import DoseTerms
from assaystat.analyses.dose.wording import DoseWording, methods
from assaystat.analyses.groups import group_name
from assaystat.core.result import Chart, Deferred, Note, Result, has_many_groups
from assaystat.models.dose.fit import DoseFit, DoseFits
from assaystat.models.dose.methods import DoseSettings
from assaystat.tables.columns.dose_layout import DoseLayout


def result_of(
    reading: DoseReading, layout: DoseLayout, by: Sequence[str], settings: DoseSettings
) -> Result:
    batches = [(tests, estimates_of(part, settings)) for tests, part in reading.series.batches()]
    places: dict[int, tuple[DoseCharts, DoseWording, DoseFits, int]] = {}
    for tests, estimates in batches:
        terms = DoseTerms.of(layout, reading.unit, estimates.series.traits.quantal)
        charts, wording = DoseCharts(estimates, terms), wording_for(estimates)(estimates, terms)
        curves = DoseFits(estimates.anchored.study)
        places |= {test: (charts, wording, curves, at) for at, test in enumerate(tests.tolist())}
    notes: list[Note] = []
    drawn: list[Chart] = []
    fits: dict[str, Deferred[DoseFit]] = {}
    leading: list[LeadingFigure] = []
    for test, key in enumerate(reading.keys):
        charts, wording, curves, place = places[test]
        group = group_name(by, key)
        notes += wording.notes(place, group)
        leading.append(LeadingFigure(group, wording.headline[-1], place, wording.terms))
        drawn += charts.of(place, group)
        if curves.candidates:
            fits[group] = Deferred(partial(curves.of, place))
    for key, error in reading.failed.items():
        notes.append(Note("warning", f"Not analysed: {error}", group_name(by, key)))
    many = has_many_groups(notes)
    opening = across_tests(leading, len(reading.failed)) if many and len(leading) > 1 else ()
    return Result(
        "Dose-response",
        (*(Note("answer", text) for text in opening), *notes, *reading.notes),
        tables_of(batches, reading, by, many),
        tuple(drawn),
        methods(batches[-1][1].study),
        fits=fits,
    )
