"""A cut-off as the user writes it."""

from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.core.scale import DISK, LARGEST_ZONE, Scale
from assaystat.tables.spelling import fold, parse_number
from assaystat.tables.values.mic import parse_cutoff


def cutoff_bin(cutoff: float | str, scale: Scale, option: str) -> int:
    """The bin of the highest MIC, or the smallest zone, that is not resistant."""
    if not scale.zones:
        return parse_cutoff(cutoff, option)
    size = parse_number(fold(cutoff).removesuffix("mm").strip(" <>="))
    if size is None or size % 1 or not DISK <= size <= LARGEST_ZONE:
        raise InputError(f'{named(option)}: "{cutoff}" is not a zone in whole mm.', option)
    return 1 - int(size)
