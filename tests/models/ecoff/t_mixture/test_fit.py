import csv
from itertools import groupby

import numpy as np
import pytest

from assaystat.core.counts import Counts
from assaystat.models.ecoff.t_mixture import fit as t_mixture
from assaystat.models.ecoff.t_mixture.distribution import TMixture
from assaystat.models.ecoff.t_mixture.fit import bootstrap_cutoffs

TRUTH = TMixture([0.3, 0.7], [12, 25], [2.5, 1.8], [20, 8])
ALL = range(1, 6)


def fit(results, sizes, penalty="density"):
    (fits,) = t_mixture.fit([results], [max(sizes)], penalty)
    return [fits[size - 1] for size in sizes]


def binned(values):
    zones, counts = np.unique(np.round(values), return_counts=True)
    return zones - 0.5, zones + 0.5, counts.astype(float)


def by_bic(fits, counts):
    return min(fits, key=lambda one: one.parameters * np.log(counts.sum()) - 2 * one.loglik)


def cutoff(mixture):
    return mixture.wild_type().quantile(0.01)


@pytest.fixture(scope="module")
def eucast(validation):
    """Each distribution's bins from 7 to 50 mm, without the point mass at 6."""
    with (validation / "data/ecoff/eucast_zones.csv").open() as file:
        _, *rows = csv.reader(file, delimiter=";")
    zones = np.arange(7, 51)
    return {tuple(row[:3]): (zones - 0.5, zones + 0.5, np.array(row[4:48], float)) for row in rows}


@pytest.mark.parametrize("penalty", ["density", "r-package"])
def test_the_vignettes_examples(eucast, penalty):
    piperacillin, ampicillin, mecillinam = chosen = [
        by_bic(fit(Counts(*data), ALL, penalty), data[2])
        for drug, disk in [("Piperacillin", "30"), ("Ampicillin", "10"), ("Mecillinam", "10")]
        for data in [eucast[drug, "Escherichia coli", disk]]
    ]
    assert [one.parameters for one in chosen] == [7, 7, 11]
    assert piperacillin.converged and ampicillin.converged and mecillinam.converged
    assert cutoff(piperacillin.mixture) == pytest.approx(19.8, abs=0.05)
    assert ampicillin.loglik > -109195.85


def test_likelihood_reaches_the_r_packages(validation, eucast):
    with (validation / "expected/t_mixture_r.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 31 * 5
    for key, group in groupby(rows, lambda r: (r["antimicrobial"], r["species"], r["disk"])):
        data = eucast[key]
        theirs = np.array([float(row["loglik"]) for row in group])
        ours = np.array([one.loglik for one in fit(Counts(*data), ALL, "r-package")])
        cost = (4 * np.array(ALL) - 1) * np.log(data[2].sum()) / 2
        chosen = [(ours - cost).argmax(), (theirs - cost).argmax()]
        assert (ours[chosen] > theirs[chosen] - 0.5).all(), key
        assert ours[0] == pytest.approx(theirs[0], abs=0.02), key  # one component has one maximum


@pytest.mark.parametrize("isolates", [1e6, 1e9])
def test_expected_counts_give_the_truth_back_through_overlapping_panels(isolates):
    panels = [np.r_[-np.inf, 6.5:32, np.inf], np.r_[-np.inf, 14.5:26:2, np.inf]]
    low, high = np.concatenate([p[:-1] for p in panels]), np.concatenate([p[1:] for p in panels])
    probability = TRUTH.cdf(high) - TRUTH.cdf(low)
    (found,) = fit(Counts(low, high, isolates * probability), [2])
    assert found.converged
    assert found.loglik == pytest.approx(isolates * probability @ np.log(probability))
    for name in ["weights", "locations", "scales", "dfs"]:
        np.testing.assert_allclose(getattr(found.mixture, name), getattr(TRUTH, name), rtol=0.01)


def test_penalty_rate():
    zones = np.arange(1.0, 22)  # q10 is 3 and q90 is 19
    data = zones - 0.5, zones + 0.5, np.full(21, 5.0)
    assert fit(Counts(*data), [2])[0].rate == pytest.approx(1.05 * 0.36 * 16 / 2)
    assert fit(Counts(*data), [2], "r-package")[0].rate == pytest.approx(2 / (1.05 * 0.36 * 16))


def test_a_fit_ignores_which_others_are_asked_for_and_mirrors():
    low, high, counts = binned(TRUTH.sample(500))
    (alone,) = fit(Counts(low, high, counts), [2])
    assert [one.loglik for one in fit(Counts(low, high, counts), [3, 2])][1] == alone.loglik
    mirrored = fit(Counts(-high, -low, counts), [2])[0].mixture.mirrored()
    assert cutoff(mirrored) == pytest.approx(cutoff(alone.mixture), abs=0.01)


@pytest.mark.parametrize("penalty", ["density", "r-package"])
@pytest.mark.parametrize("isolates", [20, 1e9])
@pytest.mark.parametrize(
    ("zones", "shares"),
    [
        ([20], [1]),
        ([20, 21], [0.5, 0.5]),
        ([7, 20], [0.05, 0.95]),
        ([19, 20, 80], [0.05, 0.9, 0.05]),
    ],
)
def test_few_bins(zones, shares, isolates, penalty):
    data = np.array(zones) - 0.5, np.array(zones) + 0.5, isolates * np.array(shares)
    fits = fit(Counts(*data), ALL, penalty)
    assert all(-np.inf < one.loglik <= data[2] @ np.log(shares) + 1e-6 for one in fits)
    best = by_bic(fits, data[2])
    assert 19.5 < best.mixture.quantile(0.5) < 21.5
    assert np.isfinite(
        bootstrap_cutoffs(best, Counts(*data), 0.2, 0.01, 5, np.random.default_rng(0))
    ).all()


def test_bootstrap_spread_matches_the_spread_between_samples():
    samples = [binned(TRUTH.sample(2000, seed)) for seed in range(60)]
    fits = [each[1] for each in t_mixture.fit([Counts(*data) for data in samples], [2] * 60)]
    estimates = np.array([cutoff(one.mixture) for one in fits])
    rng = np.random.default_rng(0)
    spreads = [
        bootstrap_cutoffs(one, Counts(*data), 0.2, 0.01, 50, rng).std()
        for one, data in zip(fits[:15], samples, strict=False)
    ]
    assert estimates.mean() == pytest.approx(cutoff(TRUTH), abs=0.1)
    assert np.mean(spreads) == pytest.approx(estimates.std(), rel=0.25)
