"""The answer agrees with the tests, wherever the references lie."""

from pathlib import Path

import numpy as np
import polars as pl

import assaystat
from benchmarks import mics

HOSPITALS = Path(__file__).parents[3] / "examples/mic_hospitals.csv"


def table(effect, seed=0, size=600, rare=0.5):
    """`b` is at its reference, "p", in the share `rare` of the rows."""
    random = np.random.default_rng(seed)
    a, b = random.integers(2, size=size), 1 * (random.random(size) > rare)
    mic = mics.reported(random.normal(effect(a, b), 1.5), -4, 5)
    return pl.DataFrame({"a": np.array(["x", "y"])[a], "b": np.array(["p", "q"])[b], "mic": mic})


def test_a_factor_may_matter_away_from_the_reference():
    answer = assaystat.regress(HOSPITALS, on="age:beds").answer
    assert answer.startswith("The MIC varies with age and beds")
    assert "age matters, but no single effect of it is clear where beds is 0-400" in answer
    assert "No clear effect of age:beds." in answer


def test_a_factor_in_a_clear_interaction_is_not_called_idle():
    report = assaystat.regress(table(lambda a, b: 1.5 * b * (2 * a - 1), rare=0.1), on="a:b")
    assert report["tests"]["p_value"][1] > 0.05
    assert "a:b" in report.answer.splitlines()[0]
    assert "No clear effect" not in report.answer


def test_the_odds_may_change_away_from_the_reference():
    report = assaystat.regress(table(lambda a, b: a, rare=0.03), on="a:b", cutoff="2")
    assert report["odds_ratios"]["p_value"][0] > 0.05
    assert "The odds of a result above 2 mg/L vary with a (" in report.answer


def test_a_rare_reference_does_not_hide_a_factor():
    ward = np.repeat(["a", "b", "c"], [4, 300, 300])
    true = np.random.default_rng(0).normal(np.repeat([0, -0.4, 0.4], [4, 300, 300]))
    report = assaystat.regress(pl.DataFrame({"ward": ward, "mic": 2 ** np.ceil(true)}), on="ward")
    assert report["estimates"]["p_value"][1:].min() > 0.05
    assert report.answer.startswith("The MIC varies with ward")


def test_the_first_sentence_follows_the_tests():
    for seed in range(60):
        data = table(lambda a, b: 0.3 * a + 0.2 * a * b, seed, 200, 0.25)
        report = assaystat.regress(data, on="a:b")
        passed = set(report["tests"].filter(pl.col("p_value") < 0.05)["factor"])
        named = set(report.answer.partition("(")[0].replace(",", "").split()) & {"a", "b", "a:b"}
        assert passed <= named
        assert named == passed or "a:b" in passed
