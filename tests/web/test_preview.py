"""The preview shows what the run will use."""

import polars as pl
import pytest
from playwright.sync_api import expect

import assaystat
from assaystat.commands import command_names, load
from assaystat.tables.rows.rows import RowAccount
from assaystat.web import catalogue
from assaystat.web.preview import preview
from assaystat.web.suggestions import finding

WITH_TABLES = [name for name in command_names() if "data" in catalogue.listing(name).example]


@pytest.mark.parametrize("command", WITH_TABLES)
def test_the_preview_counts_what_the_run_does_and_fits_nothing(command, examples, monkeypatch):
    entries = dict(catalogue.listing(command).example)
    table = examples / entries.pop("data")[0]
    notes = load(command)(table, **catalogue.form(command).options(entries)).result.notes
    account = next(note for note in notes if isinstance(note, RowAccount))
    monkeypatch.setattr("assaystat.analyses.definition.Report", None)  # a finished run would fail
    seen = preview(command, {"data": table}, entries)
    assert seen.counted.split()[0] == f"{account.used:,}"


def test_groups_are_summed_and_filtered_rows_are_counted_once(examples):
    path = examples / "salmonella_ceftiofur.csv"
    table = pl.read_csv(path)
    kept = table.filter(pl.col("year") <= 2012)["count"].sum()
    seen = preview("ecoff", {"data": path}, {"by": ["year"], "where": ["year=2011..2012"]})
    assert seen.counted == f"{kept:,} isolates"
    assert [each.split()[0] for each in seen.left_out] == [f"{table['count'].sum() - kept:,}"]
    assert seen.roles == {"mic": "MIC", "count": "Count", "year": "Groups"}


def test_a_table_is_suggested_only_to_analyses_that_can_read_it(examples):
    assert finding("dose", examples / "effluent.csv") == "Would count 18 results"
    assert finding("trend", examples / "surveillance.csv") == "Needs your choice of “Drug”"
    assert finding("trend", examples / "effluent.csv") is None
    assert finding("dose", examples / "picnic.csv") is None


def test_a_workbook_s_whole_numbers_are_shown_without_decimals(tmp_path):
    table = pl.DataFrame({"dose": [0.0, 0.5, 2.0], "n": 5, "dead": [0, 1, 4]})
    table.write_excel(tmp_path / "sheet.xlsx")
    rows = preview("dose", {"data": tmp_path / "sheet.xlsx"}, {}).rows
    assert rows == [("0", "5", "0"), ("0.5", "5", "1"), ("2", "5", "4")]


def drop(page, name, text):
    page.wait_for_load_state()
    dragged = page.evaluate_handle(
        "([name, text]) => { const data = new DataTransfer();"
        " data.items.add(new File([text], name)); return data }",
        [name, text],
    )
    with page.expect_navigation():
        page.locator("h1").dispatch_event("drop", {"dataTransfer": dragged})
    page.wait_for_load_state()


def test_from_a_dropped_export_to_one_drug_and_species_without_typing(page, examples):
    path = examples / "surveillance.csv"
    page.goto("/")
    drop(page, path.name, path.read_text())
    page.locator("#fitting").get_by_text(catalogue.form("ecoff").question).click()
    page.wait_for_load_state()
    page.locator("#drug").select_option("Ciprofloxacin")
    expect(page.locator("[data-column=Ciprofloxacin] :checked")).to_have_text("MIC")
    expect(page.locator(".faulty")).to_contain_text("several species")
    page.locator("[data-field=where] summary").first.click()
    page.locator("[data-field=where] summary", has_text="Organism").click()
    page.get_by_label("Escherichia coli").check()
    table = pl.read_csv(path, infer_schema=False)
    own = table.filter(Organism="Escherichia coli")["Ciprofloxacin"].count()
    expect(page.locator("#counted strong")).to_have_text(f"{own:,} isolates")
    expect(page.locator(".faulty")).to_have_count(0)

    page.get_by_label("Role of Region").select_option("Groups")
    expect(page.locator("[data-column=Region] .taken :checked")).to_have_text("Groups")
    expect(page.locator("[name=by][value=Region]")).to_be_checked()


def test_a_reference_is_picked_from_a_factor_and_survives_a_reload(page, examples):
    page.goto("/regress")
    drop(page, "mics.csv", (examples / "mic_hospitals.csv").read_text())
    page.get_by_label("Role of age").select_option("Factors")
    level = page.locator("[name=reference][value='age=41-60']")
    level.wait_for(state="attached")
    for summary in page.locator("[data-field=reference] summary").all():
        summary.click()
    level.check()
    page.reload()
    expect(level).to_be_checked()


def test_a_field_comes_out_when_a_message_names_it(page, examples):
    page.goto("/dose")
    drop(page, "test.csv", (examples / "effluent.csv").read_text())
    page.get_by_text("More options").click()
    page.get_by_label("EC", exact=True).fill("10,50")
    page.get_by_text("More options").click()
    expect(page.locator("#common #ec-error")).to_contain_text("10; 50")


def test_a_dropped_model_goes_to_model(page, examples, tmp_path):
    assaystat.outbreak.train(examples / "outbreaks_simulated.csv", save=tmp_path / "ours.json")
    page.goto("/outbreak/predict")
    drop(page, "ours.json", (tmp_path / "ours.json").read_text())
    expect(page.locator("[data-field=model] strong")).to_have_text("ours.json")
    page.goto("/")
    drop(page, "ours.json", (tmp_path / "ours.json").read_text())
    page.get_by_text(catalogue.form("outbreak predict").question).click()
    expect(page.locator("[data-field=model] strong")).to_have_text("ours.json")
