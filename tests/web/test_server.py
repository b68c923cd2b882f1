"""What the server refuses, and what it leaves behind."""

import signal
from urllib.parse import urlsplit

import psutil
import pytest

from assaystat.cli import main

TABLE = "conc\ttotal\talive\n0\t10\t10\n1\t10\t8\n2\t10\t4\n4\t10\t0\n"


def test_it_listens_on_loopback_only(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 303),
        ({"Host": "elsewhere.invalid"}, 403),
        ({"Origin": "http://elsewhere.invalid"}, 403),
        ({"Origin": "http://127.0.0.1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Content-Length": "200000001"}, 413),
        ({"Transfer-Encoding": "chunked"}, 411),
    ],
)
def test_foreign_and_oversized_requests_are_refused(server, headers, status):
    assert server.ask("/dose", {}, headers)[0] == status


def test_the_browser_is_told_to_keep_and_fetch_nothing(server):
    headers = server.ask("/")[1]
    assert headers["Cache-Control"] == "no-store"
    assert "default-src 'self'" in headers["Content-Security-Policy"]


def test_a_form_cannot_name_a_path(server, examples, tmp_path):
    def naming(**paths):
        return {name + end: str(path) for name, path in paths.items() for end in ("", "-typed")}

    assert "Choose a file" in server.run("/dose", naming(data=examples / "effluent.csv"))
    unwanted = naming(resume=tmp_path / "kept", jobs=2)
    page = server.run("/simulate/trend", {"replicates": "10", **unwanted})
    assert "assaystat simulate trend --replicates 10 --out report.html" in page
    assert not list(tmp_path.iterdir())
    pilot = {"pilot-pasted": TABLE, "pilot_option": f"data={examples / 'effluent.csv'}"}
    assert "takes NAME=VALUE for" in server.run("/simulate/threshold", pilot)


def test_only_the_offered_downloads_are_served(server):
    run = server.ask("/outbreak/predict/example", {})[1]["Location"]
    while '"running":true' in server.ask(f"{run}/progress")[2]:
        pass
    names = ("report.html", "result.pickle", "model.json")
    assert [server.ask(f"{run}/download/{name}")[0] for name in names] == [200, 404, 404]
    assert server.ask("/runs/forgotten")[0] == 404


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP], ids=repr)
def test_nothing_outlives_the_server(serving, stop):
    with serving() as server:
        server.ask("/dose", {"data-pasted": TABLE})
        run = server.ask("/simulate/censoring", {"replicates": "1000000", "-run": ""})[1]
        while "Simulating" not in server.ask(f"{run['Location']}/progress")[2]:
            pass
        assert [file.name for file in server.scratch.rglob("*.tsv")] == ["pasted.tsv"]
        children = psutil.Process(server.process.pid).children(recursive=True)
        server.process.send_signal(stop)
        assert server.process.wait() == 0
    assert not list(server.scratch.iterdir())
    alive = psutil.wait_procs(children, timeout=2)[1]
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []


def test_a_port_in_use_is_explained(server, capsys):
    assert main(["serve", "--no-browser", "--port", str(urlsplit(server.address).port)]) == 2
    assert "already in use. (See --port.)" in capsys.readouterr().err


def test_the_page_lists_the_guidelines_before_any_file_is_chosen(server):
    page = server.ask("/dose")[2]
    assert '<select id="guideline"' in page
    assert '<option value="EPA acute">' in page
