"""From each drug's calls to the profiles of the isolates of each species and group."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from assaystat.analyses.antibiogram.names import species_name
from assaystat.analyses.antibiogram.read import CalledResults, DrugPanel
from assaystat.analyses.groups import Key, group_name
from assaystat.core.arrays import Flags, Floats, Integers, distinct_rows
from assaystat.core.calls import CALLS, RESISTANT
from assaystat.core.errors import InputError
from assaystat.core.options import Period
from assaystat.models.multidrug import MULTIDRUG, Evidence, ResistanceProfiles
from assaystat.models.trend.timeline import Timeline
from assaystat.tables.rows.measurements import read_weights
from assaystat.tables.rows.rows import places_of
from assaystat.tables.rows.time import read_time
from assaystat.tables.surveillance.export import Export
from assaystat.tables.surveillance.isolates import identities
from assaystat.tables.values.antimicrobials import Antimicrobial, candidates
from assaystat.tables.values.dates import period_label

type CountedDrugs = list[tuple[CalledResults, Antimicrobial]]

_EVIDENCE = np.array([Evidence[call.upper()] for call in CALLS], np.int8)
CLINICAL_WORDS = "resistant", "susceptible"


@dataclass(frozen=True)
class IsolateSet:
    """One species and group. `everything` also has the drugs that the whole species resists."""

    key: Key
    name: str
    profiles: ResistanceProfiles
    everything: ResistanceProfiles
    words: tuple[str, str]  # for resistant and susceptible
    timeline: Timeline | None
    revised: list[str]  # the drugs whose resistant breakpoint changed

    @property
    def resisted_by_all(self) -> list[str]:
        return [each for each in self.everything.drugs.tolist() if each not in self.profiles.drugs]


@dataclass(frozen=True)
class ProfileReading:
    sets: list[IsolateSet]  # the largest first
    drugs_left_out: dict[str, set[str]]  # by reason
    left_out: dict[tuple[str, str], float]  # how many, by noun and reason


def read_profiles(panel: DrugPanel, period: Period, day_first: bool | None) -> ProfileReading:
    export, rows = panel.export, panel.export.rows
    counted, words, drugs_left_out = _counted_drugs(panel)
    if not counted:
        raise InputError(f"No species has calls for drugs of {MULTIDRUG} known classes.")
    agents = sorted({agent for _, agent in counted}, key=lambda one: (one.drug_class, one.name))
    names = {name: at for at, name in enumerate(words)}
    species = np.full(len(rows), len(names))
    for each, _ in counted:
        species[each.results.unmerged[0]] = names[each.results.species]
    groups, group = rows.group_codes(panel.by)
    timeline, time = _periods(export, period, day_first)
    first, isolate, named = _isolates(export, species, group, time + 1)

    evidence, disagree = _evidence(counted, agents, isolate, len(first))
    count = rows.count[first] * (species[first] < len(names))
    left_out = {
        ("result", "with no isolate id"): float(rows.count[~named].sum()),
        ("id", "with two different calls for one drug"): float(
            count[disagree & named[first]].sum()
        ),
    }

    strata: dict[str, Integers | Floats]
    strata = {"species": species[first], "group": group[first], "time": time[first]}
    if weights := export.taken["weight"]:
        strata["weight"] = read_weights(rows, weights)[first]
    distinct = _distinct(strata, evidence, count * (named[first] & ~disagree))
    species, group, time, *weight, count = (distinct[n].to_numpy() for n in (*strata, "count"))
    whole = ResistanceProfiles(
        distinct.drop(*strata, "count").to_numpy(),
        count.astype(float),
        time,
        np.array([agent.name for agent in agents]),
        np.array([agent.drug_class for agent in agents]),
    )
    revised = defaultdict(list)
    for each, agent in counted:
        if (revision := each.revision(export.time)) and revision.call == RESISTANT:
            revised[each.results.species].append(agent.name)
    sets, too_few = [], whole.total
    for name, places in zip(names, places_of(species), strict=False):
        telling = ~whole.among(places).resisted_by_all
        for key, part in zip(groups, places_of(group[places]), strict=False):
            own_set = whole.among(places[part])
            tested = own_set.evidence.any(axis=0)
            kept = own_set.on(tested & telling).tested_classes.sum(axis=1) >= MULTIDRUG
            if kept.any():
                everything = own_set.among(kept)
                tested = everything.evidence.any(axis=0)
                both = everything.on(tested & telling), everything.on(tested)
                too_few -= everything.total
                if weight:
                    own_weight = weight[0][places[part]][kept]
                    both = both[0].weighted(own_weight), both[1].weighted(own_weight)
                label = ", ".join(filter(None, (species_name(name), group_name(panel.by, key))))
                sets.append(
                    IsolateSet((name, *key), label, *both, words[name], timeline, revised[name])
                )
    if not sets:
        raise InputError(
            f"No isolate has calls for {MULTIDRUG} classes, besides any that all isolates resist."
        )
    left_out["isolate", f"tested for fewer than {MULTIDRUG} classes"] = too_few
    return ProfileReading(sorted(sets, key=lambda s: -s.profiles.total), drugs_left_out, left_out)


def _evidence(
    counted: CountedDrugs, agents: list[Antimicrobial], isolate: Integers, isolates: int
) -> tuple[NDArray[np.int8], Flags]:
    """What is known of each [agent, isolate], and the isolates with two calls that differ."""
    evidence, disagree = np.zeros((len(agents), isolates), np.int8), np.zeros(isolates, bool)
    for each, agent in counted:
        places, merged = each.results.unmerged
        own, column = isolate[places], evidence[agents.index(agent)]
        found = (_EVIDENCE[each.calls] * each.used)[merged]
        earlier = column[own]
        column[own] = found
        # Of an isolate's several results only the last is now there, so any other differs from it.
        disagree[own[column[own] != found]] = True
        column[own] = np.maximum(earlier, found)
    return evidence, disagree


def _distinct(
    strata: dict[str, Integers | Floats], evidence: NDArray[np.int8], count: Floats | Integers
) -> pl.DataFrame:
    """Each stratum's distinct profiles, with their `count`."""
    keys = strata | {f"drug {at}": column for at, column in enumerate(evidence)}
    return (
        pl.DataFrame({**keys, "count": count})
        .group_by(*keys, maintain_order=True)  # or weights would add up differently in each run
        .agg(pl.sum("count"))
        .filter(pl.col("count") > 0)
    )


