"""Unused columns that group the rows, such as hospitals, and what the answer says of them."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

import numpy as np

from assaystat.analyses.groups import Key
from assaystat.core.arrays import Flags, Floats, Integers, distinct_rows
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.result import Note
from assaystat.core.wording import listed, p_equals
from assaystat.models.regression.groups import MOSTLY_BETWEEN, Nesting, share_between
from assaystat.models.regression.study import RegressionStudy
from assaystat.numerics.tails import LEVEL
from assaystat.tables.columns.first_rows import Glimpse, first_rows
from assaystat.tables.columns.layout import ResultLayout
from assaystat.tables.columns.outcomes import holds_findings, names_finding
from assaystat.tables.columns.roles import TIME
from assaystat.tables.files.source import Source
from assaystat.tables.rows.rows import Rows
from assaystat.tables.rows.tally import tally
from assaystat.tables.spelling import words

_MOST_DISTINCT = 0.9  # of the first rows; beyond it, the column names or measures single rows
_FEWEST_LINES = 3  # of counts in a group, on average, for it to hold a distribution
_WORTH_A_LOOK = MOSTLY_BETWEEN / 2  # the rows that the fit uses settle it
_UNIT = re.compile(
    r"\b(?:hospital|institution|facility|clinic|practice|cent(?:re|er)|ward|lab|laboratory|farm"
    r"|herd|flock|pen|household|village|abattoir|slaughterhouse|plant|store|patient|animal|subject"
    r"|batch|cluster|(?:study|trial|sampling) site)(?: ?(?:id|code|name|no|nr|number))?$"
)
_SERIAL_NAME = re.compile(r"(?!st\W?\d|cc\W?\d|o\d)([^\W\d]+)[\W_]*\d+")  # not ST131, CC8 or O157
_FEWEST_NAMED = 8  # groups with such names; fewer are as likely to be arms or classes


def named_cluster(source: Source, cluster: str | None, random: str | None) -> str | None:
    declined = cluster is not None and cluster.lower() == "none" and cluster not in source.columns
    given = (None if declined else cluster, random)
    columns = {source.column(name, "cluster") for name in given if name}
    if len(columns) > 1:
        both = f"{named('cluster')} and {named('random')}"
        raise InputError(f"{both} have to name the same column.", "random")
    return min(columns, default=None)


def possible_clusters(
    layout: ResultLayout, factors: Sequence[str], where: Iterable[str], by: Sequence[str]
) -> dict[str, set[Key]]:
    """The unused columns within whose groups a factor may vary little, or that a mean rests on.

    Each comes with the groups of `by` whose lines of counts rule it out, which the fit cannot see.
    """
    source, used = layout.source, {*layout.columns, layout.count, *factors, *by}
    unused = [column for column in source.columns if column not in used]
    if not unused:
        return {}
    seen = first_rows(source)
    suspects = [column for column in unused if _may_group(column, seen[column])]
    if not factors:
        return {each: set() for each in suspects if _holds_units(source, each, seen[each])}
    if not (where or by or source.filters or layout.count):  # the first rows are like those used
        ones = np.ones(len(seen[factors[0]].codes))
        suspects = [
            column
            for column in suspects
            if len(seen[column].labels) == 1
            or not all(
                _share(seen[each].codes, seen[each].numbers, seen[column].codes, ones)
                < _WORTH_A_LOOK
                for each in factors
            )
        ]
    if not suspects:
        return {}
    parts = tally(source, [*suspects, *factors, *by], where=where).groups(by)

    def nests(part: Rows, column: str) -> bool:
        return any(_nests(part, each, column, bool(layout.count)) for each in factors)

    return {
        column: {key for key, part in parts if layout.count and not nests(part, column)}
        for column in suspects
        if any(nests(part, column) for _, part in parts)
    }


def group_codes(rows: Rows, column: str, used: Flags) -> Integers:
    """The rows with a blank stay in, as one group."""
    return distinct_rows(rows.text(column)[1][used] + 1)[1]


def _may_group(column: str, glimpse: Glimpse) -> bool:
    """Genes, calls and other drugs' results go with the MIC, but are outcomes."""
    labels = glimpse.filled.keys()
    if len(labels) > _MOST_DISTINCT * len(glimpse.codes) or names_finding(column):
        return False
    censored = any(label.startswith(("<", ">")) for label in labels)
    return not (censored or holds_findings(column, labels if len(labels) > 1 else ()))


def _holds_units(source: Source, column: str, glimpse: Glimpse) -> bool:
    """Whether its groups were sampled, as hospitals are, and do not describe the isolates.

    Ages and serovars differ too, but leave a mean as sure as it looks. Only names tell the two
    kinds apart: the header, or labels such as H01 and H02.
    """
    if _UNIT.search(words(column)):
        return True
    if TIME.rank(column) is not None or _serial_names(glimpse.filled) == 0:
        return False
    return _serial_names(tally(source, [column]).text(column)[0]) >= _FEWEST_NAMED


def _serial_names(labels: Collection[str]) -> int:
    """How many there are, if all the labels are one word and a number."""
    found = [_SERIAL_NAME.fullmatch(label.lower()) for label in labels]
    return len(found) if all(found) and len({each[1] for each in found if each}) == 1 else 0


def _nests(rows: Rows, factor: str, column: str, counted: bool) -> bool:
    """A line of counts has one result, so there any column's groups would seem to differ."""
    codes, group = rows.codes[factor], rows.codes[column]
    share = _share(codes, rows.columns[factor].numbers[codes], group, 1.0 * rows.count)
    if not counted:
        return share >= _WORTH_A_LOOK
    lines = rows.count.sum() / len(np.unique(group))
    return bool(share >= MOSTLY_BETWEEN and lines >= _FEWEST_LINES)


def _share(codes: Integers, numbers: Floats, group: Integers, count: Floats) -> float:
    """The larger of a column's shares between groups, as levels and as numbers."""
    share, known = share_between(1.0 * codes, True, group, count), np.isfinite(numbers)
    if known.any():
        share = np.fmax(share, share_between(numbers[known], False, group[known], count[known]))
    return float(share)


def group_notes(study: RegressionStudy, nesting: Nesting | None) -> Iterator[Note]:
    if nesting:
        verb = "varies" if len(nesting.factors) == 1 else "vary"
        within = (
            f", within which {listed(nesting.factors)} {verb} little" if nesting.factors else ""
        )
        groups = f"{nesting.groups:,} groups{within}"
        found = f'Column "{nesting.column}" divides the results into {groups}.'
        if nesting.matters:
            differ = "differ beyond chance" if nesting.p_value < LEVEL else "may differ"
            yield Note(
                "answer",
                f"{found} The groups {differ} ({p_equals(nesting.p_value)}), so the intervals "
                f"allow for them. {named('cluster', 'none')} turns that off.",
            )
        else:
            yield Note(
                "info",
                f"{found} They look alike ({p_equals(nesting.p_value)}), so the results count as "
                f"independent. {named('cluster', nesting.column)} allows for them anyway.",
            )
    if study.sample.years is not None:
        yield Note(
            "info",
            "Years differ by batch and outbreak even without a trend, and the intervals allow for "
            f"that scatter. {named('scatter', 'none')} turns that off.",
        )
