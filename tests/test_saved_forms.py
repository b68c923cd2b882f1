"""Each example, saved as people save it, gives every command the result of the clean file."""

import csv
import gzip
import io
import re
import zipfile
from contextlib import suppress
from datetime import date, datetime
from functools import cache, partial
from xml.sax.saxutils import escape

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from xlsxwriter import Workbook

import assaystat
from assaystat.tables.files import text_file

SYMPTOMS = ["diarrhea", "fever", "abdominal-pain"]
CUTOFFS = [["drug", "value"], ["Ciprofloxacin", "0.06"], ["Gentamicin", "2"]]


def screen(data, cutoffs=None):
    drugs = ["Ciprofloxacin"]
    cutoffs = cutoffs or pl.DataFrame(CUTOFFS[1:], CUTOFFS[0], orient="row")
    return assaystat.screen(data, cutoffs=cutoffs, drug=drugs, where="Organism=Escherichia coli")


def pilot(data):
    return assaystat.simulate.threshold(pilot=data, replicates=10, method="nec", jobs=1)


COMMANDS = {
    "trend": ("salmonella_ciprofloxacin", partial(assaystat.trend, ecoff=0.06)),
    "regress": ("mic_hospitals", partial(assaystat.regress, on=["age", "los"])),
    "ecoff": ("salmonella_ceftiofur", partial(assaystat.ecoff, method="iterative", bootstrap=0)),
    "dose": ("effluent", partial(assaystat.dose, model="probit")),
    "screen": ("surveillance", screen),
    "investigate": ("picnic", assaystat.outbreak.investigate),
    "train": ("outbreaks_simulated", partial(assaystat.outbreak.train, without=SYMPTOMS)),
    "predict": ("outbreaks_simulated", partial(assaystat.outbreak.predict, where="year=1990")),
    "pilot": ("effluent", pilot),
}


def text(rows, separator=",", encoding="utf-8"):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator).writerows(rows)
    return stream.getvalue().encode(encoding)


def changed(rows, change):
    return [rows[0], *([change(cell) for cell in row] for row in rows[1:])]


def typed(cell):
    for kind in (float, date.fromisoformat, datetime.fromisoformat):
        with suppress(ValueError):
            return kind(cell)
    return cell


def dated(rows, form):
    return text(changed(rows, partial(re.sub, r"^(\d{4})-(\d\d)-(\d\d)", form)))


def serial(cell):
    if not re.match(r"\d{4}-", cell):
        return cell
    return f"{(datetime.fromisoformat(cell) - datetime(1899, 12, 30)).total_seconds() / 86400:.12g}"


def framed(rows):
    return [["Laboratory résumé"], [], *rows, [], ["Source: our records, 2024"], ["* provisional"]]


def xlsx(rows):
    stream = io.BytesIO()
    with Workbook(stream, {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        sheet = book.add_worksheet()
        for place, row in enumerate(rows):
            sheet.write_row(place, 0, row if place % 3 == 0 else list(map(typed, row)))
    return stream.getvalue()


def ods(rows):
    def cell(written):
        if isinstance(typed(written), float):
            return f'<table:table-cell office:value-type="float" office:value="{written}"/>'
        inner = f"<text:p>{escape(written)}</text:p>"
        return f'<table:table-cell office:value-type="string">{inner}</table:table-cell>'

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="a">{body}</table:table>')
    return stream.getvalue()


def parquet(rows):
    stream = io.BytesIO()
    pl.read_csv(text(rows), try_parse_dates=True, infer_schema_length=None).write_parquet(stream)
    return stream.getvalue()


def decimal_commas(rows):
    return changed(rows, partial(re.sub, r"(?<=\d)\.(?=\d)", ","))


def with_gaps(rows):
    gaps = [[], [""] * len(rows[0])]
    return [rows[0], *rows[1:2], *gaps, *rows[2:-1], *gaps, rows[-1]]


TEXT_FORMS = {
    "tabs, UTF-16": lambda rows: text(rows, "\t", "utf-16"),
    "pipes, gzip": lambda rows: gzip.compress(text(rows, "|")),
    "decimal commas": lambda rows: b"sep=;\r\n" + text(decimal_commas(rows), ";"),
    "titles, footnotes, cp1252": lambda rows: text(framed(rows), encoding="cp1252"),
    "two header rows": lambda rows: text([["Sample", *[""] * (len(rows[0]) - 2), "Lab"], *rows]),
    "blank rows, padding": lambda rows: text(with_gaps([[f" {c} " for c in r] for r in rows])),
    "subtotal, header again": lambda rows: text(
        [*rows[:-1], ["Subtotal", *rows[1][1:]], rows[0], rows[-1]]
    ),
}
FORMS = {**TEXT_FORMS, "xlsx": lambda rows: xlsx(framed(rows)), "ods": ods, "parquet": parquet}
DATE_FORMS = {
    "day first": lambda rows: dated(rows, r"\3.\2.\1"),
    "month first": lambda rows: dated(rows, r"\2/\3/\1"),
    "serials": lambda rows: text(changed(rows, serial)),
}


@cache
def clean(command, examples):
    name, run = COMMANDS[command]
    path = examples / f"{name}.csv"
    return list(csv.reader(path.read_text().splitlines())), run(path)


def assert_same(report, expected):
    # Outbreaks with no name go by their rows, which titles move down.
    assert re.sub(r"row \d+", "", report.answer) == re.sub(r"row \d+", "", expected.answer)
    main = next(iter(expected))
    tables = (each[main].drop("outbreak", strict=False) for each in (report, expected))
    assert_frame_equal(*tables, rel_tol=1e-6)
    read, expected_read = (
        [n.text for n in r.notes if "Read " in n.text] for r in (report, expected)
    )
    assert read == expected_read


@pytest.fixture
def check(examples, tmp_path):
    def check(command, save):
        rows, expected = clean(command, examples)
        path = tmp_path / f"{COMMANDS[command][0]}.csv"
        path.write_bytes(save(rows))
        assert_same(COMMANDS[command][1](path), expected)

    return check


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("command", COMMANDS)
def test_saved_form(command, form, check):
    check(command, FORMS[form])


@pytest.mark.parametrize("form", TEXT_FORMS)
@pytest.mark.parametrize("command", COMMANDS)
def test_saved_form_in_the_reader_of_large_files(command, form, check, monkeypatch):
    monkeypatch.setattr(text_file, "SMALL_BYTES", 0)
    check(command, FORMS[form])


@pytest.mark.parametrize("form", DATE_FORMS)
@pytest.mark.parametrize("command", ["screen", "investigate"])
def test_form_of_dates(command, form, check):
    check(command, DATE_FORMS[form])


@pytest.mark.parametrize("form", FORMS)
def test_saved_form_of_cutoffs(form, examples, tmp_path):
    (tmp_path / "cutoffs").write_bytes(FORMS[form](CUTOFFS))
    report = screen(examples / "surveillance.csv", tmp_path / "cutoffs")
    assert_same(report, clean("screen", examples)[1])
