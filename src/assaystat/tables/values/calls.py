"""A laboratory's own call, as written: S, RESIST, Intermediate, or the R of `>=32 R`."""

import re
from functools import lru_cache

from assaystat.core.calls import INTERMEDIATE, NO_CALL, RESISTANT, SUSCEPTIBLE, UNDETERMINED
from assaystat.tables.spelling import NO_RESULT, NO_VALUE, words

_SPELLINGS = frozendict(
    {
        SUSCEPTIBLE: r"s|sus|susc|sens|susceptible(?: standard dos.*)?|sensitive|sensible|sensibel",
        INTERMEDIATE: r"i|int|inter|interm\w*|sdd|susie|(?:susceptible )?(?:dose dep|increased).*",
        RESISTANT: r"r|res|resist|r[eé]sist[ae]nte?",
        # Not susceptible is either intermediate or resistant.
        UNDETERMINED: r"ns|nsusc|no[nt] ?susceptible",
    }
)
_WITHHELD = re.compile(r"nointp|ni|ie|no interpretation|not defined|undefined|no breakpoints?|n")
_AFTER_RESULT = re.compile(r"[<>= ]*[\d.,/ ]+(?:mm|[mµu]c?g/m?l)?[;, ]*\(?([sir]|sdd|ns)\)?\*?")


@lru_cache(maxsize=4096)
def parse_call(cell: str) -> int:
    """The call of a cell in lower case, or NO_CALL."""
    if cell in NO_VALUE:
        return NO_CALL
    text = found[1] if (found := _AFTER_RESULT.fullmatch(cell)) else words(cell)
    return next((call for call, said in _SPELLINGS.items() if re.fullmatch(said, text)), NO_CALL)


def is_understood(cell: str) -> bool:
    """Whether a cell is a call, or one of the usual ways to say that there is none."""
    blank = cell in NO_VALUE or NO_RESULT.fullmatch(cell) or _WITHHELD.fullmatch(words(cell))
    return bool(blank) or parse_call(cell) != NO_CALL
