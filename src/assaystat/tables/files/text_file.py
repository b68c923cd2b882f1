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

lazy from chardet import detect

from assaystat.core.errors import InputError
from assaystat.core.options import named
from assaystat.tables import limits
from assaystat.tables.files.block_headings import first_headings, is_year
from assaystat.tables.files.cells import Cells
from assaystat.tables.files.grid import CellGrid, read_grid, tidied
from assaystat.tables.files.header import SAMPLE_ROWS, find_header
from assaystat.tables.files.long_text import scan_text
from assaystat.tables.files.quotes import LineSplitter
from assaystat.tables.files.turned import turned_rows
from assaystat.tables.spelling import NUMBER, tidy

SMALL_BYTES = 200_000
_CHUNK_BYTES = 1 << 18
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
        rows = splitter.rows(text)
        grid = _without_sep_line(rows if size <= SMALL_BYTES else islice(rows, SAMPLE_ROWS))
        if size <= SMALL_BYTES or turned_rows(sample := tidied(grid)):
            return read_grid(name, [*grid, *rows])
        header = find_header(name, sample)
    with _open(content) as stream:
        irregular = splitter.irregular_lines(stream)
    if irregular:
        with io.TextIOWrapper(_open(content), "utf-8-sig", "replace", newline="\n") as text:
            content = splitter.requoted(text, irregular)
    with _open(content) as stream:
        stream.seek(max(stream.seek(0, io.SEEK_END) - _CHUNK_BYTES, 0))
        last_lines = stream.read().decode(errors="ignore").splitlines()[1:][-SAMPLE_ROWS:]
    ending = tidied(list(csv.reader(last_lines, delimiter=separator)))
    start, headings = sample[header.size :], first_headings(sample, header)
    cells, repeated = scan_text(name, content, size, separator, header, start, ending)
    if not (any(map(is_year, headings)) or (headings and repeated)):
        return cells
    # Headings above blocks are found only among rows that are held in memory.
    limits.check_size(name, size, limits.BYTES_WITH_HEADINGS, "bytes in blocks under headings")
    with io.TextIOWrapper(_open(content), encoding="utf-8-sig", errors="replace") as text:
        return read_grid(name, _without_sep_line(splitter.rows(text)))


def encoding_hint(*quoted: str) -> str:
    """Ends a message that quotes a user's text, which a wrong encoding may have spoilt."""
    if all(tidy(text).replace("\N{MICRO SIGN}", "").isascii() for text in quoted):
        return ""
    return f" If signs look garbled, say how the text file was saved with {named('encoding')}."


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
