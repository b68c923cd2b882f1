"""The charts of multidrug resistance."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from assaystat.analyses.antibiogram.multidrug.read import IsolateSet
from assaystat.analyses.antibiogram.multidrug.trends import ShareTrends
from assaystat.analyses.antibiogram.multidrug.wording import share_names
from assaystat.core.result import Axis, Band, Bars, Chart, Line, Mark, Panel, Points, Tiles
from assaystat.core.wording import only_shown
from assaystat.models.multidrug import FEWEST_TO_JUDGE, MULTIDRUG

_MOST_DRUGS = 14  # more tiles than this in a row leave no room for the drugs' names


def charts_of(sets: Sequence[ShareTrends]) -> Iterator[Chart]:
    yield Chart(
        "multidrug",
        "Isolates by their number of resisted classes",
        lambda: [_classes(each.isolates) for each in sets],
        "Only what the results show: an undetermined or missing one could add a class.",
    )
    for at, trends in enumerate(sets, 1):
        own, suffix = trends.isolates, f"_{at}" * (at > 1)
        of = f": {own.name}" * bool(own.name)
        if trends.fits:
            yield Chart(
                f"multidrug_trend{suffix}",
                f"Multidrug resistance over time{of}",
                partial(_courses, trends),
                f"On the drugs tested throughout: {', '.join(trends.comparable.drugs)}. "
                "The bands are 95% intervals, and a bubble's area follows its isolates.",
            )
        if own.profiles.resistant.any(axis=0).sum() > 1:
            yield Chart(
                f"co_resistance{suffix}",
                f"Co-resistance{of}",
                partial(_pairs, own),
                f"Of the isolates {own.words[0]} to the row's drug, the percentage that are so to "
                "the column's too. The small number is that of the former with a call for both, "
                f"and stands alone under {FEWEST_TO_JUDGE}.",
            )


def _classes(own: IsolateSet) -> Panel:
    profiles = own.profiles
    resisted = profiles.resisted_classes.sum(axis=1)
    shares = np.bincount(resisted, profiles.count, MULTIDRUG + 1) / profiles.total
    x = np.arange(len(shares))
    return Panel(
        Axis(f"Classes {own.words[0]}", ticks={at: str(at) for at in x.tolist()}),
        Axis("Isolates", "percent"),
        [
            Bars(x[:MULTIDRUG], shares[:MULTIDRUG]),
            Bars(x[MULTIDRUG:], shares[MULTIDRUG:], label=f"{MULTIDRUG} or more", colour=1),
        ],
        own.name,
    )


def _courses(trends: ShareTrends) -> list[Panel]:
    marks: list[Mark] = []
    names = share_names(trends.isolates)
    for share, (sample, part) in trends.fits.items():
        colour = int(share == "multidrug")
        x, n = sample.timeline.values, sample.per_period()
        if (band := part.band) is not None:
            marks += [Band(x, band[1], band[2], colour=colour), Line(x, band[0], colour=colour)]
        marks.append(Points(x, sample.resistant(0) / n, n, label=names[share], colour=colour))
    timeline = trends.fits["multidrug"][0].timeline
    ticks = dict(zip(timeline.values.tolist(), timeline.labels, strict=True))
    return [Panel(Axis(ticks=ticks), Axis("Isolates", "percent", limits=(0, 1)), marks)]


def _pairs(own: IsolateSet) -> list[Panel]:
    _, first, both = own.profiles.co_resistance
    commonest = np.argsort(-first.diagonal(), kind="stable")[:_MOST_DRUGS]
    shown = np.sort(commonest[first.diagonal()[commonest] > 0])
    rows, columns = np.nonzero((first[np.ix_(shown, shown)] > 0) & (shown[:, None] != shown))
    n, found = (each[shown[rows], shown[columns]] for each in (first, both))
    names = own.profiles.drugs[shown].tolist()
    return [
        Panel(
            Axis(
                ticks={at: str(at + 1) for at in range(len(names))}, limits=(-0.5, len(names) - 0.5)
            ),
            Axis(
                ticks={-at: f"{at + 1}. {name}" for at, name in enumerate(names)},
                limits=(0.5 - len(names), 0.5),
            ),
            [Tiles(columns, -rows, np.where(n >= FEWEST_TO_JUDGE, found / n, np.nan), n)],
            only_shown(len(shown), int(np.count_nonzero(first.diagonal())), "resisted drugs"),
        )
    ]
