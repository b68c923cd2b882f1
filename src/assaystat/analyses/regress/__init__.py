"""Censored regression, as users call it."""

from collections.abc import Sequence
from typing import Annotated, Literal

from assaystat.analyses import options as shared
from assaystat.analyses import picks
from assaystat.analyses.definition import RESISTANCE, Listing, analysis, from_source
from assaystat.analyses.regress.headings import HEADINGS
from assaystat.analyses.rehearsal import taking
from assaystat.core.errors import InputError
from assaystat.core.options import Data, Header, InARow, Label, Pairs, Picked, Within, named
lazy from assaystat.analyses.regress.factors import coded_columns
lazy from assaystat.analyses.regress.groups import named_cluster, possible_clusters
lazy from assaystat.analyses.regress.read import edge_above, find_factors, find_references
lazy from assaystat.analyses.regress.results import analysed
lazy from assaystat.analyses.regress.samples import RegressionPlan
lazy from assaystat.core.result import Result
lazy from assaystat.core.scale import Scale
lazy from assaystat.models.regression.settings import RegressionSettings
lazy from assaystat.tables.columns.genotype_file import JOINED, with_genotypes
lazy from assaystat.tables.columns.layout import find_measurements, layout_around
lazy from assaystat.tables.columns.roles import ISOLATE
lazy from assaystat.tables.files.source import open_table
lazy from assaystat.tables.rows.genotypes import marker_columns
lazy from assaystat.tables.rows.pooling import tally_results
lazy from assaystat.tables.surveillance.selection import IsolateChoice, with_chosen_isolates
lazy from assaystat.tables.values.markers import says_none

_EXAMPLE = {"data": ["mic_hospitals.csv"], "on": ["age", "beds", "los"], "cluster": ["hospital"]}


