"""The page as a user meets it, in Chromium."""

import json
import re
import shlex
from zipfile import ZipFile

import openpyxl
import polars as pl
import pytest
from playwright.sync_api import expect

import assaystat
from assaystat.cli import main
from assaystat.commands import command_names
from assaystat.core.options import spelled_by
from assaystat.web import catalogue

HOSTILE = "<script>alert(1)</script>"


def upload(page, path, field="data"):
    page.wait_for_load_state()  # the script that sends the file loads after the form
    with page.expect_navigation():
        page.locator(f"#{field}").set_input_files(path)


def run(page):
    with page.expect_navigation():
        page.get_by_role("button", name="Run the analysis").click()


def headline(page):
    return page.frame_locator("#report").locator(".answer").first.inner_text()


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("link", name=name, exact=True).click()
    return started.value


def content(page, name):
    return download(page, name).path().read_bytes()


def chosen(page, field):
    return page.locator(f"#{field} option:checked").inner_text()


def repeated_by_command(page, folder, monkeypatch):
    """The report that the command on the page writes, from the files that the page offers."""
    words = shlex.split(page.locator("#command").inner_text())
    for link in page.locator(".repeat a").all():
        download(page, link.inner_text()).save_as(folder / link.inner_text())
    monkeypatch.chdir(folder)
    command = next(name for name in command_names() if " ".join(words[1:]).startswith(name))
    # The two reports differ only in how they name options.
    monkeypatch.setattr("assaystat.cli.as_flag", catalogue.form(command).as_label)
    assert main(words[1:]) == 0
    return (folder / "report.html").read_bytes()


@pytest.mark.parametrize("command", command_names())
def test_each_analysis_from_upload_to_download(page, command, examples, tmp_path, monkeypatch):
    listing, form = catalogue.listing(command), catalogue.form(command)
    page.goto("/")
    page.get_by_role("link", name=form.question).click()
    entries = dict(listing.example)
    for name in entries.pop("data", ()):
        upload(page, examples / name)
    page.get_by_text("More options").click()
    for name, texts in entries.items():
        field = form.fields[name]
        if field.kind == "text":
            page.locator(f"#{name}").fill("\n".join(texts))
        elif field.repeated:
            if not field.required:
                page.locator(f"[data-field={name}] summary").click()
            for text in texts:
                page.locator(f"[name={name}][value={text}]").check()
        else:
            page.locator(f"#{name}").select_option(texts)
    run(page)
    assert headline(page)
    shown = page.request.get(page.locator("#report").get_attribute("src")).body()
    assert shown == content(page, "HTML")
    shown = re.sub(rb"<p [^\n]*Download the model[^\n]*\n", b"", shown)  # said only on the page
    assert shown == repeated_by_command(page, tmp_path, monkeypatch)
    with download(page, "Excel").path().open("rb") as workbook:
        assert len(openpyxl.load_workbook(workbook).sheetnames) > 1


def test_an_example_takes_one_click_and_gives_charts(page):
    page.goto("/")
    page.get_by_role("button", name="See an example: At what dose").click()
    assert "LC50" in headline(page)
    page.wait_for_function("() => report.offsetHeight > report.contentDocument.body.offsetHeight")
    with ZipFile(download(page, "Charts").path()) as charts:
        assert {charts.read(name)[1:4] for name in charts.namelist()} == {b"PNG"}
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Dose-response")
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    page.get_by_role("link", name="Change the options").click()
    guesses = [chosen(page, name) for name in ("dose", "total", "alive", "affected")]
    assert guesses == ["conc (guessed)", "total (guessed)", "alive (guessed)", "Not set"]
    assert page.locator(".role :checked").all_inner_texts() == ["Dose", "Total", "Alive"]


def test_a_semicolon_file_with_awkward_names(page, server, examples, tmp_path, monkeypatch):
    table = pl.read_csv(examples / "salmonella_ceftiofur.csv").select(
        pl.col("year").alias(HOSTILE),
        pl.col("mic").str.replace(".", ",", literal=True),
        "count",
        pl.lit("St Mary's $HOME").alias("-site"),
    )
    path = tmp_path / "it's a (file).csv"
    table.write_csv(path, separator=";")
    page.goto("/trend")
    upload(page, path)
    assert page.locator("th span").first.inner_text() == HOSTILE
    page.get_by_label("ECOFF").fill("2")
    page.get_by_text("More options").click()
    page.locator("[data-field=where] summary").first.click()
    page.get_by_label("Filter, typed").fill("-site=St Mary's $HOME")
    page.get_by_label("Day first").select_option("no")
    run(page)

    expect(page.locator("#time-error")).to_contain_text("name one with “Time”")
    expect(page.locator("#time-error")).to_contain_text(HOSTILE)
    expect(page.locator("#time")).to_be_focused()
    expect(page.get_by_label("ECOFF")).to_have_value("2")
    page.locator("#time").select_option(HOSTILE)
    expect(page.locator(".role :checked").first).to_have_text("Time")
    run(page)

    expect(page.frame_locator("#report").locator("main")).to_contain_text(HOSTILE)
    report = content(page, "HTML")
    assert str(server.scratch) not in report.decode() + page.content()
    assert repeated_by_command(page, tmp_path, monkeypatch) == report
    (tmp_path / "report.html").unlink()
    with spelled_by(catalogue.form("trend").as_label):
        exec(page.locator("#call").inner_text(), {})
    assert (tmp_path / "report.html").read_bytes() == report


