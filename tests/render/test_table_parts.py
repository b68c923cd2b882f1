from assaystat.render.cells import ReadableColumn
from assaystat.render.table_parts import in_parts, least_width


def test_a_wide_table_keeps_every_column_and_limits_stay_with_their_estimate():
    names = [f"EC{n}{end}" for n in range(20) for end in ("", ", lower limit", ", upper limit")]
    species = ReadableColumn("Species", ["Danio rerio"], numeric=False)
    empty = ReadableColumn("Reason", [""], numeric=False)
    parts = in_parts([species, *(ReadableColumn(n, ["12.34"], numeric=True) for n in names), empty])
    assert [column.name for part in parts for column in part[1:]] == names
    assert all(part[0] == species and "limit" not in part[1].name for part in parts)
    assert max(map(least_width, parts)) <= 140
