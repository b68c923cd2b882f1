"""The antibiogram itself: the calls of each drug and species."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby, islice
from typing import Any

import polars as pl

from assaystat.analyses.antibiogram.heat_map import heat_maps
from assaystat.analyses.antibiogram.names import species_name
from assaystat.analyses.antibiogram.rates import Rate, percent_range, rates_of
from assaystat.analyses.antibiogram.read import DrugPanel
from assaystat.analyses.antibiogram.sources import disagreements, revisions, sources
from assaystat.analyses.groups import led_by
from assaystat.analyses.selection import SMALL_PART
from assaystat.core.calls import CALLS, INTERMEDIATE, RESISTANT, SUSCEPTIBLE
from assaystat.core.result import Note, Result, Table, as_frame
from assaystat.core.wording import listed, percent
from assaystat.models.shares import FEWEST_ISOLATES
from assaystat.tables.values.antimicrobials import antimicrobial

_METHODS = (
    "Each result was taken as the range of values that it allows, and was undetermined if a "
    "breakpoint or cut-off lay within that range. Shares have 95% Wilson intervals, which run from "
    "the least to the most that undetermined results allow."
)
_CAPTION = (
    f"Percentages of n. * marks a rate from under {FEWEST_ISOLATES} isolates. A range allows for "
    "results that are undetermined. The interval is that of the last percentage."
)
_CLINICAL = frozendict(
    {SUSCEPTIBLE: "susceptible", INTERMEDIATE: "intermediate", RESISTANT: "resistant"}
)
_WILD = frozendict({SUSCEPTIBLE: "wild type", RESISTANT: "non-wild type"})
_SPECIES_NAMED = _DRUGS_NAMED = 3


def susceptibility_section(panel: DrugPanel) -> Result:
    rates = rates_of(panel)
    tables = [
        Table(
            "susceptibility",
            "Calls in full",
            partial(_in_full, panel, rates),
            "Under a cut-off, susceptible stands for wild type and resistant for non-wild type. "
            "Each percentage is the least that it can be, and _most is the most. _lower and _upper "
            "are 95% limits.",
            main=not any(each.called for each in rates),
        )
    ]
    for name, title, words in (
        ("antibiogram", "Antibiogram", _CLINICAL),
        ("wild_type", "Wild type", _WILD),
    ):
        if own := [each for each in rates if each.called and _words(each) is words]:
            tables.append(Table(name, title, partial(_in_short, panel, own), _CAPTION, main=True))
    pooled = rates_of(replace(panel, by=[])) if panel.by else rates
    answer = [Note("answer", text)] if (text := " ".join(_answers(pooled))) else []
    notes = (*answer, *sources(panel), *revisions(panel), *disagreements(panel))
    return Result("", notes, tuple(tables), tuple(heat_maps(rates)), _METHODS)


def _words(rate: Rate) -> frozendict[int, str]:
    return _CLINICAL if rate.drug.clinical else _WILD


def _answers(rates: Sequence[Rate]) -> Iterator[str]:
    called = [each for each in rates if each.called]
    firm = [each for each in called if not each.few]
    if called and not firm:
        yield f"Every rate is from under {FEWEST_ISOLATES} isolates, and so is only a rough guide."
    for species, own in islice(groupby(firm or called, lambda each: each.key[1]), _SPECIES_NAMED):
        ranked = sorted(own, key=lambda each: -each.shares.span(RESISTANT)[0])
        # A drug for selected isolates says little about the species.
        fewest = SMALL_PART * max(each.shares.n for each in ranked)
        ranked = [each for each in ranked if each.shares.n >= fewest]
        # Clinical calls and cut-offs are not ranked against each other.
        ranked = [each for each in ranked if each.drug.clinical] or ranked
        word = _words(ranked[0])[RESISTANT]
        if found := [_quoted(each) for each in ranked if each.shares.counts[RESISTANT]]:
            most = "most often " if len(ranked) > 1 else ""
            link = "to" if ranked[0].drug.clinical else "for"
            text = f"isolates were {most}{word} {link} {listed(found[:_DRUGS_NAMED])}."
        else:
            among = ", in the drugs that were widely tested" if len(ranked) < len(rates) else ""
            text = f"isolates were never shown to be {word}{among}."
        yield f"{species_name(species) or 'The'} {text}"


def _quoted(rate: Rate) -> str:
    span = " to ".join(dict.fromkeys(map(percent, rate.shares.span(RESISTANT))))
    agent = antimicrobial(drug := rate.key[0])
    name = rate.test.replace(drug, agent.name, 1) if agent else rate.test
    return f"{name} ({span} of {rate.shares.n:,.0f})"


def _in_short(panel: DrugPanel, rates: Sequence[Rate]) -> pl.DataFrame:
    columns: dict[str, Sequence[object]] = {
        "n": [round(each.shares.n) for each in rates],
        **{
            f"% {word}": [each.percentage(call) for each in rates]
            for call, word in _words(rates[0]).items()
        },
        "95% interval": [percent_range(each.shares.interval(RESISTANT)) for each in rates],
        "source": [each.drug.source for each in rates],
    }
    keys = [(each.test, *each.population) for each in rates]
    frame = led_by(["drug", "species", *panel.by], keys, as_frame(columns))
    # The answer names a lone species, and a lone source.
    alike: dict[str, set[str]] = {
        "species": {each.results.species for each in panel.drugs},
        "source": {each.drug.source for each in rates},
    }
    return frame.drop(name for name, values in alike.items() if len(values) == 1)


def _in_full(panel: DrugPanel, rates: Sequence[Rate]) -> pl.DataFrame:
    rows = [*map(_row, rates)]
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    return led_by(panel.leading, [each.key for each in rates], as_frame(columns))


def _row(rate: Rate) -> dict[str, Any]:
    shares, drug = rate.shares, rate.drug
    row: dict[str, Any] = {"n": round(shares.n)}
    row |= zip(CALLS, map(round, shares.counts.tolist()), strict=True)
    for call, word in _CLINICAL.items():
        names = (f"percent_{word}", f"percent_{word}_most", f"{word}_lower", f"{word}_upper")
        for name, share in zip(names, (*shares.span(call), *shares.interval(call)), strict=True):
            row[name] = float(100 * share) if rate.called else math.nan
    scale, edges = drug.counts.scale, drug.breakpoint
    susceptible, resistant = (edges.susceptible, edges.resistant) if edges else (math.nan,) * 2
    return row | {
        "few": rate.few,
        "source": drug.source,
        "susceptible_if": scale.interval(-math.inf, susceptible)
        if math.isfinite(susceptible)
        else "",
        "resistant_if": scale.interval(resistant, math.inf) if math.isfinite(resistant) else "",
    }
