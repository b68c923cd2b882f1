import pytest

import assaystat
from assaystat.analyses.simulate.censoring.cells import Pair

simulate = assaystat.simulate
SMALL = {"replicates": 450, "pair": ["-2,3", "0,2"]}


def test_workers_change_nothing():
    alone = simulate.censoring(jobs=1, **SMALL)["cells"]
    assert simulate.censoring(jobs=2, **SMALL)["cells"].equals(alone)
    assert not simulate.censoring(seed=1, **SMALL)["cells"].equals(alone)


def test_a_dask_cluster_changes_nothing():
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster:
        spread = simulate.censoring(scheduler=cluster.scheduler_address, **SMALL)
    assert spread["cells"].equals(simulate.censoring(jobs=1, **SMALL)["cells"])


def test_an_interrupted_run_resumes_from_its_finished_cells(tmp_path, monkeypatch):
    expected, run, seen = simulate.censoring(jobs=1, **SMALL)["cells"], Pair.run, []

    def interrupted(pair, *arguments):
        seen.append(pair.low)
        if len(seen) == 5:
            raise KeyboardInterrupt
        return run(pair, *arguments)

    monkeypatch.setattr(Pair, "run", interrupted)
    with pytest.raises(KeyboardInterrupt):
        simulate.censoring(jobs=1, resume=str(tmp_path), **SMALL)
    assert simulate.censoring(jobs=1, resume=str(tmp_path), **SMALL)["cells"].equals(expected)
    assert seen[5:] == [0, 0, 0]
