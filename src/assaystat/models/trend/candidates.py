"""Model names such as `0/x` or `(x t, sign t2)/0`, and the slopes that they stand for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from assaystat.core.arrays import Floats
from assaystat.core.errors import InputError
from assaystat.core.options import named

LINEAR = (
    "x/x shared",
    "sign/sign shared",
    "x/sign shared",
    "sign/x shared",
    "0/x",
    "0/sign",
    "x/0",
    "sign/0",
    "sign/x",
    "x/sign",
    "x/x",
    "sign/sign",
    "free slopes",
    "x/x nonnegative",
    "sign/sign nonnegative",
)
QUADRATIC = ("(x t, sign t2)/0", "(x t, x t2)/0", "(x t, sign t2)/x", "(x t, x t2)/x")
FRACTIONAL_POWERS = ("t^-2", "t^-1", "t^-0.5", "log t", "t^0.5", "t", "t^2", "t^3")

_POWER = r"t\^-?\d(?:\.\d+)?"
_TERM = re.compile(
    rf"(sign|x|user|free)(?: (t|t2|t3|(?:{_POWER} |log t )?log t|{_POWER}|season|period))?"
)
_MOST_FREE_LEVELS = 12  # free slopes cost a parameter for each level and dilution
_FEWEST_FOR_A_CURVE = 5  # periods; a parabola's three parameters leave two to test it
_MOST_BOUNDED = 6  # each bounded slope doubles the number of fits


@dataclass(frozen=True)
class SlopeTerm:
    """One slope: an effect, times a score on one subpopulation or, if shared, on several."""

    effect: str
    scores: tuple[tuple[int, str], ...]  # (subpopulation, score)

    @property
    def free(self) -> bool:
        return self.scores[0][1] == "free"


@dataclass(frozen=True)
class Candidate:
    name: str
    terms: tuple[SlopeTerm, ...] = ()
    subpopulations: int = 2
    nonnegative: bool = False

    @property
    def free(self) -> bool:
        return any(term.free for term in self.terms)


NO_CHANGE = Candidate("none")


@lru_cache(maxsize=64)
def defaults(periods: int, ordered: bool, subpopulations: int, user: bool) -> list[Candidate]:
    if periods < 2:
        return [NO_CHANGE]
    names = ["none", *(name for name in LINEAR if ordered or "nonnegative" not in name)]
    if not ordered and periods > _MOST_FREE_LEVELS:
        names.remove("free slopes")
    if ordered and periods >= _FEWEST_FOR_A_CURVE:
        names += QUADRATIC
    if user:
        names += ["user/user shared", "user/0", "0/user", "user/user"]
    if subpopulations > 2:
        for score in ("x", "sign"):
            names.append("/".join([score] * subpopulations))
            names += [
                "/".join(score if side == moving else "0" for side in range(subpopulations))
                for moving in range(subpopulations)
            ]
    return parse_all(names, subpopulations)


def parse_all(names: Sequence[str], subpopulations: int) -> list[Candidate]:
    """The named models without repeats; `fp` stands for each fractional power in turn."""
    tidy = [re.sub(r" ?([/,]) ?", r"\1", " ".join(name.lower().split())) for name in names]
    expanded = [
        name.replace(",", ", ").replace("fp", power) for name in tidy for power in FRACTIONAL_POWERS
    ]
    return [_parse(name, subpopulations) for name in dict.fromkeys(expanded)]


def _parse(name: str, subpopulations: int) -> Candidate:
    if name == "none":
        return NO_CHANGE
    body = "free/free" if name == "free slopes" else name
    nonnegative, shared = " nonnegative" in body, " shared" in body
    sides = body.replace(" nonnegative", "").replace(" shared", "").split("/")
    if len(sides) not in (2, subpopulations):
        raise _unknown(name, f"it needs one score for each of the {subpopulations} subpopulations")
    parsed = [_parse_side(name, side, index) for index, side in enumerate(sides)]
    terms = [term for side in parsed for term in side]
    if shared:
        moving = [side for side in parsed if side]
        if len({tuple(term.effect for term in side) for side in moving}) != 1 or "free" in body:
            raise _unknown(name, "shared slopes need the same effects on each side, none free")
        terms = [
            SlopeTerm(alike[0].effect, tuple(term.scores[0] for term in alike))
            for alike in zip(*moving, strict=True)
        ]
    if nonnegative and (len(terms) > _MOST_BOUNDED or re.search("free|period|season", body)):
        raise _unknown(name, f"only up to {_MOST_BOUNDED} single slopes can be kept non-negative")
    return Candidate(name, tuple(dict.fromkeys(terms)), len(sides), nonnegative)


def _parse_side(name: str, side: str, index: int) -> list[SlopeTerm]:
    if side == "0":
        return []
    terms = []
    for text in side.removeprefix("(").removesuffix(")").split(", "):
        match = _TERM.fullmatch(text)
        if not match:
            raise _unknown(name, f"{text!r} is not a score with an effect")
        terms.append(SlopeTerm(match[2] or "t", ((index, match[1]),)))
    return terms


def _unknown(name: str, reason: str) -> InputError:
    return InputError(
        f"{named('model')} {name!r} is not a model: {reason}. "
        "Write susceptible score/resistant score, as "
        "in '0/x', 'x/sign shared' or '(x t, sign t2)/0'; or 'none', or 'free slopes'.",
        "model",
    )


def score_values(
    score: str,
    side: int,
    position: Floats,
    cutoffs: Sequence[float],
    baseline: float,
    user: Mapping[float, float],
) -> Floats:
    """The score of each category, for the subpopulation between two neighbouring cut-offs.

    It is zero at the cut-off nearer the baseline, and constant past the further one, so that each
    slope describes its own subpopulation against its inner neighbour.
    """
    edges = [-np.inf, *cutoffs, np.inf]
    start, end = edges[side], edges[side + 1]
    inner = end if end <= baseline else start
    within = np.minimum(np.maximum(position, start), end)
    if score == "user":
        return np.array([user.get(at, 0.0) - user.get(inner, 0.0) for at in within.tolist()])
    return np.sign(within - inner) if score == "sign" else within - inner
