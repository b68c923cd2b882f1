"""How the results were divided, in the words that trend and screen share."""

from collections.abc import Iterator

from assaystat.core.options import named
from assaystat.core.result import Note
from assaystat.core.scale import Scale
from assaystat.models.ecoff.division import Division


def division_notes(division: Division, scale: Scale, option: str) -> Iterator[Note]:
    """`option` is where the user can give a cut-off."""
    value = f"{scale.label(division.bin)} {scale.unit}"
    if division.source == "given":
        return
    if division.source == "local":
        text = f"The cut-off of {value} is local: it was estimated from these results."
    else:
        place = "in the gap between the peaks" if division.source == "gap" else "at the panel's end"
        text = (
            f'The results are divided {place}, at {value}, so "resistant" only means beyond that. '
            f"No local cut-off can be estimated, as {division.reason}."
        )
    yield Note("answer", f"{text} Give {named(option)} if an official one exists.")
