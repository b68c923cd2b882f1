"""Notes on names: the spellings that were merged, and the kinds that a filter passed over."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from assaystat.core.arrays import Flags
from assaystat.core.options import named
from assaystat.core.result import Note
from assaystat.core.wording import listing
from assaystat.tables.files.source import Filter
from assaystat.tables.rows.rows import Rows
from assaystat.tables.spelling import fold, level_key
from assaystat.tables.values.species import kinds_of, organism_names
from assaystat.tables.values.synonyms import keys_meant

_MOST_NAMES = 20


def merged_spellings(rows: Rows, kept: Flags) -> Iterator[Note]:
    for header, column in rows.columns.items():
        if not column.synonyms:
            continue
        others: dict[str, dict[str, str]] = defaultdict(dict)
        for code in np.flatnonzero(np.bincount(rows.codes[header][kept])).tolist():
            label = column.labels[code]
            if level_key(fullest := column.synonyms.get(label, label)) != level_key(label):
                others[fullest].setdefault(level_key(label), label)
        merged = [f'{listing(own.values())} as "{name}"' for name, own in sorted(others.items())]
        if len(merged) > _MOST_NAMES:
            merged[_MOST_NAMES:] = [f"and so for {len(merged) - _MOST_NAMES:,} more"]
        if merged:
            yield Note("info", f'Spellings were merged in column "{header}": {"; ".join(merged)}.')


def left_out_kinds(rows: Rows, filters: Sequence[Filter]) -> Iterator[Note]:
    """Whoever asks for `E. coli` may not know that some rows say `E. coli (ESBL)`."""
    for each in filters:
        column = rows.columns[each.column]
        if column.naming is not organism_names:
            continue
        labels = column.levels[0]
        passed = {*keys_meant(value, labels, organism_names) for value in each.values}
        kinds = dict.fromkeys(*kinds_of(value, labels) for value in each.values)
        if left := [label for label in kinds if level_key(fold(label)) not in passed]:
            yield Note(
                "answer",
                f"Choosing {listing(each.values)} leaves out the rows of {listing(left, 6)}. To "
                f"count such rows too, add {named(each.option, f'{each.column}={left[0]}')}.",
            )
