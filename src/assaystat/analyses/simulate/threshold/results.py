"""The tables and answer of a threshold study."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from assaystat.analyses.simulate import sums
from assaystat.analyses.simulate.engine import Sums
from assaystat.analyses.simulate.threshold.cells import Cell
from assaystat.core.result import (
    Note,
    Table,
)
from assaystat.core.wording import listed, number, percent

Row = dict[str, Any]
_WITHIN = 0.9


@dataclass(frozen=True)
class Outcome:
    cell: Cell
    totals: Sums

    @property
    def labels(self) -> Row:
        truth = self.cell.truth
        return {
            "truth": truth.shape,
            "slope": truth.slope,
            "control": truth.control,
            "design": self.cell.design.name,
        }

    def rmse(self, row: tuple[str, str]) -> sums.MonteCarlo:
        return sums.root_mean(self.totals["squares"][self.cell.rows.index(row)])


class Results:
    def __init__(self, outcomes: Sequence[Outcome], target: tuple[str, str]) -> None:
        self.outcomes, self.target = outcomes, target
        self.designs = list(dict.fromkeys(each.cell.design for each in outcomes))
        self.rows = outcomes[0].cell.rows

    def tables(self) -> tuple[Table, ...]:
        found = (
            ("designs", f"Designs ranked for the {self.target[1]}", self._ranking, True),
            ("summary", "Each method over all cells", self._summary, True),
            ("accuracy", "Accuracy in each cell", self._accuracy, False),
            (
                "design_ratios",
                "RMSE of the first design over each other",
                self.design_ratios,
                False,
            ),
            (
                "method_ratios",
                "RMSE of one threshold method over another",
                self.method_ratios,
                False,
            ),
            ("selection", "How often the threshold model is chosen", self.selection, False),
            ("slopes", "Median slope over the true one", self._slopes, False),
            ("rejected", "Tests rejected for control survival", self._rejected, False),
            ("true_values", "True values", self._true_values, False),
        )
        return tuple(
            Table(name, title, partial(_columns, rows), main=main)
            for name, title, rows, main in found
        )

    def notes(self, replicates: int) -> Iterator[Note]:
        ranking, quantity = self._ranking(), self.target[1]
        for row in ranking[:5]:
            factor, error = row["within_factor"], row["within_factor_mc_error"]
            reach = (
                f"9 tests in 10 put the {quantity} within a factor of {number(factor, 3)} "
                f"(±{number(error, 1)}) of the truth"
                if np.isfinite(factor + error)
                else f"more than 1 test in 10 gives no usable {quantity}"
            )
            place = f"{row['rank']}. " if len(ranking) > 1 else ""
            yield Note("answer", f"{place}With the design {row['design']}, {reach}.")
        choices = list(self.selection())
        for method in self.outcomes[0].cell.thresholds:
            rates = []
            for kind in dict.fromkeys(row["choice"] for row in choices):
                own = [row for row in choices if (row["method"], row["choice"]) == (method, kind)]
                chosen, strong = (
                    percent(np.mean([row[key] for row in own])) for key in ("lowest", "strong")
                )
                rates.append(
                    f"{chosen} of tests {'with' if kind == 'true' else 'without'} one "
                    f"({strong} with a weight of 0.9)"
                )
            yield Note("answer", f"The {method} method chose a threshold in {listed(rates)}.")
        yield Note(
            "info",
            f"Each of the {len(self.outcomes)} cells has {replicates:,} tests. A ± is a "
            "Monte Carlo error.",
        )

    def _ranking(self) -> list[Row]:
        """Failed and excluded fits count as misses, so a design cannot gain by failing."""
        rows: list[Row] = []
        for design in self.designs:
            own = [each for each in self.outcomes if each.cell.design == design]
            counts = np.sum(
                [each.totals["all"][self.rows.index(self.target)] for each in own], axis=0
            )
            sizes = {"vessels": len(design.doses)}
            if own[0].cell.family == "binomial":
                sizes["organisms"] = len(design.doses) * design.organisms
            rows.append(
                {
                    "design": design.name,
                    **sizes,
                    **sums.miss_factor(counts, _WITHIN).columns("within_factor"),
                }
            )
        rows.sort(key=lambda row: np.nan_to_num(row["within_factor"], nan=np.inf))
        return [{"rank": rank, **row} for rank, row in enumerate(rows, 1)]

    def _summary(self) -> Iterator[Row]:
        for shape in dict.fromkeys(each.cell.truth.shape for each in self.outcomes):
            own = [each.totals for each in self.outcomes if each.cell.truth.shape == shape]
            total = {name: np.sum([each[name] for each in own], axis=0) for name in own[0]}
            for at, (method, quantity) in enumerate(self.rows):
                yield {
                    "truth": shape,
                    "method": method,
                    "quantity": quantity,
                    **_figures(total, at),
                }

    def _accuracy(self) -> Iterator[Row]:
        for each in self.outcomes:
            for at, (method, quantity) in enumerate(self.rows):
                true = each.cell.truth.values[quantity]
                row = {
                    **each.labels,
                    "method": method,
                    "quantity": quantity,
                    "true": true,
                    **_figures(each.totals, at),
                }
                for name, end in zip(
                    ("hdi_lower", "hdi_upper"), sums.densest(each.totals["kept"][at]), strict=True
                ):
                    row |= sums.MonteCarlo(end.value * true, end.error * true).columns(name)
                yield row

    def design_ratios(self) -> Iterator[Row]:
        first = {
            each.cell.truth: each for each in self.outcomes if each.cell.design == self.designs[0]
        }
        for each in self.outcomes:
            for row in self.rows if each.cell.design != self.designs[0] else ():
                ratio = sums.quotient(first[each.cell.truth].rmse(row), each.rmse(row))
                yield {
                    **each.labels,
                    "method": row[0],
                    "quantity": row[1],
                    **ratio.columns("ratio"),
                }

    def method_ratios(self) -> Iterator[Row]:
        for each in self.outcomes:
            for top, bottom in combinations([row for row in self.rows if row[1] == "NEC"], 2):
                ratio = sums.quotient(each.rmse(top), each.rmse(bottom))
                yield {**each.labels, "method": f"{top[0]} / {bottom[0]}", **ratio.columns("ratio")}

    def selection(self) -> Iterator[Row]:
        for each in self.outcomes:
            for method, choices in zip(each.cell.thresholds, each.totals["choices"], strict=True):
                kind = "true" if each.cell.truth.shape == "nec" else "spurious"
                row = {**each.labels, "method": method, "choice": kind}
                for name, moments in zip(
                    ("lowest", "strong", "strongly_smooth"), choices, strict=True
                ):
                    row |= sums.mean(moments).columns(name)
                yield row

    def _slopes(self) -> Iterator[Row]:
        for each in self.outcomes:
            for method, counts in zip(each.cell.sloped, each.totals["slopes"], strict=True):
                median = sums.quantile(counts, 0.5).columns("median_ratio")
                yield {
                    **each.labels,
                    "method": method,
                    **median,
                    "unbounded": counts[-1] / counts.sum(),
                }

    def _rejected(self) -> Iterator[Row]:
        return (
            {**e.labels, **sums.mean(e.totals["rejected"]).columns("rejected")}
            for e in self.outcomes
        )

    def _true_values(self) -> Iterator[Row]:
        curves = {
            (each.cell.truth.shape, each.cell.truth.slope): each.cell.truth
            for each in self.outcomes
        }
        return (
            {"truth": shape, "slope": slope, **truth.values}
            for (shape, slope), truth in curves.items()
        )


def _figures(total: Sums, at: int) -> Row:
    return {
        **sums.root_mean(total["squares"][at]).columns("rmse"),
        **sums.mean(total["miss"][at]).columns("bias"),
        **sums.mean(total["covered"][at]).columns("coverage"),
        **sums.mean(total["excluded"][at]).columns("excluded"),
    }


def _columns(rows: Callable[[], Iterable[Row]]) -> dict[str, list[Any]]:
    plain = [
        {k: v.item() if isinstance(v, np.generic | np.ndarray) else v for k, v in row.items()}
        for row in rows()
    ]
    return {name: [row[name] for row in plain] for name in (plain[0] if plain else ["method"])}
