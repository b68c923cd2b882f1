"""Past outbreaks with a known agent, read as classes and predictors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from assaystat.analyses.outbreak.model_file import LARGEST
from assaystat.analyses.outbreak.options import MOST_RECORDS
from assaystat.analyses.outbreak.rows import (
    ROLES,
    outbreak_names,
    row_reader,
    small_shares,
    value_columns,
)
from assaystat.analyses.outbreak.wording import FEWEST_PATIENTS, label
from assaystat.core.arrays import Floats, Integers
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.result import Note
from assaystat.core.wording import listing
from assaystat.models.outbreak.agent_model import INCUBATION, STANDARD
from assaystat.models.outbreak.training import OfferedTerm
from assaystat.tables.columns.roles import TIME, Role, containing, find_column
from assaystat.tables.files.source import Source
from assaystat.tables.limits import check_size
from assaystat.tables.rows.rows import MISSING_GROUP, Rows
from assaystat.tables.rows.time import read_time
from assaystat.tables.rows.variables import Variable
from assaystat.tables.spelling import NO_VALUE

MOST_COLUMNS = 40
_MOST_PERIODS = 100
AGENT = "agent"

_CAUSE = "agents?|pathogens?|causatives?|cause|a?etiology|organism"
_AGENT = Role(AGENT, "the agents", (_CAUSE, containing(_CAUSE)))
_UNKNOWN = NO_VALUE | {"undetermined", "unidentified", "not identified", "not known"}


@dataclass(frozen=True)
class RecordColumns:
    """`columns` are by role, and `further` are the columns of other predictors."""

    columns: Mapping[str, str]
    further: Sequence[str]
    unit: float | None

    @classmethod
    def of(
        cls,
        source: Source,
        given: Mapping[str, str | None],
        further: Sequence[str],
        without: Sequence[str],
        unit: float | None,
    ) -> RecordColumns:
        roles = {AGENT: _AGENT, **ROLES, TIME.option: TIME}
        found = {
            name: find_column(source, role, given.get(name), required=name == AGENT)
            for name, role in roles.items()
            if name not in without
        }
        columns = {name: column for name, column in found.items() if column}
        further = source.each_column(further, "predictor")
        standard = [columns[name] for name in STANDARD if name in columns]
        further = [column for column in further if column not in standard]
        if columns[AGENT] in (*standard, *further):
            raise InputError(f'"{columns[AGENT]}" cannot be both the agent and a predictor.', AGENT)
        if clash := [column for column in further if column in STANDARD]:
            problem = f'rename the column "{clash[0]}" first'
            raise InputError(f"{named('predictor')}: {problem}.", "predictor")
        if not standard and not further:
            raise InputError(
                f"No column of {source.name} plainly holds a predictor: name one with "
                f"{named(INCUBATION)}, {named('fever')}, {named('predictor')} or the like. "
                f"{source.describe_columns()}",
                INCUBATION,
            )
        return cls(columns, further, unit)


@dataclass(frozen=True)
class PastOutbreaks:
    """The usable outbreaks, one to a row and in the order of the file."""

    rows: Rows
    layout: RecordColumns
    agents: list[str]
    agent_of: Integers
    terms: list[OfferedTerm]
    notes: list[Note]
    incomplete: int

    @classmethod
    def read(cls, rows: Rows, layout: RecordColumns) -> PastOutbreaks:
        check_size(rows.name, int(rows.count.sum()), MOST_RECORDS, "outbreaks")
        agent = Variable.levels(rows, layout.columns[AGENT])
        unknown = [at for at, name in enumerate(agent.labels or []) if name.lower() in _UNKNOWN]
        standard, patients = _standard(rows, layout)
        variables = [*standard, *(_further(rows, column) for column in layout.further)]
        unwanted = {
            "with no known agent": np.isnan(agent.values) | np.isin(agent.values, unknown),
            f"with fewer than {FEWEST_PATIENTS} patients": patients < FEWEST_PATIENTS,
        }
        gaps = {f"with no {label(each.column)}": np.isnan(each.values) for each in variables}
        used, account = rows.usable(unwanted | gaps)
        incomplete = int(rows.count[rows.account(unwanted)[0] & ~used].sum())

        kept = rows.take(used)
        order = np.repeat(np.arange(len(kept)), kept.count)
        agent = agent.take(used)
        terms = [_term(variable.take(used), order) for variable in variables]
        if (width := sum(len(term.names) for term in terms)) > MOST_COLUMNS:
            raise InputError(
                f"The predictors {listing(term.name for term in terms)} make {width} columns, and "
                f"the limit is {MOST_COLUMNS}.",
                "predictor",
            )
        agent_of = agent.values[order].astype(np.intp)
        notes = [*small_shares(kept, layout.columns), account]
        return cls(kept.take(order), layout, agent.labels or [], agent_of, terms, notes, incomplete)

    def __len__(self) -> int:
        return len(self.agent_of)

    @property
    def names(self) -> list[str]:
        return outbreak_names(self.rows, self.layout.columns)

    @property
    def hours(self) -> Floats | None:
        return next((term.values[:, 0] for term in self.terms if term.name == INCUBATION), None)


def read_periods(rows: Rows, column: str, starts: Sequence[int]) -> tuple[list[str], Integers]:
    """Years are cut at `starts`, or else in thirds of the outbreaks. Names are kept."""
    years = read_time(rows, column)
    if years is None:
        if starts:
            raise InputError(f'"{column}" holds no years or dates to divide.', "period_start")
        keys, codes = rows.group_codes([column])
        if len(keys) > _MOST_PERIODS:
            raise InputError(f'"{column}" names more than {_MOST_PERIODS} periods.', "time")
        return [key[0] for key in keys], codes
    known = np.sort(years[np.isfinite(years)])
    thirds = known[[len(known) // 3, 2 * len(known) // 3]] if len(known) else known
    period = np.where(np.isnan(years), np.inf, np.digitize(years, np.unique(starts or thirds)))
    present, codes = np.unique(period, return_inverse=True)
    return [_span(years[codes == at].tolist()) for at in range(len(present))], codes


def _span(years: list[float]) -> str:
    if np.isnan(years[0]):
        return MISSING_GROUP
    return "-".join(dict.fromkeys(f"{year:.0f}" for year in (min(years), max(years))))


def _standard(rows: Rows, layout: RecordColumns) -> tuple[list[Variable], Floats]:
    """The paper's predictors and the number of patients, read just as `predict` reads them."""
    read = row_reader(rows, layout.columns, STANDARD, layout.unit)
    each = [read(index, {}) for index in range(len(rows))]
    names = [name for name in STANDARD if name in layout.columns]
    variables = [Variable(name, values) for name, values in value_columns(each, names).items()]
    return variables, np.array([row.patients for row in each], dtype=float)


def _term(variable: Variable, order: Integers) -> OfferedTerm:
    column = variable.column
    if variable.labels is None:
        return OfferedTerm(column, (column,), variable.values[order, None])
    if len(variable.labels) > MOST_COLUMNS:
        many = f"{len(variable.labels):,} levels ({listing(variable.labels, 3)})"
        raise InputError(f'"{column}" has {many}; the limit is {MOST_COLUMNS}.', "predictor")
    variable = variable.with_absent_first()
    levels = tuple(variable.labels or [])
    names = tuple(f"{column}={level}" for level in levels[1:])
    indicators = variable.values[order, None] == 1 + np.arange(len(names))
    return OfferedTerm(column, names, 1.0 * indicators, levels)


def _further(rows: Rows, column: str) -> Variable:
    variable = Variable.read(rows, column)
    if (huge := np.abs(variable.values) > LARGEST).any():
        raise rows.error(rows.first(huge), column, "is too large for a predictor")
    return variable