@analysis(Listing(RESISTANCE, 2, _EXAMPLE, ("drug", "reference", "count")), HEADINGS)
def regress(
    data: shared.TableOption,
    *,
    on: Annotated[Sequence[str], Header(or_typed=True), Label("Factors"), InARow()] = (),
    mic: shared.Mic = None,
    zone: shared.Zone = None,
    value: shared.ColumnName = None,
    sign: shared.Sign = None,
    drug: shared.DrugName = None,
    reference: Annotated[Pairs, Picked(picks.pairs_of("on"))] = (),
    factor: shared.ColumnNames = (),
    number: shared.ColumnNames = (),
    genotypes: Data | None = None,
    isolate: shared.ColumnName = None,
    marker: Sequence[str] = (),
    blank: Annotated[Literal["none", "missing"] | None, Label("A blank genotype")] = None,
    errors: Literal["normal", "logistic", "extreme", "t"] = "normal",
    t_df: Annotated[float, Within(1, 1_000), Label("Degrees of freedom")] = 4,
    cluster: shared.Cluster = None,
    random: shared.ColumnName = None,
    scatter: shared.Scatter = "auto",
    range: Literal["auto", "tested", "common"] = "auto",
    compare: bool = False,
    predict: Sequence[str] = (),
    cutoff: Annotated[str | None, Label("Cut-off")] = None,
    log: bool = True,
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
    """What drives the MIC?

    Regresses MICs, zones or measured values on other columns, with each result such as <=0.5 or >8
    counted as the interval that it is.

    Args:
        on: The columns whose effects are wanted. "age:ward" adds an interaction. With none,
            the answer is the mean and the spread.
        value: Column of measured values with detection limits, in place of MICs or zones.
        reference: COLUMN=LEVEL, the level that the others are compared with. May be repeated.
        factor: Take this column's numbers as levels. May be repeated.
        genotypes: A second table of each isolate's markers, such as AMRFinderPlus writes.
        isolate: Column of the ids that join the genotypes, if their values do not make it plain.
        marker: Use only the markers whose names begin so, such as gyrA or qnr. May be repeated.
        blank: Whether an isolate with no genotype given has no marker, or was not sequenced.
        number: Give this column a slope, though its few whole numbers look like codes. May be
            repeated.
        errors: The distribution of the errors.
        t_df: The degrees of freedom of t errors.
        cluster: Column of hospitals or patients whose results are not independent. One is
            looked for by default, and "none" turns that off.
        random: Column of clusters that each also get a random intercept.
        range: "common" censors all results to the range that the panels share, "tested" leaves
            them as they are, and "auto" narrows them only where the fit would mislead.
        compare: Show the three usual shortcuts for censored results beside the right answer.
        predict: A group to predict, such as "age=41-60, los=5". May be repeated.
        cutoff: Give the odds and the share of results above this value.
        log: Regress the logarithm of the measured values.
    """
    if value and (mic or zone):
        one_of = f"{named('mic')}, {named('zone')} and {named('value')}"
        raise InputError(f"Give only one of {one_of}.", "value")
    if weight and random:
        advice = f"Give that column as {named('cluster')}."
        raise InputError(f"{named('random')} cannot take sampling weights. {advice}", "random")
    source = open_table(data, sheet, encoding, fill_down, as_written)
    if genotypes is not None:
        source, on = with_genotypes(source, genotypes, isolate), [*on, JOINED]
    if value:
        layout = layout_around(source, source.column(value, "value"), sign, drug, count)
    else:
        layout = find_measurements(source, mic=mic, zone=zone, sign=sign, drug=drug, count=count)
    table = layout.source
    taking(table, {"value": layout.value, "count": layout.count} if value else layout.taken)
    factors = find_factors(table, on)
    columns = [each[0] for each in factors if len(each) == 1]
    references = find_references(table, reference, columns)
    as_levels = {*table.each_column(factor, "factor"), *references}
    as_numbers = table.each_column(number, "number")
    if both := as_levels.intersection(as_numbers):
        raise InputError(f'"{min(both)}" cannot be both levels and a number.', "number")
    given = named_cluster(table, cluster, random)
    clusters = [given] if given else []
    # Measured values, and ids that are part of the model, repeat by design.
    by_design = bool(value) or any(ISOLATE.rank(c) is not None for c in (*columns, *clusters))
    choice = IsolateChoice(first_isolate, patient, episode, keep_repeats or by_design, weight)
    layout = with_chosen_isolates(layout, choice, where, time, day_first)
    if layout.value in columns:
        raise InputError(f'"{layout.value}" is the response, so it cannot be a factor.', "on")
    scale = Scale("value", 10 if log else None) if value else layout.scale
    edge = None if cutoff is None else edge_above(cutoff, scale)
    by = table.each_column(by, "by")
    suspects = {} if cluster or random else possible_clusters(layout, columns, where, by)
    rows = tally_results(
        layout,
        [*layout.columns, *columns, *clusters],
        where,
        by,
        pool_species or bool(value),
        [*suspects],
    )
    coded = coded_columns(rows, (c for c in columns if c not in (*as_levels, *as_numbers)))
    listed = [c for c in columns if c not in as_levels or says_none(references.get(c, ""))]
    plan = RegressionPlan(
        layout=layout,
        settings=RegressionSettings(errors, t_df, range, seed, edge),
        factors=factors,
        columns=columns,
        references=references,
        as_levels=as_levels,
        coded=coded,
        markers=marker_columns(rows, listed, blank, marker, genotypes is not None),
        cluster=given,
        random=bool(random),
        suspects=suspects,
        scatter=scatter == "auto",
        predict=predict,
        measured=bool(value),
        log=log,
        log2=log2,
        pool_species=pool_species,
    )
    taken = {"value": layout.value, "sign": layout.sign, "count": layout.count}
    taken["weight"] = layout.weight
    result = analysed(plan, by, rows, compare)
    return from_source(result, table, taken if value else layout.taken, count_last=True)
