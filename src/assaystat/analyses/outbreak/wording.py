"""What is said of the agents to test for and of the ranking, or of why there are none."""

from collections.abc import Collection, Iterator

import numpy as np

from assaystat.analyses.outbreak.adviser import Adviser
from assaystat.analyses.outbreak.warning_signs import SIGNS
from assaystat.core.result import Note
from assaystat.core.wording import counted, listed, percent
from assaystat.models.outbreak.agent_model import INCUBATION, SYMPTOMS, AgentModel
from assaystat.models.outbreak.comparison import FITS, FOREIGN, ProfileComparison
from assaystat.models.outbreak.published import FORM_NOTES
from assaystat.models.outbreak.shortlist import HELD, LONGEST_LIST, TAIL_DF, Shortlist

FEWEST_PATIENTS = 5  # as in the outbreaks behind the published model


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
            f"{sign.finding}: first rule out {sign.causes}, which the model does not cover. "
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


def basis(adviser: Adviser) -> str:
    """The opening of a headline."""
    source = f'your own model "{adviser.file}"' if adviser.file else "published profiles"
    return f"Going by {source}{' and your mix of agents' * adviser.regional}"


def caution(adviser: Adviser, few: bool = False) -> str:
    if adviser.file:
        return "This is a guide to the first tests, and names only agents that your model has seen."
    misses = "with so few patients, expect it to miss one outbreak in five"
    if not few:
        misses = "expect it to miss one outbreak in ten"
    return f"This is a guide to the first tests: {misses}, or more."


def outbreak_notes(adviser: Adviser, shortlist: Shortlist) -> Iterator[Note]:
    """The answer and the warnings for one outbreak."""
    comparison, agents = shortlist.comparison, shortlist.agents(0)
    withheld = reason(comparison, 0)
    if not agents:
        text = f"{basis(adviser)}, no agent can be named: {withheld}.{_beyond(comparison)}"
        yield Note("answer", text)
        return
    advice = f"{basis(adviser)}, test first for {', then '.join(agents)}."
    if withheld:
        doubt = f"That is only the nearest guess, and there is no ranking: {withheld}."
        yield Note("answer", f"{advice} {doubt}{_beyond(comparison)}")
    else:
        unsettled = " The values do not rule out further agents." * bool(shortlist.cut_short[0])
        few = comparison.patients[0] < FEWEST_PATIENTS
        yield Note("answer", f"{advice}{unsettled} {caution(adviser, few)}")
        yield from (Note("answer", text) for text in _against_profiles(shortlist))
    if unknown := unrecorded(comparison, 0):
        yield Note(
            "warning",
            f"Not recorded: {listed(unknown)}. The advice may change when more is known.",
        )
    if (patients := comparison.patients[0]) < FEWEST_PATIENTS:
        yield Note(
            "warning",
            f"Shares from only {counted(int(patients), 'patient')} are rough. The list allows for "
            "that, but the ranking does not.",
        )
    if fitting := shortlist.also_fitting(0):
        yield Note("info", f"If those tests find nothing, {listed(fitting)} would also fit.")
    if not withheld:
        yield Note("info", _formula_verdict(adviser, comparison))


def model_notes(model: AgentModel) -> Iterator[Note]:
    if model.merged:
        yield Note(
            "info", f'In the ranking, "{model.classes[0]}" stands for {listed(model.merged)}.'
        )
    yield Note("info", model.origin)
    yield Note("info", "The model knows no cause beyond the agents in its profiles.")


def methods(model: AgentModel) -> str:
    predictors = listed(map(label, model.predictors)) if model.predictors else "no predictor"
    return (
        "The agents to pursue were chosen by comparing the outbreak with each agent's profile, by "
        f"independent t densities on {TAIL_DF} degrees of freedom, with the incubation time on a "
        f"log scale. They are the fewest that hold {HELD:.0%} of the support, up to "
        f"{LONGEST_LIST}. "
        f"Agents were also ranked by a multinomial logit on {predictors}. {model.origin} "
        "An outbreak's distance from an agent is the sum of its squared deviations from that "
        "agent's means, in standard deviations, referred to a chi-squared distribution. An agent "
        f"is compatible if p is at least {FITS}. The ranking is withheld if p is below {FOREIGN} "
        "for every agent seen more than once, or if the incubation time is outside the model's "
        "range. Probabilities are averaged over unrecorded values, taken as independent and "
        "normal within each agent."
    )


def _against_profiles(shortlist: Shortlist) -> Iterator[str]:
    """Why agents are listed that the table of profiles calls not compatible."""
    comparison, untypical = shortlist.comparison, []
    for at, agent in zip(shortlist.order[0], shortlist.agents(0), strict=False):
        if shortlist.by_further_form[0, at]:
            yield f"{agent} is listed for {FORM_NOTES[agent]}."
        elif not comparison.compatible[0, at]:
            untypical.append(agent)
    if not untypical:
        return
    text = (
        f"The table of profiles calls {listed(untypical)} not compatible, but the list allows for "
        "outbreaks that differ more from place to place."
    )
    if fitting := shortlist.also_fitting(0):
        text += (
            " It also gives less credit to an agent that is rare, or whose profile is so broad "
            f"that much fits it, so test for {listed(fitting)} only next."
        )
    yield text


def _formula_verdict(adviser: Adviser, comparison: ProfileComparison) -> str:
    first = comparison.model.classes[comparison.ranked.order[0, 0]]
    verdict = f"ranks {first} first, at {percent(comparison.ranked.descending[0, 0])}."
    doubt = f" {found}." if (found := misfit(comparison, 0)) else ""
    if adviser.file:
        return f"Your model's formula {verdict}{doubt}"
    return f"The paper's formula {verdict} Outside the paper's data it is often too sure.{doubt}"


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
