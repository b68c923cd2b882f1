"""One outbreak's likely agents, as notes, tables and charts."""

from collections.abc import Collection, Mapping
from functools import partial
from typing import Any

import numpy as np

from assaystat.analyses.columns import from_rows
from assaystat.analyses.outbreak import wording
from assaystat.analyses.outbreak.adviser import Adviser
from assaystat.analyses.outbreak.warning_signs import SIGNS
from assaystat.analyses.outbreak.wording import amount, label, methods
from assaystat.core.result import Axis, Chart, Columns, Panel, Points, Result, Segments, Table
from assaystat.models.outbreak.agent_model import PATIENTS, SYMPTOMS
from assaystat.models.outbreak.comparison import FITS, ProfileComparison
from assaystat.models.outbreak.shortlist import Shortlist

TITLE = "Outbreak: the likely agent"
PURSUE = "Agents to test for"
SUPPORT = "Support compares the agents that the model knows. It is not the chance of being right."
_MOST_PANELS = 12
_FURTHEST = 6
_PERCENTS = {name: f"{name.replace('_', ' ').capitalize()} (%)" for name in SYMPTOMS}


def assess(
    adviser: Adviser,
    values: Mapping[str, float | None],
    signs: Collection[str] = (),
    patients: int | None = None,
    median: bool = False,
) -> Result:
    """Name the agents to test for and rank them, or say why not.

    `values` are in hours and percent, and None or absent if not recorded. `signs` are keys of
    `warning_signs.SIGNS`. `median` says that the incubation time is one.
    """
    model, known = adviser.model, {PATIENTS: patients, **values}
    columns = {name: np.array([value], dtype=float) for name, value in known.items()}
    comparison = ProfileComparison.of(model, columns, 1)
    shortlist = Shortlist(comparison, adviser.mix, np.array([median]))
    ranked = not comparison.withheld[0]
    title = "The outbreak against each agent's profile"
    key = f"Mean (sd), in hours and percent. An agent is compatible if p is at least {FITS}."
    tables = [
        Table("pursue", PURSUE, partial(pursue, shortlist), SUPPORT, bool(shortlist.length[0])),
        Table("ranking", "Ranking by the formula", partial(ranking, comparison), main=ranked),
        Table(
            "profiles", title, partial(_profiles, comparison), key, main=True, headings=_PERCENTS
        ),
    ]
    if signs:
        tables.append(Table("warning_signs", "Causes to rule out first", partial(_signs, signs)))
    charts = []
    if np.isfinite(comparison.values).any():
        key = f"The closest agent first. Distances beyond {_FURTHEST} sd are drawn at the edge."
        charts.append(Chart("profiles", title, partial(_profile_panels, comparison), key))
    if ranked:
        charts.append(
            Chart("ranking", "Ranking by the formula", partial(_ranking_panels, comparison))
        )
    notes = (*wording.sign_notes(signs), *wording.outbreak_notes(adviser, shortlist))
    notes += tuple(wording.model_notes(model))
    return Result(TITLE, notes, tuple(tables), tuple(charts), methods(model))


def pursue(shortlist: Shortlist) -> dict[str, Any]:
    """Each outbreak's listed agents, the best supported first."""
    names = np.array([profile.agent for profile in shortlist.comparison.model.profiles])
    outbreak, place = np.nonzero(np.arange(len(names)) < shortlist.length[:, None])
    agent = shortlist.order[outbreak, place]
    return {"agent": names[agent], "support": shortlist.support[outbreak, agent]}


def ranking(comparison: ProfileComparison) -> dict[str, Any]:
    """Every class of each outbreak that has a ranking, the likeliest first."""
    ranked, kept = comparison.ranked, ~comparison.withheld
    agents = np.array(comparison.model.classes)[ranked.order[kept]]
    return {"agent": agents.ravel(), "probability": ranked.descending[kept].ravel()}


def _signs(signs: Collection[str]) -> Columns:
    rows = [
        (sign.finding, sign.causes, sign.advice, "; ".join(sign.sources))
        for name, sign in SIGNS.items()
        if name in signs
    ]
    return from_rows("finding causes advice sources", rows)


def _profiles(comparison: ProfileComparison) -> Columns:
    model = comparison.model
    closest = comparison.closest(0)
    profiles = [model.profiles[at] for at in closest]
    compatible = comparison.compatible[0, closest].tolist()
    columns: dict[str, list[Any]] = {
        "agent": ["This outbreak", *(each.agent for each in profiles)],
        "compatible": [None, *(None if comparison.lacking[0] else each for each in compatible)],
        "p_value": [np.nan, *np.where(comparison.lacking[0], np.nan, comparison.fit[0, closest])],
        "outbreaks": [None, *(each.count for each in profiles)],
    }
    for name, value in zip(model.described, comparison.values[0], strict=True):
        cells = [
            _short(each.mean[name]) + (f" ({_short(each.sd[name])})" if name in each.sd else "")
            for each in profiles
        ]
        heading = f"{name} (value)" if name in columns else name
        columns[heading] = ["unknown" if np.isnan(value) else _short(value), *cells]
    return columns


def _short(value: float) -> str:
    return f"{value:.3g}" if abs(value) < 999 else f"{value:.0f}"


def _profile_panels(comparison: ProfileComparison) -> list[Panel]:
    model, values = comparison.model, comparison.values[0]
    known = np.flatnonzero(np.isfinite(values))
    y = -np.arange(len(known), dtype=float)
    labels = [
        f"{label(model.described[at])} {amount(model.described[at], values[at])}" for at in known
    ]
    across = Axis("Distance from mean (sd)", limits=(-_FURTHEST - 0.5, _FURTHEST + 0.5))
    down = Axis(ticks=dict(zip(y, labels, strict=True)))
    verdict = "cannot be judged" if comparison.lacking[0] else "not compatible"
    panels = []
    for agent in comparison.closest(0)[:_MOST_PANELS]:
        x = comparison.deviations[0, agent, known].clip(-_FURTHEST, _FURTHEST)
        marks = [
            Segments(0 * y - 2, y, 0 * y + 2, y, label="agent's usual range", colour="muted"),
            Points(x, y, label="compatible")
            if comparison.compatible[0, agent]
            else Points(x, y, label=verdict, colour="fit"),
        ]
        panels.append(Panel(across, down, marks, model.profiles[agent].agent))
    return panels


def _ranking_panels(comparison: ProfileComparison) -> list[Panel]:
    ranked = ranking(comparison)
    chance = ranked["probability"]
    y = -np.arange(len(chance), dtype=float)
    return [
        Panel(
            Axis("Probability", "percent", limits=(0, 1)),
            Axis(ticks=dict(zip(y, map(str, ranked["agent"]), strict=True))),
            [Segments(0 * chance, y, chance, y), Points(chance, y)],
        )
    ]
