"""The notes, tables, charts and fits of all the tests, which are fitted in batches."""

from collections.abc import Sequence
from functools import partial

from assaystat.analyses.dose.charts import DoseCharts
from assaystat.analyses.dose.estimates import DoseEstimates
from assaystat.analyses.dose.read import DoseReading
from assaystat.analyses.dose.tables import tables_of
from assaystat.analyses.dose.wording import DoseWording, methods
from assaystat.analyses.groups import group_name
from assaystat.core.result import Chart, Deferred, Note, Result
from assaystat.models.dose.fit import DoseFit, DoseFits
from assaystat.models.dose.methods import DoseSettings
from assaystat.models.dose.study import DoseStudy
from assaystat.tables.columns.dose_layout import DoseLayout


def result_of(
    reading: DoseReading, layout: DoseLayout, by: Sequence[str], settings: DoseSettings
) -> Result:
    batches = [
        (tests, DoseEstimates(DoseStudy(part, settings)))
        for tests, part in reading.series.batches()
    ]
    places: dict[int, tuple[DoseCharts, DoseWording, DoseFits, int]] = {}
    labels = (layout.dose, "response" if layout.wide else layout.value)
    for tests, estimates in batches:
        charts, wording = DoseCharts(estimates.study, labels), DoseWording(estimates, reading.unit)
        curves = DoseFits(estimates.anchored.study)
        places |= {test: (charts, wording, curves, at) for at, test in enumerate(tests.tolist())}
    notes: list[Note] = []
    drawn: list[Chart] = []
    fits: dict[str, Deferred[DoseFit]] = {}
    for test, key in enumerate(reading.keys):
        charts, wording, curves, place = places[test]
        group = group_name(by, key)
        notes += wording.notes(place, group)
        drawn += charts.of(place, group)
        if curves.candidates:
            fits[group] = Deferred(partial(curves.of, place))
    for key, error in reading.failed.items():
        notes.append(Note("warning", f"Not analysed: {error}", group_name(by, key)))
    return Result(
        "Dose-response",
        (*notes, *reading.notes),
        tables_of(batches, reading, by),
        tuple(drawn),
        methods(batches[-1][1].study),
        fits=fits,
    )
