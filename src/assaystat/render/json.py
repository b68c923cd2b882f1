"""A result as strict JSON."""

import json

from assaystat.core.result import Result
from assaystat.render.notes import labelled


def to_json(result: Result) -> str:
    document = {
        # polars writes dates as ISO text, and NaN and infinity as null.
        "tables": {table.name: json.loads(table.frame.write_json()) for table in result.tables},
        "notes": [{"level": note.level, "text": labelled(note)} for note in result.notes],
        "provenance": dict(result.provenance),
    }
    return json.dumps(document, allow_nan=False)
