"""Read every group, fit them together, and then put each one's fit into words."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from assaystat.analyses.groups import Key, attempted, combined
from assaystat.analyses.regress.answer import conclusions
from assaystat.analyses.regress.charts import charts_of
from assaystat.analyses.regress.fit import RegressionFit
from assaystat.analyses.regress.groups import group_notes
from assaystat.analyses.regress.markers import with_markers
from assaystat.analyses.regress.samples import GroupReading, RegressionPlan
from assaystat.analyses.regress.tables import tables_of
from assaystat.analyses.regress.wording import methods, notes
from assaystat.core.errors import InputError
from assaystat.core.progress import track
from assaystat.core.result import Deferred, Result
from assaystat.models.regression.findings import ClearEffects
from assaystat.models.regression.groups import Nesting, strongest_nesting
from assaystat.models.regression.study import RegressionStudy, fit_studies
from assaystat.tables.rows.rows import Rows


def analysed(plan: RegressionPlan, by: Sequence[str], rows: Rows, compare: bool) -> Result:
    outcomes = attempted(by, rows, plan.read)
    read = {key: each for key, each in outcomes.items() if isinstance(each, GroupReading)}
    studies = {key: each.study for key, each in read.items()}
    fit_studies([*studies.values()])
    nestings = {key: _nesting(plan, key, each) for key, each in read.items()}
    for key, nesting in nestings.items():
        if nesting and nesting.matters:
            studies[key] = studies[key].clustered(read[key].groupings[nesting.column])
    fit_studies([*studies.values()])
    results: dict[Key, Result | InputError] = {}
    for key, each in track(outcomes.items(), "Fitting groups") if by else outcomes.items():
        if isinstance(each, InputError):
            results[key] = each
        else:
            results[key] = _result(plan, each, studies[key], nestings[key], compare)
    return combined(by, rows, results)


def _nesting(plan: RegressionPlan, key: Key, reading: GroupReading) -> Nesting | None:
    possible = {c: codes for c, codes in reading.groupings.items() if key not in plan.suspects[c]}
    return strongest_nesting(reading.study, possible)


def _result(
    plan: RegressionPlan,
    reading: GroupReading,
    study: RegressionStudy,
    nesting: Nesting | None,
    compare: bool,
) -> Result:
    cluster = nesting.column if nesting and nesting.matters else plan.cluster
    idle = {*reading.account.unused, *plan.suspects} - {cluster}
    unused = tuple(column for column in plan.layout.source.columns if column in idle)
    account, found = replace(reading.account, unused=unused), ClearEffects(study)
    result = Result(
        "Censored regression",
        (*notes(study, found), *group_notes(study, nesting), *reading.notes, account),
        tables_of(study, reading.predicted, plan.settings.cutoff, compare),
        charts_of(study),
        methods(study, cluster),
        fits={"": Deferred(partial(RegressionFit.of, study))},
        conclusions=conclusions(study, found),
    )
    return with_markers(result, study, reading.genotypes)
