"""No entry is lost, and nothing stale is used, in Chromium."""

import pytest
from playwright.sync_api import expect

import assaystat

COUNTS = "conc,dead\n0,0\n1,1\n2,2\n4,5\n8,9\n"
EXPOSED = "conc,dead,Exposed\n0,0,40\n1,1,40\n2,2,40\n4,5,40\n8,9,40\n"


def upload(page, text, name="table.csv", field="data"):
    page.wait_for_load_state()
    with page.expect_navigation():
        file = {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
        page.locator(f"#{field}").set_input_files(file)
    page.wait_for_load_state()


def press(page, name="Run the analysis"):
    with page.expect_navigation():
        page.get_by_role("button", name=name).first.click()


def headline(page):
    return page.frame_locator("#report").locator(".answer").first


def test_back_and_reload_keep_the_entries(page):
    page.goto("/outbreak/predict")
    for hours in ("3h", "30h"):
        page.get_by_label("Incubation").fill(hours)
        page.reload()
        expect(page.get_by_label("Incubation")).to_have_value(hours)
        press(page)
        expect(headline(page)).to_be_visible()
        page.go_back()
        expect(page.get_by_label("Incubation")).to_have_value(hours)
    page.goto("/")
    page.goto("/outbreak/predict")
    expect(page.get_by_label("Incubation")).to_have_value("")


def test_back_keeps_the_table_and_the_chosen_columns(page):
    page.goto("/dose")
    upload(page, EXPOSED)
    page.locator("#total").select_option("Exposed")
    press(page)
    expect(headline(page)).to_be_visible()
    page.go_back()
    expect(page.locator("#total")).to_have_value("Exposed")
    expect(page.locator(".drop strong")).to_have_text("table.csv")


def test_runs_left_behind_are_listed_for_their_browser_and_cancelled(page, server):
    listed = page.get_by_role("region", name="Runs under way").get_by_role("link")
    page.goto("/simulate/censoring")
    for count in (1, 2, 3):
        page.get_by_label("Replicates").fill(f"99999{count}")
        press(page)
        page.go_back()
        expect(listed).to_have_count(count)
    assert "/runs/" not in server.ask("/")[2]
    page.goto("/outbreak/predict")
    press(page, "See an example")
    expect(page.get_by_text("3 runs are under way")).to_be_visible()
    for count in (2, 1, 0):
        press(page, "Cancel")
        expect(listed).to_have_count(count)


def test_a_double_click_starts_one_run(page):
    page.goto("/simulate/censoring")
    page.get_by_label("Replicates").fill("1000000")
    # A real second click may come too early or too late, so the first is sent by hand.
    first = page.locator("#analysis").evaluate(
        "async form => { const body = new FormData(form); body.set('-run', '');"
        " return (await fetch(form.action, {method: 'POST', body})).url }"
    )
    press(page)
    assert page.url == first
    press(page, "Cancel")
    expect(page.get_by_text("The run was cancelled.")).to_be_visible()
    expect(page.get_by_role("region", name="Runs under way")).to_have_count(0)


@pytest.mark.parametrize("dose", ["conc", "xq"], ids=["guessable", "named"])
def test_a_typed_value_yields_only_to_a_new_table_with_that_column(page, tmp_path, dose):
    counts, exposed = (table.replace("conc", dose) for table in (COUNTS, EXPOSED))
    page.goto("/dose")
    upload(page, counts)
    page.locator("#dose").select_option(dose)
    page.locator("#total-typed").fill("10")
    upload(page, counts.replace("8,9", "8,8"))
    expect(page.locator("#total-typed")).to_have_value("10")
    upload(page, exposed)
    expect(page.locator("#total-typed")).to_have_value("")
    expect(page.locator("[data-field=total] .notice")).to_contain_text("“10”")
    expect(page.locator("#dose")).to_have_value(dose)
    press(page)
    (tmp_path / "table.csv").write_text(exposed)
    expected = assaystat.dose(tmp_path / "table.csv", dose=dose)
    expect(headline(page)).to_have_text(expected.notes[0].text)


def test_a_model_lost_in_a_restart_stops_the_run_with_a_notice(browser, serving):
    with browser.new_context() as context:
        page = context.new_page()
        page.set_default_timeout(120_000)
        with serving() as first:
            page.goto(f"{first.address}/outbreak/predict")
            upload(page, "{}", "ours.json", "model")
            page.get_by_label("Incubation").fill("3h")
        with serving() as second:
            # The first port may be taken by now, so the open form is sent to a new one.
            form = page.locator("#analysis").evaluate(
                "form => [...new FormData(form)].filter(([, value]) => !(value instanceof File))"
            )
            run = second.ask("/outbreak/predict", {**dict(form), "-run": ""})[1]["Location"]
            page.goto(second.address + run)
            notice = page.locator("[data-field=model] .notice")
            expect(notice).to_have_text("ours.json is no longer kept. Choose it again.")
            expect(notice).to_be_visible()
            expect(page.get_by_label("Incubation")).to_have_value("3h")


@pytest.mark.parametrize("remedy", ["correct", "replace"])
def test_pasted_cells_stay_to_be_corrected(page, remedy):
    good = EXPOSED.replace(",", "\t")
    bad = good.replace("4\t5", "4\t</textarea>")
    box = page.locator("[name=data-pasted]")
    page.goto("/dose")
    box.fill(bad)
    press(page, "Use these cells")
    press(page)
    expect(box).to_be_visible()
    expect(box).to_have_value(bad)
    if remedy == "correct":
        box.fill(good)
    else:
        upload(page, EXPOSED)
    press(page)
    expect(headline(page)).to_contain_text("50")
