"""Each command's form, and where its example lies."""

from functools import cache
from pathlib import Path

from assaystat.analyses.definition import LISTINGS, Listing
from assaystat.commands import load
from assaystat.web.fields import Form, form_of

# A wheel holds the examples beside this file. A checkout has them at its top.
_PACKED = Path(__file__).with_name("examples")
EXAMPLES = _PACKED if _PACKED.is_dir() else Path(__file__).parents[3] / "examples"


def listing(command: str) -> Listing:
    return LISTINGS[load(command)]


@cache
def form(command: str) -> Form:
    return form_of(load(command))
