"""The ways in which a regression saves work leave its results as they are."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from pytest import approx

import assaystat
from assaystat.models.regression import factor_tests, fit
from benchmarks import mics


@pytest.fixture(scope="module")
def groups():
    """Of unequal sizes, with a lost level, a wholly censored one, two panels and two peaks."""
    random = np.random.default_rng(0)
    group = np.arange(6).repeat([25, 60, 200, 210, 220, 230])
    ward, lab = random.integers(3, size=len(group)), random.integers(2, size=len(group))
    ward[group == 1] %= 2
    true = random.normal(0.4 * ward, 1.2) + 20 * ((group == 2) & (ward == 2))
    true += 6 * ((group >= 4) & (random.random(len(group)) < 0.3))
    mic = mics.reported(true, np.where((group == 5) & (lab == 1), 1, -2), 7)
    return pl.DataFrame({"g": group, "ward": np.array(list("abc"))[ward], "lab": lab, "mic": mic})


def test_a_group_does_not_depend_on_its_companions(groups):
    together = assaystat.regress(groups, on=["ward", "lab"], by="g")
    assert set(together["summary"]["range"]) == {"tested", "common"}
    assert ">" in together["estimates"]["relation"]
    for (name,), rows in groups.group_by("g"):
        alone = assaystat.regress(rows, on=["ward", "lab"], by="g")
        for table in alone:
            own = together[table].filter(g=str(name))
            assert_frame_equal(own, alone[table], check_dtypes=False, rel_tol=1e-6)
        said = [note for note in together.notes if note.group == f"g {name}"]
        own = [note for note in alone.notes if note.group and "Counted" not in note.text]
        assert said == own


def test_many_factors_get_the_tests_of_their_own_fits(monkeypatch):
    random = np.random.default_rng(0)
    genes = 1 * (random.random((400, 10)) < [0.5] * 9 + [0.02])
    true = random.normal(genes @ [2, 0.3, 0, 0, 0, 0, 0, 0, 0, 20])
    table = pl.DataFrame(genes, [f"gene {at}" for at in range(10)])
    data = table.with_columns(mics.reported(true, -1, 4))
    spared, falls = [], factor_tests._falls
    monkeypatch.setattr(factor_tests, "_falls", lambda *a: spared.append(falls(*a)) or spared[-1])
    quick = assaystat.regress(data, on=table.columns)["tests"]
    assert np.isfinite(spared[0]).sum() >= 7
    monkeypatch.setattr(factor_tests, "_MANY_FACTORS", 99)
    assert_frame_equal(quick, assaystat.regress(data, on=table.columns)["tests"], abs_tol=1e-6)


@pytest.mark.parametrize("digits", [2, 9])
def test_a_pilot_changes_only_the_start(monkeypatch, digits):
    data = mics.patients(np.random.default_rng(0), 3000)
    data = data.with_columns((pl.col("stay") % 2 // 1 * 50 + pl.col("stay") / 1e3).round(digits))
    plain = assaystat.regress(data, on=["age", "stay"], number="stay")
    expected = plain["estimates"], plain["tests"]
    monkeypatch.setattr(fit, "LONG", 100)
    monkeypatch.setattr(fit, "SHORT", 100)
    piloted = assaystat.regress(data, on=["age", "stay"], number="stay")
    assert_frame_equal(piloted["estimates"], expected[0], abs_tol=1e-5)
    assert piloted["tests"]["chi_squared"].to_numpy() == approx(expected[1]["chi_squared"], 1e-6)


def test_one_groups_lines_of_counts_make_no_clusters_in_another():
    """Only in the first group do the hospitals have enough lines to hold a distribution."""
    random = np.random.default_rng(0)
    lines = [
        (group, f"H{hospital}", "big" if hospital % 2 else "small", str(mic), 20)
        for group, results in (("a", 4), ("b", 2))
        for hospital in range(12)
        for mic in random.choice([1, 2, 4, 8, 16], results, replace=False)
    ]
    data = pl.DataFrame(lines, ["g", "hospital", "size", "mic", "count"], orient="row")
    together = assaystat.regress(data, on="size", by="g")["estimates"]
    assert together["se_uncorrected"].is_null().to_list() == [False, False, True, True]
    for name in "ab":
        alone = assaystat.regress(data, on="size", where=f"g={name}")["estimates"]
        assert_frame_equal(together.filter(g=name).select(alone.columns), alone, rel_tol=1e-6)
