"""Splits text into cells by one set of rules for quotation marks, whatever the file's size."""

import codecs
import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from statistics import median_low
from typing import IO

import numpy as np
from numpy.typing import NDArray

from assaystat.core.arrays import Flags
from assaystat.core.errors import InputError

_CHUNK_BYTES = 1 << 16
_ADVICE = "Look for a stray quotation mark."


class LineSplitter:
    """A quotation mark opens a cell only at its start, after any spaces: `6" swab` is plain text.

    `sample` holds the first lines, which show how many cells a row has.
    """

    def __init__(self, name: str, separator: str, sample: Sequence[str]) -> None:
        self._name, self._separator = name, separator
        self._row_number = 1
        widths: list[int] = []
        with suppress(csv.Error):  # the sample may end inside a cell
            widths.extend(len(row) for row in self._reader(sample) if row)
        self._row_widths = range(median_low(widths or [1]), max(widths, default=1) + 1)

    def rows(self, lines: Iterable[str]) -> Iterator[list[str]]:
        self._row_number = 1
        return (row for row, _ in self._records(lines))

    def irregular_lines(self, stream: IO[bytes]) -> list[range]:
        """The stretches of lines that polars might split in another way."""
        if not any(b'"' in chunk for chunk in iter(partial(stream.read, _CHUNK_BYTES), b"")):
            return []
        found, start = [], stream.seek(0)
        while chunk := stream.read(_CHUNK_BYTES) + stream.readline():
            text = np.frombuffer(b"\n%b\n" % chunk.removeprefix(codecs.BOM_UTF8), np.uint8)
            breaks = text == ord("\n")
            stop = start + int(np.count_nonzero(breaks)) - 1 - chunk.endswith(b"\n")
            if b'"' in chunk and not self._only_encloses_cells(text, breaks):
                found.append(range(start, stop))
            start = stop
        return found

    def _only_encloses_cells(self, text: NDArray[np.uint8], breaks: Flags) -> bool:
        """Whether each quotation begins and ends at the edge of a cell, and on one line."""
        quotes = text == ord('"')
        marks = np.flatnonzero(quotes | breaks)
        places = np.flatnonzero(quotes[marks])
        opening, closing = places[::2], places[1::2]
        edges = f'"\r\n{self._separator}'.encode()
        beside = text[marks[opening] - 1].tobytes() + text[marks[closing] + 1].tobytes()
        return np.array_equal(opening + 1, closing) and not beside.translate(None, edges)

    def requoted(self, lines: Iterator[str], irregular: Iterable[range]) -> bytes:
        """The text with the rows that start at these lines written in the standard way."""
        out = io.TextIOWrapper(io.BytesIO(), "utf-8", newline="")
        writer = csv.writer(out, delimiter=self._separator)
        self._row_number = 1
        records, done = self._records(lines), 0
        for start in chain.from_iterable(irregular):
            if start >= done:
                out.writelines(islice(lines, start - done))
                self._row_number += start - done
                row, length = next(records)
                writer.writerow(row if length == 1 else [" ".join(cell.split()) for cell in row])
                done = start + length
        out.writelines(lines)
        return out.detach().getvalue()

    def _records(self, lines: Iterable[str]) -> Iterator[tuple[list[str], int]]:
        """Each row, and the number of lines that it takes up."""
        taken: list[str] = []

        def take(line: str) -> str:
            taken.append(line)
            return line

        try:
            for row in self._reader(map(take, lines)):
                if len(taken) > 1 and self._are_rows(taken):
                    raise InputError(
                        f"{self._place()} opens a quotation that takes in {len(taken):,} "
                        f"lines, which look like rows of their own. {_ADVICE}"
                    )
                self._row_number += 1
                yield row, len(taken)
                taken.clear()
        except csv.Error as error:
            problem = f"{self._place()} cannot be split into cells ({error})."
            raise InputError(f"{problem} {_ADVICE}") from error

    def _are_rows(self, lines: Sequence[str]) -> bool:
        """A line break in a remark leaves pieces of a row; stray quotes enclose whole rows."""
        widths = [line.count(self._separator) + 1 for line in lines if line.strip()]
        return 2 * sum(width in self._row_widths for width in widths) > len(widths)

    def _place(self) -> str:
        return f"{self._name}, row {self._row_number}"

    def _reader(self, lines: Iterable[str]) -> Iterator[list[str]]:
        return csv.reader(lines, delimiter=self._separator, skipinitialspace=True, strict=True)
