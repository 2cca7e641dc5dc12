import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import front_fakes as fakes
import pytest

from lemmacheck.workers import reserve
from lemmacheck.workers.pool import Pool, Task
from lemmacheck.workers.replays import Replayer

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc, or needs Linux's limits")


@pytest.fixture(autouse=True)
def no_waiting_servers():
    reserve.close()


def run(*works, seconds=30, jobs=1, warm_up=fakes.warm_up):
    tasks = [Task("task", work, seconds) for work in works]
    with Pool(jobs) as pool:
        for task in tasks:
            pool.add(task, warm_up)
        pool.run()
    return tasks


def is_gone(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(") ", 1)[1][0] == "Z"
    except OSError:
        return True


def test_the_last_result_counts():
    (task,) = run(partial(fakes.echo, 1, 2, 3))
    assert (task.result, task.end.trouble) == (3, "")


def test_each_task_has_a_fresh_quiet_preloaded_process(capfd, tmp_path):
    (tmp_path / "queue.py").write_text("raise SystemExit")
    first, second = (task.result for task in run(fakes.surroundings, fakes.surroundings))
    assert first["pid"] != second["pid"]
    assert first["preloaded"]
    assert first["threads"] == "1"
    assert not {"", str(tmp_path)} & set(first["path"])
    assert first["hash"] == run(fakes.surroundings)[0].result["hash"]
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("work", "trouble"),
    [
        (fakes.raise_error, "crashed (ZeroDivisionError at front_fakes.py:"),
        (fakes.segfault, "crashed (its process was ended by signal 11"),
        pytest.param(fakes.eat_memory, "ran out of memory", marks=linux_only),
    ],
)
def test_a_crash_costs_one_task_and_loses_nothing(work, trouble):
    crashed, following = run(work, partial(fakes.echo, "fine"))
    assert crashed.result == "before"
    assert crashed.end.trouble.startswith(trouble)
    assert following.result == "fine"


def test_a_library_that_two_tasks_imported_is_preloaded_for_the_rest():
    assert [task.result for task in run(*[fakes.import_late] * 3)] == [False, False, True]


def test_a_task_is_killed_at_its_limit():
    (task,) = run(fakes.hang, seconds=0.3)
    assert (task.result, task.end.trouble) == ("before", "was stopped at the time limit of 0.3 s")


def test_a_task_may_extend_its_limit():
    (task,) = run(partial(fakes.hang_longer, 0.25), seconds=0.25)
    assert task.trouble == "was stopped at the time limit of 0.5 s"


@linux_only
def test_deep_recursion_has_room():
    assert run(partial(fakes.recurse, 40_000))[0].result == 120_002


def test_large_requests_and_results_do_not_block_each_other():
    tasks = run(*[partial(fakes.echo, bytes(1 << 21), bytes(1 << 21))] * 6, jobs=3)
    assert [len(task.result) for task in tasks] == [1 << 21] * 6


def test_a_batch_of_replays_loses_only_those_that_fail_by_themselves():
    good, bad = partial(fakes.echo, True), partial(fakes.echo, False)
    tasks = [Task("", work, 30) for work in (good, fakes.segfault, good, bad, fakes.surroundings, fakes.surroundings)]
    with Pool(jobs=1) as pool:
        replayer = Replayer(pool, fakes.warm_up)
        for task in tasks:
            replayer.add(task, lambda: None)
        while not all(task.end for task in tasks):
            replayer.start_batches()
            pool.step()
    assert [task.result for task in tasks[:4]] == [True, None, True, False]
    assert [bool(task.end.trouble) for task in tasks] == [False, True, False, False, False, False]
    assert tasks[4].result["pid"] == tasks[5].result["pid"]


def test_a_failing_warm_up_is_left_to_the_tasks():
    assert run(partial(fakes.echo, 1), warm_up=fakes.failing_warm_up)[0].result == 1


def test_a_dead_server_is_reported_for_each_task():
    tasks = run(fakes.hang, fakes.hang, warm_up=fakes.fatal_warm_up)
    assert [task.end.trouble for task in tasks] == ["crashed (its process ended with status 9)"] * 2


