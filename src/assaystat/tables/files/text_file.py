"""Delimited text. A large file is left to polars, which reads only the columns asked for."""

import csv
import gzip
import io
import re
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path
from statistics import median, median_low
from typing import IO

import numpy as np
import polars as pl
lazy from chardet import detect

from assaystat.core.arrays import Integers
from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.tables import limits
from assaystat.tables.files.cells import OVERFLOW, Cells, count_rows
from assaystat.tables.files.grid import CellGrid, read_grid, tidied
from assaystat.tables.files.header import (
    SAMPLE_ROWS,
    HeaderRow,
    count_footnotes,
    find_header,
)
from assaystat.tables.files.quotes import LineSplitter
from assaystat.tables.files.summary_labels import USUAL_WORD
from assaystat.tables.spelling import NUMBER, tidy

SMALL_BYTES = 200_000
_HELD_BYTES = 4_000_000  # up to here, splitting all the cells once beats a scan for each question
_CHUNK_BYTES, _SEARCH_BYTES = 1 << 18, 1 << 22
_SEPARATORS = "\t;|,"
_UTF8 = ["ascii", "utf-8", "utf-8-sig"]
_CODE_PAGES = ["cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp932", "gb18030"]
_ENCODINGS = [*_UTF8, "utf-16", "utf-16-le", "utf-16-be", *_CODE_PAGES]
# Quoted text, the call in "4; S", and a line that is one number say nothing of the separator.
_NO_EVIDENCE = re.compile(rf'"[^"\n]*"|; [SIR]\b|^[<>=≤≥ ]*{NUMBER}\s*$')

type PathOrBytes = Path | bytes


