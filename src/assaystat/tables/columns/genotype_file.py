"""Joins a second table of markers, such as AMRFinderPlus writes, to the isolates by their ids."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from assaystat.core.errors import InputError
from assaystat.core.options import Data, named
from assaystat.core.wording import counted, listing
from assaystat.tables.columns.first_rows import first_rows
from assaystat.tables.columns.roles import ISOLATE, Role, containing
from assaystat.tables.files.cells import SeriesByName
from assaystat.tables.files.source import Source, open_table, reading
from assaystat.tables.spelling import NO_LABEL, fold, tidy
from assaystat.tables.values import markers

JOINED = "genotype"
# AMRFinderPlus 4 writes "Element symbol" and "Type"; before, "Gene symbol" and "Element type".
_SYMBOL = Role(
    "genotypes",
    "the markers",
    ("(?:element|gene) symbol", containing("(?:determinant|genotype|marker|gene|mutation)s?")),
)
_TYPE = Role("genotypes", "the kind of element", ("(?:element )?type",))
_NAME = Role("genotypes", "the isolates' ids", ("name", *ISOLATE.patterns, "sample|specimen"))
_NOT_RESISTANCE = ("virulence", "stress")


def with_genotypes(source: Source, data: Data, isolate: str | None) -> Source:
    """The table with a column `JOINED` of lists, blank for an isolate that `data` lacks."""
    if JOINED in map(fold, source.columns):
        problem = f'{source.name} already has a column "{JOINED}". Rename it.'
        raise InputError(f"{named('genotypes')}: {problem}", "genotypes")
    genotypes = open_table(data, as_written=True)
    lists = _lists_by_isolate(genotypes, isolate)
    key = source.column(isolate, "isolate") if isolate else _column_of_ids(source, lists)
    with reading(source.name):
        ids = source.cells.as_query(source.cells.read([key])).select(pl.nth(0).cast(pl.String))
        own = {each: fold(each) for each in ids.unique().collect().to_series().drop_nulls()}
    found = {each: lists[folded] for each, folded in own.items() if folded in lists}
    if not found:
        raise InputError(
            f"No id of {genotypes.name}, such as {listing(list(lists)[:3])}, is in column "
            f'"{key}" of {source.name}. Name the column of ids with {named("isolate")}.',
            "isolate",
        )
    joined = pl.col(key).cast(pl.String).replace_strict(found, default="").alias(JOINED)

    def read(columns: Sequence[str]) -> SeriesByName | pl.LazyFrame:
        if JOINED not in columns:
            return source.cells.read(columns)
        series = source.cells.read([*dict.fromkeys(key if c == JOINED else c for c in columns)])
        table = source.cells.as_query(series).with_columns(joined).drop({key} - {*columns})
        return table.collect().to_dict() if isinstance(series, dict) else table

    remarks = source.remarks
    if strays := sorted(lists.keys() - own.values()):
        remarks += (
            f'Not in column "{key}", and so not used: {counted(len(strays), "isolate")} of '
            f"{genotypes.name} ({listing(strays, 3)}).",
        )
    cells = replace(source.cells, columns=[*source.columns, JOINED], read=read, start=None)
    return replace(source, cells=cells, remarks=remarks)


def _column_of_ids(source: Source, lists: dict[str, str]) -> str:
    """The one whose first rows hold the most of the ids; among equals, one headed like ids."""
    seen = first_rows(source)
    return max(
        seen, key=lambda c: (len(lists.keys() & seen[c].labels), ISOLATE.rank(c) is not None)
    )


def _lists_by_isolate(table: Source, isolate: str | None) -> dict[str, str]:
    key = isolate if isolate in table.columns else _NAME.first(table.columns)
    symbol, kind = _SYMBOL.first(table.columns), _TYPE.first(table.columns)
    if not (key and symbol):
        raise InputError(
            f'{named("genotypes")}: {table.name} needs a column of isolates, such as the "Name" '
            'that AMRFinderPlus adds when given one, and a column such as "Element symbol" or '
            f'"genes". {table.describe_columns()}',
            "genotypes",
        )
    with reading(table.name):
        texts = table.cells.texts([*filter(None, (key, symbol, kind))])
    rows = pl.DataFrame(
        {name: pl.Series(each.cells(), dtype=pl.String) for name, each in texts.items()}
    )
    rows = rows.filter(pl.col(symbol) != symbol)  # joined files repeat the header
    if kind:
        other = pl.col(kind).str.to_lowercase().is_in(_NOT_RESISTANCE)
        rows = rows.with_columns(pl.when(other).then(pl.lit("")).otherwise(symbol).alias(symbol))
    cells = {cell: tidy(cell) for cell in rows[symbol].unique(maintain_order=True)}
    names = markers.marker_lists([*cells.values()])
    if _SYMBOL.rank(symbol) == 0:  # one name a row, which may hold a slash
        names = {cell: [cell] for cell in names}
    hits: dict[str, set[str]] = {}
    for name, own in rows.group_by(key, maintain_order=True).agg(symbol).iter_rows():
        hits.setdefault(fold(name), set()).update(map(cells.__getitem__, own))

    def listed(own: set[str]) -> str:
        if all(map(markers.says_unsequenced, own)):
            return "not sequenced"
        # The closing separator keeps a lone name whole.
        return "".join(f"{name};" for name in sorted({*names.get(c, ()) for c in own})) or "none"

    return {name: listed(own) for name, own in hits.items() if name not in NO_LABEL}
