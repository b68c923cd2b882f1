import re
import shutil
import signal
import socket
import subprocess
import sys

import psutil
import pytest

import assaystat
from assaystat.analyses.simulate.censoring.cells import Pair
from assaystat.core.errors import InputError
from assaystat.core.progress import tracked_by
from assaystat.numerics import cluster

simulate = assaystat.simulate
SMALL = {"replicates": 450, "pair": ["-2,3", "0,2"]}


def test_workers_change_nothing():
    alone = simulate.censoring(jobs=1, **SMALL)["cells"]
    assert simulate.censoring(jobs=2, **SMALL)["cells"].equals(alone)
    assert not simulate.censoring(seed=1, **SMALL)["cells"].equals(alone)


def local_cluster(workers, processes=False):
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    return LocalCluster(n_workers=workers, threads_per_worker=1, processes=processes, **options)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE", 2)


def test_a_dask_cluster_changes_nothing():
    with local_cluster(2, processes=True) as own:
        spread = simulate.censoring(scheduler=own.scheduler_address, **SMALL)
    assert spread["cells"].equals(simulate.censoring(jobs=1, **SMALL)["cells"])


def test_a_cluster_that_cannot_be_reached_is_named(impatient):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="cannot reach a dask scheduler"):
            simulate.censoring(scheduler=f"127.0.0.1:{closed.getsockname()[1]}", **SMALL)


def test_a_cluster_without_workers_is_not_waited_for(impatient):
    with local_cluster(0) as own, pytest.raises(InputError, match=r"has no workers\.$"):
        simulate.censoring(scheduler=own.scheduler_address, **SMALL)


def test_a_cluster_with_another_version_is_refused(monkeypatch):
    monkeypatch.setattr(cluster, "__version__", "99")
    with local_cluster(1) as own, pytest.raises(InputError, match="needs assaystat 99"):
        simulate.censoring(scheduler=own.scheduler_address, **SMALL)


def test_a_lost_cluster_leaves_its_finished_cells_in_a_named_folder(impatient, monkeypatch):
    def losing(tasks, _):
        for done, task in enumerate(tasks):
            if done == 3:  # the first cell's chunks
                own.close()
            yield task

    monkeypatch.setattr(cluster, "_IN_FLIGHT", 1)
    lost = pytest.raises(InputError, match="was lost during the run")
    with local_cluster(1) as own, tracked_by(losing), lost:
        simulate.censoring(scheduler=own.scheduler_address, **SMALL)
    folder = re.search(r"resume=.(.*).\.$", str(lost.excinfo.value))[1]
    expected, run, seen = simulate.censoring(jobs=1, **SMALL)["cells"], Pair.run, []
    monkeypatch.setattr(Pair, "run", lambda pair, *rest: seen.append(pair.low) or run(pair, *rest))
    assert simulate.censoring(jobs=1, resume=folder, **SMALL)["cells"].equals(expected)
    assert seen == [0, 0, 0]
    shutil.rmtree(folder)


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL], ids=lambda stop: stop.name)
def test_workers_end_with_a_program_that_is_killed(stop):
    program = """if True:
        import time
        from assaystat.numerics.parallel import run_all
        for _ in run_all(time.sleep, [0, 600, 600], "", jobs=2):
            print(flush=True)
    """
    quiet = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", program], **quiet) as run:
        run.stdout.readline()
        workers = psutil.Process(run.pid).children()
        run.send_signal(stop)
        try:
            run.communicate(timeout=30)  # they hold its output open for as long as they live
        except subprocess.TimeoutExpired:
            for worker in workers:
                worker.kill()
            raise
    assert len(workers) >= 2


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
