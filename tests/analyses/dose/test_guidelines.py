"""Guidelines: derived endpoints and validity, against values worked out by hand."""

import math
import statistics

import polars as pl
import pytest

import assaystat
from assaystat.analyses.dose.guidelines.table import guideline_named
from assaystat.core.errors import InputError

HOURS = (0, 24, 48, 72)
FAST = {"model": "log-logistic"}
# The control doubles 2, 2 and 2 times a day, then 1, 2 and 3 times, then 2, 2 and 3 times.
ALGAE = {
    "Control": [(10, 40, 160, 640), (10, 20, 80, 640), (10, 40, 160, 1280)],
    "1": [(10, 40, 150, 600), (10, 35, 140, 640), (10, 40, 160, 700)],
    "3": [(10, 30, 90, 300), (10, 28, 80, 320), (10, 30, 85, 280)],
    "10": [(10, 15, 25, 40), (10, 16, 27, 45), (10, 14, 22, 36)],
    "30": [(10, 11, 11, 12), (10, 10, 11, 11), (10, 10, 9, 9)],
}
DAYS = (9, 12, 15, 18, 21)
YOUNG = {
    0: [(10, 20, 0, 25, 15), (8, 22, 20, 0, 12), (12, 18, 24, 6, 0), (9, "3x", None, None, None)],
    1: [(10, 20, 0, 20, 10), (8, 20, 20, 0, 10), (9, 18, 24, 5, 0), (9, 0, 20, 20, 5)],
    3: [(5, 10, 0, 15, 10), (4, 12, 10, 0, 9), (6, 9, 12, 3, 0), (5, "X", None, None, None)],
    9: [(0, 3, 0, 4, 2), (1, 2, 3, 0, 1), (2, "dead", None, None, None), ("x", *[None] * 4)],
}


def wide(records, headers):
    rows = [
        (str(dose), "ABCD"[at], *(None if c is None else str(c) for c in cells))
        for dose, vessels in records.items()
        for at, cells in enumerate(vessels)
    ]
    return pl.DataFrame(rows, ["conc", "replicate", *headers], orient="row")


def long(records, times, when, counts):
    table = wide(records, list(map(str, times)))
    return table.unpivot(index=["conc", "replicate"], variable_name=when, value_name=counts)


def means(report, outcome):
    return report.tables["doses"].filter(outcome=outcome)["mean"].to_list()


def verdicts(report):
    return report.tables["validity"].select("value", "verdict").rows()


