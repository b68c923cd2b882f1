"""The ECOFF analysis, as users call it."""

from collections.abc import Sequence
from typing import Annotated, Literal

from assaystat.analyses import options as shared
from assaystat.analyses.definition import RESISTANCE, Listing, analysis, from_source
from assaystat.analyses.ecoff.headings import HEADINGS
from assaystat.analyses.rehearsal import taking
from assaystat.core.errors import InputError
from assaystat.core.options import Within
lazy from assaystat.analyses.ecoff.charts import charts_of
lazy from assaystat.analyses.ecoff.charts import histogram as histogram
lazy from assaystat.analyses.ecoff.read import point_masses, read_study, rows_and_lab
lazy from assaystat.analyses.ecoff.tables import tables_of
lazy from assaystat.analyses.ecoff.wording import conclusion, methods, notes
lazy from assaystat.analyses.groups import attempted, combined
lazy from assaystat.core.progress import track
lazy from assaystat.core.result import Deferred, Note, Result
lazy from assaystat.models.ecoff.estimator import EcoffSettings, make_companions
lazy from assaystat.models.ecoff.study import EcoffStudy
lazy from assaystat.tables.columns.layout import find_measurements
lazy from assaystat.tables.files.source import open_table
lazy from assaystat.tables.surveillance.selection import IsolateChoice, with_chosen_isolates


@analysis(
    Listing(RESISTANCE, 4, {"data": ["salmonella_ceftiofur.csv"]}, ("lab", "count")), HEADINGS
)
def ecoff(
    data: shared.TableOption,
    *,
    mic: shared.Mic = None,
    zone: shared.Zone = None,
    sign: shared.Sign = None,
    drug: shared.DrugName = None,
    method: Literal["auto", "t-mixture", "iterative"] = "auto",
    lab: shared.ColumnName = None,
    components: Annotated[int | None, Within(1, 10)] = None,
    criterion: Literal["bic", "aic"] = "bic",
    penalty: Literal["density", "r-package"] = "density",
    wild_type_weight: Annotated[float, Within(0.001, 1)] = 0.2,
    tail: Annotated[float, Within(0.00001, 0.5)] = 0.01,
    point_mass: Sequence[str] = (),
    bootstrap: Annotated[int, Within(0, 10_000)] = 100,
    log2: shared.Log2 = False,
    pool_species: shared.PoolSpecies = False,
    first_isolate: shared.FirstIsolate = False,
    patient: shared.Patient = None,
    episode: shared.Episode = None,
    keep_repeats: shared.KeepRepeats = False,
    weight: shared.Weight = None,
    time: shared.IsolateTime = None,
    day_first: shared.DayFirst = None,
    count: shared.Count = None,
    by: shared.By = (),
    where: shared.Where = (),
    sheet: shared.Sheet = None,
    encoding: shared.Encoding = None,
    fill_down: shared.FillDown = (),
    as_written: shared.AsWritten = False,
    seed: shared.Seed = 0,
) -> Result:
    """Where does the wild type end?

    Estimates the epidemiological cut-off value (ECOFF) of a distribution of MICs or zones.

    Args:
        method: "auto" agrees best with EUCAST; "iterative" is ECOFFinder's method.
        lab: Column of laboratories, whose cut-offs are averaged. Found unless given, or "none".
        components: The t-mixture's number of components. Otherwise the best of 1 to 5.
        criterion: The criterion that chooses the t-mixture's number of components.
        penalty: The t-mixture's variance penalty: as its density has it, or as the R package does.
        wild_type_weight: The t-mixture's components are wild type until their weight reaches this.
        tail: The share of the wild type that the t-mixture and iterative cut-offs leave out.
        point_mass: A value to set aside: 6 mm unless given, or "none". May be repeated.
        bootstrap: The number of resamples behind the interval; 0 for no interval.
    """
    if components and method == "auto":
        method = "t-mixture"
    settings = EcoffSettings(
        method, components, criterion, penalty, wild_type_weight, tail, bootstrap, seed
    )

    source = open_table(data, sheet, encoding, fill_down, as_written)
    layout = find_measurements(source, mic=mic, zone=zone, sign=sign, drug=drug, count=count)
    taking(layout.source, {**layout.taken, "species": layout.species})
    choice = IsolateChoice(first_isolate, patient, episode, keep_repeats, weight)
    layout = with_chosen_isolates(layout, choice, where, time, day_first)
    masses = point_masses(point_mass, layout.scale)
    by = layout.source.each_column(by, "by")
    rows, lab = rows_and_lab(layout, lab, where, by, pool_species)
    taking(layout.source, {**layout.taken, "lab": lab})
    found = attempted(
        by, rows, lambda group: read_study(group, layout, lab, settings, masses, log2, pool_species)
    )
    make_companions([each[0].pooled for each in found.values() if not isinstance(each, InputError)])
    outcomes = {
        key: each if isinstance(each, InputError) else _result(*each)
        for key, each in (track(found.items(), "Fitting groups") if by else found.items())
    }
    taken = {**layout.taken, "laboratory": None if lab == layout.lab else lab}
    return from_source(combined(by, rows, outcomes), layout.source, taken)


def _result(study: EcoffStudy, of_reading: list[Note]) -> Result:
    return Result(
        "ECOFF",
        (*notes(study), *of_reading),
        tables_of(study),
        charts_of(study),
        methods(study),
        fits={} if study.pooled.obstacle else {"": Deferred(study.pooled.mixture_as_read)},
        conclusions=(conclusion(study),),
    )
