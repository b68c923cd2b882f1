"""The answer across the groups of a run: which of them came to which conclusion."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from assaystat.core.result import Conclusion, Note

_MOST_NAMED = 6
_NOT_ANALYSED = "No analysis was possible"


def across_groups(
    conclusions: Mapping[str, Sequence[Conclusion]], failed: Sequence[str]
) -> Iterator[Note]:
    """Both arguments go by the groups' names. A single group speaks for itself."""
    sharers: defaultdict[Conclusion, list[str]] = defaultdict(list)
    for group, own in conclusions.items():
        for conclusion in own:
            sharers[conclusion].append(group)
    total = len(conclusions) + len(failed)
    if sharers and total > 1:
        for conclusion, groups in sorted(sharers.items()):
            yield _statement(conclusion.clause, groups, total)
        if failed:
            yield _statement(_NOT_ANALYSED, failed, total)


def _statement(clause: str, groups: Sequence[str], total: int) -> Note:
    if len(groups) == total:
        return Note("answer", f"{clause} in each of the {total:,} groups.")
    rest = f"; and {len(groups) - _MOST_NAMED:,} more" if len(groups) > _MOST_NAMED else ""
    names = "; ".join(groups[:_MOST_NAMED]) + rest
    return Note("answer", f"{clause} in {len(groups):,} of {total:,} groups: {names}.")
