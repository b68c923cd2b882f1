"""What a reader finds in the report of each form's example."""

import html
import re

import pytest

from assaystat.commands import command_names
from assaystat.web import catalogue, tasks


def run_example(command, folder):
    form, entries = catalogue.form(command), dict(catalogue.listing(command).example)
    options = {"data": catalogue.EXAMPLES / entries.pop("data")[0]} if "data" in entries else {}
    options |= form.options(entries)
    options |= {"replicates": 20} if command.startswith("simulate") else {}
    options |= {"save": folder / tasks.MODEL} if form.saves_model else {}
    tasks.analyse(command, options, folder)
    return (folder / tasks.REPORT).read_text("utf-8")


@pytest.mark.parametrize("command", command_names())
def test_a_report_has_no_flags_code_names_or_exponents(command, tmp_path):
    page = run_example(command, tmp_path)
    body = re.sub(r"(?s)<style.*?</style>|<footer.*</footer>", "", page)
    text = html.unescape(re.sub(r"<[^>]*>", " ", body))
    assert "--" not in text
    assert not re.findall(r"\d(?:e[-+]\d+)", text)
    headings = re.findall(r"<th\b[^>]*>([^<]*)", body)
    assert headings
    assert [each for each in headings if "_" in each or each == "Relation"] == []
    assert ("Download the model" in text) == (command == "outbreak train")


def test_downloads_are_named_for_their_report(tmp_path):
    run_example("trend", tmp_path)
    name = tasks.download_name(tmp_path / tasks.WORKBOOK)
    assert name == "Trend-in-MICs-salmonella-ciprofloxacin-report.xlsx"
