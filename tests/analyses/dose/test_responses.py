"""Rising responses, means, endpoints and controls, through the public function."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

import assaystat
from assaystat.core.errors import InputError

CASES = Path(__file__).parents[2] / "cases/dose"
DOSES = np.repeat([0, 1, 2, 4, 8, 16], 4)
LEFT = 1 / (1 + (DOSES / 4) ** 3)
NOISE = np.random.default_rng(3).normal(size=len(DOSES))
QUICK = {"model": ["log-logistic"]}


def figures(report, **keys):
    rows = report["reported"].filter(**keys) if keys else report["reported"]
    return dict(rows.select("quantity", "estimate").rows())


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("percent_inhibition", {"EC50": 5.1}),
        ("means_only", {"EC50": 32.7, "NOEC": 10}),
        ("solvent_label_column", {"EC10": 3.8}),
        ("reference_item", {"EC50": 0.43}),
    ],
)
def test_the_cases(name, expected):
    found = figures(assaystat.dose(CASES / f"{name}.csv"))
    assert {key: found[key] for key in expected} == pytest.approx(expected, rel=0.02)


def test_a_dose_below_the_limit_of_quantification_is_the_control():
    assert assaystat.dose(CASES / "loq.csv", **QUICK)["doses"]["dose"].to_list() == [0, 1, 2, 4, 8]


def test_a_failed_water_control_makes_the_test_invalid():
    report = assaystat.dose(CASES / "water_control_fails.csv")
    row = report["summary"].row(0, named=True)
    assert (row["control"], row["valid"]) == (1, False)
    assert row["criterion"] == "control survival at least 80%"
    assert any("not valid" in note.text and "50%" in note.text for note in report.result.notes)


def test_a_dose_at_which_all_died_is_reported_with_growth():
    answer = assaystat.dose(CASES / "all_dead_at_top.csv", response="growth").answer
    assert answer.startswith("All died at 16.")


def test_the_answer_names_the_most_sensitive_endpoint():
    report = assaystat.dose(CASES / "els210.csv")
    assert report.answer.startswith('The most sensitive endpoint is "dry weight"')
    for name, option in (("survivors", "alive"), ("dry weight", "response")):
        alone = assaystat.dose(CASES / "els210.csv", **{option: name})
        assert "outcome" not in alone["reported"].columns
        assert figures(report, outcome=name) == figures(alone)


def test_an_unreadable_endpoint_gets_its_reason_and_the_others_go_on():
    length = [*map(str, 20 * LEFT[:-1] + NOISE[:-1]), "bent"]
    data = pl.DataFrame({"conc": DOSES, "weight": 5 * LEFT + 0.1 * NOISE, "length": length})
    summary = assaystat.dose(data, **QUICK)["summary"]
    assert summary["outcome"].to_list() == ["weight", "length"]
    assert '"bent" is not a number' in summary["reason"][1]


@pytest.mark.parametrize(("header", "whole"), [("% inhibition", 100), ("inhibition", 1)])
def test_an_inhibition_gives_what_the_rest_of_the_response_gives(header, whole):
    left = 0.1 + 0.9 * LEFT + 0.02 * NOISE
    rest = assaystat.dose(pl.DataFrame({"conc": DOSES, "growth": left}), **QUICK)
    found = assaystat.dose(pl.DataFrame({"conc": DOSES, header: whole * (1 - left)}), **QUICK)
    assert figures(found) == pytest.approx(figures(rest), rel=1e-4)


@pytest.mark.parametrize(
    ("rise", "ec10"),
    # A tenth of the control is a fifth of a rise by half; beside a tenfold rise it is too little.
    [(5, 4 * (1 / 4) ** (1 / 3)), (100, 4 * (1 / 9) ** (1 / 3))],
)
def test_a_rise_is_measured_by_the_control_or_by_the_whole_rise(rise, ec10):
    data = pl.DataFrame({"conc": DOSES, "enzyme": 10 + rise * (1 - LEFT) + 0.02 * NOISE})
    assert figures(assaystat.dose(data, **QUICK))["EC10"] == pytest.approx(ec10, rel=0.02)


def test_more_growth_is_no_harm_unless_the_user_says_so():
    data = pl.DataFrame({"conc": DOSES, "growth": 15 - 5 * LEFT + 0.1 * NOISE})
    assert figures(assaystat.dose(data, **QUICK))["EC10"] == 16
    assert figures(assaystat.dose(data, direction="rises", **QUICK))["EC10"] < 3


@pytest.mark.parametrize(("header", "divisor"), [("sd", 1), ("SEM", 2)])
def test_means_give_what_their_replicates_give(header, divisor):
    data = pl.DataFrame({"conc": DOSES, "weight": 5 * LEFT * (1 + 0.1 * NOISE)})
    weight = pl.col("weight")
    means = data.group_by("conc").agg(weight.mean(), (weight.std() / divisor).alias(header), n=4)
    options = {"noec": "dunnett", "variance": "auto", **QUICK}
    found, expected = (assaystat.dose(each, **options)["reported"] for each in (means, data))
    for column in ("estimate", "lower", "upper"):
        np.testing.assert_allclose(found[column], expected[column], rtol=1e-5)
    with pytest.raises(InputError, match="not their means"):
        assaystat.dose(means, noec="steel")


def test_the_means_of_vessels_stay_replicates():
    data = pl.DataFrame({"conc": DOSES, "weight": 5 * LEFT + 0.1 * NOISE, "sd": 0.3, "n": 10})
    assert assaystat.dose(data, **QUICK)["summary"]["n"].item() == len(DOSES)


def test_each_test_is_a_count_or_a_measurement_by_its_own_values():
    values = np.abs(50 * LEFT + NOISE)
    tests = {"a": values.round(), "b": values}
    frames = [pl.DataFrame({"test": k, "conc": DOSES, "yield": v}) for k, v in tests.items()]
    report = assaystat.dose(pl.concat(frames), by="test", **QUICK)
    assert report["summary"]["endpoint"].to_list() == ["count", "measurement"]
    for name, frame in zip(tests, frames, strict=True):
        assert figures(report, test=name) == figures(assaystat.dose(frame, **QUICK))


@pytest.mark.parametrize("label", ["Control", None])
def test_a_shared_control_serves_each_substance_of_its_day(label):
    def day(name, level):
        weight = level * LEFT + 0.1 * NOISE
        table = pl.DataFrame({"day": name, "conc": DOSES, "weight": weight})
        control = table.filter(conc=0).with_columns(substance=pl.lit(label, pl.String))
        first = table.filter(pl.col("conc") > 0).with_columns(substance=pl.lit("A"))
        dosed = [first, first.with_columns(pl.col("weight") - 0.1, substance=pl.lit("B"))]
        return pl.concat([control, *dosed]), weight[:4].mean()

    (first, low), (second, high) = day("Mon", 5), day("Tue", 9)
    report = assaystat.dose(pl.concat([first, second]), by=["day", "substance"], **QUICK)
    assert report["summary"]["substance"].to_list() == [*"ABAB"]
    assert report["summary"]["control"].to_list() == pytest.approx([low, low, high, high])
    assert any(note.text == "Read 88 rows, used 88." for note in report.result.notes)


def test_a_constant_cv_gives_covered_ec10s():
    runs, random = 150, np.random.default_rng(1)
    weight = (LEFT * random.normal(1, 0.12, (runs, len(DOSES)))).ravel()
    test = np.arange(runs).repeat(len(DOSES))
    data = pl.DataFrame({"test": test, "conc": np.tile(DOSES, runs), "weight": weight})

    def coverage(variance):
        rows = assaystat.dose(data, by="test", ec=[10], variance=variance, **QUICK)["reported"]
        truth = 4 * (1 / 9) ** (1 / 3)
        return ((rows["lower"] < truth) & (truth < rows["upper"])).mean()

    assert coverage("auto") >= 0.92 > coverage("constant")