def test_workers_are_spawned_where_there_is_no_fork(monkeypatch):
    monkeypatch.delattr(os, "fork")
    done, killed = run(partial(fakes.echo, 1), fakes.hang, seconds=0.3, jobs=2)
    assert (done.result, killed.result) == (1, "before")
    assert "time limit" in killed.end.trouble


@linux_only
def test_nothing_outlives_a_killed_parent(tmp_path):
    script = (
        "import front_fakes as f, functools\nfrom lemmacheck.workers.pool import Pool, Task\n"
        "pool = Pool(); pool.add(Task('', functools.partial(f.hang, 'pids'), 60), f.warm_up); pool.run()"
    )
    environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parent)}
    with subprocess.Popen([sys.executable, "-c", script], env=environment, stdout=subprocess.DEVNULL) as parent:
        started = fakes.eventually((tmp_path / "pids").exists)
        parent.kill()
    assert started
    assert fakes.eventually(lambda: all(map(is_gone, (tmp_path / "pids").read_text().split())))


@linux_only
def test_nothing_outlives_a_killed_server():
    tasks = [Task("", partial(fakes.hang, name), 60) for name in "ab"]
    with Pool(jobs=2) as pool:
        for task in tasks:
            pool.add(task, fakes.warm_up)
        while not (Path("a").exists() and Path("b").exists()):
            pool.step()
        pids = f"{Path('a').read_text()} {Path('b').read_text()}".split()
        os.kill(int(pids[1]), signal.SIGKILL)
        pool.run()
        assert fakes.eventually(lambda: all(map(is_gone, pids)))
    assert all("signal 9" in task.trouble for task in tasks)


def test_a_released_server_takes_the_next_warm_up():
    first, second = Task("", fakes.surroundings, 30), Task("", fakes.surroundings, 30)
    with Pool(jobs=1) as pool:
        pool.run_all([first], fakes.failing_warm_up)
        pool.release(fakes.failing_warm_up)
        pool.run_all([second], fakes.warm_up)
    assert (first.result["preloaded"], second.result["preloaded"]) == (False, True)
    assert first.result["server"] == second.result["server"]


def test_a_worker_inherits_what_earlier_ones_put_in_a_shared_table():
    tasks = run(*(partial(fakes.bequeath, key) for key in "abc"), warm_up=fakes.share_a_table)
    assert tasks[-1].result == ["a", "b", "c"]


def test_a_later_pool_finds_the_server_warm_in_its_own_folder_and_environment(monkeypatch, tmp_path):
    (first,) = run(fakes.surroundings)
    (tmp_path / "other" / "inside").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "other")
    monkeypatch.setenv("COLOUR", "red")
    (second,) = run(fakes.surroundings)
    assert second.result["server"] == first.result["server"]
    assert (second.result["files"], second.result["colour"]) == (["inside"], "red")


def test_a_server_is_not_kept_for_another_search_path_or_warm_up(monkeypatch, tmp_path):
    first, other = run(fakes.surroundings), run(fakes.surroundings, warm_up=fakes.failing_warm_up)
    monkeypatch.syspath_prepend(tmp_path)
    assert len({task.result["server"] for (task,) in (first, other, run(fakes.surroundings))}) == 3


@linux_only
def test_a_server_that_died_while_it_waited_is_replaced():
    (first,) = run(fakes.surroundings)
    os.kill(first.result["server"], signal.SIGKILL)
    assert fakes.eventually(lambda: is_gone(first.result["server"]))
    assert run(partial(fakes.echo, 1))[0].result == 1


@linux_only
def test_a_waiting_server_ends_with_its_caller():
    script = "import test_pool as t; print(t.run(t.fakes.surroundings)[0].result['server'])"
    environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parent)}
    assert is_gone(int(subprocess.check_output([sys.executable, "-c", script], env=environment)))


def test_work_off_the_clock_is_not_stopped_and_what_follows_is():
    (task,) = run(fakes.pause_off_the_clock, seconds=0.5)
    assert task.result == "after" and task.overdue