def _counted_drugs(
    panel: DrugPanel,
) -> tuple[CountedDrugs, dict[str, tuple[str, str]], dict[str, set[str]]]:
    """The drugs that count, each species' words, and the other drugs by reason."""
    left_out: dict[str, set[str]] = defaultdict(set)
    known: dict[str, CountedDrugs] = defaultdict(list)
    for each in panel.drugs:
        if not (agent := _agent(each.results.layout.drug or each.results.drug)):
            left_out["of unknown class"].add(each.results.drug)
        elif (_EVIDENCE[each.calls[each.used]] == Evidence.UNDETERMINED).all():
            left_out["for any species in which they have no call at all"].add(each.results.drug)
        else:
            known[each.results.species].append((each, agent))
    counted, words = [], {}
    for species, drugs in known.items():
        clinical = [(each, agent) for each, agent in drugs if each.clinical]
        if len({agent.drug_class for _, agent in clinical}) >= MULTIDRUG:
            counted += clinical
            words[species] = CLINICAL_WORDS
            others = {each.results.drug for each, _ in drugs if not each.clinical}
            left_out["with only a cut-off, where the others have clinical calls"] |= others
        elif len({agent.drug_class for _, agent in drugs}) >= MULTIDRUG:
            counted += drugs
            mixed = "resistant or non-wild type", "susceptible or wild type"
            words[species] = mixed if clinical else ("non-wild type", "wild type")
    return counted, words, left_out


def _agent(label: str) -> Antimicrobial | None:
    """A code for several agents will do, if they are of one class."""
    fitting = candidates(label)
    if len(fitting) == 1:
        return next(iter(fitting))
    classes = {each.drug_class for each in fitting}
    return Antimicrobial(label, classes.pop()) if len(classes) == 1 else None


def _periods(
    export: Export, period: Period, day_first: bool | None
) -> tuple[Timeline | None, Integers]:
    """Each row's place on the timeline, or -1."""
    if export.time:
        column = export.rows.narrowed([export.time])
        first, place = distinct_rows(column.codes[export.time])
        if (years := read_time(column.take(first), export.time, period, day_first)) is not None:
            starts = np.unique(years[~np.isnan(years)])
            labels = [period_label(start, period) for start in starts.tolist()]
            time = np.where(np.isnan(years), -1, np.searchsorted(starts, years))
            return Timeline.of_dates(export.time, starts, labels), time[place]
    return None, np.full(len(export.rows), -1)


def _isolates(export: Export, *strata: Integers) -> tuple[Integers, Integers, Flags]:
    """Each isolate's first row, each row's isolate, and whether that is known."""
    rows = export.rows
    if not export.taken["drug"]:
        each = np.arange(len(rows))
        return each, each, np.ones(len(rows), bool)
    if export.taken["count"]:
        raise InputError("Counts for each drug do not say which results belong to one isolate.")
    if not export.isolate:
        raise InputError(
            "No column says which rows belong to one isolate. "
            'If the table has one, give it the header "isolate id".'
        )
    ids = identities(rows, export.isolate)
    return *distinct_rows(ids, *strata), ids > 0
