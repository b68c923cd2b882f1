import numpy as np
import pytest

from assaystat.core.counts import Counts
from assaystat.core.errors import InputError
from assaystat.models.ecoff.division import divide, wild_type_end
from assaystat.models.ecoff.study import EcoffStudy


def study_of(text):
    """From cells such as '<4:100 5:20 >8:30', in log2 mg/L."""
    rows = []
    for cell in text.split():
        value, count = cell.split(":")
        at = float(value.lstrip("<>"))
        ends = {"<": (-np.inf, at), ">": (at, np.inf)}.get(value[0], (at - 1, at))
        rows.append((*ends, float(count)))
    return EcoffStudy(Counts(*np.array(rows).T))


@pytest.mark.parametrize(
    ("text", "at", "source"),
    [
        ("-2:20 -1:200 0:300 1:40 4:30 5:20", 1, "local"),
        ("<4:2600 5:400 6:50 8:3 >8:290", 8, "gap"),
        ("<-6:5000 -5:100 -3:20 -2:60 -1:10 >2:40", -4, "gap"),  # the first of two
        ("<2:7500 3:200 4:400 5:1700 >5:4700", 3, "gap"),
        ("<-4:18 0:17 1:90 2:230 3:70 4:4", -1, "gap"),  # nearly all are resistant
        ("<-4:300 -3:40 -2:170 -1:130 0:140 1:140 2:120 3:130 >3:430", -3, "gap"),
        ("<0:500 1:60 2:10 3:2", 0, "panel"),
        ("<0:500 1:6 >3:2", 0, "panel"),  # two isolates are no peak
        ("<-3:400 -1:20 0:200 <1:600", 1, "panel"),  # half the panels hide the gap
        ("-3:2 -2:1 -1:1 <0:90 1:9 2:6 3:11 4:4", 0, "panel"),
    ],
)
def test_the_rule(text, at, source):
    found = divide(study_of(text), "ecoff")
    assert (found.bin, found.source) == (at, source)


def test_a_few_resolved_isolates_give_no_local_cutoff():
    assert "cut off" in study_of("-3:2 -2:1 -1:1 <0:90 3:11").cutoff.reason
    assert study_of("-3:20 -2:40 -1:10 <0:90 3:11").cutoff.reason is None


def test_too_few_isolates_are_refused():
    with pytest.raises(InputError, match="too few"):
        divide(study_of("<0:20 >3:5"), "ecoff")


def end_of(mics, cutoff=0):
    high = np.ceil(mics).ravel()
    period = np.repeat(np.arange(len(mics)), mics.shape[1])
    return wild_type_end(Counts(high - 1, high, np.ones(len(high))), period, cutoff)


@pytest.mark.parametrize("course", [np.arange(8) * 0.5, np.repeat([0, 4], 4), [0, 3], [0] * 5])
def test_one_peak_is_not_split_however_it_moves(course):
    random = np.random.default_rng(0)
    for _ in range(10):
        assert end_of(random.normal(np.array(course)[:, None] - 7, 0.6, (len(course), 200))) == 0


def test_a_second_peak_is_found_only_under_the_cutoff():
    random = np.random.default_rng(0)
    second = random.random((8, 100)) < np.linspace(0, 0.3, 8)[:, None]
    mics = random.normal(np.where(second, -2.5, -6.5), 0.5)
    assert end_of(mics) == -4
    assert end_of(mics, cutoff=-5) == -5
