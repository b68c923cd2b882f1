"""Cells come from a spreadsheet through the clipboard, and workbooks go back to one."""

import re
import subprocess
from urllib.request import urlretrieve

import openpyxl
import polars as pl
import pytest
from playwright.sync_api import expect

import assaystat
from assaystat.commands import command_names
from assaystat.web import catalogue, pages

# As Excel gives them: tabs, CRLF after every row, and quotes around a cell of several lines.
CELLS = (
    'conc\ttotal\tdead\tremark\r\n0\t20\t0\t\r\n0,5\t20\t2\t"cloudy,\nsaid ""ok"""\r\n'
    "1,5\t20\t9\t\r\n4,5\t20\t16\t5 µm\r\n13,5\t20\t20\t\r\n"
)


def test_cells_copied_as_text_and_html_are_pasted(page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto("/dose")
    page.evaluate(
        "forms => navigator.clipboard.write([new ClipboardItem(forms)])",
        {"text/plain": CELLS, "text/html": "<table><tr><td>conc</td></tr></table>"},
    )
    with page.expect_navigation():
        page.keyboard.press("ControlOrMeta+V")
    expect(page.locator(".preview")).to_contain_text("5 µm")
    page.get_by_role("button", name="Run the analysis").click()
    table = {"conc": [0.0, 0.5, 1.5, 4.5, 13.5], "total": [20] * 5, "dead": [0, 2, 9, 16, 20]}
    answer = page.frame_locator("#report").locator(".answer").first
    expect(answer).to_have_text(assaystat.dose(pl.DataFrame(table)).notes[0].text)


def cells(path, computed=False):
    book = openpyxl.load_workbook(path, data_only=computed)
    every = (*row for sheet in book for row in sheet.iter_rows())
    return {(c.parent.title, c.coordinate): c.value for c in every if c.value not in (None, "")}


def test_libreoffice_finds_every_cell_of_the_downloaded_workbooks(server, program, tmp_path):
    books = []
    for command in command_names():
        if "data" in catalogue.listing(command).example:
            run = server.ask(f"{pages.address(command)}/example", {})[1]["Location"]
            while '"running":true' in server.ask(f"{run}/progress")[2]:
                pass
            books.append(tmp_path / f"{command}.xlsx")
            link = re.search(r'href="([^"]+)"[^>]*>Excel<', server.ask(run)[2])[1]
            urlretrieve(server.address + link, books[-1])
    assert books
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    conversion = ["--headless", "--convert-to", "xlsx", "--outdir", tmp_path / "saved", *books]
    subprocess.run([program("soffice"), profile, *conversion], check=True, timeout=300)
    for book in books:
        assert (ours := cells(book))
        assert cells(tmp_path / "saved" / book.name, computed=True) == pytest.approx(ours), (
            book.name
        )
