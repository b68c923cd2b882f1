"""Which columns hold a laboratory's own calls, and which drug each is about."""

import re
from collections.abc import Mapping

from assaystat.core.calls import NO_CALL
from assaystat.tables.columns.first_rows import first_rows
from assaystat.tables.columns.headings import heading
from assaystat.tables.files.source import Source
from assaystat.tables.spelling import words
from assaystat.tables.values.calls import is_understood, parse_call

_CALL_WORDS = re.compile(
    r"(?i)(?<![^\W_])(?:concl(?:usion)?|int|interp\w*?|s[/ ]?i[/ ]?r|r[/ ]?[is][/ ]?[is]|calls?"
    r"|category|phenotype|resistan(?:t|ce)|susceptibility|other|instrument|expert\w*?|final"
    r"|clsi|eucast)(?![^\W_])"
)
_PREDICTED = re.compile(r"pred(?:ict\w*)?\b|genotyp|\bwgs\b")
# An instrument's expert rules, or the microbiologist, have the last word.
_LAST_WORD = re.compile(r"expert|final")
_MOSTLY = 0.8
_MOST_SPELLINGS = 100  # spares a column of ids the look at every cell


def possible_calls(source: Source) -> dict[str, str]:
    """The columns that may hold calls, the most final first, with the header that each is about."""
    about, previous = {}, ""
    for column, glimpse in first_rows(source).items():
        name = " ".join(_CALL_WORDS.sub(" ", column).split()).strip(" _.:-")
        marked = bool(_CALL_WORDS.search(column))
        # A drug can be missing from a panel for years, so a column may start empty.
        unseen = (marked or heading(column).known) and all(map(is_understood, glimpse.filled))
        if not (unseen or are_calls(glimpse.filled)) or _PREDICTED.search(words(column)):
            previous = column
            continue
        # "Interpretation" and VITEK's "AM-Other-Expertized" follow their drug's own column.
        drug = words(heading(name).drug)
        follows = marked and (not drug or words(previous).startswith(f"{drug} "))
        about[column] = previous if follows else name
        previous = previous if marked else column
    return dict(sorted(about.items(), key=lambda pair: not _LAST_WORD.search(words(pair[0]))))


def are_calls(cells: Mapping[str, int]) -> bool:
    """Going by how often each lower-case value occurs."""
    if len(cells) > _MOST_SPELLINGS or any(cell.startswith(("<", ">")) for cell in cells):
        return False
    called = sum(times for cell, times in cells.items() if parse_call(cell) != NO_CALL)
    foreign = sum(times for cell, times in cells.items() if not is_understood(cell))
    return called > _MOSTLY * (called + foreign)
