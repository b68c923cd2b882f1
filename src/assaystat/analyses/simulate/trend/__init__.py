"""Power and false alarms of a surveillance plan."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from scipy.special import chdtri, chndtrinc, expit, logit, ndtr

from assaystat.analyses.definition import PLANNING, Listing, analysis, check_range
from assaystat.analyses.options import Jobs, Replicates, Resume, Scheduler, Seed
from assaystat.analyses.simulate import sums
from assaystat.analyses.simulate.engine import Engine, Sums
from assaystat.analyses.trend import candidates
from assaystat.analyses.trend.study import Settings, Study
from assaystat.analyses.trend.timeline import Timeline
from assaystat.core.arrays import Floats, ratio
from assaystat.core.errors import InputError
from assaystat.core.result import Axis, Bars, Chart, Note, Panel, Result, Rule, Segments, Table
from assaystat.core.wording import percent
from assaystat.models.trend.baseline_logit import Sample
from assaystat.numerics.inference import Test
from assaystat.numerics.tails import LEVEL, critical_value
from assaystat.tables.values.mic import parse_cutoff

METHODS = ("trend analysis", "resistant share", "mean of log2 MICs")
_POWER = 0.8
_MOST_ISOLATES = 10_000_000


@dataclass(frozen=True)
class Population:
    """Two bell curves in log2 mg/L, and what changes each year."""

    wild_type: float
    sd: float
    resistant: float
    resistant_mic: float
    resistant_sd: float
    drift: float
    tail_drift: float
    odds_ratio: float

    def below(self, year: int, edges: Floats) -> Floats:
        share = expit(logit(self.resistant) + year * math.log(self.odds_ratio))
        wild = ndtr((edges - self.wild_type - year * self.drift) / self.sd)
        tail = ndtr((edges - self.resistant_mic - year * self.tail_drift) / self.resistant_sd)
        return (1 - share) * wild + share * tail


@dataclass(frozen=True)
class Plan:
    population: Population
    panels: tuple[tuple[int, int], ...]  # one for each year
    cutoff: int
    isolates: int
    stream: int

    chunk: ClassVar[int] = 100

    def run(self, random: np.random.Generator, size: int) -> Sums:
        year, low, high, chance = self._results()
        years = range(len(self.panels))
        counts = 1.0 * np.hstack(
            [random.multinomial(self.isolates, chance[year == at], size) for at in years]
        )
        tests = list(map(self._overall, counts))
        found = [
            np.array([test.p_value for test in tests]) < LEVEL,
            _correlated(year, 1.0 * (low >= self.cutoff), counts),
            _correlated(year, np.where(np.isinf(high), low, high), counts),
        ]
        return {
            "found": sums.moments(np.column_stack(found) * 1.0),
            "df": np.array(sum(t.df for t in tests)),
        }

    def isolates_for_power(self, df: float) -> float:
        """The test's noncentrality is its statistic on the expected counts, and grows with them."""
        chance = self._results()[3]
        statistic = self._overall(np.where(chance > 1e-6, chance, 0) * 1e4).statistic
        needed = chndtrinc(chdtri(df, LEVEL), df, 1 - _POWER)
        return math.ceil(1e4 * needed / statistic) if statistic > 1e-6 and df else math.inf

    def _results(self) -> tuple[Any, ...]:
        """The year, interval and chance of every result that the panels can give."""
        parts = []
        for year, (lowest, highest) in enumerate(self.panels):
            edges = np.array([-np.inf, *range(lowest, highest + 1), np.inf])
            chance = np.maximum(np.diff(self.population.below(year, edges)), 0)
            parts.append((np.full(len(chance), year), edges[:-1], edges[1:], chance / chance.sum()))
        return tuple(map(np.concatenate, zip(*parts, strict=True)))

    def _overall(self, counts: Floats) -> Test:
        year, low, high, _ = (each[counts > 0] for each in self._results())
        timeline = Timeline.of_dates("year", np.arange(float(len(self.panels))), "year")
        offered = candidates.defaults(len(self.panels), True, 2, False)
        effects = timeline.effects(offered, 1)
        columns = np.hstack([effect.columns for effect in effects.values()])
        sample = Sample(
            low,
            high,
            counts[counts > 0],
            year,
            0 * year,
            columns,
            timeline.period_of,
            np.ones((1, 1)),
        )
        return Study(sample, timeline, effects, offered, Settings(self.cutoff)).overall


def _correlated(year: Floats, value: Floats, counts: Floats) -> Floats:
    """The test of a linear trend in the mean, which for a share is Cochran and Armitage's."""
    n = counts.sum(axis=1)
    time = year - year.max() / 2
    variance = counts @ value**2 / n - (counts @ value / n) ** 2
    spread = np.where(variance > 1e-12, variance * (counts @ time**2), 0)
    return ratio((counts @ (time * value)) ** 2, spread) > critical_value() ** 2


