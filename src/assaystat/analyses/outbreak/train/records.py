"""Past outbreaks with a known agent, read as classes and predictors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from assaystat.analyses.outbreak.agent_model import INCUBATION, LARGEST, STANDARD
from assaystat.analyses.outbreak.options import MOST_RECORDS
from assaystat.analyses.outbreak.predict.many_outbreaks import OUTBREAK, ROLES
from assaystat.analyses.outbreak.predict.typed_values import PATIENTS, in_percent, read_values
from assaystat.analyses.outbreak.predict.wording import FEWEST_PATIENTS, label
from assaystat.core.arrays import Floats, Integers
from assaystat.core.errors import InputError
from assaystat.core.result import Note
from assaystat.core.wording import listing
from assaystat.tables.columns.roles import TIME, Role, containing, find_column
from assaystat.tables.files.source import Source
from assaystat.tables.limits import check_size
from assaystat.tables.rows.rows import Rows
from assaystat.tables.rows.variables import Variable
from assaystat.tables.spelling import NO_VALUE
from assaystat.tables.values.durations import header_hours

MOST_COLUMNS = 40
AGENT = "agent"

_CAUSE = "agents?|pathogens?|causatives?|cause|a?etiology|organism"
_AGENT = Role(AGENT, "the agents", (_CAUSE, containing(_CAUSE)))
_UNKNOWN = NO_VALUE | {"undetermined", "unidentified", "not identified", "not known"}


@dataclass(frozen=True)
class Layout:
    """`columns` are by role, and `further` are the columns of other predictors."""

    columns: Mapping[str, str]
    further: Sequence[str]
    unit: float | None

    @classmethod
    def of(
        cls,
        source: Source,
        named: Mapping[str, str | None],
        further: Sequence[str],
        without: Sequence[str],
        unit: float | None,
    ) -> Layout:
        roles = {AGENT: _AGENT, **ROLES, TIME.option: TIME}
        found = {
            name: find_column(source, role, named.get(name), required=name == AGENT)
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
            raise InputError(f'--predictor: rename the column "{clash[0]}" first.', "predictor")
        if not standard and not further:
            raise InputError(
                f"No column of {source.name} plainly holds a predictor: name one with "
                f"--incubation, --fever, --predictor or the like. {source.describe_columns()}",
                INCUBATION,
            )
        return cls(columns, further, unit or header_hours(columns.get(INCUBATION, "")))


@dataclass(frozen=True)
class Term:
    """A predictor, offered as a whole. One with levels has a column for each but the first."""

    name: str
    names: tuple[str, ...]
    values: Floats  # [outbreaks, names]
    levels: tuple[str, ...] = ()

    @classmethod
    def of(cls, variable: Variable, order: Integers) -> Term:
        column = variable.column
        if variable.labels is None:
            return cls(column, (column,), variable.values[order, None])
        if len(variable.labels) > MOST_COLUMNS:
            many = f"{len(variable.labels):,} levels ({listing(variable.labels, 3)})"
            raise InputError(f'"{column}" has {many}; the limit is {MOST_COLUMNS}.', "predictor")
        variable = variable.with_absent_first()
        levels = tuple(variable.labels or [])
        names = tuple(f"{column}={level}" for level in levels[1:])
        indicators = variable.values[order, None] == 1 + np.arange(len(names))
        return cls(column, names, 1.0 * indicators, levels)


@dataclass(frozen=True)
class Records:
    """The usable outbreaks, one to a row and in the order of the file."""

    rows: Rows
    layout: Layout
    agents: list[str]
    agent_of: Integers
    terms: list[Term]
    account: Note
    incomplete: int

    @classmethod
    def read(cls, rows: Rows, layout: Layout) -> Records:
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
        order = np.argsort(kept.row_number, kind="stable")
        order = np.repeat(order, kept.count[order])
        agent = agent.take(used)
        terms = [Term.of(variable.take(used), order) for variable in variables]
        if (width := sum(len(term.names) for term in terms)) > MOST_COLUMNS:
            raise InputError(
                f"The predictors {listing(term.name for term in terms)} make {width} columns, and "
                f"the limit is {MOST_COLUMNS}.",
                "predictor",
            )
        agent_of = agent.values[order].astype(np.intp)
        return cls(
            kept.take(order), layout, agent.labels or [], agent_of, terms, account, incomplete
        )

    def __len__(self) -> int:
        return len(self.agent_of)

    @property
    def names(self) -> list[str]:
        """Each outbreak's name, or else its place in the file."""
        column = self.layout.columns.get(OUTBREAK)
        return [
            (self.rows.cell(index, column) if column else "") or f"row {number}"
            for index, number in enumerate(self.rows.row_number.tolist())
        ]


def _standard(rows: Rows, layout: Layout) -> tuple[list[Variable], Floats]:
    """The paper's predictors and the number of patients, read just as `predict` reads them."""
    columns = {
        name: layout.columns[name] for name in (*STANDARD, PATIENTS) if name in layout.columns
    }
    cells = {
        name: [rows.columns[column].labels[code].lower() for code in rows.codes[column].tolist()]
        for name, column in columns.items()
    }

    def refusal(index: int, name: str, problem: str) -> InputError:
        return rows.error(index, columns[name], problem)

    percentages = in_percent(rows, columns)
    typed = {
        index: read_values(
            {name: texts[index] for name, texts in cells.items()},
            partial(refusal, index),
            layout.unit,
            percentages,
        )
        for index in np.argsort(rows.row_number).tolist()  # so that the first bad row is named
    }
    each = [typed[index] for index in range(len(rows))]
    variables = [
        Variable(name, np.array([row.values.get(name, np.nan) for row in each]))
        for name in STANDARD
        if name in columns
    ]
    return variables, np.array([row.patients for row in each], dtype=float)


def _further(rows: Rows, column: str) -> Variable:
    variable = Variable.read(rows, column)
    if (huge := np.abs(variable.values) > LARGEST).any():
        raise rows.error(rows.first(huge), column, "is too large for a predictor")
    return variable
