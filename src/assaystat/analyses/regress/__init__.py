"""Censored regression, as users call it."""

from collections.abc import Sequence
from contextlib import nullcontext

import numpy as np

from assaystat.analyses.definition import RESISTANCE, Listing, analysis, check_range, from_source
from assaystat.analyses.groups import each_group
from assaystat.analyses.options import (
    By,
    Cluster,
    Count,
    DrugName,
    Log2,
    Mic,
    PoolSpecies,
    Seed,
    Sheet,
    Sign,
    TableOption,
    Where,
    Zone,
)
from assaystat.analyses.regress.charts import charts
from assaystat.analyses.regress.design import Design, find_factors
from assaystat.analyses.regress.fit import Sample
from assaystat.analyses.regress.predictions import find_groups
from assaystat.analyses.regress.response import Response
from assaystat.analyses.regress.study import Errors, Range, Settings, Study
from assaystat.analyses.regress.tables import tables
from assaystat.analyses.regress.wording import methods, notes
from assaystat.core.errors import InputError
from assaystat.core.options import Data as Data
from assaystat.core.result import Result
from assaystat.core.scale import DISK
from assaystat.numerics.threads import one_thread
from assaystat.tables.columns.layout import find_measurements, layout_around
from assaystat.tables.columns.roles import TIME
from assaystat.tables.files.source import Source, open_table
from assaystat.tables.rows.measured import read_values
from assaystat.tables.rows.measurements import read_measurements
from assaystat.tables.rows.rows import Rows
from assaystat.tables.rows.tally import tally
from assaystat.tables.rows.time import read_time
from assaystat.tables.rows.variables import Variable, cluster_codes

_LONG, _WIDE = 10_000, 50  # rows and terms


@analysis(
    Listing(
        RESISTANCE,
        2,
        {"data": ["mic_hospitals.csv"], "on": ["age", "beds", "los"], "cluster": ["hospital"]},
    )
)
def regress(
    data: TableOption,
    *,
    on: Sequence[str],
    mic: Mic = None,
    zone: Zone = None,
    value: str | None = None,
    sign: Sign = None,
    drug: DrugName = None,
    reference: Sequence[str] = (),
    factor: Sequence[str] = (),
    errors: Errors = "normal",
    t_df: float = 4,
    cluster: Cluster = None,
    random: str | None = None,
    range: Range = "auto",
    compare: bool = False,
    predict: Sequence[str] = (),
    cutoff: str | None = None,
    log: bool = True,
    log2: Log2 = False,
    pool_species: PoolSpecies = False,
    count: Count = None,
    by: By = (),
    where: Where = (),
    sheet: Sheet = None,
    seed: Seed = 0,
) -> Result:
    """What drives the MIC?

    Regresses MICs, zones or measured values on other columns, with each result such as <=0.5 or >8
    counted as the interval that it is.

    Args:
        on: The columns whose effects are wanted. "age:ward" adds an interaction.
        value: Column of measured values with detection limits, in place of MICs or zones.
        reference: COLUMN=LEVEL, the level that the others are compared with. May be repeated.
        factor: Take this column's numbers as levels. May be repeated.
        errors: The distribution of the errors.
        t_df: The degrees of freedom of t errors.
        cluster: Column of hospitals or patients whose results are not independent.
        random: As --cluster, and give each its own random intercept.
        range: "common" censors all results to the range that the panels share, "tested" leaves
            them as they are, and "auto" narrows them only where the fit would mislead.
        compare: Show the three usual shortcuts for censored results beside the right answer.
        predict: A group to predict, such as "age=41-60, los=5". May be repeated.
        cutoff: Predict the share of results above this value.
        log: Regress the logarithm of --value.
    """
    check_range("t_df", t_df, 1, 1_000)
    if value and (mic or zone):
        raise InputError("Give only one of --mic, --zone and --value.", "value")
    source = open_table(data, sheet)
    if value:
        layout = layout_around(source, source.column(value, "value"), sign, drug, count)
        response = Response("value", 10 if log else None)
    else:
        layout = find_measurements(source, mic=mic, zone=zone, sign=sign, drug=drug, count=count)
        response = Response("zone", None) if layout.zones else Response("MIC", 2)
    table = layout.source
    factors = find_factors(table, on)
    columns = [each[0] for each in factors if len(each) == 1]
    references = _references(table, reference, columns)
    as_levels = {*table.each_column(factor, "factor"), *references}
    clusters = {table.column(name, "cluster") for name in (cluster, random) if name}
    if len(clusters) > 1:
        raise InputError("--cluster and --random have to name the same column.", "random")
    if layout.value in columns:
        raise InputError(f'"{layout.value}" is the response, so it cannot be a factor.', "on")
    edge = None if cutoff is None else response.edge_above(cutoff)
    settings = Settings(errors, t_df, range, seed)
    by = table.each_column(by, "by")
    rows = tally(
        table, [*layout.columns, *columns, *clusters, *by], where=where, count=layout.count
    )

    def analyse(group: Rows) -> Result:
        variables = [_variable(group, column, column in as_levels) for column in columns]
        if value:
            results = read_values(group, layout.value, layout.sign, log)
        else:
            times = (v.values for v in variables if v.labels is None and TIME.rank(v.column) == 0)
            years = next((np.unique(t // 1, return_inverse=True)[1] for t in times), None)
            pooled = pool_species or layout.species in columns
            results = read_measurements(group, layout, log2, pooled, years)
        grouping = [Variable.levels(group, column) for column in clusters]
        missing = {f'with no "{v.column}"': np.isnan(v.values) for v in (*variables, *grouping)}
        used, account = group.usable({**results.left_out, **missing})
        low, high, weights = results.low[used], results.high[used], group.count[used] * 1.0
        if layout.zones:  # no zone means one no wider than the disk
            low, high = np.where(low == DISK, -np.inf, low), np.where(low == DISK, DISK + 0.5, high)
        design = Design({v.column: v.take(used) for v in variables}, factors, references, weights)
        codes = cluster_codes(grouping[0], used) if grouping else None
        sample = Sample(design.matrix(), low, high, weights, codes, bool(random))
        # On a long and narrow design, further threads only double the work.
        with one_thread() if len(low) > _LONG and len(design.terms) < _WIDE else nullcontext():
            study = Study(sample, design, response, settings)
            said = (*notes(study), *results.notes, account)
        return Result(
            f"Censored regression: {drug}" if drug else "Censored regression",
            said,
            tables(study, find_groups(design, predict), edge, compare),
            charts(study),
            methods(study, min(clusters, default=None)),
        )

    taken = {"value": layout.value, "sign": layout.sign, "count": layout.count}
    return from_source(each_group(by, rows, analyse), source, taken if value else layout.taken)


def _references(source: Source, texts: Sequence[str], columns: Sequence[str]) -> dict[str, str]:
    references = {}
    for text in texts:
        name, equals, level = text.partition("=")
        if not equals or (column := source.column(name, "reference")) not in columns:
            raise InputError(
                f'--reference takes COLUMN=LEVEL for a column in --on, not "{text}".', "reference"
            )
        references[column] = level
    return references


def _variable(rows: Rows, column: str, as_levels: bool) -> Variable:
    if as_levels:
        return Variable.levels(rows, column)
    dated = TIME.rank(column) is not None and not rows.is_numeric(column)
    if dated and (years := read_time(rows, column)) is not None:
        return Variable(column, years)
    variable = Variable.read(rows, column)
    return variable if variable.labels is None else variable.with_absent_first()
