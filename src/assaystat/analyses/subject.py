"""What a report is about: its drug, the rows that were chosen, or else its file."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from assaystat.core.options import FRAME_NAME
from assaystat.core.result import Result
from assaystat.core.wording import shortened

_LONGEST = 70  # with a chart's own title, about what fits above it


def with_subject(result: Result, options: Mapping[str, Any]) -> Result:
    """The result, with its subject in its title and in those of its charts."""
    given = options.get("drug") or ()
    drugs = [given] if isinstance(given, str) else list(given)
    chosen = map(_chosen, options.get("where") or ())
    source = result.provenance.get("input", FRAME_NAME)
    file = "" if source == FRAME_NAME else Path(source).stem.replace("_", " ")
    names = filter(None, (*(drugs or [result.drug or file]), *chosen))
    if not (subject := shortened(", ".join(dict.fromkeys(names)), _LONGEST)):
        return result
    return replace(
        result,
        title=f"{result.title} ({subject})"
        if ":" in result.title
        else f"{result.title}: {subject}",
        charts=tuple(replace(chart, subject=subject) for chart in result.charts),
    )


def _chosen(condition: str) -> str:
    """A name stands alone, but a number or a code needs its column."""
    column, _, value = (part.strip() for part in condition.partition("="))
    return value if sum(map(str.isalpha, value)) > 4 else f"{column} {value}"
