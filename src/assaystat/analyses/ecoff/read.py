"""From a table to each group's study, with its laboratories."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from assaystat.analyses.rehearsal import before_fit
from assaystat.analyses.weighting import weighting
from assaystat.core.errors import InputError
from assaystat.core.result import Note
from assaystat.core.scale import Scale
from assaystat.models.ecoff.estimator import EcoffSettings
from assaystat.models.ecoff.study import EcoffStudy
from assaystat.tables.columns.layout import ResultLayout
from assaystat.tables.rows.labs import MOST_LABS, holds_distributions, likely_labs
from assaystat.tables.rows.measurements import read_measurements
from assaystat.tables.rows.pooling import tally_results
from assaystat.tables.rows.rows import Rows
from assaystat.tables.spelling import fold
from assaystat.tables.values.cutoff import cutoff_bin


def point_masses(texts: Sequence[str], scale: Scale) -> list[int] | None:
    """The bins to set aside, or None for the usual ones."""
    given = [each for each in texts if fold(each) != "none"]
    return [cutoff_bin(each, scale, "point_mass") for each in given] if texts else None


def rows_and_lab(
    layout: ResultLayout,
    lab: str | None,
    where: Iterable[str],
    by: Sequence[str],
    pool_species: bool,
) -> tuple[Rows, str | None]:
    """A column that only may name laboratories is taken if each has a distribution in it."""
    if lab is None:
        column = layout.lab or likely_labs(layout.source, [*layout.columns, *by])
    elif fold(lab) == "none" and lab not in layout.source.columns:
        column = None
    else:
        column = layout.source.column(lab, "lab")
    columns = [*layout.columns, *filter(None, [column or layout.lab])]
    rows = tally_results(layout, columns, where, by, pool_species)
    sure = lab or layout.lab
    return rows, column if column and (sure or holds_distributions(rows, column, by)) else None


def read_study(
    group: Rows,
    layout: ResultLayout,
    lab: str | None,
    settings: EcoffSettings,
    masses: Sequence[float] | None,
    log2: bool,
    pool_species: bool,
) -> tuple[EcoffStudy, list[Note]]:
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
