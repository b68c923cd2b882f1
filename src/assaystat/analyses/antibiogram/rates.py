"""The shares of each call, for every drug, species and group."""

from collections import Counter
from dataclasses import dataclass

from assaystat.analyses.antibiogram.read import CalledResults, DrugPanel
from assaystat.analyses.groups import Key
from assaystat.models.calls import CallShares, call_shares
from assaystat.models.shares import FEWEST_ISOLATES


@dataclass(frozen=True)
class Rate:
    key: Key  # drug, species, measure and groups
    test: str  # the drug, with its measure where it has several
    drug: CalledResults
    shares: CallShares

    @property
    def population(self) -> Key:
        return self.key[1], *self.key[3:]

    @property
    def called(self) -> bool:
        return self.drug.source != "none"

    @property
    def few(self) -> bool:
        return self.shares.n < FEWEST_ISOLATES

    def percentage(self, call: int, decimals: int = 1) -> str:
        return percent_range(self.shares.span(call), decimals) + "*" * self.few


def percent_range(ends: tuple[float, float], decimals: int = 1) -> str:
    """One number if both ends round to it."""
    return "\N{EN DASH}".join(dict.fromkeys(_percentage(100 * each, decimals) for each in ends))


def _percentage(value: float, decimals: int) -> str:
    """Only none is written as 0, and only all as 100."""
    step = 10.0**-decimals
    if 0 < value <= step / 2:
        return f"<{step:g}"
    return f">{100 - step:g}" if 1e-9 < 100 - value <= step / 2 else f"{value:.{decimals}f}"


def rates_of(panel: DrugPanel) -> list[Rate]:
    """The species with the most results come first."""
    measures = Counter(drug for drug, _ in {each.key[::2] for each in panel.drugs})
    sizes: Counter[str] = Counter()
    rates = []
    for each in panel.drugs:
        (drug, species, measure), allowed = each.key, each.allowed
        test = f"{drug} ({measure})" if measures[drug] > 1 else drug
        sizes[species] += each.size
        for key, rows in each.groups(panel.by):
            shares = call_shares(each.calls[rows], allowed[:, rows], each.counts.count[rows])
            rates += [Rate(key, test, each, shares)] if shares.n else []
    return sorted(rates, key=lambda each: (-sizes[each.key[1]], each.key[1], each.test.casefold()))
