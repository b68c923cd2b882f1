"""From one group's rows to the study that will be fitted."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from assaystat.analyses.groups import Key
from assaystat.analyses.regress.factors import factor_notes, is_calendar, read_variable
from assaystat.analyses.regress.groups import group_codes
from assaystat.analyses.regress.read import (
    PredictedGroup,
    censored_at_disk,
    design_of,
    find_groups,
)
from assaystat.analyses.rehearsal import before_fit
from assaystat.analyses.weighting import weighting
from assaystat.core.arrays import Integers
from assaystat.core.result import Note
from assaystat.models.design import Interaction
from assaystat.models.regression.genotypes import Genotypes
from assaystat.models.regression.sample import RegressionSample
from assaystat.models.regression.settings import RegressionSettings
from assaystat.models.regression.study import RegressionStudy
from assaystat.tables.columns.layout import ResultLayout
from assaystat.tables.columns.roles import TIME
from assaystat.tables.rows.genotypes import MarkerColumn
from assaystat.tables.rows.lone import lone_values
from assaystat.tables.rows.measured import read_values
from assaystat.tables.rows.measurements import read_measurements
from assaystat.tables.rows.readings import Measurements
from assaystat.tables.rows.rows import RowAccount, Rows
from assaystat.tables.rows.variables import Variable, cluster_codes


@dataclass(frozen=True)
class GroupReading:
    """A study that is yet to be fitted, and what reading its rows found."""

    study: RegressionStudy
    genotypes: Sequence[Genotypes]
    groupings: Mapping[str, Integers]  # by the columns that may be clusters
    predicted: Sequence[PredictedGroup]
    notes: Sequence[Note]
    account: RowAccount


@dataclass(frozen=True, kw_only=True)
class RegressionPlan:
    """What the options and the whole table decide for every group."""

    layout: ResultLayout
    settings: RegressionSettings
    factors: Sequence[Interaction]
    columns: Sequence[str]  # those of the factors
    references: Mapping[str, str]
    as_levels: Collection[str]
    coded: Collection[str]
    markers: Mapping[str, MarkerColumn]
    cluster: str | None
    random: bool
    suspects: Mapping[str, Collection[Key]]  # possible clusters, except in these groups
    scatter: bool
    predict: Sequence[str]
    measured: bool  # values with detection limits, in place of MICs or zones
    log: bool
    log2: bool
    pool_species: bool

    def read(self, group: Rows) -> GroupReading:
        markers = self.markers
        variables = [
            read_variable(group, column, self.as_levels, self.coded)
            for column in self.columns
            if column not in markers
        ]
        results = self._results(group, variables)
        grouping = [Variable.levels(group, self.cluster)] if self.cluster else []
        missing = {f'with no "{v.column}"': np.isnan(v.values) for v in (*variables, *grouping)}
        lone = lone_values(group, variables)
        unsequenced = {f'not sequenced ("{c}")': m.unsequenced(group) for c, m in markers.items()}
        used, account = group.usable({**results.left_out, **unsequenced}, missing | lone.left_out)
        weights = weighting(group.take(used), self.layout.weight)
        response = replace(censored_at_disk(results[used]), count=weights.count)
        variables = [each.take(used) for each in variables]
        carried = [
            Genotypes(c, m.lists, group.codes[c][used], response.count) for c, m in markers.items()
        ]
        design = design_of(variables, self.factors, self.references, response.count, carried)
        values = {each.column: each.values for each in variables}
        values |= {each.coding.column: each.codes.astype(float) for each in carried}
        sample = RegressionSample(
            design.matrix(values, len(response)),
            response,
            cluster_codes(grouping[0], used) if grouping else None,
            self.random,
            next((v.values for v in variables if self.scatter and is_calendar(v)), None),
            weight=weights.each,
        )
        before_fit([account, *lone.notes, *results.notes])
        notes = [*weights.notes, *factor_notes(group, variables, self.coded), *lone.notes]
        return GroupReading(
            RegressionStudy(sample, design, values, self.settings),
            carried,
            {column: group_codes(group, column, used) for column in self.suspects},
            find_groups(design, self.predict),
            [*notes, *results.notes, *[*each.notes for each in markers.values()]],
            account,
        )

    def _results(self, group: Rows, variables: Sequence[Variable]) -> Measurements:
        layout, columns = self.layout, self.columns
        if self.measured:
            return read_values(group, layout.value, layout.sign, self.log)
        times = (v.values for v in variables if v.labels is None and TIME.rank(v.column) == 0)
        years = next((np.unique_inverse(each // 1)[1] for each in times), None)
        pooled = self.pool_species or layout.species in columns or layout.drugs in columns
        own = replace(layout, serovars=None) if layout.serovars in columns else layout
        return read_measurements(group, own, self.log2, pooled, years)
