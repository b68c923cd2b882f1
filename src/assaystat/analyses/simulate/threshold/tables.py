"""The tables of a threshold study."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from assaystat.analyses.simulate.engine import Sums
from assaystat.analyses.simulate.threshold.cells import ThresholdCell
from assaystat.core.result import Columns, Table
from assaystat.models.dose.family import FAMILIES
from assaystat.numerics import sums

type StudyRow = dict[str, Any]

_WITHIN = 0.9  # the share of tests by whose worst miss a design is ranked


@dataclass(frozen=True)
class CellOutcome:
    cell: ThresholdCell
    totals: Sums

    def row(self, **columns: Any) -> StudyRow:
        """The cell's labels, and then `columns`."""
        truth = self.cell.truth
        curve = {"truth": truth.shape, "slope": truth.slope, "control": truth.control}
        return curve | {"design": self.cell.design.name} | columns

    def rmse(self, row: tuple[str, str]) -> sums.MonteCarlo:
        return sums.root_mean(self.totals["squares"][self.cell.rows.index(row)])


class ThresholdTables:
    """`target` is the method and the quantity by which designs are ranked."""

    def __init__(self, outcomes: Sequence[CellOutcome], target: tuple[str, str]) -> None:
        self.outcomes, self.target = outcomes, target
        self.designs = list(dict.fromkeys(each.cell.design for each in outcomes))
        self.rows, self.thresholds = outcomes[0].cell.rows, outcomes[0].cell.thresholds

    def tables(self) -> tuple[Table, ...]:
        found = (
            ("designs", f"Designs ranked for the {self.target[1]}", self.ranking),
            ("summary", "Each method over all cells", self._summary),
            ("accuracy", "Accuracy in each cell", self._accuracy),
            ("design_ratios", "RMSE of the first design over each other", self.design_ratios),
            ("method_ratios", "RMSE of one threshold method over another", self.method_ratios),
            ("selection", "How often the threshold model is chosen", self.selection),
            ("slopes", "Median slope over the true one", self._slopes),
            ("rejected", "Tests rejected for control survival", self._rejected),
            ("true_values", "True values", self._true_values),
        )
        return tuple(
            Table(name, title, partial(_columns, rows), main=name in ("designs", "summary"))
            for name, title, rows in found
        )

    def ranking(self) -> list[StudyRow]:
        """Failed and excluded fits count as misses, so a design cannot gain by failing."""
        rows, at = [], self.rows.index(self.target)
        for design in self.designs:
            own = [each.totals["all"][at] for each in self.outcomes if each.cell.design == design]
            row: StudyRow = {"design": design.name, "vessels": len(design.doses)}
            if FAMILIES[design.family].quantal:
                row["organisms"] = len(design.doses) * design.organisms
            factor = sums.miss_factor(np.sum(own, axis=0), _WITHIN)
            rows.append(row | factor.columns("within_factor"))
        rows.sort(key=lambda row: np.nan_to_num(row["within_factor"], nan=np.inf))
        return [{"rank": rank, **row} for rank, row in enumerate(rows, 1)]

    def _summary(self) -> Iterator[StudyRow]:
        for shape in dict.fromkeys(each.cell.truth.shape for each in self.outcomes):
            own = [each.totals for each in self.outcomes if each.cell.truth.shape == shape]
            total = {name: np.sum([each[name] for each in own], axis=0) for name in own[0]}
            for at, (method, quantity) in enumerate(self.rows):
                yield {"truth": shape, "method": method, "quantity": quantity} | _figures(total, at)

    def _accuracy(self) -> Iterator[StudyRow]:
        for each in self.outcomes:
            for at, (method, quantity) in enumerate(self.rows):
                true = each.cell.truth.values[quantity]
                row = each.row(method=method, quantity=quantity, true=true)
                row |= _figures(each.totals, at)
                ends = sums.densest(each.totals["kept"][at])
                for name, end in zip(("hdi_lower", "hdi_upper"), ends, strict=True):
                    row |= sums.MonteCarlo(end.value * true, end.error * true).columns(name)
                yield row

    def design_ratios(self) -> Iterator[StudyRow]:
        first = {e.cell.truth: e for e in self.outcomes if e.cell.design == self.designs[0]}
        for each in self.outcomes:
            for row in self.rows if each.cell.design != self.designs[0] else ():
                ratio = sums.quotient(first[each.cell.truth].rmse(row), each.rmse(row))
                yield each.row(method=row[0], quantity=row[1], **ratio.columns("ratio"))

    def method_ratios(self) -> Iterator[StudyRow]:
        for each in self.outcomes:
            for top, bottom in combinations([row for row in self.rows if row[1] == "NEC"], 2):
                ratio = sums.quotient(each.rmse(top), each.rmse(bottom))
                yield each.row(method=f"{top[0]} / {bottom[0]}", **ratio.columns("ratio"))

    def selection(self) -> Iterator[StudyRow]:
        for each in self.outcomes:
            kind = "true" if each.cell.truth.shape == "nec" else "spurious"
            for method, choices in zip(self.thresholds, each.totals["choices"], strict=True):
                shares = zip(("lowest", "strong", "strongly_smooth"), choices, strict=True)
                columns = {**sums.mean(moments).columns(name) for name, moments in shares}
                yield each.row(method=method, choice=kind, **columns)

    def _slopes(self) -> Iterator[StudyRow]:
        for each in self.outcomes:
            for method, counts in zip(each.cell.sloped, each.totals["slopes"], strict=True):
                median = sums.quantile(counts, 0.5).columns("median_ratio")
                yield each.row(method=method, **median, unbounded=counts[-1] / counts.sum())

    def _rejected(self) -> Iterator[StudyRow]:
        for each in self.outcomes:
            yield each.row(**sums.mean(each.totals["rejected"]).columns("rejected"))

    def _true_values(self) -> Iterator[StudyRow]:
        truths = (each.cell.truth for each in self.outcomes)
        for truth in {(truth.shape, truth.slope): truth for truth in truths}.values():
            yield {"truth": truth.shape, "slope": truth.slope, **truth.values}


def _figures(total: Sums, at: int) -> StudyRow:
    return {
        **sums.root_mean(total["squares"][at]).columns("rmse"),
        **sums.mean(total["miss"][at]).columns("bias"),
        **sums.mean(total["covered"][at]).columns("coverage"),
        **sums.mean(total["excluded"][at]).columns("excluded"),
    }


def _columns(rows: Callable[[], Iterable[StudyRow]]) -> Columns:
    found = list(rows())
    names = found[0] if found else ["method"]
    return {name: [np.asarray(row[name]).item() for row in found] for name in names}
