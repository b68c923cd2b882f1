"""A result as strict JSON, in ASCII so that it survives any terminal's encoding."""

import json
import re

from assaystat.core.result import Result
from assaystat.render.notes import labelled

_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]+")


def to_json(result: Result) -> str:
    # polars writes dates as ISO text, and NaN and infinity as null.
    tables = ", ".join(f"{json.dumps(t.name)}: {t.frame.write_json()}" for t in result.tables)
    if not tables.isascii():
        tables = _BEYOND_ASCII.sub(lambda text: json.dumps(text[0])[1:-1], tables)
    notes = json.dumps([{"level": note.level, "text": labelled(note)} for note in result.notes])
    provenance = json.dumps(dict(result.provenance), allow_nan=False)
    return f'{{"tables": {{{tables}}}, "notes": {notes}, "provenance": {provenance}}}'
