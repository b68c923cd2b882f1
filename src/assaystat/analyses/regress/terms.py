"""How the answer speaks of a term, and of the factors that it gives no effect for."""

from collections.abc import Collection, Iterator, Sequence

from assaystat.core.wording import listed, plain_number, some_listed
from assaystat.models.design import Coding, Interaction, LinearDesign

_MOST_NAMED = 12


def subject_of(design: LinearDesign, at: int) -> str:
    """What is compared. For a number, that is the term's span in `design.spans`."""
    term = design.terms[at]
    coding = design.codings[term.factor[0]]
    if len(term.factor) > 1:
        steps = (design.codings[column] for column in term.factor)
        spans = [f"{plain_number(each.span)} of {each.column}" for each in steps if each.span != 1]
        subject = f"{term.name}{f' for each {listed(spans)}' if spans else ''}"
        subject += ", beyond the separate effects"
    elif coding.labels:
        subject = f"{term.name} against {_held_at(coding)}"
    elif coding.binary:
        subject = f"{term.name} present against absent"
    elif coding.calendar:
        alone = sum(each.calendar for each in design.codings.values()) == 1
        subject = "Each year" if alone else f"Each year of {term.name}"
    else:
        subject = f"Each increase of {plain_number(coding.span)} in {term.name}"
    where = _where(design, term.factor)
    return f"{subject}, {where}" if where else subject


def _where(design: LinearDesign, factor: Interaction) -> str:
    """Within an interaction, an effect holds only at the other columns' reference."""
    others = sorted({*each for each in design.around(factor)} - {*factor})
    held = [f"{column} is {_held_at(design.codings[column])}" for column in others]
    return f"where {listed(held)}" if held else ""


def _held_at(coding: Coding) -> str:
    if coding.labels:
        return coding.labels[coding.reference]
    return "absent" if coding.binary else f"{coding.centre:.5g}"


def other_factors(
    design: LinearDesign,
    clear: Sequence[Interaction],
    shown: Collection[Interaction],
    judged: Collection[Interaction],
) -> Iterator[str]:
    """Each factor whose effects were not `shown`. One that is not `judged` has no interval."""
    # A factor in a clear interaction has an effect, even if that is nothing on average.
    interacting = [each for each in design.factors if {*design.around(each)} & {*clear}]
    for factor in (each for each in clear if each not in shown):
        name, where = ":".join(factor), _where(design, factor)
        text = f"Taken as a whole, {name} matters, but no single effect of it is clear"
        advice = " For its size, leave out the interaction." * (factor not in interacting)
        yield f"{text} {where}.{advice}" if where else f"{text}."
    constant = [column for column, coding in design.codings.items() if coding.constant]
    told = {*clear, *interacting}
    rest = [each for each in design.factors if each not in told and not set(each) & set(constant)]
    unclear = [":".join(each) for each in rest if each in judged]
    if unclear and clear:  # otherwise the first sentence has said it of them all
        yield f"No clear effect of {some(unclear)}."
    if unknown := [":".join(each) for each in rest if each not in judged]:
        yield f"These data cannot show the effect of {some(unknown)}."
    if constant:
        yield f"Left out, with only one value in the rows used: {some(constant)}."


def some(names: Sequence[str]) -> str:
    return some_listed(names, _MOST_NAMED)