def survival(control, total=20):
    dead = [control, control, total // 2, total - 1, total]
    return pl.DataFrame({"conc": [0, 1, 2, 4, 8], "dead": dead, "total": total})


@pytest.mark.parametrize("name", ["OECD 201", "oecd-201", "201", "OECD TG201", "oecd_tg_no.201"])
def test_names_as_users_type_them(name):
    assert guideline_named(name).name == "OECD 201"


@pytest.mark.parametrize("name", ["OECD 2011", "EPA 201", "EPA", "OECD 236"])
def test_an_unknown_guideline_lists_the_known(name):
    with pytest.raises(InputError, match="OECD 201, OECD 202"):
        assaystat.dose(survival(0), guideline=name)


@pytest.mark.parametrize(
    "sheet",
    [
        wide(ALGAE, [f"{each} h" for each in HOURS]),
        wide(ALGAE, [f"cells_{each}h" for each in HOURS]),
        wide(ALGAE, [f"Day {each}" for each in range(4)]).reverse(),
        long(ALGAE, HOURS, "time", "cell count"),
        long(ALGAE, range(4), "day", "cells/mL").sample(fraction=1, shuffle=True, seed=1),
        long(ALGAE, HOURS, "Time (h)", "cells").slice(14),  # the inoculum is written once
    ],
)
def test_growth_rate_and_yield(sheet):
    report = assaystat.dose(sheet, guideline=201, **FAST)
    assert means(report, "growth rate")[0] == pytest.approx(math.log(2) * (6 + 6 + 7) / 9)
    assert means(report, "growth rate")[-1] == pytest.approx(math.log(1.2 * 1.1 * 0.9) / 9)
    assert means(report, "yield") == pytest.approx([2530 / 3, 1910 / 3, 290, 91 / 3, 2 / 3])
    by_section = (0 + 1 / 2 + statistics.stdev([2, 2, 3]) / (7 / 3)) / 3
    assert verdicts(report) == [
        (pytest.approx(256 / 3), "met"),
        (pytest.approx(100 * by_section), "met"),
        (pytest.approx(100 * statistics.stdev([6, 6, 7]) / (19 / 3)), "not judged"),  # 9.1%
    ]
    assert report.tables["results"]["valid"].to_list() == [None, None]


def test_each_test_and_each_of_its_controls_is_judged():
    good = ALGAE | {"Control": [(10, 40, 160, 640), (10, 40, 160, 650), (10, 40, 160, 630)]}
    slow = good | {"Solvent control": [(10, 25, 60, 150), (10, 24, 62, 152), (10, 25, 61, 148)]}
    sheet = pl.concat(
        long(records, HOURS, "hours", "cells").with_columns(substance=pl.lit(name))
        for name, records in {"a": good, "b": slow}.items()
    )
    report = assaystat.dose(sheet, guideline="201", by="substance", **FAST)
    assert verdicts(report)[::3] == [(pytest.approx(64), "met"), (pytest.approx(15), "not met")]
    assert report.tables["results"]["valid"].to_list() == [True, True, False, False]
    with pytest.raises(InputError, match="twice for one vessel"):
        assaystat.dose(sheet, guideline="201")
    alone = assaystat.dose(sheet, guideline="201", where="substance=b", **FAST)
    assert "not valid by OECD 201" in str(alone)


def test_counts_that_give_no_growth_rate_are_refused():
    sheet = long(ALGAE, HOURS, "time", "cells")
    with pytest.raises(InputError, match="at time 0"):
        assaystat.dose(sheet.slice(15), guideline="201")
    wiped_out = long(ALGAE | {"30": [(10, 5, 1, 0)]}, HOURS, "time", "cells")
    with pytest.raises(InputError, match=r"row 52.*no logarithm"):
        assaystat.dose(wiped_out, guideline="201")


def daily_survival():
    sheet = long(YOUNG, DAYS, "day", "young")
    lives = pl.col("young").str.contains(r"^\d+$").fill_null(False).cast(int)
    return sheet.with_columns(alive=lives, young=pl.col("young").str.extract(r"(\d+)"))


@pytest.mark.parametrize(
    "sheet",
    [
        wide(YOUNG, [f"Day {each}" for each in DAYS]),
        wide(YOUNG, list("12345")),
        long(YOUNG, DAYS, "day", "offspring"),
        daily_survival(),
        daily_survival()
        .group_by("conc", "replicate")
        .agg(pl.col("young").cast(int).sum(), pl.col("alive").min()),
    ],
)
def test_young_per_parent(sheet):
    report = assaystat.dose(sheet, guideline="OECD 211", **FAST)
    assert means(report, "young per parent") == pytest.approx([51, 57, 27.5, 4.5])
    assert means(report, "young per surviving parent") == pytest.approx([64, 57, 35, 8])
    assert means(report, "survival") == pytest.approx([0.75, 1, 0.75, 0.5])
    assert verdicts(report) == [(75, "not met"), (64, "met")]


def test_running_totals_are_not_summed():
    sheet = daily_survival().with_columns(
        pl.col("young").cast(int).cum_sum().over("conc", "replicate")
    )
    for header in ("young", "cumulative young"):
        report = assaystat.dose(sheet.rename({"young": header}), guideline="211", **FAST)
        assert means(report, "young per parent") == pytest.approx([51, 57, 27.5, 4.5])


@pytest.mark.parametrize(
    ("guideline", "dead", "total", "verdict", "valid"),
    [
        ("202", 2, 20, "met", True),
        ("202", 3, 20, "not met", False),
        ("203", 1, 10, "met", True),
        ("203", 1, 7, "not judged", None),
        ("203", 2, 14, "not met", False),
        ("203", 2, 7, "not met", False),
        ("EPA acute", 2, 20, "met", True),
        ("epa-acute", 3, 20, "not met", False),
        ("EPA chronic", 4, 20, "met", None),
        ("EPA chronic", 5, 20, "not met", False),
    ],
)
def test_control_survival_at_its_limit(guideline, dead, total, verdict, valid):
    report = assaystat.dose(survival(dead, total), guideline=guideline, **FAST)
    assert verdicts(report)[0][1] == verdict
    assert report.tables["summary"]["valid"].to_list() == [valid]


def test_the_epa_s_reproduction_example(validation):
    report = assaystat.dose(
        validation / "data/dose/epa_ceriodaphnia_m1.csv", guideline="EPA chronic"
    )
    assert verdicts(report) == [(None, "not judged"), (pytest.approx(22.4), "met")]
    assert report.tables["results"]["IC25"][0] == pytest.approx(8.57, abs=0.01)


def test_a_test_of_another_kind_is_refused():
    with pytest.raises(InputError, match="OECD 201 is a test of growth"):
        assaystat.dose(survival(0), guideline="201")
    with pytest.raises(InputError, match="not both"):
        assaystat.dose(survival(0), guideline="202", control_survival=70)


def test_several_parents_in_a_vessel():
    alive = {0: (5, 5, 5), 1: (5, 5, 4), 3: (5, 3, 2)}
    rows = [
        (dose, vessel, day, living, young * (4 - dose) + vessel * bool(day), 7 + day / 100)
        for dose, own in alive.items()
        for vessel in (1, 2)
        for day, living, young in zip((0, 10, 21), own, (0, 50, 30), strict=True)
    ]
    sheet = pl.DataFrame(rows, ["conc", "replicate", "day", "alive", "young", "pH"], orient="row")
    report = assaystat.dose(sheet, guideline="211", **FAST)
    assert means(report, "young per parent") == pytest.approx([323 / 5, 243 / 5, 83 / 5])
    assert means(report, "survival") == pytest.approx([1, 0.8, 0.4])
    assert verdicts(report) == [(100, "met"), (pytest.approx(64.6), "met")]
    assert 'change over time: "pH"' in " ".join(str(report).split())


@pytest.mark.parametrize(
    ("header", "verdict"), [("dry weight (mg)", "not met"), ("weight (g)", "not judged")]
)
def test_a_weight_is_judged_in_milligrams(header, verdict):
    weights = [0.22, 0.26, 0.2, 0.21, 0.1, 0.12]
    sheet = pl.DataFrame({"conc": [0, 0, 1, 1, 2, 2], header: weights})
    assert verdicts(assaystat.dose(sheet, guideline="EPA chronic", **FAST))[-1][1] == verdict


def test_only_young_are_summed():
    sheet = daily_survival().with_columns(
        length=5 - pl.col("conc").cast(int) / 4 + pl.int_range(pl.len()) % 3 / 10
    )
    last = assaystat.dose(sheet, guideline="211", response="length", where="day=21", **FAST)
    assert last.tables["doses"]["mean"][0] == pytest.approx(5.1, abs=0.1)
    deaths = wide({0: [(0, 0, 1)], 1: [(0, 2, 3)], 2: [(4, 8, 9)]}, ["Day 1", "Day 4", "Day 7"])
    with pytest.raises(InputError, match="if of deaths"):
        assaystat.dose(deaths, guideline="EPA chronic", total=10)
