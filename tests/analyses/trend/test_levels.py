import numpy as np
import polars as pl
import pytest

import assaystat

COUNTS = {
    "East": [1, 24, 53, 27, 5, 4, 1, 5],
    "North": [1, 17, 45, 18, 1, 3, 4, 1],
    "South": [2, 21, 52, 17, 0, 22, 15, 21],
    "West": [0, 1, 18, 33, 7, 1, 0, 0],
}
MICS = 2.0 ** np.array([-7, -6, -5, -4, -3, -1, 0, 1])


def by_region(counts):
    table = pl.DataFrame({"region": list(counts), "mic": [list(MICS)] * len(counts)})
    table = table.with_columns(count=pl.Series(list(counts.values()))).explode("mic", "count")
    return assaystat.trend(table, time="region", ecoff=0.125)


def answer(report):
    return " ".join(note.text for note in report.notes if note.level == "answer")


def test_odds_ratios_match_r():
    # glm(resistant ~ region, binomial), with confint.default(level = 1 - 0.05 / 3)
    expected = [
        [1.0731707, 0.32711356, 3.520782, 1],
        [6.9347826, 2.85708304, 16.832276, 5.136230e-07],
        [0.1864407, 0.01469843, 2.364887, 0.3403667],
    ]
    found = by_region(COUNTS)["levels"]["odds_ratio", "lower", "upper", "p_value"]
    np.testing.assert_allclose(found[1:], expected, rtol=1e-4)


def test_shifts_match_r():
    # The adjacent-category logit as a Poisson glm, and the delta method for its fitted means
    expected = [
        [-0.08780488, -0.3479196, 0.17230987],
        [-0.18695652, -0.4387639, 0.06485088],
        [0.67966102, 0.3973071, 0.96201498],
    ]
    found = by_region(COUNTS)["levels"]["shift", "shift_lower", "shift_upper"]
    np.testing.assert_allclose(found[1:], expected, atol=1e-5)


def test_the_answer_names_only_the_levels_that_differ():
    text = answer(by_region(COUNTS))
    assert "East (8.3% of 120), it is higher in South (39% of 150; odds ratio 6.9, " in text
    assert "95% interval 2.9 to 17)" in text
    assert "higher in West (n = 59; by 0.68 dilutions, 95% interval 0.40 to 0.96)" in text
    assert "North" not in text


def test_a_level_with_no_resistance_differs_and_is_no_reference():
    report = by_region({"Alps": [1, 20, 50, 20, 1, 0, 0, 0], **COUNTS})
    assert "Against South" in answer(report)
    assert "Alps (0% of 92)" in answer(report)
    assert report["levels"]["odds_ratio"][0] == 0
    assert report["levels"]["odds_ratio"][3] == pytest.approx(1)


def test_limits_hold_for_all_levels_at_once():
    random, shares = np.random.default_rng(0), np.array(COUNTS["South"]) / 150
    wrong = [
        (
            by_region({name: list(random.multinomial(150, shares)) for name in "abcdefgh"})[
                "levels"
            ]["p_value"].min()
            < 0.05
        )
        for _ in range(60)
    ]
    assert np.mean(wrong) < 0.12  # about 0.23 without the allowance
