from pathlib import Path

import numpy as np
import polars as pl
import pytest

import assaystat

CASES = Path(__file__).parents[2] / "cases/ecoff"
SOUND = {"0.25": 4, "0.5": 30, "1": 60, "2": 25, "4": 2}
TRUNCATED = {"<=0.5": 40, "1": 60, "2": 25, "4": 2}


def labs(distributions, header="lab", names="ABCDEFGHIJKL"):
    rows = [
        (name, mic, count)
        for name, counts in zip(names, distributions, strict=False)
        for mic, count in counts.items()
    ]
    return pl.DataFrame(rows, [header, "mic", "count"], orient="row")


def summary(data, **options):
    return assaystat.ecoff(data, **options)["summary"].row(0, named=True)


@pytest.mark.parametrize("lab", [None, "lab"])
@pytest.mark.parametrize(
    ("case", "status", "words"),
    [
        ("labs_85_isolates", "local", "85 wild-type isolates are too few for an ECOFF"),
        ("labs_truncated", "local", "In every laboratory, the wild type is cut off"),
        ("labs_one_mode_off", "tentative", 'one dilution from the commonest: "E"'),
    ],
)
def test_the_rules_for_pooling(case, status, words, lab):
    report = assaystat.ecoff(CASES / f"{case}.csv", lab=lab)
    assert report["summary"]["status"][0] == status
    assert words in " ".join(str(report).split())


def test_a_lab_that_is_left_out_is_in_neither_the_share_nor_the_charts():
    report = assaystat.ecoff(CASES / "lab_left_out.csv")
    assert "88% of the 560 isolates" in str(report)
    histogram, each = report.result.charts
    assert histogram.panels()[0].marks[0].height.sum() == 560
    assert [panel.title for panel in each.panels()] == ["Lab A", "Lab B", "Lab C", "Lab D"]


@pytest.mark.parametrize(
    ("fifth", "status"),
    [
        (TRUNCATED, "tentative"),
        ({"0.25": 4, "0.5": 30, "1": 60, ">1": 27}, "tentative"),
        ({"0.5": 3, "1": 8, "2": 3, "64": 4, "128": 2}, "tentative"),
        ({"0.5": 4, "1": 7, "2": 4}, "ECOFF"),
        ({"<=0.25": 4, "0.5": 30, "1": 60, "2": 25, "4": 2, ">16": 50}, "ECOFF"),
        ({"0.5": 4, "1": 30, "2": 60, "4": 25, "8": 2}, "ECOFF"),
    ],
)
def test_which_distributions_are_accepted(fifth, status):
    row = summary(labs([SOUND] * 4 + [fifth]))
    assert (row["status"], row["n"]) == (status, 484 + (status == "ECOFF") * sum(fifth.values()))


def test_one_sound_lab_does_not_displace_the_many():
    row = summary(labs([SOUND] + [TRUNCATED] * 4))
    assert (row["status"], row["n"]) == ("local", 121 + 4 * 127)


def test_a_lab_whose_zones_are_far_off_is_left_out():
    lab = np.arange(1500) % 5
    zones = np.random.default_rng(0).normal(np.array([25, 26, 24, 25, 31])[lab], 2).round()
    row = summary(pl.DataFrame({"lab": lab, "zone": zones}))
    assert (row["status"], row["n"]) == ("tentative", 1200)


@pytest.mark.parametrize(
    ("header", "names", "found"),
    [
        ("Testing laboratory", ["Oslo", "Lund", "Bonn", "Graz", "Gent"], True),
        ("Labor", "12345", True),
        ("Herkunft", [f"Lab {n}" for n in range(5)], True),
        ("Centre", "ABCDE", True),
        ("Site", ["urine", "blood", "wound", "ear", "eye"], False),
        ("Year", ["2018", "2019", "2020", "2021", "2022"], False),
        ("Lab year", ["2018", "2019", "2020", "2021", "2022"], False),
        ("Ward", "ABCDE", False),
        ("Station", "12345", False),
        ("Lab method", ["broth", "agar", "strip", "vitek", "phoenix"], False),
    ],
)
def test_a_column_of_labs_is_found(header, names, found):
    assert (summary(labs([SOUND] * 5, header, names))["status"] == "ECOFF") == found


def test_accession_numbers_are_no_labs():
    wells = np.ceil(np.random.default_rng(0).normal(0, 0.9, 600))
    report = assaystat.ecoff(pl.DataFrame({"Lab no": np.arange(600) // 3, "mic": 2**wells}))
    assert "labs" not in report.tables


def test_a_phrase_with_the_word_laboratory_names_none():
    data = labs([SOUND] * 80, "Evidence", ["Laboratory Method"] * 79 + ["Computational"])
    data = pl.concat([data.head(395)] * 3 + [data])
    assert "labs" not in assaystat.ecoff(data).tables


def test_the_labs_can_be_ignored():
    row = summary(CASES / "labs_one_mode_off.csv", lab="none")
    assert (row["status"], row["n"]) == ("local", 543)


def test_a_small_wild_type_beside_censored_resistance_is_not_called_truncated():
    data = labs([SOUND] * 4 + [{"0.5": 2, "1": 5, "2": 2, ">64": 12}])
    assert "fewer than 15" in assaystat.ecoff(data)["labs"]["reason"][4]
