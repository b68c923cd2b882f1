"""How much input is accepted. Each limit is far above real use."""

from assaystat.core.errors import InputError

ROWS = 20_000_000
COLUMNS = 5_000
# The rectangle from A1 to a sheet's last cell, which is held whole however empty it is.
SHEET_CELLS = 40_000_000
GROUPS = 10_000
UNPACKED_BYTES = 1_000_000_000
# A text file with a heading above each block is held whole, cell by cell.
BYTES_WITH_HEADINGS = 50_000_000
LARGEST_COUNT = 1_000_000_000
# Beyond it lie only fillers for a missing value, such as 1e308, and their products overflow.
LARGEST_NUMBER = 1e30


def check_size(name: str, size: int, limit: int, things: str) -> None:
    if size > limit:
        raise InputError(
            f"{name} has more than {limit:,} {things}, which is the most that can be read. "
            "Save the part that you need as a file of its own."
        )
