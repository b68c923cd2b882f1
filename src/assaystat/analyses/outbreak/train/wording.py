"""What is said of a trained model."""

import os
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path

import numpy as np

from assaystat.analyses.outbreak.train.fit import TrainedAgents
from assaystat.analyses.outbreak.wording import amount, label
from assaystat.core.options import named
from assaystat.core.result import Note
from assaystat.core.wording import counted, listed, listing
from assaystat.models.outbreak.agent_model import INCUBATION, STANDARD
from assaystat.models.outbreak.agreement import DECISIVE_LEAD
from assaystat.models.outbreak.classifier import PRIOR_SD
from assaystat.models.outbreak.experience import incubation_range
from assaystat.models.outbreak.training import FOLDS

NESTED = f"{FOLDS}-fold"
CLEAR_LEAD = f"{100 * DECISIVE_LEAD:g} points or more"
_MANY_INCOMPLETE = 0.1
_ALIKE = 0.85  # about one wrong letter in seven, for a rare name to look like a misspelling
_MOST_CHECKED = 200


def scheme(leaves_one_out: bool) -> str:
    return "leave-one-out" if leaves_one_out else NESTED


def notes(study: TrainedAgents) -> Iterator[Note]:
    yield from (Note("answer", text) for text in _answers(study))
    yield from (Note("warning", text) for text in _warnings(study))
    yield from (Note("info", text) for text in _remarks(study))
    yield from study.records.notes


def origin(study: TrainedAgents) -> str:
    """For the saved model, whose users may never see the training report."""
    penalty = " Its fit is penalised, because the records separate the agents."
    return (
        f"This model was trained on {counted(len(study.records), 'outbreak')} from "
        f"{study.records.rows.name}, where {NESTED} cross-validation ranked "
        f"the true agent first in {study.agreement.within(1):.1%}. Elsewhere it may be right less "
        f"often.{penalty * study.classifier.penalised}"
    )


def saved(study: TrainedAgents, path: str | os.PathLike[str]) -> str:
    text = (
        f'Saved the model as {Path(path).name}. Give it to "outbreak predict" as {named("model")}.'
    )
    further = [term for term in study.chosen if term.name not in STANDARD]
    values = [
        named("value", f"{term.name}={'|'.join(term.levels) or 'NUMBER'}") for term in further
    ]
    return f"{text} It also takes {listed(values)}." if values else text


def methods(study: TrainedAgents) -> str:
    merging = (
        f"Agents with fewer than {study.classes.fewest} outbreaks were merged as the reference. "
    )
    return (
        f"{merging * bool(study.classes.merged)}A multinomial logit was fitted by maximum "
        "likelihood, with predictors chosen by forward-backward selection on AIC, among moves "
        "shortlisted by score and Wald statistics. Agreement with the true agents is by "
        f"{NESTED} cross-validation, with the selection repeated in each fold. "
        "Wherever the classes were separated, the slopes were given a normal prior "
        f"with a standard deviation of {PRIOR_SD:g} per standard deviation of the predictor."
    )


def _answers(study: TrainedAgents) -> Iterator[str]:
    agreement, size = study.agreement, len(study.records)
    # With few classes, being among the first three says nothing.
    three = f", and in the top three in {agreement.within(3):.1%}" * (len(study.classes.names) > 3)
    yield (
        f"In {NESTED} cross-validation on {size:,} outbreaks, with the predictors chosen again in "
        f"each fold, the model ranks the true agent first in {agreement.within(1):.1%}{three}. "
        "Always naming the commonest agent would be right in "
        f"{np.bincount(study.actual[study.named]).max() / size:.1%}."
    )
    if merged := int((~study.named).sum()):
        yield (
            f"That counts {counted(merged, 'outbreak')} as missed, since the model can only call "
            f'their agents "{study.classes.names[0]}".'
        )
    if decisive := int(agreement.decisive.sum()):
        yield (
            f"In the {counted(decisive, 'outbreak')} where the first agent leads clearly, by "
            f"{CLEAR_LEAD}, it is right in {agreement.within(1, agreement.decisive):.1%}."
        )
    chosen = [label(term.name) for term in study.chosen]
    rest = [label(term.name) for term in study.offered if label(term.name) not in chosen]
    if not chosen:
        yield "No predictor lowers AIC, so the model only ranks the agents by how common they are."
    else:
        yield f"AIC chose {listed(chosen)}{f', but not {listed(rest)}' if rest else ''}."


def _warnings(study: TrainedAgents) -> Iterator[str]:
    records = study.records
    if study.classifier.penalised:
        yield (
            "The predictors separate some agents completely, so the ordinary coefficients are "
            "infinite. A penalised fit is used instead: its coefficients and limits lean on the "
            "penalty, and have no p-values."
        )
    counts = dict(zip(records.agents, np.bincount(records.agent_of), strict=True))
    common = [name for name in counts if counts[name] >= study.classes.fewest]
    for name in [name for name in counts if name not in common][:_MOST_CHECKED]:
        for like in get_close_matches(name, common, 1, _ALIKE):
            yield f'"{name}" is rare. If it means "{like}", spell it so.'
    offered = {term.name for term in study.offered}
    if idle := [label(term.name) for term in records.terms if term.name not in offered]:
        yield f"Not offered, as constant or a repeat of other predictors: {listed(idle)}."
    if records.incomplete > _MANY_INCOMPLETE * (len(records) + records.incomplete):
        yield (
            f"{counted(records.incomplete, 'outbreak')} lacked a predictor and had to be left "
            f"out. Doing without that predictor ({named('without')}) would bring them back."
        )
    if (seen := records.hours) is None:
        return
    limits = incubation_range(seen)
    if (odd := (seen < limits[0]) | (seen > limits[1])).any():
        low, high = (amount(INCUBATION, end) for end in limits)
        yield (
            f"Check the incubation time of {listing(np.array(records.names)[odd], 5)}: outside "
            f"{low} to {high}, the range in which the model will rank, but used in the fit."
        )


def _remarks(study: TrainedAgents) -> Iterator[str]:
    classes = study.classes
    if classes.merged:
        yield (
            f'"{classes.names[0]}", the reference, stands for {listing(classes.merged)}: an agent '
            f"needs {classes.fewest} outbreaks for a class of its own ({named('min_outbreaks')})."
        )
    else:
        yield f"No agent was merged. The reference is the commonest, {classes.names[0]}."
    if not study.classifier.penalised and (folds := int(study.nested.separated.sum())):
        yield f"The agents were separated in {counted(folds, 'fold')}, where the fit was penalised."
    if absent := [name for name in STANDARD if name not in study.records.layout.columns]:
        yield (
            f"Trained without {listed(map(label, absent))}. A column can be named with "
            f"{named(absent[0])}{' and the like' * (len(absent) > 1)}."
        )
