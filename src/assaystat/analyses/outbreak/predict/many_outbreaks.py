"""The ranking of many outbreaks, and what is said of them."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from assaystat.analyses.outbreak import wording
from assaystat.analyses.outbreak.assessment import TITLE
from assaystat.analyses.outbreak.predict.read import NewOutbreaks
from assaystat.analyses.outbreak.predict.tables import tables_of
from assaystat.analyses.outbreak.warning_signs import SIGNS
from assaystat.core.result import Axis, Bars, Chart, Note, Panel, Result
from assaystat.core.wording import counted
from assaystat.models.outbreak.agent_model import AgentModel
from assaystat.models.outbreak.agreement import DECISIVE_LEAD
from assaystat.models.outbreak.comparison import ProfileComparison


def assess_many(model: AgentModel, outbreaks: NewOutbreaks) -> Result:
    chart = Chart("first_ranked", "The first-ranked agents", partial(_panels, outbreaks.comparison))
    notes = (*_notes(outbreaks), *wording.model_notes(model), outbreaks.account)
    return Result(TITLE, notes, tables_of(outbreaks), (chart,), wording.methods(model))


def _notes(outbreaks: NewOutbreaks) -> Iterator[Note]:
    comparison, indices = outbreaks.comparison, range(len(outbreaks.keys))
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
    doubts = {
        "Not typical of the agent ranked first": [
            bool(wording.misfit(comparison, index)) for index in indices
        ],
        "Averaged over values that were not recorded": [
            bool(wording.unrecorded(comparison, index)) for index in indices
        ],
        f"Rough, with fewer than {wording.FEWEST_PATIENTS} patients": [
            (each.patients or np.inf) < wording.FEWEST_PATIENTS for each in outbreaks.typed
        ],
    }
    for doubt, chosen in doubts.items():
        if names := outbreaks.named(ranked & chosen):
            yield Note("warning", f"{doubt}: {names}.")


def _panels(comparison: ProfileComparison) -> list[Panel]:
    names = [*comparison.model.classes, "withheld"]
    first = np.where(comparison.withheld, len(names) - 1, comparison.ranked.order[:, 0])
    bars = Bars(np.arange(len(names)), np.bincount(first, minlength=len(names)))
    ticks = {float(at): name for at, name in enumerate(names)}
    return [Panel(Axis(ticks=ticks), Axis("Outbreaks"), [bars])]
