"""The ECOFF analysis, as users call it."""

from collections.abc import Sequence
from typing import Annotated, Literal
lazy from dataclasses import replace

lazy import numpy as np

from assaystat.analyses import options as shared
from assaystat.analyses.definition import RESISTANCE, Listing, analysis, from_source
from assaystat.analyses.ecoff.headings import HEADINGS
from assaystat.analyses.rehearsal import before_fit, taking
from assaystat.core.errors import InputError
from assaystat.core.options import Within
lazy from assaystat.analyses.ecoff.charts import charts_of
lazy from assaystat.analyses.ecoff.charts import histogram as histogram
lazy from assaystat.analyses.ecoff.tables import tables_of
lazy from assaystat.analyses.ecoff.wording import conclusion, methods, notes
lazy from assaystat.analyses.groups import attempted, combined
lazy from assaystat.analyses.weighting import weighting
lazy from assaystat.core.progress import track
lazy from assaystat.core.result import Deferred, Note, Result
lazy from assaystat.models.ecoff.estimator import EcoffSettings, make_companions
lazy from assaystat.models.ecoff.study import EcoffStudy
lazy from assaystat.tables.columns.layout import find_measurements
lazy from assaystat.tables.files.source import open_table
lazy from assaystat.tables.rows.labs import MOST_LABS, holds_distributions, likely_labs
lazy from assaystat.tables.rows.measurements import read_measurements
lazy from assaystat.tables.rows.pooling import tally_results
lazy from assaystat.tables.rows.rows import Rows
lazy from assaystat.tables.spelling import fold
lazy from assaystat.tables.surveillance.selection import (
    IsolateChoice,
    with_chosen_isolates,
)
lazy from assaystat.tables.values.cutoff import cutoff_bin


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
    given = [each for each in point_mass if fold(each) != "none"]
    masses = (
        [cutoff_bin(each, layout.scale, "point_mass") for each in given] if point_mass else None
    )
    by = layout.source.each_column(by, "by")
    if lab is None:
        column = layout.lab or likely_labs(layout.source, [*layout.columns, *by])
    elif fold(lab) == "none" and lab not in layout.source.columns:
        column = None
    else:
        column = layout.source.column(lab, "lab")
    rows = tally_results(
        layout, [*layout.columns, *filter(None, [column or layout.lab])], where, by, pool_species
    )
    sure = lab or layout.lab
    lab = column if column and (sure or holds_distributions(rows, column, by)) else None

    taking(layout.source, {**layout.taken, "lab": lab})

    def read(group: Rows) -> tuple[EcoffStudy, list[Note]]:
        names, codes = group.text(lab) if lab else ([], np.zeros(len(group), dtype=np.intp))
        if len(names) > MOST_LABS:
            raise InputError(f'"{lab}" names more than {MOST_LABS:,} laboratories.', "lab")
        results = read_measurements(group, layout, log2, pool_species, within=codes)
        unnamed = {f'with no "{lab}"': codes < 0}
        used, account = group.usable(results.left_out, unnamed)
        own = replace(settings, guessed_ends=results.guessed)
        weights = weighting(group.take(used), layout.weight, codes[used])
        counts = replace(results[used].working(), count=weights.count)
        before_fit([account, *results.notes])
        study = EcoffStudy(counts, own, masses, names, codes[used])
        if study.left_out:
            unfit = used.copy()
            unfit[used] = ~study.included
            left_out = {**results.left_out, "from laboratories that break the rules": unfit}
            account = group.account(left_out, unnamed)[1]
        return study, [*weights.notes, *results.notes, account]

    found = attempted(by, rows, read)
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
