"""Fits that share a batch, or whose levels are eliminated, are those of one dense fit alone."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import assaystat
from assaystat.core.counts import Counts
from assaystat.models.trend import intercepts, logit_batches
from assaystat.models.trend.baseline_logit import BaselineLogit, fit_all
from assaystat.models.trend.intercepts import Intercepts
from assaystat.models.trend.sample import TrendSample
from assaystat.models.trend.timeline import Timeline
from assaystat.numerics.newton import maximise
from benchmarks import mics


def isolates(seed, size=900, years=6, drift=0.0, lowest=-7, highest=1):
    """Seven labs of very unequal size, and a panel that widens after two years."""
    random = np.random.default_rng(seed)
    year, lab = random.integers(years, size=size), random.geometric(0.3, size).clip(max=7)
    true = mics.surveillance(random, year, drift * year + 0.1 * lab)
    columns = {
        "year": 2010 + year,
        "lab": [f"lab {each}" for each in lab],
        "age": random.choice([0.5, 1.5, 4.5], size),
        "farm": random.integers(12, size=size),
    }
    return pl.DataFrame(columns).with_columns(
        mics.reported(true, np.where(year < 2, -5, lowest), highest)
    )


def assert_same(ours, theirs, rel):
    assert_frame_equal(ours, theirs, check_dtypes=False, rel_tol=rel, abs_tol=rel)


@pytest.mark.parametrize("scatter", ["auto", "none"])
def test_a_groups_result_does_not_depend_on_its_companions(scatter):
    groups = {
        "drifts": isolates(0, drift=0.2),
        "narrow": isolates(1, 300, 3, lowest=-6, highest=-2),
        "long": isolates(2, 2000, 12, 0.1, -8),
        "one year": isolates(3, 50, 1),
    }
    table = pl.concat(rows.with_columns(site=pl.lit(name)) for name, rows in groups.items())
    options = {"ecoff": 0.125, "scatter": scatter}
    together = assaystat.trend(table.select("year", "mic", "site"), by="site", **options)
    assert set(together["summary"]["finding"]) == {"rose", "no clear change", "cannot be told"}
    for name, rows in groups.items():
        alone = assaystat.trend(rows.select("year", "mic"), **options)
        for each in ("summary", "parts", "estimates", "models", "share"):
            assert_same(together[each].filter(site=name).drop("site"), alone[each], 1e-6)


@pytest.mark.parametrize("options", [{}, {"scatter": "none"}, {"cluster": "farm"}])
def test_eliminating_the_labs_changes_no_result(monkeypatch, options):
    def report():
        found = assaystat.trend(
            isolates(4, drift=0.2), ecoff=0.125, adjust=["age", "lab"], **options
        )
        # Some small labs lack a dilution, whose shift is then infinite or unknown.
        slopes = found["estimates"].filter(pl.col("term").str.contains("slope|age"))
        return found["summary"], found["parts"], slopes, found["models"].sort("model")

    eliminated = report()
    monkeypatch.setattr(intercepts, "_FEWEST_BLOCKS", 100)
    for ours, dense in zip(eliminated, report(), strict=True):
        assert_same(ours, dense, 1e-3)


def test_the_bordered_information_is_the_dense_one_however_it_is_cut_up(monkeypatch):
    random, size = np.random.default_rng(5), 400
    high, time = 1.0 * random.integers(4, size=size), random.integers(3, size=size)
    counts = Counts(np.where(random.random(size) < 0.2, -np.inf, high - 1), high, np.ones(size))
    sample = TrendSample.of(counts, Timeline.of_numbers("t", np.arange(3.0)), time)
    level = np.repeat(np.arange(6), [9, 1, 2, 1, 1, 4])
    patterns = np.column_stack([np.ones(18), random.normal(size=18), np.eye(6)[level, 1:]])
    sample = replace(sample, pattern=random.integers(18, size=size), patterns=patterns)
    logit = BaselineLogit(sample, sample.timeline.linear, 1)
    assert logit.intercepts.levels == range(2, 7)

    slopes, at = random.normal(size=(2, 1, 4)), random.normal(size=logit.nuisance + 2) / 3
    basis = logit.intercepts.bases(slopes[None]).reshape(1, -1, len(at))
    _, gradient, information = logit.model.derivatives(basis, at[None])
    (whole,) = fit_all([(logit, [slopes, slopes[:1]], None)])
    monkeypatch.setattr(logit_batches, "_IN_BATCH", 1)
    monkeypatch.setattr(logit_batches, "IN_MEMORY", 1)
    assert logit.gradient(slopes, at) == pytest.approx(gradient[0])
    assert logit.at(slopes, at).information == pytest.approx(information[0])
    (cut_up,) = fit_all([(logit, [slopes, slopes[:1]], None)])
    for one, other in zip(whole, cut_up, strict=True):
        assert one.parameters == pytest.approx(other.parameters)


def test_columns_that_overlap_are_no_factor():
    overlapping = np.column_stack([np.ones(6), np.tril(np.ones((6, 5)))])
    assert not Intercepts.of(overlapping, 3, 0).levels


def test_a_dilution_that_censoring_hides_in_a_lab_does_not_trap_the_fit():
    """Without a slope, some labs' lowest dilutions are empty. With one, they need not be."""
    shortfalls = []
    for seed in range(12):
        random, size = np.random.default_rng(seed), 1500
        time, lab = random.integers(6, size=size), random.geometric(0.3, size).clip(max=8) - 1
        well = np.ceil(random.normal(0.2 * (time + lab), 0.7)).clip(max=3)
        lowest = np.where((time < 2) | (lab == 1), 1.0, -1.0)
        low, high = np.where(well <= lowest, -np.inf, well - 1), np.maximum(well, lowest)
        timeline = Timeline.of_numbers("t", np.arange(6.0))
        sample = TrendSample.of(Counts(low, high, np.ones(size)), timeline, time)
        patterns = np.column_stack([np.ones(8), np.eye(8)[:, 1:]])
        sample = replace(sample, pattern=lab, patterns=patterns)
        logit = BaselineLogit(sample, timeline.linear, 3)
        fit = logit.fit(logit.categories.position[None, None] / 4)
        basis, start = fit.basis.reshape(1, -1, len(fit.parameters)), 0 * fit.parameters[None]
        even = maximise(lambda at, _, m=logit.model, b=basis: m.derivatives(b, at), start)
        assert fit.converged
        shortfalls.append(even.loglik[0] - fit.loglik)
    assert max(shortfalls) < 1e-4
