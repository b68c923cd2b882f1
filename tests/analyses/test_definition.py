import math

import numpy as np
import polars as pl
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import assaystat
from assaystat import InputError
from assaystat.analyses.definition import Listing, analysis
from assaystat.cli import main
from assaystat.core.options import as_flag, named, spelled_by
from assaystat.core.result import Chart, Deferred, Result, Table
from assaystat.numerics.parallel import run_all
from assaystat.numerics.threads import one_thread


@pytest.mark.parametrize(
    ("name", "value", "wanted"),
    [
        ("seed", 2.5, "a whole number"),
        ("seed", None, "a whole number"),
        ("breakpoints", True, "a whole number"),
        ("trim", math.nan, "a finite number"),
        ("control_survival", "80", "a finite number"),
        ("ec", [10, math.inf], "a finite number"),
        ("absolute", "no", "True or False"),
        ("dose", ["conc"], "text"),
        ("by", [None], "text"),
        ("by", b"x", "text"),
        ("breakpoints", 1e300, "a whole number"),
        ("interval", np.array([1, 2]), "one of profile, delta"),
    ],
)
def test_a_value_of_the_wrong_type_is_refused(name, value, wanted, examples):
    with pytest.raises(InputError, match=f"{name}= takes {wanted}, not"):
        assaystat.dose(examples / "effluent.csv", **{name: value})


def test_a_value_that_says_the_same_in_another_type_is_taken(examples):
    options = {"total": 10, "seed": 2.0, "ec": np.array([50]), "absolute": np.True_}
    report = assaystat.dose(examples / "effluent.csv", model="probit", **options)
    recorded = report.provenance["options"]
    assert repr([recorded[name] for name in options]) == "['10', 2, [50], True]"


@pytest.mark.parametrize("option", ["--seed", "--period-start"])
def test_the_command_line_does_not_round(option, capsys):
    assert main(["outbreak", "train", "any.csv", option, "2.5"]) == 2
    assert "whole number" in capsys.readouterr().err


def test_groups_are_counted_in_the_noun_of_their_analysis(examples):
    people = pl.read_csv(examples / "picnic.csv").with_columns(times=2, event=1)
    report = assaystat.outbreak.investigate(people, count="times", by="event")
    assert any(note.text.startswith("Read 72 rows (144 people)") for note in report.notes)


def blas_threads():
    return min(each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas")


def test_blas_is_held_for_an_analysis_and_its_later_parts_and_then_let_go():
    @analysis(Listing("Toys", 1, {}))
    def toy() -> Result:
        table = Table("threads", "", lambda: {"n": [blas_threads()]})
        chart = Chart("threads", "", blas_threads)
        return Result(
            str(blas_threads()), (), (table,), (chart,), fits={"": Deferred(blas_threads)}
        )

    with threadpool_limits(2):
        report = toy()
        assert (report.result.title, report["threads"].item(), report.fit) == ("1", 1, 1)
        assert report.result.charts[0].panels() == 1
        assert blas_threads() == 2


def test_overlapping_analyses_give_blas_its_threads_back():
    first, second = one_thread(), one_thread()
    with threadpool_limits(2):
        first.__enter__(), second.__enter__(), first.__exit__(None, None, None)
        assert blas_threads() == 1
        second.__exit__(None, None, None)
        assert blas_threads() == 2


def test_a_worker_process_names_options_as_its_caller_does():
    with spelled_by(as_flag):
        assert list(run_all(named, ["day_first", "by"], "", jobs=2)) == ["--day-first", "--by"]


def test_too_many_groups_are_refused():
    isolates = pl.DataFrame({"id": range(10_001), "year": 2020, "mic": 1})
    with pytest.raises(InputError, match="by= makes 10,001 groups"):
        assaystat.trend(isolates, ecoff=1, by="id")
