"""What the user said about a dose-response sheet, and what its columns were taken for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.tables.columns import dose_sheet
from assaystat.tables.columns.dose_roles import Outcome
from assaystat.tables.files.source import Source
from assaystat.tables.spelling import fold


@dataclass(frozen=True)
class DoseRequest:
    """What the user said about the table."""

    dose: str | None = None
    total: str | None = None
    outcomes: Mapping[Outcome, str | None] = frozendict()
    cells: Outcome | None = None
    across: Sequence[str] = ()
    pool: bool = False
    by: Sequence[str] = ()
    where: Sequence[str] | Mapping[str, str | float] = ()
    count: str | None = None
    response_is_count: bool | None = None
    direction: Literal["falls", "rises"] | None = None
    sd: str | None = None
    weighted: bool = True

    @property
    def spoken_for(self) -> set[str]:
        """The columns, in lower case, that group, filter or count the rows."""
        filtered = (condition.partition("=")[0] for condition in self.where)
        return set(map(fold, [*self.by, *filtered, self.count]))


@dataclass(frozen=True)
class DoseLayout:
    source: Source
    dose: str
    value: str
    outcome: Outcome
    total: str | float | None  # a column, or the same number for every row
    dead: str | None = None  # with the survivors, in place of a total
    wide: dose_sheet.HeaderKind | None = None  # what a wide sheet's headers were
    dose_guessed: bool = False
    outcome_guessed: bool = False
    corner: str | None = None  # a header such as "Conc" that stands over the replicates' names
    said: Sequence[str] = ()  # a wide sheet's headers, if they say what was counted
    passed_over: Sequence[str] = ()  # the further replicates of a column that the user named
    sd: str | None = None  # makes each value a mean, of as many replicates as `total` says
    time: str | None = None  # the column of times, where the answer follows the test through them
    remark: str = ""  # on how its values were worked out from the records
    added: int = 0  # rows that the source has gained by that

    @property
    def label(self) -> str:
        return "response" if self.wide else self.value

    @property
    def headers(self) -> Sequence[str]:
        """Those that the values stood under."""
        return self.said or [self.value]

    @property
    def taken(self) -> dict[str, str | None]:
        total = self.total if isinstance(self.total, str) else None
        further = {"dead": self.dead, "sd": self.sd}
        return {"dose": self.dose, "total": total, self.outcome: self.value, **further}


def no_total(source: Source) -> InputError:
    return InputError(
        f"{source.name} does not say how many organisms each replicate had. Give "
        f"{named('total')} with a column or a number. {source.describe_columns()}",
        "total",
    )
