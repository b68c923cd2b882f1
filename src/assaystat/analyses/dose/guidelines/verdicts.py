"""Whether each test meets its guideline's criteria: the table `validity`, and the sentences."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from assaystat.analyses.dose.guidelines.sheet import DerivedSheet
from assaystat.analyses.dose.guidelines.table import ControlMeasure, Guideline, ValidityCriterion
from assaystat.analyses.dose.guidelines.young import LIVING_YOUNG
from assaystat.analyses.dose.read import DosePart, DoseReading
from assaystat.analyses.groups import Key, group_name, led_by
from assaystat.core.arrays import Floats
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.result import Note, Result, Table, as_frame
from assaystat.core.wording import counted, listed, number
from assaystat.models.dose import growth
from assaystat.tables.columns.roles import Role, containing
from assaystat.tables.spelling import fold

_WEIGHT = Role("response", "the dry weight", (containing("weight|biomass"),), never="wet|fresh")
_RATE = Role("response", "the growth rate", (containing("growth rate"),), never="inhibition")
_NOT_IN_MG = re.compile(r"\b(?:[µμunk]?g|grams?)\b|%")
_ROUNDING = 1e-9
_VERDICTS = {True: "met", False: "not met", None: "not judged"}


@dataclass(frozen=True)
class CriterionVerdict:
    criterion: ValidityCriterion
    value: float = np.nan
    met: bool | None = None
    remark: str = "the sheet does not show it"

    @classmethod
    def of(cls, criterion: ValidityCriterion, measures: _Measures) -> CriterionVerdict:
        """By the worst of the values, since each control has to pass, and at each time."""
        known = [value for value in measures[criterion.measure] if not np.isnan(value)]
        if not known or criterion.limit is None:
            return cls(criterion)
        sign = 1 if criterion.relation == "at least" else -1
        worst = sign * min(sign * value for value in known)
        met = sign * (worst - criterion.limit) >= -_ROUNDING
        allowed = criterion.lenient and sign * (worst - criterion.lenient) >= -_ROUNDING
        if not met and (allowed or (criterion.spares_one and max(measures["deaths"]) <= 1)):
            return cls(criterion, worst, None, criterion.depends)
        return cls(criterion, worst, met, "")

    def __str__(self) -> str:
        if np.isnan(self.value):
            return str(self.criterion)
        remark = f"; {self.remark}" if self.remark else ""
        return f"{self.criterion} (it is {number(self.value, 3)}{self.criterion.unit}{remark})"


def check_outcome(guideline: Guideline, survival: bool) -> None:
    if guideline.outcome and survival != (guideline.outcome == "survivors or deaths"):
        raise InputError(
            f"{guideline.name} is a test of {guideline.outcome}, which the columns that were taken "
            f"do not hold. Name the right ones, or choose another {named('guideline')}.",
            "guideline",
        )


def judged(
    result: Result, guideline: Guideline, sheet: DerivedSheet, reading: DoseReading
) -> Result:
    """All the endpoints and times of a test share one verdict."""
    by = reading.by[: len(set(map(fold, sheet.request.by)))]
    verdicts = {
        key: _verdicts(guideline, own) for key, own in _measured(sheet, reading, len(by)).items()
    }
    caption = "A value is that of the worse control. Check what is not judged yourself."
    validity = Table(
        "validity",
        _title(guideline.name),
        partial(_rows, by, verdicts),
        caption,
        main=len(verdicts) <= 3,
    )
    tables = [
        replace(table, build=partial(_with_validity, table, len(by), verdicts))
        if table.name in ("results", "summary")
        else table
        for table in result.tables
    ]
    method = [Note("info", sheet.method)] if sheet.method else []
    return replace(
        result,
        notes=(*_notes(guideline.name, by, verdicts), *result.notes, *method),
        tables=(*tables[:3], validity, *tables[3:]),
        methods=" ".join(
            filter(
                None, [f"Validity was judged by {guideline.name}.", sheet.method, result.methods]
            )
        ),
    )


type _Measures = Mapping[ControlMeasure | None, list[float]]
type _Verdicts = Mapping[Key, list[CriterionVerdict]]


def _measured(sheet: DerivedSheet, reading: DoseReading, depth: int) -> Mapping[Key, _Measures]:
    """For each test, from its records over time, or else from the endpoints that were read."""
    found: dict[Key, dict[ControlMeasure | None, list[float]]]
    found = {key[:depth]: defaultdict(list) for key in reading.keys}
    survival = any(part.series.traits.quantal for part in reading.parts)
    for part in reading.parts:
        for measure, values in _of_endpoint(part, survival):
            for test, value in zip(part.tests.tolist(), values.tolist(), strict=True):
                found[reading.keys[test][:depth]][measure].append(value)
    for measure, controls in sheet.controls.items():
        for key, own in found.items():
            own[measure] = controls[key].tolist()
    return found


def _of_endpoint(part: DosePart, survival: bool) -> Iterator[tuple[ControlMeasure, Floats]]:
    series, header = part.series, part.terms.response
    if series.traits.quantal:
        yield "survival", 100 * series.worst_control
        yield "loss", 100 - 100 * series.worst_control
        yield "deaths", series.per_test((series.total - series.response) * (series.dose == 0))
    elif series.ceiling is not None:
        return
    elif _RATE.rank(header) is not None:
        controls = np.where(series.dose == 0, series.response, np.nan)
        yield "rate variation", 100 * growth.variations(series.test, controls)
    elif _WEIGHT.rank(header) is not None and not _NOT_IN_MG.search(fold(header).replace("_", " ")):
        yield "weight", series.worst_control
    # Beside survivors out of several, the young may be a vessel's and not a parent's.
    elif LIVING_YOUNG.rank(header) is not None and not survival:
        yield "young", series.worst_control


def _verdicts(guideline: Guideline, measures: _Measures) -> list[CriterionVerdict]:
    found = [CriterionVerdict.of(each, measures) for each in guideline.criteria]
    chosen = any(each.criterion.alternative and each.met is not None for each in found)
    return [
        each for each in found if not (chosen and each.criterion.alternative and each.met is None)
    ]


def _valid(verdicts: Sequence[CriterionVerdict]) -> bool | None:
    """By the criteria on the organisms. None if none fails, but one is open."""
    met = {each.met for each in verdicts if each.criterion.measure}
    return False if False in met else None if None in met else True


def _rows(by: Sequence[str], verdicts: _Verdicts) -> pl.DataFrame:
    rows = [*own for own in verdicts.values()]
    columns: dict[str, Sequence[object]] = {
        "criterion": [str(each.criterion) for each in rows],
        "value": [float(each.value) for each in rows],
        "verdict": [_VERDICTS[each.met] for each in rows],
        "remark": [each.remark for each in rows],
    }
    return led_by(by, [key for key, own in verdicts.items() for _ in own], as_frame(columns))


def _with_validity(table: Table, depth: int, verdicts: _Verdicts) -> pl.DataFrame:
    frame = table.frame
    keys = frame[:, :depth].rows() if depth else [()] * len(frame)
    own = [verdicts.get(key) for key in keys]
    columns = [pl.Series("valid", [each and _valid(each) for each in own], pl.Boolean)]
    if table.name == "summary":
        texts = [
            each and "; ".join(str(v.criterion) for v in each if v.criterion.measure)
            for each in own
        ]
        columns.append(pl.Series("criterion", texts, pl.String))
    return frame.with_columns(columns)


def _title(name: str) -> str:
    return f"Validity by {name}"


def _notes(name: str, by: Sequence[str], verdicts: _Verdicts) -> Iterator[Note]:
    if len(verdicts) == 1:
        yield Note("answer", _sentences(name, *verdicts.values()))
        return
    valid = [_valid(own) for own in verdicts.values()]
    yield Note(
        "answer",
        f"Of {counted(len(valid), 'test')}, {valid.count(True):,} met the criteria of {name} for "
        f"the control, {valid.count(False):,} did not, and {valid.count(None):,} could not be "
        f'judged in full. The table "{_title(name)}" has each criterion.',
    )
    for key, own in verdicts.items():
        if _valid(own) is False:
            yield Note("warning", _sentences(name, own), group_name(by, key))


def _sentences(name: str, verdicts: Sequence[CriterionVerdict]) -> str:
    met, failed, open_ = ([str(v) for v in verdicts if v.met is each] for each in _VERDICTS)
    if failed:
        said = f"The test is not valid by {name}, which needs {listed(failed)}."
    elif not met:
        said = f"The sheet does not settle whether the test is valid by {name}."
    elif open_:
        said = f"The test meets those criteria of {name} that the sheet can settle."
    else:
        said = f'The test meets each criterion of {name} in the table "{_title(name)}".'
    return said + (f" Check these yourself: {listed(open_)}." if open_ else "")
