"""The notes, tables and charts of all the tests, which are fitted in batches."""

from collections.abc import Sequence

from assaystat.analyses.dose.charts import DoseCharts
from assaystat.analyses.dose.estimates import DoseEstimates
from assaystat.analyses.dose.read import DoseReading
from assaystat.analyses.dose.tables import tables_of
from assaystat.analyses.dose.wording import DoseWording, methods
from assaystat.analyses.groups import group_name
from assaystat.core.result import Chart, Note, Result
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
    places: dict[int, tuple[DoseCharts, DoseWording, int]] = {}
    labels = (layout.dose, "response" if layout.wide else layout.value)
    for tests, estimates in batches:
        charts, wording = DoseCharts(estimates.study, labels), DoseWording(estimates, reading.unit)
        places |= {test: (charts, wording, at) for at, test in enumerate(tests.tolist())}
    notes: list[Note] = []
    drawn: list[Chart] = []
    for test, key in enumerate(reading.keys):
        charts, wording, place = places[test]
        group = group_name(by, key)
        notes += wording.notes(place, group)
        drawn += charts.of(place, group)
    for key, error in reading.failed.items():
        notes.append(Note("warning", f"Not analysed: {error}", group_name(by, key)))
    return Result(
        "Dose-response",
        (*notes, *reading.notes),
        tables_of(batches, reading, by),
        tuple(drawn),
        methods(batches[-1][1].study),
    )
