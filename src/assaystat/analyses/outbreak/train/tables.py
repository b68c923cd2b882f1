"""The tables and charts of a trained model."""

from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from assaystat.analyses.columns import estimate_columns, from_rows
from assaystat.analyses.outbreak.train.agreement import Agreement, agreement_columns
from assaystat.analyses.outbreak.train.model import profiles
from assaystat.analyses.outbreak.train.periods import Periods
from assaystat.analyses.outbreak.train.study import Study
from assaystat.analyses.outbreak.train.wording import scheme
from assaystat.core.result import Axis, Chart, Columns, Line, Panel, Points, Segments, Table

_KEY = (
    "The share of outbreaks whose agent was ranked first, in the top two and in the top three. "
    "A clear outbreak is one whose first agent led by 50 points or more."
)


def tables(study: Study, periods: Periods | None) -> tuple[Table, ...]:
    agreement, classes = study.agreement, study.classes
    found = [
        Table(
            "agreement",
            f"Agreement by {scheme(study.leaves_one_out)} cross-validation",
            partial(agreement.by, "agent", classes.names, classes.of),
            _KEY,
            main=True,
        ),
        Table(
            "validation",
            "Agreement with the predictors chosen once, and again in each fold",
            partial(_validation, study),
            "Choosing once uses the outbreak that is left out, and so may flatter the model.",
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
            "Each outbreak, predicted from the others",
            partial(_predictions, study),
            "rank is the place of the true class. The last columns are the probabilities.",
        ),
    ]
    if periods:
        by_period = partial(agreement.by, "period", periods.names, periods.of)
        found.insert(2, Table("periods", "Agreement by period", by_period, _KEY, main=True))
    return tuple(found)


def charts(study: Study) -> tuple[Chart, ...]:
    return (
        Chart(
            "calibration",
            "Calibration",
            partial(_calibration_panels, study.agreement),
            "Cross-validated probabilities of every agent, in bands of ten points, against how "
            "often the agent was the true one. Strokes are rough 95% intervals.",
        ),
    )


def _validation(study: Study) -> Columns:
    nested = study.nested
    rows = [
        ("once", *study.agreement.row()),
        ("each fold", *Agreement(nested.probability, study.classes.of).row()),
    ]
    return agreement_columns("chosen", rows) | {
        "folds": [len(study.validation.terms), len(nested.terms)],
    }


def _summary(study: Study) -> Columns:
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


def _estimates(study: Study) -> Columns:
    terms = ("intercept", *study.predictors)
    rows = [(agent, term) for agent in study.classes.names[1:] for term in terms]
    return from_rows("agent term", rows) | estimate_columns(study.intervals)


def _selection(study: Study) -> Columns:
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


def _confusion(study: Study) -> Columns:
    return _with_classes({"agent": study.classes.names}, study, study.agreement.confusion)


def _profiles(study: Study) -> Columns:
    rows = [
        (each.agent, each.count, name, mean, each.sd.get(name, np.nan))
        for each in profiles(study)
        for name, mean in each.mean.items()
    ]
    return from_rows("agent n predictor mean sd", rows)


def _predictions(study: Study) -> Columns:
    records, agreement, names = study.records, study.agreement, np.array(study.classes.names)
    columns = {
        "outbreak": records.names,
        "agent": np.array(records.agents)[records.agent_of],
        "class": names[study.classes.of],
        "predicted": names[agreement.order[:, 0]],
        "rank": agreement.rank,
        "lead": agreement.lead,
    }
    return _with_classes(columns, study, agreement.probability)


def _with_classes(columns: dict[str, Any], study: Study, values: Any) -> Columns:
    names = [f"{name} (class)" if name in columns else name for name in study.classes.names]
    return columns | dict(zip(names, values.T, strict=True))


def _calibration_panels(agreement: Agreement) -> list[Panel]:
    bands = agreement.calibration
    x, y, n = bands["predicted"], bands["observed"], bands["predictions"]
    # Agresti and Coull's interval, which keeps a width at 0 and 1.
    centre = (n * y + 2) / (n + 4)
    margin = 2 * np.sqrt(centre * (1 - centre) / (n + 4))
    marks = [
        Line([0, 1], [0, 1], dashed=True, label="perfect", colour="muted"),
        Segments(x, (centre - margin).clip(0, 1), x, (centre + margin).clip(0, 1)),
        Points(x, y, label="cross-validated"),
    ]
    return [Panel(Axis("Predicted probability", "percent"), Axis("Came true", "percent"), marks)]
