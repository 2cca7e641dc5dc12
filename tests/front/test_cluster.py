"""`--scheduler` on a real Dask cluster on loopback: a scheduler in this process, and workers in their own."""

import contextlib
import os
import socket
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path

import front_fakes as fakes
from click.testing import CliRunner

import lemmacheck
from lemmacheck.cli.grammar import main
from lemmacheck.workers import cluster as cluster_module

EVERY_KIND = "".join(f"lemma a{code}\n show {code} = 1\n" for code in (1, 2, 3, 4, 5, 6, 7, 8))
WAITING = "lemma first\n show 0 = 1\nlemma second\n show 0 = 2\nlemma user\n show 1 = 1\n uses first, second\n"
WORKER = """
import asyncio, sys, distributed

async def main():
    async with distributed.Worker(sys.argv[1], nthreads=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as worker:
        await worker.finished()

asyncio.run(main())
"""


@contextlib.contextmanager
def cluster_in(folder, count):
    from distributed import LocalCluster

    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), "ON_CLUSTER": "1"}
    settings = {"host": "127.0.0.1", "protocol": "tcp://", "scheduler_kwargs": {"dashboard": False}}
    with LocalCluster(n_workers=0, dashboard_address="127.0.0.1:0", **settings) as cluster:
        call = [sys.executable, "-c", WORKER, cluster.scheduler_address]
        workers = [subprocess.Popen(call, env=environment, cwd=folder, stderr=subprocess.DEVNULL) for _ in range(count)]
        try:
            yield cluster, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def verdicts(findings):
    return {found.name: (found.verdict, found.outcome.reason) for found in findings.claims}


def in_mid_run(folder, names, action):
    """Acts once the named claims are being searched, and then lets them finish."""

    def act():
        fakes.eventually(lambda: all((folder / f"waiting.{name}").exists() for name in names))
        action()
        for place in (folder, Path()):
            (place / "go").touch()

    thread = threading.Thread(target=act)
    thread.start()
    return thread


def test_a_cluster_gives_the_same_verdicts_through_every_mishap(scripted, tmp_path, caplog):
    """One story, since starting a cluster takes longer than any of its parts."""
    folder = tmp_path / "workers"
    folder.mkdir()
    with cluster_in(folder, 2) as (cluster, workers):
        address = cluster.scheduler_address

        # Our own limits hold there, and the cache is filled here.
        text = EVERY_KIND + "lemma overruns\n show 9 = 9"
        away = scripted(text, scheduler=address, timeout=1, cache=True)
        assert (folder / "hanging").exists() and not Path("hanging").exists()
        here = scripted(text, timeout=1, cache=True)
        assert (verdicts(away), len(away.errors)) == (verdicts(here), 1)
        assert [found.name for found in here.claims if not found.cached] == ["a8"]

        # A worker is killed with a task in hand.
        killer = in_mid_run(folder, ["first", "second"], workers[0].kill)
        survived = scripted(WAITING, scheduler=address, timeout=60)
        killer.join()
        assert [found.verdict for found in survived.claims] == ["proved"] * 3
        assert not [*Path().glob("waiting.*")] and "done again" not in caplog.text

        # A wrong answer is not believed.
        lied_to = scripted("lemma a\n show 3 = 0", scheduler=address, search=replace(fakes.SEARCH, decide=fakes.lie))
        assert lied_to.claims[0].verdict == "refuted"
        assert "a result failed its replay" in caplog.text

        # The real search, with a network that only this side can read.
        Path("m.nnet").write_text("1,1,1,1,\n1,1,\n0,\n-9,\n9,\n0,0,\n1,1,\n2,\n0,\n")
        real = 'def f = network("m.nnet")\nlemma a\n given x in [0, 1]^1\n show f(x)[1] <= 1\nlemma b\n show 1 < 2'
        caplog.clear()
        assert [result.verdict for result in lemmacheck.check(real, scheduler=address, timeout=60)] == [
            "refuted",
            "proved",
        ]
        assert "done again" not in caplog.text

        # The scheduler goes, and the run ends here.
        (folder / "go").unlink()
        closer = in_mid_run(folder, ["last"], cluster.close)
        orphaned = scripted("lemma last\n show 0 = 1\nlemma b\n show 3 = 1\n uses last", scheduler=address, timeout=60)
        closer.join()
        assert [found.verdict for found in orphaned.claims] == ["proved", "refuted"]
        assert "the scheduler is gone" in caplog.text


def refusal(address):
    Path("a.claims").write_text("lemma a\n show 1 = 1")
    result = CliRunner().invoke(main, ["check", "a.claims", "--scheduler", address], catch_exceptions=False)
    assert (result.exit_code, result.stdout) == (2, "")
    return result.stderr


def test_an_unreachable_scheduler_is_a_clear_error(monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:  # It is bound, so nobody else has the port, but it does not listen.
        closed.bind(("127.0.0.1", 0))
        assert "no Dask scheduler answers" in refusal(f"tcp://127.0.0.1:{closed.getsockname()[1]}")


def test_a_missing_extra_is_a_clear_error(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "pip install distributed" in refusal("unused")
