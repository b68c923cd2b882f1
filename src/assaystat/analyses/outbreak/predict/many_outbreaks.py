"""The likely agents of many outbreaks, as notes, tables and a chart."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from assaystat.analyses.groups import led_by
from assaystat.analyses.outbreak import wording
from assaystat.analyses.outbreak.adviser import Adviser
from assaystat.analyses.outbreak.assessment import PURSUE, SUPPORT, TITLE, pursue, ranking
from assaystat.analyses.outbreak.predict.read import NewOutbreaks
from assaystat.analyses.outbreak.warning_signs import SIGNS
from assaystat.core.result import Axis, Bars, Chart, Note, Panel, Result, Table, as_frame
from assaystat.core.wording import counted
from assaystat.models.outbreak.shortlist import Shortlist

_EACH = "Each outbreak"
_MOST_REASONS = 5


def assess_many(adviser: Adviser, outbreaks: NewOutbreaks) -> Result:
    model = adviser.model
    chart = Chart("first_ranked", "The agents listed first", partial(_panels, outbreaks.shortlist))
    notes = (*_notes(adviser, outbreaks), *wording.model_notes(model), *outbreaks.notes)
    tables = (
        Table("pursue", PURSUE, partial(_pursue, outbreaks), SUPPORT, main=True),
        Table("advice", "What to pursue", partial(_advice, outbreaks), main=any(outbreaks.signs)),
        Table("summary", _EACH, partial(_summary, outbreaks)),
        Table("ranking", "Ranking by the formula", partial(_ranking, outbreaks)),
    )
    return Result(TITLE, notes, tables, (chart,), wording.methods(model))


def _notes(adviser: Adviser, outbreaks: NewOutbreaks) -> Iterator[Note]:
    comparison, shortlist = outbreaks.comparison, outbreaks.shortlist
    for sign in SIGNS:
        if names := outbreaks.named([sign in signs for signs in outbreaks.signs]):
            yield from (Note("answer", f"{names}. {n.text}") for n in wording.sign_notes([sign]))
    ranked, advised = ~comparison.withheld, shortlist.length > 0
    yield Note(
        "answer",
        f"{wording.basis(adviser)}, there are agents to test for in {advised.sum():,} of "
        f"{counted(len(ranked), 'outbreak')}. {wording.caution(adviser)}",
    )
    for index in np.flatnonzero(~ranked)[:_MOST_REASONS].tolist():
        name = outbreaks.keys[index][-1]
        yield Note("warning", f'No ranking for "{name}": {wording.reason(comparison, index)}.')
    if (more := (~ranked).sum() - _MOST_REASONS) > 0:
        text = f'No ranking for {more:,} more. The table "{_EACH}" gives the reasons.'
        yield Note("warning", text)
    doubts: dict[str, Sequence[object]] = {
        "Only the nearest guess, since no agent fits": comparison.foreign.tolist(),
        "Some values were not recorded": outbreaks.each(wording.unrecorded),
        f"Rough, with fewer than {wording.FEWEST_PATIENTS} patients": (
            comparison.patients < wording.FEWEST_PATIENTS
        ).tolist(),
    }
    for doubt, chosen in doubts.items():
        if names := outbreaks.named(advised & [bool(each) for each in chosen]):
            yield Note("warning", f"{doubt}: {names}.")


def _panels(shortlist: Shortlist) -> list[Panel]:
    names = [*(profile.agent for profile in shortlist.comparison.model.profiles), "withheld"]
    first = np.where(shortlist.length, shortlist.order[:, 0], len(names) - 1)
    bars = Bars(np.arange(len(names)), np.bincount(first, minlength=len(names)))
    ticks = {float(at): name for at, name in enumerate(names)}
    return [Panel(Axis(ticks=ticks), Axis("Outbreaks"), [bars])]


def _summary(outbreaks: NewOutbreaks) -> pl.DataFrame:
    comparison, shortlist = outbreaks.comparison, outbreaks.shortlist
    every = range(len(outbreaks.keys))
    first = np.array(comparison.model.classes)[comparison.ranked.order[:, 0]]
    columns: dict[str, Any] = {
        "rule_out": _joined([[SIGNS[sign].causes for sign in each] for each in outbreaks.signs]),
        "agent": pl.Series(np.where(comparison.withheld, "", first)).replace("", None),
        "probability": comparison.probability.max(axis=1),
        "lead": comparison.ranked.lead,
        "pursue": _joined([shortlist.agents(index) for index in every]),
        "also_compatible": _joined([shortlist.also_fitting(index) for index in every]),
        "not_recorded": _joined(outbreaks.each(wording.unrecorded)),
        "doubt": pl.Series(outbreaks.each(wording.misfit), dtype=pl.String),
        "reason": pl.Series(outbreaks.each(wording.reason), dtype=pl.String),
    }
    return led_by(outbreaks.leading, outbreaks.keys, as_frame(columns))


def _advice(outbreaks: NewOutbreaks) -> pl.DataFrame:
    """The summary's gist, narrow enough for a terminal."""
    rest = pl.exclude("agent", "probability", "lead", "not_recorded", "doubt", "reason")
    return _summary(outbreaks).select(rest).with_columns(pl.col("pursue").fill_null("(withheld)"))


def _joined(lists: Sequence[Sequence[str]]) -> pl.Series:
    return pl.Series(["; ".join(each) or None for each in lists], dtype=pl.String)


def _pursue(outbreaks: NewOutbreaks) -> pl.DataFrame:
    lengths = zip(outbreaks.keys, outbreaks.shortlist.length, strict=True)
    keys = [key for key, length in lengths for _ in range(length)]
    return led_by(outbreaks.leading, keys, as_frame(pursue(outbreaks.shortlist)))


def _ranking(outbreaks: NewOutbreaks) -> pl.DataFrame:
    comparison = outbreaks.comparison
    owners = np.repeat(np.flatnonzero(~comparison.withheld), len(comparison.model.classes))
    keys = [outbreaks.keys[index] for index in owners]
    return led_by(outbreaks.leading, keys, as_frame(ranking(comparison)))