@analysis(Listing(PLANNING, 5, {"replicates": ["50"]}))
def trend(
    *,
    years: int = 10,
    isolates: int = 100,
    drift: float = 0.04,
    panel: Sequence[str] = ("0.002-8",),
    ecoff: str = "0.06",
    wild_type: float = 0.015625,
    sd: float = 0.7,
    resistant: float = 10,
    resistant_mic: float = 0.5,
    resistant_sd: float = 1,
    odds_ratio: float = 1,
    tail_drift: float = 0,
    replicates: Replicates = 1_000,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    resume: Resume = None,
    seed: Seed = 0,
) -> Result:
    """Will my surveillance plan find a drift?

    Gives the power and false alarms of the trend analysis, beside the test on the resistant
    share and the mean of log2 MICs, and the sample size for 80% power.

    Args:
        years: The number of years.
        isolates: The isolates tested each year.
        drift: How far the wild type moves each year, in dilutions.
        panel: The range in mg/L, such as "0.06-32"; "6:0.008-8" from year 6 on. May be repeated.
        ecoff: The cut-off in mg/L.
        wild_type: The wild type's median MIC in the first year, in mg/L.
        sd: The wild type's standard deviation, in dilutions.
        resistant: The percentage of isolates that are not wild type in the first year.
        resistant_mic: Their median MIC in mg/L.
        resistant_sd: Their standard deviation, in dilutions.
        odds_ratio: The factor by which their odds change each year.
        tail_drift: How far their MICs move each year, in dilutions.
    """
    for name, value, least, most in (
        ("years", years, 2, 100),
        ("isolates", isolates, 1, _MOST_ISOLATES),
        ("drift", drift, -5, 5),
        ("tail_drift", tail_drift, -5, 5),
        ("wild_type", wild_type, 1e-5, 1e5),
        ("resistant_mic", resistant_mic, 1e-5, 1e5),
        ("sd", sd, 0.05, 10),
        ("resistant_sd", resistant_sd, 0.05, 10),
        ("resistant", resistant, 0, 100),
        ("odds_ratio", odds_ratio, 0.01, 100),
    ):
        check_range(name, value, least, most)
    start = (math.log2(wild_type), sd, resistant / 100, math.log2(resistant_mic), resistant_sd)
    still, changing = Population(*start, 0, 0, 1), Population(*start, drift, tail_drift, odds_ratio)
    planned = Plan(changing, _parse_panels(panel, years), parse_cutoff(ecoff, "ecoff"), isolates, 1)
    engine = Engine(replicates, seed, jobs, scheduler, resume)
    null, found = engine.run([replace(planned, population=still, stream=0), planned])
    alarms, power = sums.mean(null["found"]), sums.mean(found["found"])

    answer = [
        f"The trend analysis finds this change in {_rate(power, 0)} of {replicates:,} runs, with "
        f"{_rate(alarms, 0)} false alarms when nothing changes.",
        *(
            f"The test on the {METHODS[at]} finds it in {_rate(power, at)}, with "
            f"{_rate(alarms, at)} false alarms."
            for at in (1, 2)
        ),
    ]
    needed = planned.isolates_for_power(float(found["df"]) / replicates)
    sizes: dict[str, list[Any]] = {"isolates_a_year": [], "power": [], "power_mc_error": []}
    if needed <= _MOST_ISOLATES:
        checked = sums.mean(
            engine.run([replace(planned, isolates=int(needed), stream=2)])[0]["found"]
        )
        sizes = dict(zip(sizes, ([needed], [checked.value[0]], [checked.error[0]]), strict=True))
        answer.append(
            f"For {percent(_POWER)} power, test about {needed:,} isolates a year; simulated "
            "at that "
            f"size, the power was {_rate(checked, 0)}."
        )
    else:
        answer.append(
            f"No sample size gives {percent(_POWER)} power: these panels show no such change."
        )
    summary: dict[str, Any] = {
        "method": METHODS,
        **power.columns("power"),
        **alarms.columns("false_alarms"),
    }
    return Result(
        "Simulation: a surveillance plan",
        tuple(Note("answer", text) for text in answer),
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
        "MICs were drawn from a wild type and a resistant group, each normal in log2, and "
        "read on each "
        "year's panel. The overall test is that of the trend analysis. The other two count "
        "undetermined "
        "results as susceptible and ignore the signs, as is usual. A figure's ± is its "
        "Monte Carlo error.",
    )


def _parse_panels(texts: Sequence[str], years: int) -> tuple[tuple[int, int], ...]:
    starts = {}
    for text in texts:
        match = re.fullmatch(r"(?:(\d+):)?([\d.,]+)-([\d.,]+)", text.replace(" ", ""))
        limits = (
            (parse_cutoff(match[2], "panel"), parse_cutoff(match[3], "panel")) if match else (1, 0)
        )
        if not match or limits[0] > limits[1] or not 1 <= int(match[1] or 1) <= years:
            raise InputError(
                f'--panel takes LOW-HIGH, or YEAR:LOW-HIGH for years 1 to {years}, not "{text}".',
                "panel",
            )
        starts[int(match[1] or 1)] = limits
    if 1 not in starts:
        raise InputError("Give the first year's --panel too.", "panel")
    return tuple(starts[max(s for s in starts if s <= year)] for year in range(1, years + 1))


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
            ("With the change", power, _POWER),
            ("With none", alarms, LEVEL),
        )
    ]
