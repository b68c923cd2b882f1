"""The notes, tables, charts and fits of all the tests, which are fitted in batches."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from assaystat.analyses.dose.charts import DoseCharts
from assaystat.analyses.dose.comparison import PotencyComparison
from assaystat.analyses.dose.comparison_report import with_comparison
from assaystat.analyses.dose.endpoints import most_sensitive
from assaystat.analyses.dose.limit import estimates_of, wording_for
from assaystat.analyses.dose.overview import LeadingFigure, across_tests
from assaystat.analyses.dose.read import DoseReading
from assaystat.analyses.dose.tables import tables_of
from assaystat.analyses.dose.times import TimeCourse, course_table, courses
from assaystat.analyses.dose.wording import DoseWording, methods
from assaystat.analyses.groups import group_name, linked, merged_methods
from assaystat.core.result import Chart, Deferred, Note, Result, has_many_groups
from assaystat.core.wording import listing
from assaystat.models.dose.fit import DoseFit, DoseFits
from assaystat.models.dose.methods import METHODS, DoseSettings
from assaystat.models.dose.series import Series


def result_of(
    reading: DoseReading, settings: DoseSettings, comparison: PotencyComparison | None = None
) -> Result:
    by = reading.by
    batches, spoken = [], []
    for part in reading.parts:
        for tests, series in part.series.batches():
            batches.append((part.tests[tests], estimates_of(series, _suited(settings, series))))
            spoken.append(part.terms)
    places: dict[int, tuple[DoseCharts, DoseWording, DoseFits, int]] = {}
    for (tests, estimates), terms in zip(batches, spoken, strict=True):
        charts, wording = DoseCharts(estimates, terms), wording_for(estimates)(estimates, terms)
        curves = DoseFits(estimates.anchored.study)
        places |= {test: (charts, wording, curves, at) for at, test in enumerate(tests.tolist())}
    notes: list[Note] = []
    drawn: list[Chart] = []
    fits: dict[str, Deferred[DoseFit]] = {}
    leading: list[LeadingFigure] = []
    for test, key in enumerate(reading.keys):
        _, wording, curves, place = places[test]
        group, series = group_name(by, key), wording.study.series
        leading.append(LeadingFigure(group, wording.headline[-1], place, wording.terms, series))
        if curves.candidates:
            fits[group] = Deferred(partial(curves.of, place))
    told = courses(reading)
    one_course = sum(len(tests) > 1 for tests in told.values()) == 1  # its chart opens the page
    verdicts = most_sensitive(reading, batches, told)
    headlines: list[Note] = []
    unsafe: list[str] = []
    for test, so_far in told.items():
        key, (charts, wording, _, place) = reading.keys[test], places[test]
        if verdict := verdicts.pop(reading.study_of(key), None):
            notes.append(verdict)
        group = group_name(by, key)
        remarks = (*reading.remarks.get(key, ()), *_weighting(wording.estimates.series, place))
        headline, *rest = wording.notes(place, group)
        headlines.append(headline)
        notes += [*(replace(note, group=group) for note in remarks), headline, *rest]
        if wording.effect_missed(place):
            unsafe.append(group)
        if len(so_far) > 1:
            course = TimeCourse.of(reading, so_far, leading)
            notes += (Note("answer", text, group) for text in course.sentences())
            drawn.append(replace(course.chart(), group="") if one_course else course.chart())
        drawn += charts.of(place, group)
    for key, error in reading.failed.items():
        notes.append(Note("warning", f"Not analysed: {error}", group_name(by, key)))
    many = has_many_groups(notes)
    if by and not (many or reading.study_of(tuple(by))):
        notes = _as_one_study(notes, headlines)
    if many and unsafe:
        text = "The NOEC is no safe level, since a large effect was observed there, in"
        notes.append(Note("warning", f"{text} {listing(unsafe)}."))
    last = [leading[test] for test in told]
    # A comparison, or the most sensitive endpoint, already opens the answer on a few tests.
    apart = len({*map(reading.study_of, reading.keys)}) > 1 and not comparison
    opening = across_tests(last, len(reading.failed)) if (many or apart) and len(last) > 1 else ()
    tables = tuple(linked(by, table) for table in tables_of(batches, reading, by, many))
    if len(last) < len(leading):  # on a terminal, the other tables would repeat for every time
        quiet = (replace(table, main=False) for table in tables)
        tables = (*quiet, course_table(reading, leading))
    result = Result(
        "Dose-response",
        (*(Note("answer", text) for text in opening), *notes, *reading.notes),
        tables,
        tuple(drawn),
        merged_methods([*(methods(each.study) for _, each in batches), reading.method]).rstrip(),
        fits=fits,
    )
    if not comparison:
        return result
    comparison.fit(batches)
    return with_comparison(result, comparison)


def _as_one_study(notes: Sequence[Note], headlines: Sequence[Note]) -> list[Note]:
    """Its figures to report belong in the opening, and with one endpoint so does all the rest."""
    opening = [Note("answer", f"{each.group}: {each.text}") for each in headlines]
    if len(headlines) == 1:
        notes = [opening[0] if each is headlines[0] else each for each in notes]
        return [replace(n, group="") if n.group == headlines[0].group else n for n in notes]
    rest = [each for each in notes if each not in headlines]
    return [*(n for n in rest if not n.group), *opening, *(n for n in rest if n.group)]


def _suited(settings: DoseSettings, series: Series) -> DoseSettings:
    able = [n for n in settings.models if series.traits.quantal or METHODS[n].any_response]
    return replace(settings, models=able)


def _weighting(series: Series, test: int) -> Iterator[Note]:
    if series.unequal_weights[test]:
        yield Note(
            "info",
            "The replicates scatter more where the response is larger, so the curves give those "
            "doses less weight.",
        )
