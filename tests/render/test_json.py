import json
from dataclasses import replace
from datetime import date

import polars as pl

from assaystat.core.result import Note, Table
from assaystat.render.json import to_json


def test_the_document_is_strict_and_unrounded(result):
    frame = pl.DataFrame({"x": [1 / 3, float("nan"), float("inf")], "day": date(2019, 1, 2)})
    changed = replace(
        result, tables=(Table("t", "", lambda: frame),), notes=(Note("info", "Few.", "lab=A"),)
    )
    assert json.loads(to_json(changed)) == {
        "tables": {"t": [{"x": x, "day": "2019-01-02"} for x in (1 / 3, None, None)]},
        "notes": [{"level": "info", "text": "lab=A: Few."}],
        "provenance": result.provenance,
    }


def test_any_text_is_written_in_ascii(saying):
    text = '≤ µ 菌 \N{MICROBE} "\\é\x1b'
    document = to_json(saying(text))
    assert document.isascii()
    assert json.loads(document)["tables"]["words"] == [{text: text}]
