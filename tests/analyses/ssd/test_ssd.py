import polars as pl
import pytest

import assaystat
from assaystat import InputError

VALUES = [1.2, 3.4, 5.1, 8.3, 13, 22, 47, 90]


def table(values=VALUES, **columns):
    names = [f"Species {letter}" for letter in "abcdefghijkl"[: len(values)]]
    return pl.DataFrame({"species": names, "value": list(map(str, values))} | columns)


def hc5(data, **options):
    return assaystat.ssd(data, **options)["estimates"].select("estimate", "lower", "upper").row(0)


def test_boron_gives_the_published_table_among_other_chemicals(validation):
    report = assaystat.ssd(validation / "data/ssd/ccme.csv", by=["Chemical"], hc=[5, 1, 10, 20])
    expected = pl.read_csv(validation / "expected/ssd_boron.csv")
    models = report["models"].filter(Chemical="Boron")
    assert models["model"].to_list() == expected["distribution"].to_list()
    for column in ("loglik", "aicc", "weight"):
        assert models[column].to_list() == pytest.approx(expected[column].to_list(), abs=6e-4)
    average = report["estimates"].filter(Chemical="Boron", model="average")
    # From the test snapshots of ssdtools.
    assert average["estimate"].to_list() == pytest.approx([1.25678, 0.267258, 2.38165, 4.81], 1e-3)


def test_raw_counts_give_an_hc5_in_two_steps(examples):
    tests = assaystat.dose(examples / "species_tests.csv", by=["species"], model=["log-logistic"])
    report = assaystat.ssd(tests["results"], at=[5])
    assert "EC10s of 12 species" in report.answer
    assert "At 5 mg/L" in report.answer
    from_true_values = hc5(examples / "species_values.csv")[0]
    assert report["estimates"]["estimate"][0] == pytest.approx(from_true_values, rel=0.3)


def test_dose_results_keep_their_bounds_and_the_most_sensitive_endpoint():
    results = pl.DataFrame(
        {
            "species": list("aabcdefg"),
            "outcome": ["growth", *["alive"] * 7],
            "EC10": [9.0, 4, 1, 3, 6, 20, 40, 100],
            "EC10_relation": ["=", "=", "<", "=", "between", "=", "=", ">"],
            "EC10_lower": [None, None, None, None, 4.0, None, None, None],
            "EC10_upper": [None, None, None, None, 9.0, None, None, None],
            "valid": [False, *[True] * 7],
        }
    )
    report = assaystat.ssd(results)
    found = report["species"]
    assert found["relation"].to_list() == ["<", "=", "=", "between", "=", "=", ">"]
    assert found["estimate"].to_list() == pytest.approx([1, 3, 4, 6, 20, 40, 100])
    assert any("not valid" in note.text for note in report.result.notes)


def test_a_bound_is_not_its_number():
    bounded = hc5(table([*VALUES[:-1], "> 90"]))
    assert bounded == pytest.approx(hc5(table(sign=[""] * 7 + [">"])))
    assert bounded != pytest.approx(hc5(table()), rel=0.01)


def test_a_species_values_give_their_geometric_mean():
    names = list("abcdefgghhh")
    found = assaystat.ssd(table([*VALUES[:6], 10, ">1000", 100, 100, 800], species=names))[
        "species"
    ]
    assert found["estimate"].to_list()[-2:] == pytest.approx([100, 200])
    assert found["relation"].to_list()[-2:] == [">", "="]


def test_without_names_equal_values_are_separate_species():
    named = table([*VALUES, 5.1])
    assert hc5(named.drop("species")) == pytest.approx(hc5(named))


def test_spellings_of_a_unit_are_one_unit():
    assert "g/L (95%" in assaystat.ssd(table(units=["µg/L", "ug/L"] * 4)).answer


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (table(units=["mg/L", "ug/L"] * 4), "mixes units"),
        (table([f"{each} mg/L" for each in VALUES] + [">3 ug/L"]), "mixes units"),
        (table(VALUES[:5]), "at least 6 species"),
        (table([5] * 8), "how much species differ"),
        (table([1, 2, *[">100"] * 6]), "how much species differ"),
        (table([0, *VALUES]), "above 0"),
        (table(["high", *VALUES]), "not a concentration"),
        (table(chemical=["zinc", "lead"] * 4), "one distribution"),
        (table(sign=["~"] * 8), "not a sign"),
        (table([1.21, *VALUES[1:], 23.75]), "mean of the values above"),
    ],
)
def test_refusals_give_their_reason(data, reason):
    with pytest.raises(InputError, match=reason):
        assaystat.ssd(data)


def test_a_chemical_with_too_few_species_gets_a_reason_and_no_number():
    both = pl.concat([table(chemical="zinc"), table(VALUES[:3], chemical="lead")])
    report = assaystat.ssd(both, by=["chemical"])
    assert set(report["estimates"]["chemical"]) == {"zinc"}
    assert "at least 6 species" in report["summary"].filter(chemical="lead")["reason"][0]


def test_the_mixture_alone_needs_seven_species():
    with pytest.raises(InputError, match="at least 7"):
        assaystat.ssd(table(VALUES[:6]), model=["log-normal-mixture"])


def test_the_chart_names_the_species_as_text(tmp_path):
    assaystat.ssd(table(species=[*"abcdefg", "<b>Daphnia"])).save(tmp_path / "ssd.svg")
    chart = (tmp_path / "ssd.svg").read_text("utf-8")
    assert "&lt;b&gt;Daphnia" in chart
    assert "HC5 = " in chart


def test_what_dose_saved_is_read_or_the_way_is_given(examples, tmp_path):
    tests = assaystat.dose(examples / "species_tests.csv", by=["species"], model=["log-logistic"])
    tests.save(tmp_path / "tests.xlsx")
    tests.save(tmp_path / "tests.csv")
    expected = hc5(tests["results"], value="EC50")
    assert hc5(tmp_path / "tests.xlsx", value="LC50") == pytest.approx(expected)
    with pytest.raises(InputError, match=r"tests\.xlsx"):
        assaystat.ssd(tmp_path / "tests.csv")
    with pytest.raises(InputError, match="do not belong in one distribution"):
        assaystat.ssd(tmp_path / "tests.csv", value="estimate")


def test_chemicals_keep_their_own_units():
    both = pl.concat(
        table(chemical=[name] * 8, unit=[unit] * 8) for name, unit in (("a", "mg/L"), ("b", "ng/L"))
    )
    report = assaystat.ssd(both, by=["chemical"])
    assert report["estimates"].filter(model="average")["unit"].to_list() == ["mg/L", "ng/L"]
    assert "(mg/L)" not in str(report)


def test_a_cell_in_another_unit_than_its_header_is_refused():
    def sheet(last):
        return table([*VALUES, last]).rename({"value": "LC50 (mg/L)"})

    assert hc5(sheet("5 mg/l")) == hc5(sheet("5"))
    with pytest.raises(InputError, match="mixes units"):
        assaystat.ssd(sheet("500 ug/L"))