def test_a_workbook_asks_for_its_sheet(page, examples, tmp_path):
    table = pl.read_csv(examples / "salmonella_ceftiofur.csv")
    book = openpyxl.Workbook()
    for title, rows in (("Early", table.head(7)), ("All", table)):
        sheet = book.create_sheet(title)
        for row in (table.columns, *rows.rows()):
            sheet.append(row)
    book.save(tmp_path / "lab.xlsx")
    page.goto("/ecoff")
    upload(page, tmp_path / "lab.xlsx")
    expect(page.locator("#sheet-error")).to_contain_text("several sheets")
    with page.expect_navigation():
        page.locator("#sheet").select_option("All")
    assert chosen(page, "mic") == "mic (guessed)"
    run(page)
    assert headline(page) == assaystat.ecoff(table).notes[0].text


@pytest.mark.parametrize("damaged", [b"PK\3\4 cut short", b"PAR1 cut short", b"\x1f\x8b cut", b""])
def test_a_bad_file_is_explained_and_the_choices_stay(page, server, examples, tmp_path, damaged):
    (tmp_path / "bad.dat").write_bytes(damaged)
    page.goto("/trend")
    upload(page, examples / "salmonella_ceftiofur.csv")
    page.get_by_label("ECOFF").fill("2")
    upload(page, tmp_path / "bad.dat")
    assert "bad.dat" in page.locator("#data-error").inner_text()
    assert str(server.scratch) not in page.content()
    expect(page.get_by_label("ECOFF")).to_have_value("2")


def test_a_file_over_the_cap_is_refused_before_it_is_sent(page, tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(200_000_001)
    page.goto("/trend")
    page.locator("#data").set_input_files(tmp_path / "huge.csv")
    expect(page.locator("#data-error")).to_contain_text("up to 200 MB")


def test_cells_are_pasted_and_a_file_is_dropped(page, examples):
    text = (examples / "effluent.csv").read_text()
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto("/dose")
    page.evaluate("text => navigator.clipboard.writeText(text)", text.replace(",", "\t"))
    with page.expect_navigation():
        page.keyboard.press("ControlOrMeta+V")
    run(page)
    assert headline(page) == assaystat.dose(examples / "effluent.csv").notes[0].text

    page.goto("/dose")
    dragged = page.evaluate_handle(
        "text => { const data = new DataTransfer();"
        " data.items.add(new File([text], 'dropped.csv')); return data }",
        text,
    )
    with page.expect_navigation():
        page.locator(".drop").dispatch_event("drop", {"dataTransfer": dragged})
    expect(page.locator(".drop strong")).to_have_text("dropped.csv")


def test_a_trained_model_predicts_on_a_phone_by_keyboard(page, tmp_path):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto("/outbreak/train")
    page.get_by_role("button", name="See an example").click()
    download(page, "Model").save_as(tmp_path / "ours.json")
    assert "format" in json.loads((tmp_path / "ours.json").read_text())

    page.goto("/outbreak/predict")
    page.get_by_text("More options").click()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    upload(page, tmp_path / "ours.json", "model")
    page.get_by_label("Incubation").focus()
    for text in ("3h", "60", "5", "90", "50"):
        page.keyboard.type(text)
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    symptoms = {"diarrhea": 60, "fever": 5, "vomiting": 90, "abdominal_pain": 50}
    expected = assaystat.outbreak.predict(incubation="3h", model=tmp_path / "ours.json", **symptoms)
    assert headline(page) == expected.notes[0].text
    assert "--model ours.json" in page.locator("#command").inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_long_run_shows_progress_lets_others_pass_and_is_cancelled(page, server):
    page.goto("/simulate/censoring")
    page.get_by_label("Replicates").fill("1000000")
    run(page)
    expect(page.get_by_role("status")).to_have_text("Simulating…")
    page.wait_for_function("() => progress.value > 0")
    assert 'id="report"' in server.run("/outbreak/predict", {"incubation-typed": "3h"})
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("status")).to_have_text("The run was cancelled.")
    expect(page.get_by_label("Replicates")).to_have_value("1000000")


def test_every_control_has_a_label(page, examples):
    for command in ("dose", "outbreak/investigate", "simulate/threshold"):
        page.goto(f"/{command}")
        if page.locator("#data").count():
            upload(page, examples / "picnic.csv")
        unnamed = page.locator("input:not([type=hidden]), select, textarea").evaluate_all(
            "all => all.filter(c => !c.labels.length && !c.ariaLabel).map(c => c.name)"
        )
        assert unnamed == []


def test_a_report_shows_in_a_notebook_and_prints_within_the_paper(page, examples):
    report = assaystat.dose(examples / "effluent.csv")
    page.set_content(f"<p>Out[1]:</p>{report._repr_html_()}")
    shown = page.frame_locator("iframe")
    expect(shown.locator(".answer").first).to_have_text(report.notes[0].text)
    expect(shown.locator("figure svg").first).to_be_visible()

    page.set_viewport_size({"width": 680, "height": 960})  # A4 inside its margins
    page.emulate_media(media="print")
    page.set_content(report.to_html())
    assert page.evaluate("document.documentElement.scrollWidth") <= 680
    expect(page.locator("details:not([open])").first).to_be_hidden()


def test_a_named_food_joins_those_in_the_preview(page, examples):
    page.goto("/outbreak/investigate")
    upload(page, examples / "picnic.csv")
    page.get_by_label("Role of fever").select_option("Food")
    for column, role in (("fever", "Food"), ("egg_salad", "Food"), ("vomiting", "Symptom")):
        expect(page.locator(f"th[data-column={column}] :checked")).to_have_text(role)
