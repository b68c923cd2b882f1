from math import inf

import polars as pl
import pytest

from assaystat.core.errors import InputError
from assaystat.tables.files.source import open_table
from assaystat.tables.rows.measurements import read_zones
from assaystat.tables.rows.tally import tally
from assaystat.tables.values.zone import NOT_ZONES, parse_zone


@pytest.mark.parametrize(
    ("cell", "interval"),
    [
        *[(cell, (6, 6)) for cell in ("6", "06", "0", "<6", "<=6")],
        *[(cell, (22.5, 23.5)) for cell in ("23", "23 mm", "22,5", "=23")],
        ("80", (79.5, 80.5)),
        (">40", (40.5, inf)),
        (">=40", (39.5, inf)),
        ("<10", (-inf, 9.5)),
    ],
)
def test_spellings(cell, interval):
    reading = parse_zone(cell)
    assert (reading.low, reading.high) == interval


def test_mics_are_not_zones():
    assert parse_zone("16", "", "mg/l").left_out == NOT_ZONES


@pytest.mark.parametrize("cell", ["81", "3", "-6", "wide"])
def test_what_is_not_a_zone(cell, rows_of):
    with pytest.raises(InputError, match=r"row 2.*is not a zone"):
        read_zones(rows_of(["20", cell]), "value")


@pytest.mark.parametrize(("counts", "top"), [([30, 20, 60], inf), ([30, 2, 4], 40.5)])
def test_a_readers_ceiling(counts, top):
    rows = tally(open_table(pl.DataFrame({"mm": [38, 39, 40], "n": counts})), ["mm"], count="n")
    zones = read_zones(rows, "mm")
    assert zones.high.tolist() == [38.5, 39.5, top]
    assert bool(zones.notes) == (top == inf)


def test_potencies_are_never_pooled():
    rows = tally(open_table(pl.DataFrame({"mm": [20, 25], "disk": [10, 30]})), ["mm", "disk"])
    with pytest.raises(InputError, match="several disk potencies"):
        read_zones(rows, "mm", potency="disk")


def test_the_zurich_reader_stops_at_40(validation):
    source = open_table(validation / "data/ecoff/zurich_quinolone_zone_counts.csv")
    zones = read_zones(tally(source, ["mm"], count="CIP"), "mm")
    assert zones.low[zones.high == inf].tolist() == [39.5]
