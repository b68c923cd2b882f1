"""What is said of a ranking, or of why there is none."""

from collections.abc import Collection, Iterable, Iterator

import numpy as np

from assaystat.analyses.outbreak.warning_signs import SIGNS
from assaystat.core.result import Note
from assaystat.core.wording import counted, listed, percent
from assaystat.models.outbreak.agent_model import INCUBATION, SYMPTOMS, AgentModel, AgentProfile
from assaystat.models.outbreak.agreement import DECISIVE_LEAD
from assaystat.models.outbreak.comparison import FITS, FOREIGN, ProfileComparison

FEWEST_PATIENTS = 5


def label(name: str) -> str:
    return name.replace("_", " ") if name in SYMPTOMS else name


def amount(name: str, value: float) -> str:
    """A value with its unit."""
    if name != INCUBATION:
        return f"{value:.3g}%" if name in SYMPTOMS else f"{value:g}"
    if value < 1:
        return f"{value * 60:.3g} min"
    return f"{value:.4g} h" if value < 96 else f"{value / 24:.4g} days"


def sign_notes(signs: Collection[str]) -> Iterator[Note]:
    for sign in (sign for name, sign in SIGNS.items() if name in signs):
        yield Note(
            "answer",
            f"{sign.finding}: first rule out {sign.causes}, which the ranking does not cover. "
            f"{sign.advice} ({'; '.join(sign.sources)}.)",
        )


def reason(comparison: ProfileComparison, outbreak: int) -> str | None:
    """Why the ranking is withheld, if it is."""
    model, hours = comparison.model, comparison.hours[outbreak]
    if comparison.lacking[outbreak]:
        if INCUBATION in model.inputs and np.isnan(hours):
            return "the incubation time is not known"
        return f"none of the model's values is known ({listed(map(label, model.predictors))})"
    if model.incubation_range and comparison.out_of_range[outbreak]:
        low, high = (amount(INCUBATION, end) for end in model.incubation_range)
        return (
            f"an incubation of {amount(INCUBATION, hours)} is outside the model's experience "
            f"({low} to {high})"
        )
    if not comparison.foreign[outbreak]:
        return None
    nearest = comparison.nearest[outbreak]
    return (
        "the outbreak is unlike those that the model knows. The nearest agent is "
        f"{_contrast(comparison, outbreak, nearest)}"
    )


def misfit(comparison: ProfileComparison, outbreak: int) -> str | None:
    """A doubt, if the first class wins only because the rest are still further off."""
    model = comparison.model
    if comparison.withheld[outbreak]:
        return None
    first = comparison.ranked.order[outbreak, 0]
    agents = model.merged if first == 0 and model.merged else (model.classes[first],)
    members = [at for at, profile in enumerate(model.profiles) if profile.agent in agents]
    best = max(members, key=lambda at: comparison.fit[outbreak, at])
    if comparison.compatible[outbreak, best]:
        return None
    return f"The outbreak is not typical of {_contrast(comparison, outbreak, best)}"


def unrecorded(comparison: ProfileComparison, outbreak: int) -> list[str]:
    """The predictors that a ranking was averaged over."""
    model = comparison.model
    values = dict(zip(model.described, comparison.values[outbreak], strict=True))
    return [label(name) for name in model.predictors if np.isnan(values[name])]


def outbreak_notes(comparison: ProfileComparison, patients: int | None) -> Iterator[Note]:
    """The answer and the warnings for a comparison of one outbreak."""
    withheld = reason(comparison, 0)
    if withheld:
        yield Note("answer", f"No ranking: {withheld}.{_beyond(comparison)}")
    else:
        yield Note("answer", _advice(comparison))
    if fitting := comparison.also_fitting(0):
        lead = "Compatible" if withheld else "Also compatible"
        yield Note("answer", f"{lead}, going by their profiles: {agent_list(fitting)}.")
    if withheld:
        return
    if doubt := misfit(comparison, 0):
        yield Note("warning", f"{doubt}. Trust the ranking less than its probability suggests.")
    if unknown := unrecorded(comparison, 0):
        yield Note(
            "warning",
            f"Not recorded: {listed(unknown)}. The ranking is averaged over the values that the "
            "agents' profiles make likely, and may change when they are known.",
        )
    if patients is not None and patients < FEWEST_PATIENTS:
        yield Note(
            "warning",
            f"Shares from only {counted(patients, 'patient')} are rough, and so is the ranking. "
            f"The method was tested on outbreaks of {FEWEST_PATIENTS} or more.",
        )


def agent_list(profiles: Iterable[AgentProfile]) -> str:
    return listed(
        each.agent + (" (known from one outbreak)" if each.count == 1 else "") for each in profiles
    )


def model_notes(model: AgentModel) -> Iterator[Note]:
    if model.merged:
        yield Note("info", f'"{model.classes[0]}" stands for {listed(model.merged)}.')
    yield Note("info", model.origin)
    yield Note(
        "info",
        "The model knows no cause beyond the agents in its profiles. It guides the first tests, "
        "and does not replace them.",
    )


def methods(model: AgentModel) -> str:
    predictors = listed(map(label, model.predictors)) if model.predictors else "no predictor"
    return (
        f"Agents were ranked by a multinomial logit on {predictors}. {model.origin} "
        "An outbreak's distance from an agent is the sum of its squared deviations from that "
        "agent's means, in standard deviations, referred to a chi-squared distribution. An agent "
        f"is compatible if p is at least {FITS}. The ranking is withheld if p is below {FOREIGN} "
        "for every agent seen more than once, or if the incubation time is outside the model's "
        "range. Probabilities are averaged over unrecorded values, taken as independent and "
        "normal within each agent."
    )


def _advice(comparison: ProfileComparison) -> str:
    model = comparison.model
    chances = dict(zip(model.classes, comparison.probability[0], strict=True))
    names = {name: name for name in model.classes}
    if model.merged:
        names[model.classes[0]] = f'"{model.classes[0]}" ({", ".join(model.merged)})'
    first, *rest = comparison.pursued(0)
    # Rounded down, so that a lead just short of the mark does not read as reaching it.
    lead = counted(np.floor(100 * comparison.ranked.lead[0]), "point")
    start = f"The model ranks {names[first]} first, at {percent(chances[first])}."
    if not rest:
        return f"{start} It leads by {lead}, so pursue it first."
    others = listed(f"{names[name]} at {percent(chances[name])}" for name in rest)
    return (
        f"{start} It leads by {lead}, less than {100 * DECISIVE_LEAD:.0f}, so also pursue {others}."
    )


def _beyond(comparison: ProfileComparison) -> str:
    if comparison.lacking[0]:
        return ""
    low, _ = comparison.model.incubation_range or (0, 0)
    cause = "a chemical or a toxin" if comparison.hours[0] < low else "causes outside the model"
    return f" Check the values, and consider {cause}."


def _contrast(comparison: ProfileComparison, outbreak: int, agent: int) -> str:
    """An agent, and the value in which the outbreak differs most from it."""
    worst = int(np.nanargmax(np.abs(comparison.deviations[outbreak, agent])))
    name = comparison.model.described[worst]
    usual = amount(name, comparison.mean[agent, worst])
    return (
        f"{comparison.model.profiles[agent].agent}, where {label(name)} averages {usual}, "
        f"against {amount(name, comparison.values[outbreak, worst])} here"
    )
