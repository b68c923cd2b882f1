"""Run a surveillance plan with and without its change, and report the power."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from assaystat.analyses.simulate.engine import Engine
from assaystat.analyses.simulate.trend.cells import PlanCell
from assaystat.core.options import named
from assaystat.core.result import Axis, Bars, Chart, Note, Panel, Result, Rule, Segments, Table
from assaystat.core.wording import counted, percent
from assaystat.models.trend.power import POWER, isolates_for_power
from assaystat.numerics import sums
from assaystat.numerics.tails import LEVEL

METHODS = ("trend analysis", "resistant share", "mean of log2 MICs")
_MOST_SEARCH_RUNS = 500  # at each size tried; the size found is then checked with all the runs


def result_of(engine: Engine, planned: PlanCell, most_isolates: int) -> Result:
    still = replace(planned.population, drift=0, tail_drift=0, odds_ratio=1)
    replicates = engine.replicates
    null, found = engine.run([replace(planned, population=still, stream=0), planned])
    alarms, power = sums.mean(null["found"]), sums.mean(found["found"])

    answer = [
        f"The trend analysis finds this change in {_rate(power, 0)} of {replicates:,} runs, with "
        f"{_rate(alarms, 0)} false alarms when nothing changes.",
        _design(planned),
        *(
            f"The test on the {METHODS[at]} finds it in {_rate(power, at)}, with "
            f"{_rate(alarms, at)} false alarms."
            for at in (1, 2)
        ),
    ]
    sizes, advice = _sample_size(engine, planned, power, most_isolates)
    summary: dict[str, Any] = {
        "method": METHODS,
        **power.columns("power"),
        **alarms.columns("false_alarms"),
    }
    return Result(
        "Simulation: a surveillance plan",
        tuple(Note("answer", text) for text in (*answer, advice)),
        (
            Table("summary", "Power and false alarms at the 5% level", lambda: summary, main=True),
            Table("sample_size", "For 80% power", lambda: sizes),
        ),
        (
            Chart(
                "power",
                "Power and false alarms",
                lambda: _panels(power, alarms),
                "With two Monte Carlo errors.",
            ),
        ),
        "MICs were drawn from a wild type and a resistant group, each normal in log2, and read on "
        "each year's panel. Each year had its own normal shift of the wild type and of the log "
        "odds of resistance. The overall test is the trend analysis's default. The other two count "
        "undetermined results as susceptible and ignore the signs, as is usual. A figure's ± is "
        "its Monte Carlo error.",
    )


def _design(planned: PlanCell) -> str:
    """The scatter is easily overlooked, and can halve the power."""
    population = planned.population
    size = f"That is for {len(planned.panels)} years of {counted(planned.isolates, 'isolate')}"
    if not (population.scatter or population.share_scatter):
        return f"{size}, with no scatter between years. Real years scatter, which lowers the power."
    return (
        f"{size}, in which the years scatter about the trend: the wild type by "
        f"{population.scatter:g} dilutions ({named('scatter')}), and the resistant share by "
        f"{population.share_scatter:g} in log odds ({named('share_scatter')}). Less scatter gives "
        "more power."
    )


def _sample_size(
    engine: Engine, planned: PlanCell, power: sums.MonteCarlo, most: int
) -> tuple[dict[str, list[Any]], str]:
    """The table for the isolates that give the power aimed at, and its sentence."""
    search = replace(engine, replicates=min(engine.replicates, _MOST_SEARCH_RUNS))

    def simulated(engine: Engine, isolates: int, stream: int) -> sums.MonteCarlo:
        cell = replace(planned, isolates=isolates, stream=stream)
        return sums.mean(engine.run([cell])[0]["found"])

    @cache
    def power_at(isolates: int) -> float:
        found = power if isolates == planned.isolates else simulated(search, isolates, 1)
        return float(found.value[0])

    names = ("isolates_a_year", "power", "power_mc_error")
    needed = isolates_for_power(power_at, planned.isolates, most)
    if needed is None:
        return {name: [] for name in names}, (
            f"No sample size gives {percent(POWER)} power: {most:,} isolates a year gave "
            f"{percent(power_at(most))}. Either the change is small beside the scatter between "
            "years, and only more years can show it, or these panels hide it."
        )
    checked = simulated(engine, needed, 2)
    return dict(zip(names, ([needed], [checked.value[0]], [checked.error[0]]), strict=True)), (
        f"For {percent(POWER)} power, test about {needed:,} isolates a year; simulated at "
        f"that size, the power was {_rate(checked, 0)}."
    )


def _rate(figure: sums.MonteCarlo, at: int) -> str:
    return f"{figure.value[at]:.1%} (±{100 * figure.error[at]:.1f})"


def _panels(power: sums.MonteCarlo, alarms: sums.MonteCarlo) -> list[Panel]:
    x = np.arange(3.0)
    axis = Axis(ticks=dict(zip(x.tolist(), ("trend", "share", "mean"), strict=True)))
    return [
        Panel(
            axis,
            Axis("Runs with p < 0.05", "percent", limits=(0, 1.02)),
            [
                Bars(x, value, 0.6),
                Segments(x, value - 2 * error, x, value + 2 * error, colour="fit"),
                Rule("y", aim, label="aim", colour="cutoff"),
            ],
            title,
        )
        for title, (value, error), aim in (
            ("With the change", power, POWER),
            ("With none", alarms, LEVEL),
        )
    ]
