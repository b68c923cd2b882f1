"""The tables of a trained model."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from assaystat.analyses.columns import estimate_columns, from_rows
from assaystat.analyses.outbreak.train.fit import TrainedAgents
from assaystat.analyses.outbreak.train.wording import CLEAR_LEAD, NESTED, scheme
from assaystat.core.arrays import Integers
from assaystat.core.result import Columns, Share, Table
from assaystat.models.outbreak.agreement import Agreement

_SHARES = "n first top_two top_three clear_n clear_first"
_KEY = (
    "The share of outbreaks whose agent was ranked first, in the top two and in the top three. "
    f"A clear outbreak is one whose first agent led by {CLEAR_LEAD}. "
    '"others" names no agent, so it is never counted as right.'
)


def tables_of(
    study: TrainedAgents, periods: tuple[list[str], Integers] | None
) -> tuple[Table, ...]:
    agreement, classes = study.agreement, study.classes
    found = [
        Table(
            "agreement",
            f"Agreement by {NESTED} cross-validation",
            partial(_by, study, "agent", classes.names, classes.of),
            _KEY,
            main=True,
        ),
        Table(
            "validation",
            "Agreement with the predictors chosen once, and again in each fold",
            partial(_validation, study),
            f"Choosing once ({scheme(study.leaves_one_out)}) uses the outbreak that is left out, "
            'and so may flatter the model. The last column also counts "others" as right.',
            main=True,
        ),
        Table("summary", "The model", partial(_summary, study)),
        Table(
            "estimates",
            f"Coefficients, against {classes.names[0]}",
            partial(_estimates, study),
            "Log odds per hour, per percentage point, or per unit of a further predictor.",
        ),
        Table("selection", "Steps of the selection", partial(_selection, study)),
        Table("confusion", "True agent (rows) by agent ranked first", partial(_confusion, study)),
        Table("calibration", "Calibration", lambda: agreement.calibration),
        Table("profiles", "Each agent's profile", partial(_profiles, study)),
        Table(
            "predictions",
            "Each outbreak, predicted from the other folds",
            partial(_predictions, study),
            "The rank is the place of the true agent. The last columns are the probabilities.",
            headings={name: Share(name) for name in classes.names},
        ),
    ]
    if periods:
        by_period = partial(_by, study, "period", *periods)
        found.insert(2, Table("periods", "Agreement by period", by_period, _KEY, main=True))
    return tuple(found)


def _by(study: TrainedAgents, heading: str, names: Sequence[str], codes: Integers) -> Columns:
    rows = [(name, *study.agreement.row(codes == at)) for at, name in enumerate(names)]
    return from_rows(f"{heading} {_SHARES}", [*rows, ("Total", *study.agreement.row())])


def _validation(study: TrainedAgents) -> Columns:
    rows = [
        (
            chosen,
            *Agreement(each.probability, study.actual, study.named).row(),
            len(each.terms),
            Agreement(each.probability, study.actual).within(1),
        )
        for chosen, each in (("once", study.validation), ("each fold", study.nested))
    ]
    return from_rows(f"chosen {_SHARES} folds class_first", rows)


def _summary(study: TrainedAgents) -> Columns:
    fitted = study.classifier
    return {
        "n": [len(study.records)],
        "classes": [len(study.classes.names)],
        "reference": [study.classes.names[0]],
        "predictors": [", ".join(term.name for term in study.chosen)],
        "penalised": [fitted.penalised],
        "loglik": [fitted.loglik],
        "aic": [np.nan if fitted.penalised else study.candidates.aic(study.path[-1])],
        "agreement": [study.agreement.within(1)],
    }


def _estimates(study: TrainedAgents) -> Columns:
    terms = ("intercept", *study.predictors)
    rows = [(agent, term) for agent in study.classes.names[1:] for term in terms]
    return from_rows("agent term", rows) | estimate_columns(study.intervals)


def _selection(study: TrainedAgents) -> Columns:
    changes = ["start"]
    for before, after in pairwise(study.path):
        (moved,) = before ^ after
        changes.append(f"{'add' if moved in after else 'drop'} {study.offered[moved].name}")
    return {
        "step": changes,
        "parameters": [study.candidates[terms].size for terms in study.path],
        "aic": [study.candidates.aic(terms) for terms in study.path],
        "separated": [study.candidates[terms].separated for terms in study.path],
    }


def _confusion(study: TrainedAgents) -> Columns:
    return _with_classes({"agent": study.classes.names}, study, study.agreement.confusion)


def _profiles(study: TrainedAgents) -> Columns:
    rows = [
        (each.agent, each.count, name, mean, each.sd.get(name, np.nan))
        for each in study.profiles
        for name, mean in each.mean.items()
    ]
    return from_rows("agent n predictor mean sd", rows)


def _predictions(study: TrainedAgents) -> Columns:
    records, agreement, names = study.records, study.agreement, np.array(study.classes.names)
    columns = {
        "outbreak": records.names,
        "agent": np.array(records.agents)[records.agent_of],
        "class": names[study.classes.of],
        "predicted": names[agreement.order[:, 0]],
        "rank": [None if np.isnan(place) else int(place) for place in agreement.rank],
        "lead": agreement.lead,
    }
    return _with_classes(columns, study, agreement.probability)


def _with_classes(columns: dict[str, Any], study: TrainedAgents, values: Any) -> Columns:
    names = [f"{name} (class)" if name in columns else name for name in study.classes.names]
    return columns | dict(zip(names, values.T, strict=True))
