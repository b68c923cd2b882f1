"""What a row's labels say about its being a summary."""

import re
from itertools import islice

import numpy as np

from assaystat.core.arrays import Flags, Integers
from assaystat.tables.files.texts import TextColumn
from assaystat.tables.spelling import NO_VALUE

LABEL_COLUMNS = 8  # the first ones, in which a row's label is sought
MOST_IN_A_RUN = 8  # summaries that follow each other: mean, sd, n and so on
_SUM = "(?:sub-?)?totals?|sum|totale|totaal|gesamt|summe|somme|suma"
_MEAN = "(?:geo)?mean|average|avg|mittelwert|moyenne|promedio"
SUM_OR_MEAN = f"{_SUM}|{_MEAN}|median"
_STATISTICS = frozendict(
    {
        _SUM: ("sum", "number"),
        _MEAN: ("mean", "geometric mean"),
        "median": ("median",),
        r"s\.?d|st\.?dev": ("standard deviation",),
        "pooled": ("sum", "mean"),
    }
)
# Between ASCII word boundaries, polars searches many times faster.
USUAL_WORD = rf"(?i)(?-u:\b)(?:{'|'.join(_STATISTICS)})(?-u:\b)"
_USUAL_WORD = re.compile(USUAL_WORD.replace("(?-u:", "(?a:"))
# Unlike "SD" or "total inhibition", these are never a name or a result among numbers.
_ONLY_A_SUMMARY = re.compile(
    rf"[\d\W]*(?:(?:grand|overall|geometric|year) )?(?:{SUM_OR_MEAN})"
    r"(?: for| of)?[\d\W]*(?:[:(].*)?",
    re.IGNORECASE,
)
NO_DIGITS = str.maketrans("", "", "0123456789")
_DIGIT, _WORD = re.compile(r"\d"), re.compile(r"[^\W\d]{3}")
STARTS_AS_NUMBER = re.compile(r"[-<>=≤≥ .]*\d")


def is_usual_label(label: str) -> bool:
    return bool(_USUAL_WORD.search(label))


def has_usual_label(column: TextColumn) -> bool:
    """Perhaps: without their digits, a million ids are only a few labels to search."""
    stems = () if column.is_numeric else set(column.joined.translate(NO_DIGITS).split("|"))
    return is_usual_label("|".join(stems))


def promised(label: str) -> tuple[str, ...]:
    """The statistics that a label stands for, the usual one first."""
    word = found[0] if (found := _USUAL_WORD.search(label)) else ""
    return next(
        (names for each, names in _STATISTICS.items() if re.fullmatch(each, word, re.I)), ()
    )


def words_among_numbers(column: TextColumn) -> Flags:
    """The rows with a word, in a column that otherwise holds numbers."""
    if column.is_numeric or 3 * column.where(STARTS_AS_NUMBER.match).sum() < len(column):
        return np.zeros(len(column), dtype=bool)
    return column.where(lambda label: label[:1].isalpha() and label.lower() not in NO_VALUE)


def in_place_of_numbers(column: TextColumn) -> Flags:
    """The rows with "Mean" or the like among numbers. Beside "1 Poor", "2 Average" is a level."""
    numbered = column.where(STARTS_AS_NUMBER.match)
    if 3 * numbered.sum() < len(column):
        return np.zeros(len(column), dtype=bool)
    plain = 3 * (numbered & ~column.where(_WORD.search)).sum() >= len(column)
    return column.where(_ONLY_A_SUMMARY.fullmatch) & (plain | ~numbered)


def is_haphazard(column: TextColumn, rows: Integers) -> bool:
    """Whether labels come and go, as a variable's levels do and keys or replicates do not."""
    codes = column.codes[rows]
    return bool(np.count_nonzero(np.diff(codes)) >= len(np.unique(codes)) > 0)


def namesakes(column: TextColumn) -> list[TextColumn]:
    """The ways in which labels can be alike: "Lab A total" and "Lab B total" share a word."""
    if " " not in column.joined:
        return [column]
    first = column.mapped(lambda label: label.partition(" ")[0])
    return [column, first, column.mapped(lambda label: label.rpartition(" ")[2])]


def apart(column: TextColumn) -> Flags:
    """For each label, whether it never comes twice in a row, but for a grand total at the end."""
    codes = column.codes[:-1]
    return np.bincount(codes[1:][codes[1:] == codes[:-1]], minlength=len(column.labels)) == 0


def recurring(column: TextColumn) -> list[range]:
    """The words that come again and again, each time on their own: the commonest.

    Each is given by its first row, with those after it whose labels come about as often.
    """
    if not (alone := apart(column)).any():
        return []
    times = np.bincount(column.codes) * alone
    often = np.argsort(-times, kind="stable")[: np.count_nonzero(times > 1)].tolist()
    words = (code for code in often if not _DIGIT.search(column.labels[code]))
    runs = []
    for code in islice(words, MOST_IN_A_RUN):
        first = int((column.codes == code).argmax())
        alike = np.abs(times[column.codes[first : first + MOST_IN_A_RUN]] - times[code]) <= 1
        runs.append(range(first, first + alike.cumprod().sum()))
    return runs
