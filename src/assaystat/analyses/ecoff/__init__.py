"""The ECOFF analysis, as users call it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from assaystat.analyses.definition import RESISTANCE, Listing, analysis, check_range, from_source
from assaystat.analyses.ecoff.charts import charts
from assaystat.analyses.ecoff.estimators import MOST_COMPONENTS, Method, Settings
from assaystat.analyses.ecoff.study import Labs, Study, point_mass_bins
from assaystat.analyses.ecoff.tables import tables
from assaystat.analyses.ecoff.wording import methods, notes
from assaystat.analyses.groups import each_group
from assaystat.analyses.options import (
    By,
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
from assaystat.core.errors import InputError
from assaystat.core.options import Data as Data
from assaystat.core.result import Result
from assaystat.core.scale import Scale as Scale
from assaystat.tables.columns.layout import find_measurements
from assaystat.tables.files.source import open_table
from assaystat.tables.rows.measurements import read_measurements
from assaystat.tables.rows.rows import Rows
from assaystat.tables.rows.tally import tally

_MOST_LABS = 1_000


@analysis(Listing(RESISTANCE, 4, {"data": ["salmonella_ceftiofur.csv"]}))
def ecoff(
    data: TableOption,
    *,
    mic: Mic = None,
    zone: Zone = None,
    sign: Sign = None,
    drug: DrugName = None,
    method: Method = "auto",
    lab: str | None = None,
    components: int | None = None,
    criterion: Literal["bic", "aic"] = "bic",
    penalty: Literal["density", "r-package"] = "density",
    wild_type_weight: float = 0.2,
    tail: float = 0.01,
    point_mass: Sequence[str] = (),
    bootstrap: int = 100,
    log2: Log2 = False,
    pool_species: PoolSpecies = False,
    count: Count = None,
    by: By = (),
    where: Where = (),
    sheet: Sheet = None,
    seed: Seed = 0,
) -> Result:
    """Where does the wild type end?

    Estimates the epidemiological cut-off value (ECOFF) of a distribution of MICs or zones.

    Args:
        method: "auto" agrees best with EUCAST; "iterative" is ECOFFinder's method.
        lab: Column of laboratories. Each is fitted apart, and their cut-offs are averaged.
        components: The t-mixture's number of components. Otherwise the best of 1 to 5.
        criterion: The criterion that chooses the t-mixture's number of components.
        penalty: The t-mixture's variance penalty: as its density has it, or as the R package does.
        wild_type_weight: The t-mixture's components are wild type until their weight reaches this.
        tail: The share of the wild type that the t-mixture and iterative cut-offs leave out.
        point_mass: A value to set aside: 6 mm unless given, or "none". May be repeated.
        bootstrap: The number of resamples behind the interval; 0 for no interval.
    """
    check_range("components", components, 1, 2 * MOST_COMPONENTS)
    check_range("wild_type_weight", wild_type_weight, 0.001, 1)
    check_range("tail", tail, 0.00001, 0.5)
    check_range("bootstrap", bootstrap, 0, 10_000)
    if components and method == "auto":
        method = "t-mixture"
    settings = Settings(
        method, components, criterion, penalty, wild_type_weight, tail, bootstrap, seed
    )

    source = open_table(data, sheet)
    layout = find_measurements(source, mic=mic, zone=zone, sign=sign, drug=drug, count=count)
    scale = layout.scale
    point_masses = point_mass_bins(scale, point_mass)
    lab = lab and layout.source.column(lab, "lab")
    by = layout.source.each_column(by, "by")
    columns = [*layout.columns, *by, *([lab] if lab else [])]
    rows = tally(layout.source, columns, where=where, count=layout.count)

    def analyse(group: Rows) -> Result:
        names, codes = group.text(lab) if lab else ([], np.zeros(len(group), dtype=np.intp))
        if len(names) > _MOST_LABS:
            raise InputError(f'"{lab}" names more than {_MOST_LABS:,} laboratories.', "lab")
        results = read_measurements(group, layout, log2, pool_species, within=codes)
        used, account = group.usable({**results.left_out, f'with no "{lab}"': codes < 0})
        low, high = scale.working(results.low[used], results.high[used])
        labs = Labs(names, codes[used]) if lab else None
        own = replace(settings, guessed_ends=results.guessed)
        study = Study(low, high, group.count[used] * 1.0, scale, own, point_masses, labs)
        return Result(
            f"ECOFF: {drug}" if drug else "ECOFF",
            (*notes(study), *results.notes, account),
            tables(study),
            charts(study),
            methods(study),
        )

    return from_source(each_group(by, rows, analyse), source, layout.taken)
