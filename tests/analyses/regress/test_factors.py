import numpy as np
import polars as pl
import pytest
from pytest import approx

import assaystat
from assaystat import InputError


@pytest.fixture(scope="module")
def data():
    random = np.random.default_rng(0)
    age, gene = random.integers(18, 91, 600), random.integers(2, size=600)
    hospital = random.integers(1, 5, 600)
    mic = 2 ** np.ceil(random.normal(0.02 * age + gene + (hospital == 2)))
    columns = {"age": age, "gene": gene, "hospital": hospital, "days": random.integers(5, size=600)}
    return pl.DataFrame({**columns, "country": "Peru", "mic": mic})


def terms(data, **options):
    return assaystat.regress(data, **options)["estimates"]["term"].to_list()[1:]


def test_codes_are_levels_and_quantities_are_not(data):
    levels = ["hospital=2", "hospital=3", "hospital=4"]
    assert terms(data, on=["hospital", "days", "gene"]) == [*levels, "days", "gene"]
    assert terms(data.rename({"hospital": "x"}), on="x") == ["x=2", "x=3", "x=4"]
    assert terms(data, on="hospital", number="hospital") == ["hospital"]
    assert terms(data.with_columns(year=2019 + pl.col("days")), on="year") == ["year"]
    with pytest.raises(InputError, match="both levels and a number"):
        terms(data, on="hospital", number="hospital", factor="hospital")


def test_the_answer_words_each_kind_of_factor(data):
    report = assaystat.regress(data, on=["age", "gene", "days", "country"])
    assert (
        f"increase of 10 in age: {2 ** (10 * report.fit.coefficients['age']):.2f} times"
        in report.answer
    )
    assert "gene present against absent" in report.answer
    assert "No clear effect of days." in report.answer
    assert "only one value in the rows used: country." in report.answer


def test_an_interaction_holds_a_gene_at_absent(data):
    report = assaystat.regress(data, on="age:gene")
    assert "in age, where gene is absent" in report.answer
    slope = report["fold_changes"].filter(term="age")["estimate"][0]
    assert slope == approx(2 ** report.fit.coefficients["age"])


@pytest.mark.parametrize(("top", "written"), [(90, "90+"), (70, ">=70"), (85, "85 and over")])
def test_an_open_ended_age_counts_as_its_limit(data, top, written):
    capped = data.with_columns(pl.col("age").clip(0, top))
    text = capped.with_columns(pl.col("age").cast(str).replace(str(top), written))
    report = assaystat.regress(text, on="age")
    assert report.fit.coefficients == approx(assaystat.regress(capped, on="age").fit.coefficients)
    assert any(f'"{written}" counted as the number' in note.text for note in report.result.notes)


def test_other_text_among_numbers_is_refused_with_a_remedy(data):
    with pytest.raises(InputError, match=r'"40\+" is not a number.*factor=\'age\''):
        terms(data.with_columns(pl.col("age").cast(str).replace("40", "40+")), on="age")


def test_with_no_factor_the_answer_is_the_mean_and_sd():
    report = assaystat.regress(pl.DataFrame({"y": [1, 2, 3, 6]}), value="y", log=False)
    assert "The mean value is 3.00" in report.answer
    assert f"The standard deviation is {np.std([1, 2, 3, 6]):.2f}" in report.answer


def test_a_reference_is_spelled_as_any_level(data):
    wards = data.with_columns(ward=pl.col("gene").replace_strict({0: "Gen. Med.", 1: "Surg."}))
    assert terms(wards, on="ward", reference="ward= surg") == ["ward=Gen. Med."]
