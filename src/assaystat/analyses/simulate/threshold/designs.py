"""A test's design as users write it: a published name, or `0, 1, 2, 4, 8 : 4 x 5`."""

import math
import re

import numpy as np

from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.models.dose.series import MOST_DOSES
from assaystat.tables.spelling import AMBIGUOUS_COMMA, parse_number

PUBLISHED_DESIGNS = {
    "categorical": np.repeat([0, 0.0625, 0.125, 0.25, 0.5, 1], 3),
    "continuous": np.append(np.zeros(3), 2 ** (np.arange(-14, 1) / 3)),
}
_MOST_VESSELS = 2_000


def parse_design(
    text: str, vessels: int, organisms: int, highest: float
) -> tuple[tuple[float, ...], int]:
    """Each vessel's dose, and its organisms. A published design reaches `highest`."""
    if text in PUBLISHED_DESIGNS:
        return tuple((PUBLISHED_DESIGNS[text] * highest).tolist()), organisms
    match = re.fullmatch(r"([^:]+)(?::\s*(\d+)\s*(?:x\s*(\d+))?\s*)?", text)
    doses = _doses(match[1].strip()) if match else []
    known = sorted(each for each in doses if each is not None and 0 <= each < math.inf)
    if not match or len(known) < len(doses) or len({*known} - {0}) < 3:
        raise InputError(
            f"{named('design')} takes categorical, continuous, or at least three concentrations, "
            f'as in "0,1,2,4,8" or with sizes "0,1,2,4,8:4x5"; not "{text}".',
            "design",
        )
    vessels, organisms = int(match[2] or vessels), int(match[3] or organisms)
    known = known if known[0] == 0 else [0, *known]
    fits = 0 < vessels * len(known) <= _MOST_VESSELS and len(known) <= MOST_DOSES
    if not (fits and 0 < organisms < 1e9):
        limits = f"{MOST_DOSES} doses and {_MOST_VESSELS:,} vessels"
        raise InputError(f"A design may have {limits}, none empty.", "design")
    return tuple(np.repeat(known, vessels).tolist()), organisms


def _doses(text: str) -> list[float | None]:
    """A comma may part doses, decimals or thousands. Where that is in doubt, it is refused."""
    tight = re.search(r"\d,\d", text)
    if tight and re.search(r"[\s;]", text) and not re.search(r"\s,|,\s", text):
        words = re.findall(r"[^\s;]+", text)
        doses = list(map(parse_number, words))
        clear = "." not in text and not any(map(AMBIGUOUS_COMMA.fullmatch, words))
    else:
        words = re.findall(r"[^\s,;]+", text)
        doses = list(map(parse_number, words))
        # Split numbers show as doses out of order or as "000". The control may lead a falling list.
        steps = np.diff([dose for dose in doses if dose])
        ordered = bool((steps > 0).all() or (steps < 0).all()) and 0 not in doses[1:-1]
        whole = not any(re.match(r"0\d", word) for word in words)
        clear = not tight or (ordered and whole and not re.search(r"[\s;]", text))
    if not clear:
        raise InputError(
            f'The commas in {named("design")} "{text}" could be read in more than one way. Part '
            'the doses with semicolons, and use no mark for thousands: "0; 0.5; 10; 1000".',
            "design",
        )
    return doses
