"""The ranking of many outbreaks, as notes, tables and a chart."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from assaystat.analyses.groups import led_by
from assaystat.analyses.outbreak import wording
from assaystat.analyses.outbreak.assessment import TITLE, ranking
from assaystat.analyses.outbreak.predict.read import NewOutbreaks
from assaystat.analyses.outbreak.warning_signs import SIGNS
from assaystat.core.result import Axis, Bars, Chart, Note, Panel, Result, Table, as_frame
from assaystat.core.wording import counted
from assaystat.models.outbreak.agent_model import AgentModel
from assaystat.models.outbreak.agreement import DECISIVE_LEAD
from assaystat.models.outbreak.comparison import ProfileComparison


def assess_many(model: AgentModel, outbreaks: NewOutbreaks) -> Result:
    chart = Chart("first_ranked", "The first-ranked agents", partial(_panels, outbreaks.comparison))
    notes = (*_notes(outbreaks), *wording.model_notes(model), outbreaks.account)
    tables = (
        Table("summary", "Each outbreak", partial(_summary, outbreaks)),
        Table("advice", "What to pursue", partial(_advice, outbreaks), main=True),
        Table("ranking", "Ranking", partial(_ranking, outbreaks)),
    )
    return Result(TITLE, notes, tables, (chart,), wording.methods(model))


def _notes(outbreaks: NewOutbreaks) -> Iterator[Note]:
    comparison = outbreaks.comparison
    for sign in SIGNS:
        if names := outbreaks.named([sign in signs for signs in outbreaks.signs]):
            yield from (Note("answer", f"{names}. {n.text}") for n in wording.sign_notes([sign]))
    ranked, clear = ~comparison.withheld, int(comparison.ranked.decisive.sum())
    yield Note(
        "answer",
        f"Ranked {ranked.sum():,} of {counted(len(ranked), 'outbreak')}. In {clear:,}, the first "
        f"agent leads by {100 * DECISIVE_LEAD:.0f} points or more and is the one to pursue; "
        "otherwise pursue the first three.",
    )
    for index in np.flatnonzero(~ranked)[:5].tolist():
        name = outbreaks.keys[index][-1]
        yield Note("warning", f'No ranking for "{name}": {wording.reason(comparison, index)}.')
    if (more := (~ranked).sum() - 5) > 0:
        yield Note("warning", f"No ranking for {more:,} more. The summary gives each reason.")
    doubts: dict[str, Sequence[object]] = {
        "Not typical of the agent ranked first": outbreaks.each(wording.misfit),
        "Averaged over values that were not recorded": outbreaks.each(wording.unrecorded),
        f"Rough, with fewer than {wording.FEWEST_PATIENTS} patients": [
            (each.patients or np.inf) < wording.FEWEST_PATIENTS for each in outbreaks.typed
        ],
    }
    for doubt, chosen in doubts.items():
        if names := outbreaks.named(ranked & [bool(each) for each in chosen]):
            yield Note("warning", f"{doubt}: {names}.")


def _panels(comparison: ProfileComparison) -> list[Panel]:
    names = [*comparison.model.classes, "withheld"]
    first = np.where(comparison.withheld, len(names) - 1, comparison.ranked.order[:, 0])
    bars = Bars(np.arange(len(names)), np.bincount(first, minlength=len(names)))
    ticks = {float(at): name for at, name in enumerate(names)}
    return [Panel(Axis(ticks=ticks), Axis("Outbreaks"), [bars])]


def _summary(outbreaks: NewOutbreaks) -> pl.DataFrame:
    comparison, pursued = outbreaks.comparison, outbreaks.each(ProfileComparison.pursued)
    fitting = outbreaks.each(ProfileComparison.also_fitting)
    columns: dict[str, Any] = {
        "rule_out": _joined([[SIGNS[sign].causes for sign in each] for each in outbreaks.signs]),
        "agent": _joined([each[:1] for each in pursued]),
        "probability": comparison.probability.max(axis=1),
        "lead": comparison.ranked.lead,
        "pursue": _joined(pursued),
        "also_compatible": _joined([[profile.agent for profile in each] for each in fitting]),
        "not_recorded": _joined(outbreaks.each(wording.unrecorded)),
        "doubt": pl.Series(outbreaks.each(wording.misfit), dtype=pl.String),
        "reason": pl.Series(outbreaks.each(wording.reason), dtype=pl.String),
    }
    return led_by(outbreaks.leading, outbreaks.keys, as_frame(columns))


def _advice(outbreaks: NewOutbreaks) -> pl.DataFrame:
    """The summary's gist, narrow enough for a terminal."""
    rest = pl.exclude("agent", "lead", "not_recorded", "doubt", "reason")
    return _summary(outbreaks).select(rest).with_columns(pl.col("pursue").fill_null("(withheld)"))


def _joined(lists: Sequence[Sequence[str]]) -> pl.Series:
    return pl.Series(["; ".join(each) or None for each in lists], dtype=pl.String)


def _ranking(outbreaks: NewOutbreaks) -> pl.DataFrame:
    comparison = outbreaks.comparison
    owners = np.repeat(np.flatnonzero(~comparison.withheld), len(comparison.model.classes))
    keys = [outbreaks.keys[index] for index in owners]
    return led_by(outbreaks.leading, keys, as_frame(ranking(comparison)))
