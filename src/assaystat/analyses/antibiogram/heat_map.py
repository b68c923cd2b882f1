"""The antibiogram as a heat map."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from assaystat.analyses.antibiogram.names import drug_name, species_name
from assaystat.analyses.antibiogram.rates import Rate
from assaystat.analyses.selection import SMALL_PART
from assaystat.core.calls import RESISTANT
from assaystat.core.result import Axis, Chart, Panel, Tiles
from assaystat.core.wording import genus_as_initial, only_shown
from assaystat.models.shares import FEWEST_ISOLATES

_COLUMNS_A_PANEL, _MOST_COLUMNS, _MOST_ROWS = 16, 96, 60


def heat_maps(rates: Sequence[Rate]) -> Iterator[Chart]:
    for clinical, name, word in (
        (True, "antibiogram", "resistant"),
        (False, "wild_type", "non-wild type"),
    ):
        if own := [each for each in rates if each.called and each.drug.clinical == clinical]:
            yield Chart(
                name,
                f"Percentage {word}",
                partial(_panels, own),
                f"The small number is that of the isolates, and * marks under {FEWEST_ISOLATES}. "
                "It stands alone for a drug that only a few selected isolates were tested for. "
                "A range allows for undetermined results, and is shaded by its lower end.",
            )


def _panels(rates: Sequence[Rate]) -> list[Panel]:
    rows: Counter[str] = Counter()
    columns: Counter[tuple[str, ...]] = Counter()
    for each in rates:
        rows[each.test] += round(each.shares.n)
        columns[each.population] += round(each.shares.n)
    fullest = dict(columns.most_common(_MOST_COLUMNS))
    across = [key for key in columns if key in fullest]
    down = sorted(dict(rows.most_common(_MOST_ROWS)), key=lambda test: drug_name(test).casefold())
    title = (
        f"{only_shown(len(down), len(rows), 'drugs')} "
        f"{only_shown(len(across), len(columns), 'columns')}"
    ).strip()
    several = len({key[0] for key in across}) > 1 or len(across[0]) == 1
    size = math.ceil(len(across) / math.ceil(len(across) / _COLUMNS_A_PANEL))
    return [
        _panel(rates, across[at : at + size], down, size, several, "" if at else title)
        for at in range(0, len(across), size)
    ]


def _panel(
    rates: Sequence[Rate],
    across: list[tuple[str, ...]],
    down: list[str],
    width: int,
    with_species: bool,
    title: str,
) -> Panel:
    shown = [each for each in rates if each.test in down and each.population in across]
    most = {
        key: max((e.shares.n for e in shown if e.population == key), default=0) for key in across
    }
    tiles = Tiles(
        [across.index(each.population) for each in shown],
        [-down.index(each.test) for each in shown],
        [_shade(each, most[each.population]) for each in shown],
        [each.shares.n for each in shown],
        [each.percentage(RESISTANT, 0) for each in shown],
    )
    names = [", ".join(filter(None, (_short(key[0]) * with_species, *key[1:]))) for key in across]
    drugs: dict[float, str] = {-at: drug_name(test) for at, test in enumerate(down)}
    return Panel(
        Axis(ticks=dict(enumerate(names)), limits=(-0.5, width - 0.5)),
        Axis(ticks=drugs, limits=(0.5 - len(down), 0.5)),
        [tiles],
        title,
    )


def _shade(rate: Rate, most: float) -> float:
    """A handful of isolates, tested because they were resistant, would give the darkest tiles."""
    selected = rate.few and rate.shares.n < SMALL_PART * most
    return math.nan if selected else rate.shares.span(RESISTANT)[0]


def _short(species: str) -> str:
    return genus_as_initial(species_name(species))