def read_text(path: Path, encoding: str | None, *, zipped: bool) -> Cells:
    name = path.name
    content = _as_utf8(name, _unzip(path) if zipped else path, encoding)
    with io.TextIOWrapper(_open(content), encoding="utf-8-sig", errors="replace") as text:
        lines = list(islice(text, SAMPLE_ROWS))
        _check_width(name, lines[:: SAMPLE_ROWS // 10])
        separator = _separator(lines)
        splitter = LineSplitter(name, separator, lines)
        size = text.seek(0, io.SEEK_END)
        text.seek(0)
        if size <= SMALL_BYTES:
            return read_grid(name, _without_sep_line(splitter.rows(text)))
        sample = _without_sep_line(islice(splitter.rows(text), SAMPLE_ROWS))
        header = find_header(name, tidied(sample))
    with _open(content) as stream:
        irregular = splitter.irregular_lines(stream)
    if irregular:
        with io.TextIOWrapper(_open(content), "utf-8-sig", "replace", newline="\n") as text:
            content = splitter.requoted(text, irregular)
    with _open(content) as stream:
        stream.seek(max(stream.seek(0, io.SEEK_END) - _CHUNK_BYTES, 0))
        last_lines = stream.read().decode(errors="ignore").splitlines()[1:][-SAMPLE_ROWS:]
    table = pl.scan_csv(
        content,
        separator=separator,
        has_header=False,
        skip_rows=header.size,
        schema=dict.fromkeys([*header.names, OVERFLOW], pl.String),
        missing_columns="insert",
        extra_columns="ignore",
        encoding="utf8-lossy",
        glob=False,
    )
    if size <= _HELD_BYTES:
        table = table.collect().lazy()
    ending = tidied(list(csv.reader(last_lines, delimiter=separator)))
    if footnotes := count_footnotes(ending):
        table = table.head(max(count_rows(table) - footnotes, 0))
    gaps, worded = _search(content, header, separator)
    skipped = _rows_without_data(table, header) if gaps else np.zeros(0, np.intp)
    if len(skipped):
        table = table.filter(~pl.row_index().is_in(skipped))
    kept_before = skipped - np.arange(len(skipped))
    return Cells(
        header.names,
        lambda columns: table.select(pl.nth(*map(header.names.index, columns), -1)),
        lambda positions: (
            positions + kept_before.searchsorted(positions, "right") + header.size + 1
        ),
        ending=ending[: len(ending) - footnotes],
        no_usual_word=not worded,
    )


def encoding_hint(*quoted: str) -> str:
    """Ends a message that quotes a user's text, which a wrong encoding may have spoilt."""
    if all(tidy(text).replace("\N{MICRO SIGN}", "").isascii() for text in quoted):
        return ""
    return f" If signs look garbled, say how the text file was saved with {named('encoding')}."


def _search(content: PathOrBytes, header: HeaderRow, separator: str) -> tuple[bool, bool]:
    """Whether the text may have rows without data, and whether it has a word such as "Total".

    Most have neither, which shows without their being split into cells.
    """
    blank = rf'[\s"{pl.escape_regex(separator)}]*'
    name = pl.escape_regex(next(filter(None, header.row)))
    patterns, found = (rf"\n{blank}(?:\n|{name})", USUAL_WORD), [False, False]
    with _open(content) as stream:
        for _ in range(header.size):
            stream.readline()
        while not all(found) and (chunk := stream.read(_SEARCH_BYTES) + stream.readline()):
            text = pl.Series([f"\n{chunk.decode(errors='replace')}"])
            pairs = zip(found, patterns, strict=True)
            found = [known or text.str.contains(pattern).item() for known, pattern in pairs]
    return found[0], found[1]


def _rows_without_data(table: pl.LazyFrame, header: HeaderRow) -> Integers:
    """The positions of blank rows and repeats of the header."""
    table = table.head(limits.ROWS + 1)
    cells = [pl.nth(at).fill_null("").str.strip_chars() for at in range(len(header.names))]
    # Most rows are settled by their first cell, without the rest being parsed.
    if (
        not table.select(cells[0].is_in(["", header.row[0]]).any())
        .collect(engine="streaming")
        .item()
    ):
        return np.zeros(0, np.intp)
    blank = pl.all_horizontal(cell == "" for cell in cells)
    again = pl.all_horizontal(cell == name for cell, name in zip(cells, header.row, strict=False))
    found = table.select(blank | again).collect(engine="streaming")
    return np.flatnonzero(found.to_series().to_numpy())


def _open(content: PathOrBytes) -> IO[bytes]:
    return io.BytesIO(content) if isinstance(content, bytes) else content.open("rb")


def _unzip(path: Path) -> bytes:
    with gzip.open(path) as stream:
        # Measured first, so that a file past the limit never fills the memory.
        size = stream.seek(limits.UNPACKED_BYTES + 1)
        limits.check_size(path.name, size, limits.UNPACKED_BYTES, "bytes when unpacked")
        stream.seek(0)
        return stream.read(size)


def _as_utf8(name: str, content: PathOrBytes, encoding: str | None) -> PathOrBytes:
    """UTF-8 whose lines end in a line feed, as polars needs. What is so already stays on disk."""
    with _open(content) as stream:
        head = stream.read(_CHUNK_BYTES)
        if not encoding:
            # A large file's first µ or ≤ may come late, and nothing before it shows the encoding.
            chunks = chain([head], iter(partial(stream.read, _CHUNK_BYTES), b""))
            sample = next((chunk for chunk in chunks if not chunk.isascii()), head)
            guess = detect(sample, max_bytes=_CHUNK_BYTES, include_encodings=_ENCODINGS)
            encoding = guess["encoding"]
    if not encoding:
        raise InputError(
            f"{name} is not a text table, a workbook or a Parquet file. "
            f"If it is text, say how it was saved with {named('encoding')}."
        )
    if encoding.lower() in _UTF8 and not re.search(rb"\r[^\n]", head):
        return content
    converted = io.BytesIO()
    try:
        with _open(content) as stream, io.TextIOWrapper(stream, encoding, "replace") as text:
            while piece := text.read(_CHUNK_BYTES):
                converted.write(piece.encode())
    except (LookupError, ValueError) as error:
        raise InputError(
            f"{name} cannot be read with {named('encoding', encoding)}. "
            "Common encodings are utf-8, utf-16, cp1252, mac-roman and cp932.",
            "encoding",
        ) from error
    return converted.getvalue()


def _check_width(name: str, lines: Sequence[str]) -> None:
    """A first look, since finding the separator and the header of a vast table is slow."""
    filled = (_NO_EVIDENCE.sub("", line.rstrip(f"{_SEPARATORS} \n")) for line in lines)
    widths = [max(map(line.count, _SEPARATORS)) for line in filled]
    limits.check_size(name, median_low(widths or [0]), limits.COLUMNS, "columns")


def _separator(lines: Sequence[str]) -> str:
    if lines and (declared := re.match(r'"?sep=([\t;|,:^~])', lines[0], re.IGNORECASE)):
        return declared[1]
    lines = [_NO_EVIDENCE.sub("", line) for line in lines]
    marks = [sum(map(line.count, _SEPARATORS)) for line in lines]
    if not any(marks):
        return "\t"  # a single column, whose commas are decimal
    # Titles and footnotes have too few separators, and would hide the pattern from the sniffer.
    least = median(filter(None, marks)) / 2
    sample = "".join(line for line, count in zip(lines, marks, strict=True) if count > least)
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    try:
        return sniffer.sniff(sample.replace("'", "").replace('"', ""), _SEPARATORS).delimiter
    except csv.Error:  # typed rows of uneven length
        return max(_SEPARATORS, key=sample.count)


def _without_sep_line(rows: Iterable[list[str]]) -> CellGrid:
    grid = list(rows)
    return [[], *grid[1:]] if grid and "".join(grid[0][:1]).lower().startswith("sep=") else grid
